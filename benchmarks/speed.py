"""Time the engine beside a scikit-learn Pipeline in nested GridSearchCV.

    uv run python benchmarks/speed.py DATA_FOLDER [SET ...]

DATA_FOLDER holds statnikov/SET.mat. Both sides get the same data, folds and grid, and one thread.
"""

import argparse
import platform
import statistics
import time
from pathlib import Path

import numpy as np
import sklearn
from sklearn.feature_selection import SelectKBest, f_classif
from sklearn.metrics import accuracy_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import gems_app as gems
from gems_app.data.cohort import Cohort
from gems_app.engine.plan import Plan
from gems_app.engine.search import Search
from gems_app.engine.splits import draw_folds

ENGINE_RUNS = 5


def grid_search_calls(cohort: Cohort, plan: Plan, candidates: list) -> tuple[np.ndarray, list[int]]:
    """Every sample's held-out call, and the candidate that won in each outer fold."""
    machine = OneVsRestClassifier(SVC(kernel="poly", gamma=1, coef0=0))
    pipeline = Pipeline([("scale", MinMaxScaler()), ("select", SelectKBest(f_classif)), ("svm", machine)])
    # One entry for each candidate keeps the engine's order, and so its way of breaking ties.
    grid = [
        {
            "select__k": [candidate.subset.count if candidate.subset else "all"],
            "svm__estimator__degree": [candidate.setting.degree],
            "svm__estimator__C": [candidate.setting.cost],
        }
        for candidate in candidates
    ]
    calls, winners = np.empty_like(cohort.labels), []
    for fold in draw_folds(plan, cohort).outer:
        rows = fold.split.training
        inner = [(np.searchsorted(rows, split.training), np.searchsorted(rows, split.held_out)) for split in fold.inner]
        search = GridSearchCV(pipeline, grid, cv=inner, scoring=make_scorer(accuracy_score, normalize=False))
        search.fit(cohort.values[rows], cohort.labels[rows])
        calls[fold.split.held_out] = search.predict(cohort.values[fold.split.held_out])
        winners.append(search.best_index_)
    return calls, winners


def compare(path: Path) -> None:
    data, plan = gems.load(path), gems.preset("statnikov", classifiers=["svm-ovr"], rankers=["bw"])
    cohort = Cohort.of(data)
    candidates = Search.of(plan, cohort.genes, len(cohort.samples)).candidates

    gems.run(data, plan, workers=1)  # compiles
    timings = []
    for _ in range(ENGINE_RUNS):
        start = time.perf_counter()
        ours = gems.run(data, plan, workers=1).overall
        timings.append(time.perf_counter() - start)
    engine_seconds = statistics.median(timings)

    start = time.perf_counter()
    calls, winners = grid_search_calls(cohort, plan, candidates)
    baseline_seconds = time.perf_counter() - start

    same_winner = [
        fold.recipe.candidates == (candidates[winner],) for fold, winner in zip(ours.folds, winners, strict=True)
    ]
    print(f"{path.stem}: {len(cohort.samples)} x {len(cohort.genes)}, {len(candidates)} candidates")
    print(f"  nested GridSearchCV  {baseline_seconds:8.2f} s  accuracy {np.mean(calls == cohort.labels):.3f}")
    print(f"  GEMS (median of {ENGINE_RUNS})   {engine_seconds:8.2f} s  accuracy {ours.metrics.accuracy:.3f}")
    print(f"  {baseline_seconds / engine_seconds:.0f} times faster")
    print(f"  same winner in {sum(same_winner)} of {len(same_winner)} folds")
    print(f"  same call for {np.sum(calls[ours.rows] == ours.predicted)} of {len(calls)} samples")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("sets", nargs="*", default=["SRBCT"])
    arguments = parser.parse_args()
    print(f"{platform.machine()}, Python {platform.python_version()}, scikit-learn {sklearn.__version__}")
    with threadpool_limits(limits=1):
        for name in arguments.sets:
            compare(arguments.folder / "statnikov" / f"{name}.mat")


if __name__ == "__main__":
    main()
