"""Time and memory of loading a 500 x 60,000 table, beside a bare pandas.read_csv.

uv run python benchmarks/loading.py

Each reading is made in a fresh process, and the best of three counts, in CPU seconds.
Memory is the rise in its peak resident size, so this runs on Linux only.
"""

import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from gems_app.data.load import load

SAMPLES, GENES, RUNS = 500, 60_000, 3
KINDS = ("4 decimals", "counts", "17 digits", "10% missing", "samples in rows")


def write(path: Path, kind: str) -> None:
    generator = np.random.default_rng(0)
    values = generator.normal(8, 2, (GENES, SAMPLES))
    values = np.exp2(values).astype(int) if kind == "counts" else values if kind == "17 digits" else values.round(4)
    if kind == "10% missing":
        values[generator.random(values.shape) < 0.1] = np.nan
    genes, samples = [f"ENSG{gene:011}" for gene in range(GENES)], [f"S{sample}" for sample in range(SAMPLES)]
    if kind == "samples in rows":
        values, genes, samples = values.T, samples, genes
    with path.open("w") as file:
        print("id", *samples, sep="\t", file=file)
        for name, row in zip(genes, values, strict=True):
            print(name, "\t".join(map(repr, row.tolist())).replace("nan", "NA"), sep="\t", file=file)


def resident_bytes(field: str) -> int:
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def measure(reader: str, path: Path) -> tuple[float, int]:
    before, start = resident_bytes("VmRSS"), time.process_time()
    table = load(path).expression if reader == "gems" else pd.read_csv(path, sep="\t", index_col=0)
    seconds = time.process_time() - start
    assert table.size == SAMPLES * GENES
    return seconds, resident_bytes("VmHWM") - before


def main() -> None:
    print(f"{'values':16}  file MB  pandas s  GEMS s  ratio  memory / matrix")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        path = Path(folder) / "matrix.tsv"
        for kind in KINDS:
            write(path, kind)
            runs = [[pool.submit(measure, reader, path).result() for reader in ("pandas", "gems")] for _ in range(RUNS)]
            (theirs, _), (ours, memory) = map(min, zip(*runs, strict=True))
            size, share = path.stat().st_size / 1e6, memory / (8 * SAMPLES * GENES)
            print(
                f"{kind:16}  {size:7.0f}  {theirs:8.2f}  {ours:6.2f}  {ours / theirs:5.2f}  {share:15.2f}", flush=True
            )


if __name__ == "__main__":
    main()
