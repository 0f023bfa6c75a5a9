"""Scores become probabilities through one temperature, fitted on held-out scores.

A score of minus infinity marks a class that the model was never shown. Its probability is zero.
"""

import numpy as np
from scipy.optimize import brentq

from gems_app.arrays import Floats, Ints

# Limits on (spread of the scores) / temperature. The lower is above zero so that the order of classes holds.
SHARPNESS_RANGE = (1e-3, 1e4)


def probabilities(scores: Floats, temperature: float) -> Floats:
    odds = np.exp((scores - scores.max(axis=-1, keepdims=True)) / temperature)
    shares: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def fit_temperature(scores: Floats, labels: Ints, n_patients: int) -> float:
    """Minimise cross-entropy against smoothed labels.

    By the rule of succession, even a faultless record on n patients leaves a 1 / (n + 2) chance of error.
    That much is spread over the other classes, so separable data doesn't give certainty.
    """
    known = np.isfinite(scores)
    usable = known[np.arange(len(labels)), labels] & (known.sum(axis=1) > 1)
    scores, labels, known = scores[usable], labels[usable], known[usable]
    behind = np.where(known, scores - scores.max(axis=1, keepdims=True), 0)
    if not behind.any():
        return 1.0
    spread = -behind.sum() / known.sum()

    doubt = 1 / (n_patients + 2)
    targets = known * doubt / (known.sum(axis=1, keepdims=True) - 1)
    targets[np.arange(len(labels)), labels] = 1 - doubt

    def slope(log_sharpness: float) -> float:
        return float(((probabilities(scores, spread / np.exp(log_sharpness)) - targets) * behind).sum())

    # The loss is convex in the sharpness, so its slope crosses zero once at most.
    low, high = np.log(SHARPNESS_RANGE)
    best = low if slope(low) >= 0 else high if slope(high) <= 0 else brentq(slope, low, high)
    return float(spread / np.exp(best))
