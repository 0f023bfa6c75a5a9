"""Preparing values: a transform that sees one sample at a time, then a scaler fitted on training rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.values import Value

Transform = Literal["none", "log2"]
Scaling = Literal["min-max", "standard", "none"]


class Preprocessing(Value):
    transform: Transform = "none"
    scaling: Scaling = "min-max"

    def describe(self) -> str:
        scaling = {"min-max": "scaled from 0 to 1", "standard": "standardised", "none": "left unscaled"}[self.scaling]
        return f"log2-transformed and {scaling}" if self.transform == "log2" else scaling


def transformed(values: Floats, transform: Transform) -> Floats:
    """Nothing is learned here, so this may be done once, before any split."""
    return np.log2(1 + np.maximum(values, 0)) if transform == "log2" else values


@dataclass(frozen=True)
class Scaler:
    """Per gene: what stands in for a missing value, and the map `(value - origin) * factor`."""

    fill: Floats
    origin: Floats
    factor: Floats

    @classmethod
    def fit(cls, training: Floats, scaling: Scaling) -> "Scaler":
        fill = training.mean(axis=0)
        if np.isnan(fill).any():
            missing = np.isnan(training)
            fill = np.nansum(training, axis=0) / np.maximum((~missing).sum(axis=0), 1)
            # A rounded mean must not step outside the observed values, or a constant gene would vary.
            fill = np.fmin(np.fmax(fill, np.fmin.reduce(training)), np.fmax.reduce(training))
            training = np.where(missing, fill, training)
        lowest, highest = training.min(axis=0), training.max(axis=0)
        if scaling == "min-max":
            origin, unit = lowest, highest - lowest
        elif scaling == "standard":
            origin, unit = fill, training.std(axis=0)
        else:
            origin, unit = np.zeros_like(fill), np.ones_like(fill)
        # A gene that is constant in training has taught nothing, so it is zero in new samples too.
        varies = (highest > lowest) & (unit > np.finfo(float).tiny)
        return cls(fill, origin, np.divide(1, unit, out=np.zeros_like(unit), where=varies))

    def apply(self, values: Floats) -> Floats:
        scaled = values - self.origin
        missing = np.isnan(scaled)
        if missing.any():
            np.copyto(scaled, self.fill - self.origin, where=missing)
        scaled *= self.factor
        return scaled

    def of_genes(self, genes: Ints) -> "Scaler":
        return Scaler(self.fill[genes], self.origin[genes], self.factor[genes])
