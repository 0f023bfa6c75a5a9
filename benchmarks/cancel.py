"""How long a run takes to stop, with all its threads, on a simulated cohort ten times the usual size.

uv run python benchmarks/cancel.py
"""

import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.io import savemat

import gems_app as gems
from gems_app.progress import Cancelled, Monitor

SAMPLES, GENES, CLASSES = 2000, 20_000, 10
MOMENTS = (0.2, 1, 2, 3, 5, 8, 13)  # seconds into the run


def simulated(samples: int, genes: int):
    generator = np.random.default_rng(0)
    labels = np.arange(samples) % CLASSES
    values = generator.normal(size=(samples, genes)) + 0.1 * generator.normal(size=(CLASSES, genes))[labels]
    with tempfile.TemporaryDirectory() as folder:
        savemat(path := Path(folder) / "cohort.mat", {"data": np.column_stack([labels, values])})
        return gems.load(path)


def main() -> None:
    gems.run(simulated(50, 100))  # compiles
    data = simulated(SAMPLES, GENES)
    for moment in MOMENTS:
        monitor = Monitor()
        threading.Timer(moment, monitor.stop.set).start()
        asked = time.perf_counter() + moment
        with suppress(Cancelled):
            gems.run(data, monitor=monitor)
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()
        print(f"asked to stop after {moment:4} s: stopped {time.perf_counter() - asked:.2f} s later")


if __name__ == "__main__":
    main()
