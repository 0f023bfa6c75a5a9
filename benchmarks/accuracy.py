"""Nested accuracy and calibration on the data sets of Statnikov et al. 2004, as a Markdown table.

    uv run python benchmarks/accuracy.py DATA_FOLDER

DATA_FOLDER holds statnikov/*.mat.
"""

import argparse
from pathlib import Path

import numpy as np

import gems_app as gems

SEEDS = range(5)


def figures(path: Path) -> np.ndarray:
    data = gems.load(path)
    by_seed = []
    for seed in SEEDS:
        default = gems.run(data, gems.preset(seed=seed)).overall
        all_genes = gems.run(
            data, gems.preset("statnikov", classifiers=["svm-ovr", "knn"], genes=["all"], seed=seed)
        ).by_classifier
        accuracies = [result.metrics.accuracy for result in (all_genes["svm-ovr"], all_genes["knn"], default)]
        by_seed.append([*accuracies, default.probabilities.max(axis=1).mean()])
    return 100 * np.mean(by_seed, axis=0)


def print_row(name: str, values: np.ndarray) -> None:
    print(f"| {name} | " + " | ".join(f"{value:.1f}" for value in values) + " |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    paths = sorted((parser.parse_args().folder / "statnikov").glob("*.mat"))
    print("| Set | `svm-ovr`, all genes | `knn`, all genes | `recommended` | Its mean confidence |")
    print("|---|---|---|---|---|")
    rows = []
    for path in paths:
        rows.append(figures(path))
        print_row(path.stem, rows[-1])
    print_row("Mean", np.mean(rows, axis=0))


if __name__ == "__main__":
    main()
