"""The procedure as a scikit-learn estimator."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from gems_app.arrays import Floats, Ints
from gems_app.data.cohort import Cohort
from gems_app.engine.final import fit_committee
from gems_app.engine.forecast import Forecast
from gems_app.engine.gene_lists import check_gene_lists
from gems_app.engine.nested import cross_validate
from gems_app.engine.plan_file import DEFAULT_PRESET, preset
from gems_app.engine.shared_sweeps import Sweeper
from gems_app.engine.splits import draw_folds
from gems_app.engine.workers import threads
from gems_app.methods.preprocessing.matrices import Matrices
from gems_app.problems import refusal, refuse_errors
from gems_app.progress import Monitor

AS_VALUES = {"dtype": np.float64, "order": "C", "ensure_all_finite": "allow-nan"}


def _patients(groups: ArrayLike) -> Ints:
    """Numbered as in a study, so that the folds are the same. A sample without a group is a patient of its own."""
    numbers = pd.factorize(np.asarray(groups, dtype=object).ravel())[0]
    return pd.factorize(np.where(numbers < 0, -1 - np.arange(len(numbers)), numbers))[0]


class GemsClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Chooses by cross-validation and fits, as GEMS does for its final model. Cross-validating this nests it.

    `changes` replaces any fields of the `preset`. `fit` takes each sample's patient as `groups`.
    """

    def __init__(self, preset: str = DEFAULT_PRESET, changes: Mapping[str, Any] | None = None, workers: int = 1):
        self.preset, self.changes, self.workers = preset, changes, workers

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        values, targets = validate_data(self, X, y, **AS_VALUES)
        check_classification_targets(targets)
        check_consistent_length(values, groups)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        patients = np.arange(len(labels)) if groups is None else _patients(groups)
        if len(self.classes_) < 2 or not patients.any():
            raise ValueError("There is nothing to learn from one class, or from one patient.")
        genes = tuple(map(str, getattr(self, "feature_names_in_", range(values.shape[1]))))
        samples, classes = tuple(map(str, range(len(labels)))), tuple(map(str, self.classes_))
        cohort = Cohort(values, labels, patients, samples, genes, classes, 0 * labels, None)

        plan, matrices, monitor = preset(self.preset, **self.changes or {}), Matrices(values), Monitor()
        if plan.design == "batch":
            raise refusal("no-batch", "GemsClassifier is given no batches to leave out.", "Pass them as groups.")
        forecast = Forecast.of(plan, cohort)
        n_workers = forecast.workers(self.workers)
        refuse_errors([*check_gene_lists(plan, genes), *forecast.check_memory(n_workers)])
        with threads(n_workers, monitor.stop) as workers:
            folds = replace(draw_folds(plan, cohort), outer=())
            chooser = cross_validate(cohort, plan, folds, Sweeper(matrices, workers, monitor, None)).final
            self._committee, _ = fit_committee(chooser, cohort, matrices, workers)
        self._genes = genes
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._committee.probabilities(validate_data(self, X, reset=False, **AS_VALUES), self._genes)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        shares = self.predict_proba(X)
        calls: NDArray[Any] = self.classes_[shares.argmax(axis=1)]
        return calls

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
