import numpy as np
import pytest
from scipy.stats import binomtest, bootstrap
from sklearn import metrics
from sklearn.calibration import calibration_curve

from gems_app.stats.evaluation import Evaluation
from gems_app.stats.selection_bias import cross_checks


def evaluation(n_classes=3, times=1, as_repeats=True):
    generator = np.random.default_rng(0)
    actual, patients = generator.integers(n_classes, size=90), np.tile(np.arange(90), times)
    shares = np.exp(generator.normal(size=(90, n_classes)) + np.eye(n_classes)[actual])
    shares /= shares.sum(axis=1, keepdims=True)
    rows = patients if as_repeats else np.arange(len(patients))
    names = tuple(map(str, np.unique(rows)))
    return Evaluation(tuple("ABC"[:n_classes]), None, names, rows, actual[patients], patients, shares[patients])


def test_each_classes_rates_and_their_intervals():
    result = evaluation()
    for label, ((tn, fp), (fn, tp)) in enumerate(metrics.multilabel_confusion_matrix(result.actual, result.predicted)):
        counts = {"sensitivity": (tp, fn), "specificity": (tn, fp), "PPV": (tp, fp), "NPV": (tn, fn)}
        for name, (right, wrong) in counts.items():
            test = binomtest(right, right + wrong)
            assert result.rates(label)[name] == pytest.approx((test.statistic, *test.proportion_ci(method="wilson")))


def test_a_class_never_called_has_no_predictive_value():
    rows = np.arange(4)
    result = Evaluation(("A", "B"), None, tuple("wxyz"), rows, rows // 3, rows, np.tile([0.9, 0.1], (4, 1)))
    assert np.isnan(result.rates(1)["PPV"]).all()
    assert (result.rates(1)["sensitivity"].value, result.majority_share) == (0, 0.75)


def test_the_brier_score_and_its_baseline():
    result = evaluation(2)
    assert result.brier == pytest.approx(metrics.brier_score_loss(result.actual, result.probabilities[:, 1]))
    assert result.baseline_brier == pytest.approx(metrics.brier_score_loss(result.actual, [result.actual.mean()] * 90))


def test_the_calibration_curve():
    result = evaluation()
    is_correct, confidence = result.predicted == result.actual, result.probabilities.max(axis=1)
    expected = calibration_curve(is_correct, confidence, n_bins=5, strategy="quantile")
    np.testing.assert_allclose(
        np.transpose([(one.correct.value, one.confidence) for one in result.calibration]), expected
    )


@pytest.mark.parametrize("as_repeats", [True, False], ids=["repeats", "copies"])
def test_calling_a_patient_again_narrows_no_interval(as_repeats):
    once, thrice = evaluation(), evaluation(times=3, as_repeats=as_repeats)
    for name, interval in once.intervals.items():
        assert thrice.intervals[name] == pytest.approx(interval)
    np.testing.assert_allclose(list(thrice.rates(0).values()), list(once.rates(0).values()))


def test_a_bootstrap_interval_is_scipys():
    def balanced(actual, predicted, axis):
        return np.mean(
            [((actual == one) & (predicted == one)).sum(axis) / (actual == one).sum(axis) for one in range(3)], 0
        )

    result = evaluation()
    expected = bootstrap((result.actual, result.predicted), balanced, paired=True, method="percentile", random_state=0)
    assert result.intervals["balanced_accuracy"] == pytest.approx(tuple(expected.confidence_interval), abs=0.015)


def test_the_bootstrap_correction_is_the_plain_one_and_removes_the_winners_luck():
    generator = np.random.default_rng(0)
    is_correct, out_of_bag = generator.random((200, 60)) < 0.6, []
    for drawn in generator.integers(60, size=(2000, 60)):
        out_of_bag.append(np.delete(is_correct[is_correct[:, drawn].sum(axis=1).argmax()], drawn).mean())
    checks = cross_checks(np.tile(is_correct, 2), np.tile(np.arange(60), 2))
    assert checks.bbc == pytest.approx(np.mean(out_of_bag), abs=0.01)
    assert checks.bbc == pytest.approx(0.6, abs=0.05)
    assert checks.best_unnested > 0.72
