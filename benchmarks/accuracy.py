"""Nested accuracy and calibration of the recommended plan on real data, as Markdown tables.

    uv run python benchmarks/accuracy.py DATA_FOLDER

DATA_FOLDER holds statnikov/*.mat, and pochet/NAME.tsv.gz with pochet/NAME.labels.tsv.
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from markdown_table import print_table

import gems_app as gems
from gems_app.data.dataset import Dataset

SEEDS = range(5)


def figures(data: Dataset, seed: int, workers: int | None) -> dict:
    start = time.process_time()
    result = gems.run(data, gems.preset(seed=seed), workers).overall
    seconds = time.process_time() - start
    svm = gems.run(data, gems.preset("statnikov", classifiers=["svm-ovr"], genes=["all"], seed=seed), workers).overall
    return {
        "`recommended`": 100 * result.metrics.accuracy,
        "Its mean confidence": 100 * result.probabilities.max(axis=1).mean(),
        "`svm-ovr`, all genes": 100 * svm.metrics.accuracy,
        "Commonest class": 100 * result.majority_share,
        "CPU seconds": seconds,
    }


def pochet_set(path: Path) -> Dataset:
    labels = Path(str(path).replace(".tsv.gz", ".labels.tsv"))
    patients = "patient" if "patient" in pd.read_csv(labels, sep="\t").columns else None
    return gems.load(path, labels, class_column="class", group_column=patients)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--workers", type=int)
    arguments = parser.parse_args()
    for pattern, load in (("statnikov/*.mat", gems.load), ("pochet/*.tsv.gz", pochet_set)):
        rows = {}
        for path in sorted(arguments.folder.glob(pattern)):
            data = load(path)
            by_seed = pd.DataFrame(figures(data, seed, arguments.workers) for seed in SEEDS)
            rows[path.name.partition(".")[0]] = by_seed.mean()
        table = pd.DataFrame(rows).T
        table.loc["Mean"] = table.mean()
        print_table(pattern, table, "{:.2f}")


if __name__ == "__main__":
    main()
