"""One sweep for each distinct training set, however many splits train on it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from time import monotonic

import numpy as np

from gems_app.arrays import Floats
from gems_app.engine.splits import Split
from gems_app.engine.sweep import Sweep
from gems_app.engine.workers import result_of
from gems_app.progress import Monitor, Progress


def merged(splits: Sequence[Split]) -> dict[bytes, Split]:
    """By training set, in order of first need: the split that holds out every row asked about."""
    alike = defaultdict(list)
    for split in splits:
        alike[split.training.tobytes()].append(split)
    return {
        key: Split(group[0].training, np.unique(np.concatenate([split.held_out for split in group])))
        for key, group in alike.items()
    }


class SharedSweeps:
    """Starts the sweeps that `splits` need, and hands out their scores: once for each split."""

    def __init__(self, splits: Sequence[Split], start: Callable[[Split], Future[Sweep]], monitor: Monitor) -> None:
        self._monitor = monitor
        self._splits = merged(splits)
        self._uses_left = Counter(split.training.tobytes() for split in splits)
        self._futures = {key: start(split) for key, split in self._splits.items()}
        self._unconverged: dict[bytes, int] = {}
        self._first_result_time: float | None = None

    @property
    def unconverged(self) -> int:
        return sum(self._unconverged.values())

    def scores(self, split: Split) -> Floats:
        key = split.training.tobytes()
        sweep = result_of(self._futures[key], self._monitor.stop)
        if key not in self._unconverged:
            self._unconverged[key] = sweep.unconverged
            self._report_progress()
        self._uses_left[key] -= 1
        if not self._uses_left[key]:
            del self._futures[key]  # frees the scores
        return sweep.scores[:, np.searchsorted(self._splits[key].held_out, split.held_out)]

    def _report_progress(self) -> None:
        done, total = len(self._unconverged), len(self._splits)
        # The clock starts at the first result, which alone may have waited for compilation.
        self._first_result_time = self._first_result_time or monotonic()
        elapsed = monotonic() - self._first_result_time
        seconds_left = elapsed / (done - 1) * (total - done) if done > total / 10 + 1 else None
        stage = f"Cross-validating: {done:,} of {total:,} training sets"
        self._monitor.report(Progress(stage, done / total, seconds_left))
