import numpy as np
import pytest

import gems_app as gems
from gems_app.engine.search import Search
from gems_app.engine.splits import all_splits, outer_folds
from tests import plain_loop
from tests.support import dataset, simulate, small_plan

GRIDS = {
    "svm-ovr": {"kernels": ["linear", "polynomial", "rbf"], "degrees": [3], "widths": [1], "costs": [0.01, 1, 100]}
}
TWO_PREPARATIONS = [{"transform": "log2", "scaling": "standard"}, {}]
CASES = {
    "shared inner folds": ((12, 10, 8), 0, {}),
    "inner folds of their own": ((17, 13), 0, {"outer_folds": 3, "inner_folds": 3}),
    "a class of two": ((12, 10, 2), 0, {"genes": [5, "all"]}),
    "missing values, two preparations, repeats": (
        (12, 12),
        0.05,
        {"genes": [8], "outer_folds": 3, "inner_folds": 2, "repeats": 2, "preprocessing": TWO_PREPARATIONS},
    ),
}


@pytest.mark.parametrize(("sizes", "missing_share", "changes"), CASES.values(), ids=CASES)
def test_the_engine_chooses_and_calls_as_a_loop_that_shares_nothing(sizes, missing_share, changes):
    values, labels = simulate(sizes, n_genes=40, effect=1.2)
    values[np.random.default_rng(0).random(values.shape) < missing_share] = np.nan
    plan = small_plan(classifiers=["svm-ovr", "knn"], grids=GRIDS, **changes)
    study = gems.run(dataset(values, labels), plan)

    folds = outer_folds(plan, labels, np.arange(len(labels)))
    candidates = Search.of(plan, 40, min(len(split.training) for split in all_splits(folds))).candidates
    for place, fold in enumerate(folds):
        correct = plain_loop.correct_calls(candidates, values, labels, fold.inner)
        for classifier, result in {None: study.overall, **study.by_classifier}.items():
            winner = plain_loop.winner(correct, classifier)
            assert result.folds[place].candidate == winner
            assert list(result.folds[place].predicted) == list(plain_loop.calls(winner, values, labels, fold.split))

    correct = plain_loop.correct_calls(candidates, values, labels, [fold.split for fold in folds])
    assert study.model.predictor.candidate == plain_loop.winner(correct)
    assert len({fold.candidate for fold in study.overall.folds}) > 1, "too easy to tell choices apart"
