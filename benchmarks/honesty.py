"""How far the estimate is from the truth, and how often its interval covers it, on simulated data.

uv run python benchmarks/honesty.py [--sets 50] [--seed 1] [--preset recommended] [--csv FILE]

The truth is the final model's accuracy on a large fresh sample of the same population.
"""

import argparse
from itertools import product

import pandas as pd
from markdown_table import print_table
from simulation import Population

import gems_app as gems
from gems_app.model.application import Application

GENES, FRESH_SAMPLES = 300, 3000
SIZES = (30, 60, 120)
# Classes, markers for each, and their effect.
SIGNALS = {"none": (2, 0, 0), "weak": (2, 15, 0.45), "strong, few genes": (2, 2, 1.6), "four classes": (4, 10, 0.9)}


def trial(preset: str, signal: str, size: int, seed: list[int]) -> dict:
    population = Population(GENES, *SIGNALS[signal], seed)
    study, fresh = gems.run(population.draw(size), gems.preset(preset), workers=1), population.draw(FRESH_SAMPLES)
    application, summary = Application.of(study.model, fresh), study.summary()
    true_metrics, intervals = application.validation.metrics, study.overall.intervals
    truth = true_metrics.accuracy
    return {
        "signal": signal,
        "patients": size,
        "truth": truth,
        "optimism": summary["accuracy"] - truth,
        **{f"{name} covered": intervals[name][0] <= value <= intervals[name][1] for name, value in true_metrics},
        "unnested optimism": summary["best_unnested_accuracy"] - truth,
        "BBC-CV optimism": summary["bbc_accuracy"] - truth,
        "audit alarms": any(problem["severity"] == "warning" for problem in summary["problems"]),
        "fresh samples flagged": (application.calls["note"] != "").mean(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sets", type=int, default=50, help="for each size and signal")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--preset", default="recommended")
    parser.add_argument("--csv", help="where to save each data set's figures")
    arguments = parser.parse_args()
    cases = product(SIGNALS, SIZES, range(arguments.sets))
    trials = pd.DataFrame(
        trial(arguments.preset, signal, size, [arguments.seed, number])
        for number, (signal, size, _) in enumerate(cases)
    )
    if arguments.csv:
        trials.to_csv(arguments.csv, index=False)
    table = trials.groupby(["signal", "patients"], sort=False).mean()
    table.index = [f"{signal}, {size}" for signal, size in table.index]
    table.loc["All"] = table.mean()
    print_table(f"In percent, over {len(trials)} data sets", 100 * table)
    print(f"\nStandard error of the mean optimism: {100 * trials['optimism'].sem():.2f}")


if __name__ == "__main__":
    main()
