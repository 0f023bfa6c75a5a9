"""Simulated data, and shorthands that many tests use."""

from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import gems_app as gems
from gems_app.data.cohort import Cohort
from gems_app.data.dataset import Dataset
from gems_app.engine.search import Search
from gems_app.engine.splits import Split, draw_folds
from gems_app.engine.sweep import sweep
from gems_app.methods.preprocessing.matrices import Matrices
from gems_app.methods.ranker import Genes
from gems_app.methods.registry import RANKERS
from gems_app.progress import StopFlag

EVERY_STEP = [
    {"floor": 12, "ceiling": 30, "transform": "log"},
    {"transform": "log-cpm", "drop_least_expressed": 20},
    {"normalisation": "centre", "imputation": "median"},
    {"normalisation": "standardise", "drop_least_variable": 1},
    {"normalisation": "rank"},
    {"normalisation": "quantile"},
    {"imputation": "correlated"},
    {"transform": "root-cpm", "scaling": "relevance"},
]


def simulate(sizes=(14, 12, 10), n_genes=60, effect=1.5, seed=0):
    """Each class raises three genes of its own by `effect` standard deviations. Genes differ in level and spread."""
    generator = np.random.default_rng(seed)
    labels = generator.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = generator.normal(size=(len(labels), n_genes))
    for label in range(len(sizes)):
        values[labels == label, 3 * label : 3 * label + 3] += effect
    return values * np.linspace(0.5, 3, n_genes) + np.linspace(20, 12, n_genes), labels


def on_scale(kind, values):
    """Simulated values as an instrument would give them. The last genes are barely expressed."""
    levels = np.linspace(10, -1, values.shape[1])
    logs = (values - np.linspace(20, 12, values.shape[1])) / np.linspace(0.5, 3, values.shape[1]) / 2 + levels
    if kind == "counts":
        return np.random.default_rng(0).poisson(2**logs).astype(float)
    return 2**logs if kind == "intensities" else logs


def with_gaps(values, share):
    return np.where(np.random.default_rng(0).random(values.shape) < share, np.nan, values)


def dataset(values, labels=None, names="ABCDEFGHIJKLMNOPQRSTUVWXYZ", patients=None):
    samples = pd.Index([f"s{row}" for row in range(len(values))], name="sample")
    genes = pd.Index([f"g{column}" for column in range(values.shape[1])], name="gene")
    annotations = pd.DataFrame(index=samples, dtype=object)
    if labels is not None:
        annotations["class"] = [names[label] for label in labels]
    if patients is not None:
        annotations["patient"] = [str(patient) for patient in patients]
    return Dataset(
        pd.DataFrame(values, samples, genes),
        annotations,
        class_column=None if labels is None else "class",
        group_column=None if patients is None else "patient",
    )


def with_column(data, role, cells):
    """`role` is "batch" or "split"."""
    return replace(data, annotations=data.annotations.assign(**{role: list(cells)}), **{f"{role}_column": role})


def write_table(path, data):
    """Samples in rows, with whatever is known about them in the last columns."""
    pd.concat([data.expression, data.annotations], axis=1).to_csv(path)
    return path


def write(folder, name, content, encoding="utf-8"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def small_plan(**changes):
    grids = {
        "svm-ovr": {"kernels": ["linear", "polynomial", "rbf"]},
        "nn": {"units": [2, 10], "epochs": [100, 400]},
        "forest": {"trees": [15]},
    }
    fields = {"classifiers": ["svm-ovr", "knn"], "rankers": ["bw"], "genes": [5, 20, "all"], "outer_folds": 4}
    return gems.preset("statnikov", **fields | {"grids": grids} | changes)


def codes(study):
    return [problem["code"] for problem in study.summary()["problems"]]


def folds_for(plan, labels, patients=None):
    return draw_folds(plan, Cohort.of(dataset(np.zeros((len(labels), 1)), labels, patients=patients)))


def swept(plan, values, labels, training, held_out):
    search = Search.of(plan, dataset(values).expression.columns, len(training))
    matrices, split = Matrices(values), Split(training, held_out)
    return search, sweep(search, matrices, split, labels[training], labels.max() + 1, StopFlag()).scores


def genes_of(values, labels):
    return Genes(values, labels, StopFlag())


def ranking(name, values, labels, top=None, **options):
    return RANKERS[name].rank(genes_of(values, labels), top or values.shape[1], RANKERS[name].grid_type(**options))


@contextmanager
def refused(code, *phrases):
    with pytest.raises(gems.GemsError) as caught:
        yield caught
    assert caught.value.problem.code == code, caught.value
    for phrase in phrases:
        assert phrase in str(caught.value)
