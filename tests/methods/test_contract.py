"""What must hold for every registered method."""

import numpy as np
import pandas as pd
import pytest

import gems_app as gems
from gems_app.data.cohort import Cohort
from gems_app.engine.search import Search
from gems_app.engine.splits import Split
from gems_app.engine.sweep import sweep
from gems_app.methods.registry import CLASSIFIERS, RANKERS
from gems_app.model.predictor import fit_predictor
from gems_app.progress import StopFlag
from tests.support import dataset, simulate, small_plan

every_classifier = pytest.mark.parametrize("name", CLASSIFIERS)


def swept(name, values, labels, training, held_out):
    search = Search.of(small_plan(classifiers=[name]), values.shape[1], len(training))
    split = Split(training, held_out)
    return search, sweep(search, {"none": values}, split, labels[training], labels.max() + 1, StopFlag()).scores


@every_classifier
@pytest.mark.parametrize("sizes", [(15, 13), (8, 8, 8, 8, 8)], ids=["two classes", "five classes"])
def test_learns_and_survives_saving(name, sizes, tmp_path):
    study = gems.run(dataset(*simulate(sizes, effect=4)), small_plan(classifiers=[name]))
    new = dataset(*simulate(sizes, effect=4, seed=1))
    study.model.save(tmp_path / "m.gemsmodel")
    predictions = gems.load_model(tmp_path / "m.gemsmodel").predict(new)

    assert study.summary()["accuracy"] > 0.85
    assert (predictions["predicted"].to_numpy() == new.labels.to_numpy()).mean() > 0.85
    pd.testing.assert_frame_equal(predictions, study.model.predict(new), check_exact=True)


@every_classifier
@pytest.mark.parametrize("absent", [[1], [0, 2]], ids=["one absent", "one left"])
def test_never_calls_a_class_absent_from_training(name, absent):
    values, labels = simulate()
    is_absent = np.isin(labels, absent)
    _, scores = swept(name, values, labels, np.flatnonzero(~is_absent), np.flatnonzero(is_absent))
    assert np.isneginf(scores[..., absent]).all()
    assert np.isfinite(np.delete(scores, absent, axis=2)).all()


@every_classifier
def test_the_final_model_scores_as_the_sweep_does(name):
    values, labels = simulate()
    search, scores = swept(name, values, labels, np.arange(26), np.arange(26, 36))
    cohort = Cohort.of(dataset(values[:26], labels[:26]))
    for candidate, expected in zip(search.candidates, scores, strict=True):
        predictor, _ = fit_predictor(candidate, 1.0, cohort, StopFlag())
        columns = [cohort.genes.index(gene) for gene in predictor.genes]
        np.testing.assert_allclose(predictor.scores(values[26:, columns], 3), expected, atol=1e-3)


@every_classifier
def test_copes_with_genes_that_say_nothing(name):
    _, labels = simulate()
    study = gems.run(dataset(np.full((len(labels), 8), 3.0), labels), small_plan(classifiers=[name]))
    np.testing.assert_allclose(study.overall.probabilities.sum(axis=1), 1)
    assert study.summary()["rci"] < 0.1


@every_classifier
def test_every_grid_field_is_explained(name):
    assert all(field.title and field.description for field in CLASSIFIERS[name].grid_type.model_fields.values())


@pytest.mark.parametrize("name", RANKERS)
def test_a_ranker_finds_the_planted_genes(name):
    assert set(RANKERS[name].rank(*simulate(effect=4))[:9]) == set(range(9))
