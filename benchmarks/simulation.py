"""Simulated populations, from which any number of patients can be drawn."""

import numpy as np
import pandas as pd

from gems_app.data.dataset import Dataset

FACTORS = 10


class Population:
    """Genes share hidden factors. Each class moves `markers` genes of its own by `effect` standard deviations."""

    def __init__(self, genes: int, classes: int, markers: int, effect: float, seed) -> None:
        self.generator = np.random.default_rng(seed)
        self.loadings = self.generator.normal(size=(FACTORS, genes)) * np.sqrt(0.3 / FACTORS)
        self.levels = self.generator.normal(8, 1.5, genes)
        self.shifts = np.zeros((classes, genes))
        for shifts in self.shifts:
            shifts[self.generator.choice(genes, markers, replace=False)] = effect

    def draw(self, samples: int, as_intensities: bool = False) -> Dataset:
        labels = np.arange(samples) % len(self.shifts)
        values = np.empty((samples, len(self.levels)))
        for row, label in zip(values, labels, strict=True):
            own, shared = self.generator.normal(size=len(row)), self.generator.normal(size=FACTORS)
            row[:] = self.levels + self.shifts[label] + np.sqrt(0.7) * own + shared @ self.loadings
        if as_intensities:
            np.exp2(values, out=values)
        names = [f"s{number}" for number in range(samples)]
        expression = pd.DataFrame(values, names, [f"g{number}" for number in range(len(self.levels))], copy=False)
        return Dataset(expression, pd.DataFrame({"class": labels.astype(str)}, names), class_column="class")
