"""Nothing fitted or chosen may depend on a held-out sample."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

import gems_app as gems
from gems_app.data.cohort import Cohort
from gems_app.engine.nested import cross_validate
from gems_app.engine.splits import draw_folds
from gems_app.methods.registry import CLASSIFIERS, RANKERS
from gems_app.progress import Monitor
from tests.support import EVERY_STEP, dataset, simulate, small_plan, with_gaps

FOLD = 1
PLANS = {
    "shared inner folds": {"preprocessing": [{}, {"transform": "log2", "scaling": "standard"}]},
    "inner folds of their own": {"inner_folds": 4},
    "every classifier": {"classifiers": list(CLASSIFIERS), "genes": [10], "criterion": "auc"},
    "the stacked tree": {"classifiers": ["ensemble"], "grids": {"ensemble": {"rules": ["tree"]}}},
    "holdout": {"design": "holdout", "repeats": 3, "classifiers": ["lssvm-rbf"]},
    **{name: {"rankers": [name], "genes": [5]} for name in RANKERS},
    **{str(steps): {"preprocessing": [steps]} for steps in EVERY_STEP},
}


@pytest.fixture(params=PLANS.values(), ids=PLANS)
def setting(request):
    """A cohort, the rows of one outer fold, and a way to rerun a changed cohort on the same folds."""
    values, labels = simulate(effect=1.2)
    cohort, plan = Cohort.of(dataset(with_gaps(values, 0.05), labels)), small_plan(**request.param)
    folds = draw_folds(plan, cohort)

    def results(**changes):
        with ThreadPoolExecutor(1) as executor:
            nested = cross_validate(replace(cohort, **changes), plan, folds, executor, Monitor())
        return [nested.overall, *nested.by_classifier.values()]

    return cohort, folds.outer[FOLD].split.held_out, results


def assert_same_but_for(changed_samples, before, after):
    for old, new in zip(before, after, strict=True):
        assert new[FOLD].recipe.candidates == old[FOLD].recipe.candidates
        assert new[FOLD].recipe.temperatures == old[FOLD].recipe.temperatures
        np.testing.assert_array_equal(
            new[FOLD].probabilities[changed_samples:], old[FOLD].probabilities[changed_samples:]
        )
        assert not np.array_equal(new[0].probabilities, old[0].probabilities), "the change must reach other folds"


def test_an_outer_folds_labels_change_nothing_for_that_fold(setting):
    cohort, rows, results = setting
    labels = cohort.labels.copy()
    labels[rows] = (labels[rows] + 1) % 3
    assert_same_but_for(0, results(), results(labels=labels))


def test_an_outer_folds_values_change_nothing_fitted_for_that_fold(setting):
    # One sample is left as it was. Any change in scaling, genes, kernel or machine would show in its probabilities.
    cohort, rows, results = setting
    values = cohort.values.copy()
    values[rows[:-1]] = np.random.default_rng(1).normal(500, 300, size=(len(rows) - 1, values.shape[1]))
    assert_same_but_for(len(rows) - 1, results(), results(values=values))


def test_pure_noise_with_gene_selection_scores_at_chance():
    # Selecting these genes before splitting would score above 90%. The mean of 20 studies varies by about 2 points.
    plan = small_plan(genes=[5, 10, 25], outer_folds=5, inner_folds=4)
    studies = [gems.run(dataset(*simulate((20, 20), 2000, effect=0, seed=seed)), plan) for seed in range(20)]
    assert np.mean([study.overall.metrics.accuracy for study in studies]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([study.overall.metrics.auc for study in studies]) == pytest.approx(0.5, abs=0.07)


def test_copies_of_a_patient_help_only_when_they_are_not_kept_together():
    values, labels = simulate((15, 15), 200, effect=0)
    patients = np.repeat(np.arange(30), 3)
    copies = values[patients] + np.random.default_rng(0).normal(scale=0.05, size=(90, 200))
    apart = gems.run(dataset(copies, labels[patients]), small_plan()).overall
    together = gems.run(dataset(copies, labels[patients], patients=patients), small_plan()).overall
    assert apart.metrics.accuracy > 0.9
    assert together.accuracy_interval[0] < 0.5
    assert together.n_patients == 30
