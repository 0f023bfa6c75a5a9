"""Choosing a winner, and its temperature, from every candidate's held-out scores."""

from dataclasses import dataclass

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.stats.calibration import fit_temperature


@dataclass(frozen=True)
class Choice:
    candidate: int
    correct: int
    temperature: float


def choose(scores: Floats, labels: Ints, n_patients: int, among: slice) -> Choice:
    """The candidate with the most correct calls. Of equals, the first wins."""
    correct = (scores[among].argmax(axis=2) == labels).sum(axis=1)
    best = among.start + int(np.argmax(correct))
    return Choice(best, int(correct.max()), fit_temperature(scores[best], labels, n_patients))


def best_classifier(choices: dict[str, Choice]) -> str:
    return max(choices, key=lambda classifier: choices[classifier].correct)
