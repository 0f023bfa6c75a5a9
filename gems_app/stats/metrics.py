"""Measures of performance on pooled predictions. Classes are numbered from 0, and each must occur."""

from typing import NamedTuple

import numpy as np
from scipy.special import entr
from sklearn.metrics import auc, roc_curve

from gems_app.arrays import Floats, Ints
from gems_app.values import Value


class Metrics(Value):
    accuracy: float
    balanced_accuracy: float
    rci: float
    auc: float


class Roc(NamedTuple):
    false_positive_rate: Floats
    sensitivity: Floats
    auc: float


def confusion_matrix(actual: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Rows are actual classes, columns predicted ones."""
    return np.bincount(actual * n_classes + predicted, minlength=n_classes**2).reshape(n_classes, n_classes)


def sensitivities(confusion: Ints) -> Floats:
    shares: Floats = confusion.diagonal() / confusion.sum(axis=1)
    return shares


def rci(confusion: Ints) -> float:
    """Relative classifier information: the share of the classes' entropy that knowing the call removes."""
    joint = confusion / confusion.sum()
    actual_entropy = entr(joint.sum(axis=1)).sum()
    information = actual_entropy + entr(joint.sum(axis=0)).sum() - entr(joint).sum()
    return float(np.clip(information / actual_entropy, 0, 1))


def roc_curves(actual: Ints, probabilities: Floats) -> list[Roc]:
    """Each class against the rest."""
    curves = []
    for label, column in enumerate(probabilities.T):
        false_positive_rate, sensitivity, _ = roc_curve(actual == label, column)
        curves.append(Roc(false_positive_rate, sensitivity, float(auc(false_positive_rate, sensitivity))))
    return curves


def measure(actual: Ints, predicted: Ints, probabilities: Floats) -> Metrics:
    confusion = confusion_matrix(actual, predicted, probabilities.shape[1])
    return Metrics(
        accuracy=confusion.trace() / confusion.sum(),
        balanced_accuracy=sensitivities(confusion).mean(),
        rci=rci(confusion),
        auc=float(np.mean([curve.auc for curve in roc_curves(actual, probabilities)])),
    )
