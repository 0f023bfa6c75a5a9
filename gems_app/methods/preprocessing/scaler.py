"""Filling gaps with a gene's typical value, and putting genes on one scale."""

from dataclasses import dataclass

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.methods.preprocessing.steps import Imputation, Scaling


def typical_values(training: Floats, imputation: Imputation) -> Floats:
    """Each gene's mean or median over its known values; 0 if it has none."""
    if imputation == "median":
        ordered, n_known = np.sort(training, axis=0), (~np.isnan(training)).sum(axis=0)  # NaN sorts last
        middles = np.take_along_axis(ordered, np.stack([(n_known - 1) // 2, n_known // 2]), axis=0)
        medians: Floats = np.nan_to_num(middles.mean(axis=0))
        return medians
    means: Floats = training.mean(axis=0)
    if len(gappy := np.flatnonzero(np.isnan(means))):
        known = training[:, gappy]
        estimates = np.nansum(known, axis=0) / np.maximum((~np.isnan(known)).sum(axis=0), 1)
        # A rounded mean must not step outside the observed values, or a constant gene would vary.
        means[gappy] = np.fmin(np.fmax(estimates, np.fmin.reduce(known)), np.fmax.reduce(known))
    return means


def filled(values: Floats, fill: Floats) -> Floats:
    is_missing = np.isnan(values)
    return np.where(is_missing, fill, values) if is_missing.any() else values


@dataclass(frozen=True)
class Scaler:
    """Per gene: what stands in for a missing value, and the map `(value - origin) * factor`."""

    fill: Floats
    origin: Floats
    factor: Floats

    @classmethod
    def fit(cls, training: Floats, fill: Floats, scaling: Scaling) -> "Scaler":
        """`training` has no gaps."""
        lowest, highest = training.min(axis=0), training.max(axis=0)
        if scaling == "min-max":
            origin, unit = lowest, highest - lowest
        elif scaling == "standard":
            origin, unit = training.mean(axis=0), training.std(axis=0)
        else:
            origin, unit = np.zeros_like(fill), np.ones_like(fill)
        # A gene that is constant in training has taught nothing, so it is zero in new samples too.
        varies = (highest > lowest) & (unit > np.finfo(float).tiny)
        return cls(fill, origin, np.divide(1, unit, out=np.zeros_like(unit), where=varies))

    def apply(self, values: Floats) -> Floats:
        scaled = filled(values, self.fill) - self.origin
        scaled *= self.factor
        return scaled

    def of_genes(self, genes: Ints) -> "Scaler":
        return Scaler(self.fill[genes], self.origin[genes], self.factor[genes])
