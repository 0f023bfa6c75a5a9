"""Finished sweeps on disk, so that a run that was broken off can go on where it was."""

import hashlib
import shutil
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

import numpy as np

from gems_app.arrays import Ints
from gems_app.engine.plan import Plan
from gems_app.engine.splits import Split
from gems_app.engine.sweep import Sweep
from gems_app.files import replacing
from gems_app.model.archive import DAMAGE
from gems_app.model.card import versions
from gems_app.problems import GemsError


class Checkpoints:
    """Those of one data set, one plan and one version of the software. Any other has another folder."""

    def __init__(self, parent: Path, data_checksum: str, plan: Plan) -> None:
        identity = f"{data_checksum} {plan.model_dump_json()} {versions()}"
        self.folder = parent / hashlib.sha256(identity.encode()).hexdigest()[:32]

    def load(self, split: Split, labels: Ints) -> Sweep | None:
        # A power cut can leave a file half written. The zip's own checksums then fail, and the sweep is redone.
        with suppress(OSError, *DAMAGE), self._path(split, labels).open("rb") as stream:
            arrays = dict(np.lib.npyio.NpzFile(stream, allow_pickle=False))
            scores, unconverged = arrays.pop("scores"), int(arrays.pop("unconverged"))
            return Sweep(scores, arrays, unconverged)
        return None

    def save(self, split: Split, labels: Ints, future: "Future[Sweep]") -> None:
        if future.cancelled() or future.exception():
            return
        sweep = future.result()
        # A full disk costs the checkpoint, and not the run.
        with suppress(GemsError), replacing(self._path(split, labels)) as temporary, temporary.open("wb") as stream:
            arrays = {"scores": sweep.scores, "unconverged": np.array(sweep.unconverged), **sweep.rankings}
            np.savez(stream, **arrays)  # type: ignore[arg-type]

    def remove(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, split: Split, labels: Ints) -> Path:
        identity = b"/".join([split.key, split.held_out.tobytes(), labels.tobytes()])
        return self.folder / f"{hashlib.sha256(identity).hexdigest()[:32]}.npz"
