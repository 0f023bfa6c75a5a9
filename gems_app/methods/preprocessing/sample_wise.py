"""Steps that look at one sample alone. Nothing is learned, so they may be done once, before any split."""

import numpy as np
from scipy.stats import rankdata

from gems_app.arrays import Floats
from gems_app.methods.preprocessing.steps import Preprocessing


def sample_wise(values: Floats, steps: Preprocessing) -> Floats:
    """Missing values stay missing, and count in no total."""
    if steps.floor is not None or steps.ceiling is not None:
        values = np.clip(values, steps.floor, steps.ceiling)
    if steps.transform == "log":
        values = np.log(values)
    elif steps.transform != "none":
        values = np.maximum(values, 0)
        if steps.transform == "log-cpm":
            values = _over(values * 1e6, np.nansum(values, axis=1, keepdims=True))
        values = np.log2(1 + values)

    if steps.normalisation in ("centre", "standardise"):
        values = values - _sample_means(values)
        return _over(values, np.sqrt(_sample_means(values**2))) if steps.normalisation == "standardise" else values
    return rank_shares(values) if steps.normalisation == "rank" else values


def rank_shares(values: Floats) -> Floats:
    """Each value's place among its sample's, between 0 and 1. Ties share a place."""
    shares = np.full(values.shape, np.nan)
    for row, is_known in enumerate(~np.isnan(values)):
        shares[row, is_known] = (rankdata(values[row, is_known]) - 0.5) / max(is_known.sum(), 1)
    return shares


def _sample_means(values: Floats) -> Floats:
    return _over(np.nansum(values, axis=1, keepdims=True), (~np.isnan(values)).sum(axis=1, keepdims=True))


def _over(values: Floats, divisors: Floats) -> Floats:
    return values / np.where(divisors > 0, divisors, 1)
