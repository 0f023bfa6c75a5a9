"""Nested cross-validation: the inner folds choose, and the outer fold only judges the choice."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.data.cohort import Cohort
from gems_app.engine.choose import Choice, best_classifier, choose
from gems_app.engine.plan import Plan
from gems_app.engine.search import Search
from gems_app.engine.shared_sweeps import SharedSweeps
from gems_app.engine.splits import OuterFold, Split, all_splits
from gems_app.engine.sweep import Sweep, sweep
from gems_app.methods.candidate import Candidate
from gems_app.methods.preprocessing import transformed
from gems_app.progress import Monitor
from gems_app.stats.calibration import probabilities


@dataclass(frozen=True)
class FoldResult:
    """What was chosen without an outer fold, and what it then said about that fold's samples."""

    repeat: int
    fold: int
    rows: Ints
    candidate: Candidate
    temperature: float
    predicted: Ints
    probabilities: Floats


@dataclass(frozen=True)
class NestedResult:
    overall: list[FoldResult]
    by_classifier: dict[str, list[FoldResult]]
    final_candidate: Candidate  # the choice of a plain cross-validation on all samples
    final_temperature: float
    unconverged: int


def cross_validate(
    cohort: Cohort, plan: Plan, folds: Sequence[OuterFold], executor: Executor, monitor: Monitor
) -> NestedResult:
    splits = all_splits(folds)
    search = Search.of(plan, len(cohort.genes), min(len(split.training) for split in splits))
    matrices = {step.transform: transformed(cohort.values, step.transform) for step in plan.preprocessing}

    def start(split: Split) -> Future[Sweep]:
        labels = cohort.labels[split.training]
        return executor.submit(sweep, search, matrices, split, labels, len(cohort.classes), monitor.stop)

    def choices_from(scores: list[Floats], scored: Sequence[Split]) -> dict[str, Choice]:
        rows = np.concatenate([split.held_out for split in scored])
        pooled, n_patients = np.concatenate(scores, axis=1), len(np.unique(cohort.patients[rows]))
        return {name: choose(pooled, cohort.labels[rows], n_patients, at) for name, at in search.ranges.items()}

    sweeps = SharedSweeps(splits, start, monitor)
    overall = []
    by_classifier: dict[str, list[FoldResult]] = {name: [] for name in plan.classifiers}
    outer_scores = []
    for fold in folds:
        choices = choices_from([sweeps.scores(split) for split in fold.inner], fold.inner)
        outer_scores.append(sweeps.scores(fold.split))
        for name, choice in choices.items():
            by_classifier[name].append(_judge(fold, choice, search, outer_scores[-1]))
        overall.append(by_classifier[best_classifier(choices)][-1])

    choices = choices_from(outer_scores, [fold.split for fold in folds])
    final = choices[best_classifier(choices)]
    return NestedResult(
        overall,
        by_classifier,
        search.candidates[final.candidate],
        final.temperature,
        unconverged=sweeps.unconverged,
    )


def _judge(fold: OuterFold, choice: Choice, search: Search, outer_scores: Floats) -> FoldResult:
    scores = outer_scores[choice.candidate]
    return FoldResult(
        fold.repeat,
        fold.fold,
        fold.split.held_out,
        search.candidates[choice.candidate],
        choice.temperature,
        scores.argmax(axis=1),
        probabilities(scores, choice.temperature),
    )
