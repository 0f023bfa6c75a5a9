import numpy as np
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from gems_app.methods.preprocessing import Scaler, transformed
from tests.support import simulate

ORACLES = {"min-max": MinMaxScaler(), "standard": StandardScaler(), "none": None}


@pytest.mark.parametrize("missing_share", [0, 0.2])
@pytest.mark.parametrize("scaling", ORACLES)
def test_matches_scikit_learn_on_held_out_rows(scaling, missing_share):
    values, _ = simulate()
    values[np.random.default_rng(0).random(values.shape) < missing_share] = np.nan
    expected = make_pipeline(SimpleImputer(), ORACLES[scaling]).fit(values[:25]).transform(values[25:])
    np.testing.assert_allclose(Scaler.fit(values[:25], scaling).apply(values[25:]), expected, atol=1e-12)


@pytest.mark.parametrize("scaling", ORACLES)
def test_a_gene_that_was_constant_or_absent_in_training_has_no_say(scaling):
    nan = np.nan
    scaler = Scaler.fit(np.array([[0.1, nan, 0.1], [0.1, nan, 0.1], [0.1, nan, 0.1], [0.1, nan, nan]]), scaling)
    assert scaler.apply(np.array([[5.0, 5, 5], [nan, nan, nan]])).tolist() == [[0, 0, 0]] * 2
    assert np.isfinite([scaler.fill, scaler.origin, scaler.factor]).all()


def test_the_logarithm_floors_at_zero_and_keeps_missing_values_missing():
    np.testing.assert_array_equal(transformed(np.array([[-5, 0, 7, np.nan]]), "log2"), [[0, 0, 3, np.nan]])
