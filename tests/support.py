"""Simulated data, and shorthands that many tests use."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest

import gems_app as gems
from gems_app.data.dataset import Dataset


def simulate(sizes=(14, 12, 10), n_genes=60, effect=1.5, seed=0):
    """Each class raises three genes of its own by `effect` standard deviations. Genes differ in level and spread."""
    generator = np.random.default_rng(seed)
    labels = generator.permutation(np.repeat(np.arange(len(sizes)), sizes))
    values = generator.normal(size=(len(labels), n_genes))
    for label in range(len(sizes)):
        values[labels == label, 3 * label : 3 * label + 3] += effect
    return values * np.linspace(0.5, 3, n_genes) + np.linspace(20, 12, n_genes), labels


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


def write_table(path, data):
    """Samples in rows, with whatever is known about them in the last columns."""
    pd.concat([data.expression, data.annotations], axis=1).to_csv(path)
    return path


def write(folder, name, content, encoding="utf-8"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
    return path


def small_plan(**changes):
    return gems.preset(**{"genes": [5, 20, "all"], "outer_folds": 4, "inner_folds": 3} | changes)


@contextmanager
def refused(code, *phrases):
    with pytest.raises(gems.GemsError) as caught:
        yield caught
    assert caught.value.problem.code == code, caught.value
    for phrase in phrases:
        assert phrase in str(caught.value)
