"""The Study: a finished run. It keeps the held-out predictions, so any metric or plot comes without a refit."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.data.cohort import Cohort
from gems_app.data.overview import Overview
from gems_app.engine.nested import FoldResult
from gems_app.engine.plan import Plan
from gems_app.engine.search import Scope
from gems_app.model.model import Model
from gems_app.stats.comparison import Calls
from gems_app.stats.intervals import wilson_interval
from gems_app.stats.metrics import Metrics, Roc, confusion_matrix, measure, roc_curves


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The pooled outer-fold predictions of one procedure: a row for each sample in each repeat."""

    folds: tuple[FoldResult, ...]
    rows: Ints
    actual: Ints
    patients: Ints
    probabilities: Floats

    @classmethod
    def pooled(cls, folds: Sequence[FoldResult], cohort: Cohort) -> "HeldOut":
        rows = np.concatenate([fold.rows for fold in folds])
        probabilities = np.concatenate([fold.probabilities for fold in folds])
        return cls(tuple(folds), rows, cohort.labels[rows], cohort.patients[rows], probabilities)

    @property
    def predicted(self) -> Ints:
        calls: Ints = self.probabilities.argmax(axis=1)
        return calls

    @property
    def repeats(self) -> Ints:
        return np.repeat([fold.repeat for fold in self.folds], [len(fold.rows) for fold in self.folds])

    @property
    def n_patients(self) -> int:
        return len(np.unique(self.patients))

    @cached_property
    def metrics_by_fold(self) -> list[Metrics]:
        ends = np.cumsum([len(fold.rows) for fold in self.folds])
        actual = np.split(self.actual, ends[:-1])
        return [measure(labels, fold.probabilities) for labels, fold in zip(actual, self.folds, strict=True)]

    @cached_property
    def metrics(self) -> Metrics:
        return measure(self.actual, self.probabilities)

    @property
    def accuracy_interval(self) -> tuple[float, float]:
        return wilson_interval(self.metrics.accuracy, self.n_patients)

    @property
    def confusion(self) -> Ints:
        return confusion_matrix(self.actual, self.predicted, self.probabilities.shape[1])

    @property
    def roc_curves(self) -> dict[int, Roc]:
        return roc_curves(self.actual, self.probabilities)


@dataclass(frozen=True, eq=False)
class Study:
    plan: Plan = field(repr=False)
    samples: tuple[str, ...] = field(repr=False)
    overview: Overview
    overall: HeldOut = field(repr=False)  # the inner loop chose everything, the classifier included
    by_classifier: dict[str, HeldOut] = field(repr=False)
    by_scope: dict[Scope, Ints] = field(repr=False)  # calls, in the order of `overall`
    n_eligible_genes: int = field(repr=False)
    model: Model

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(self.overview.classes)

    @property
    def majority_share(self) -> float:
        """The accuracy of always guessing the commonest class."""
        return float(np.bincount(self.overall.actual).max() / len(self.overall.actual))

    def calls(self, by_method: dict[str, Ints] | None = None) -> Calls:
        """Ready to be compared: each classifier's calls, or others in the same order."""
        by_method = by_method or {name: result.predicted for name, result in self.by_classifier.items()}
        return Calls(self.overall.actual, self.overall.patients, by_method, len(self.classes))

    def summary(self) -> dict[str, Any]:
        return {
            **self.overview.summary(),
            **dict(self.overall.metrics),
            "accuracy_interval": list(self.overall.accuracy_interval),
            "by_classifier": {name: dict(result.metrics) for name, result in self.by_classifier.items()},
        }
