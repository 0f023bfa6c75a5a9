"""Nested cross-validation the slow way. Every candidate is fitted from nothing, with none of the engine's methods."""

import numpy as np
from scipy.spatial.distance import cdist, pdist
from scipy.stats import f_oneway
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC


def calls(candidate, values, labels, split):
    if candidate.preprocessing.transform == "log2":
        values = np.log2(1 + np.clip(values, 0, None))
    scaler = {"min-max": MinMaxScaler(), "standard": StandardScaler(), "none": None}[candidate.preprocessing.scaling]
    preparation = make_pipeline(SimpleImputer(), scaler).fit(values[split.training])
    known, new = preparation.transform(values[split.training]), preparation.transform(values[split.held_out])
    labels = labels[split.training]
    if candidate.subset:
        f = f_oneway(*(known[labels == label] for label in np.unique(labels))).statistic
        genes = np.argsort(-f, kind="stable")[: candidate.subset.count]
        known, new = known[:, genes], new[:, genes]
    return {"svm-ovr": _svm_calls, "knn": _knn_calls}[candidate.classifier](candidate.setting, known, labels, new)


def _svm_calls(setting, known, labels, new):
    if setting.width:
        kernel = {"kernel": "rbf", "gamma": 1 / (setting.width**2 * np.median(pdist(known, "sqeuclidean")))}
    else:
        kernel = {"kernel": "poly", "degree": setting.degree, "gamma": 1, "coef0": 0}
    classes = np.unique(labels)
    machines = [SVC(C=setting.cost, tol=1e-10, **kernel).fit(known, labels == label) for label in classes]
    return classes[np.argmax([machine.decision_function(new) for machine in machines], axis=0)]


def _knn_calls(setting, known, labels, new):
    voters = [list(labels[np.argsort(row, kind="stable")][: setting.neighbours]) for row in cdist(new, known)]
    return np.array([max(nearest_first, key=nearest_first.count) for nearest_first in voters])


def correct_calls(candidates, values, labels, splits):
    return {
        candidate: sum((calls(candidate, values, labels, split) == labels[split.held_out]).sum() for split in splits)
        for candidate in candidates
    }


def winner(correct, classifier=None):
    return max((candidate for candidate in correct if classifier in (None, candidate.classifier)), key=correct.get)
