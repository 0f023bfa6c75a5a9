"""Nested cross-validation: the inner folds choose, and the outer fold only judges the choice."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.data.cohort import Cohort
from gems_app.engine.choose import Chooser
from gems_app.engine.plan import Plan
from gems_app.engine.search import Scope, Search
from gems_app.engine.shared_sweeps import SharedSweeps
from gems_app.engine.splits import Folds, Split
from gems_app.engine.sweep import Sweep, sweep
from gems_app.methods.candidate import Conditions
from gems_app.methods.preprocessing.sample_wise import sample_wise
from gems_app.model.recipe import Recipe
from gems_app.progress import Monitor
from gems_app.stats.metrics import Metrics, measure


@dataclass(frozen=True, eq=False)
class FoldResult:
    """What was chosen without an outer fold, and what it then said about that fold's samples."""

    repeat: int
    fold: int
    rows: Ints
    recipe: Recipe
    probabilities: Floats
    n_training: int
    inner_accuracy: float  # of the choice, on the folds that chose it
    training: Metrics | None  # on the rows that it was fitted on, in the holdout design

    @property
    def predicted(self) -> Ints:
        calls: Ints = self.probabilities.argmax(axis=1)
        return calls


@dataclass(frozen=True)
class NestedResult:
    overall: list[FoldResult]
    by_classifier: dict[str, list[FoldResult]]
    by_scope: dict[Scope, Ints]  # the calls, fold after fold, when the inner loop may choose only within the scope
    final: Recipe  # the choice of a plain cross-validation on all samples
    conditions: Conditions
    unconverged: int


def cross_validate(cohort: Cohort, plan: Plan, folds: Folds, executor: Executor, monitor: Monitor) -> NestedResult:
    search = Search.of(plan, cohort.genes, min(len(split.training) for split in folds.splits))
    matrices = {steps: sample_wise(cohort.values, steps) for steps in plan.preprocessing}
    refits = {fold: Split(fold.split.training, fold.split.training) for fold in folds.outer if plan.design == "holdout"}

    def start(split: Split) -> Future[Sweep]:
        labels = cohort.labels[split.training]
        return executor.submit(sweep, search, matrices, split, labels, len(cohort.classes), monitor.stop)

    def chooser_from(splits: Sequence[Split]) -> Chooser:
        rows = np.concatenate([split.held_out for split in splits])
        scores = np.concatenate([sweeps.scores(split) for split in splits], axis=1)
        return Chooser(plan, search, scores, cohort.labels[rows], cohort.patients[rows])

    def probabilities(recipe: Recipe, scores: Floats) -> Floats:
        return recipe.probabilities([scores[search.numbers[candidate]] for candidate in recipe.candidates])

    sweeps = SharedSweeps([*folds.splits, *refits.values()], start, monitor)
    overall = []
    by_classifier: dict[str, list[FoldResult]] = {name: [] for name in plan.classifiers}
    by_scope: dict[Scope, list[Ints]] = {scope: [] for scope in search.scopes if scope.classifier in by_classifier}
    for fold in folds.outer:
        chooser, split = chooser_from(fold.inner), fold.split
        scores, own_scores = sweeps.scores(split), sweeps.scores(refits[fold]) if refits else None
        for name, choice in chooser.choices.items():
            recipe, labels = choice.recipe, cohort.labels[split.training]
            by_classifier[name].append(
                FoldResult(
                    fold.repeat,
                    fold.fold,
                    split.held_out,
                    recipe,
                    probabilities(recipe, scores),
                    len(labels),
                    float(np.mean(choice.scores.argmax(axis=1) == chooser.labels)),
                    None if own_scores is None else measure(labels, probabilities(recipe, own_scores)),
                )
            )
        overall.append(by_classifier[chooser.overall.recipe.classifier][-1])
        for scope, calls in by_scope.items():
            calls.append(scores[chooser.best_of(search.scopes[scope])].argmax(axis=1))

    final = chooser_from(folds.final).overall.recipe
    pooled = {scope: np.concatenate(calls) for scope, calls in by_scope.items()}
    return NestedResult(overall, by_classifier, pooled, final, search.conditions, sweeps.unconverged)
