"""K nearest neighbours by Euclidean distance. One sort of the distances serves every K."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np
from pydantic import Field, PositiveInt

from gems_app.arrays import Floats, NamedArrays, order_ignoring_rounding
from gems_app.methods.classifier import ArrayLayout, Classifier, Fit, Layout, Setting, Training
from gems_app.methods.geometry import View
from gems_app.values import Value


class KnnGrid(Value):
    neighbours: tuple[PositiveInt, ...] = Field(
        default=(),
        title="Neighbours (K)",
        description="How many of the most similar samples vote. Left empty, every possible number is tried.",
    )


class KnnSetting(Setting):
    neighbours: PositiveInt

    def describe(self) -> str:
        return f"K = {self.neighbours}"


class NearestNeighbours(Classifier[KnnGrid, KnnSetting]):
    name = "knn"
    title = "Nearest neighbours"
    summary = "Gives a sample the commonest class among the samples most like it. Simple, and a fair baseline."
    grid_type = KnnGrid
    setting_type = KnnSetting
    layout: ClassVar[Layout] = {"labels": ArrayLayout(("samples",), indexes="classes")}

    def settings(self, grid: KnnGrid, n_training: int) -> list[KnnSetting]:
        counts = {min(count, n_training) for count in grid.neighbours or range(1, n_training + 1)}
        return [KnnSetting(neighbours=count) for count in sorted(counts)]

    def fit(self, training: Training, settings: Sequence[KnnSetting]) -> Fit:
        return Fit({"labels": training.labels})

    def score(self, arrays: NamedArrays, settings: Sequence[KnnSetting], view: View, n_classes: int) -> Floats:
        counts = np.array([setting.neighbours for setting in settings])
        nearest_first = arrays["labels"][order_ignoring_rounding(view.squared_distances)]
        is_class = nearest_first.T[:, :, None] == np.arange(n_classes)  # rank x sample x class
        votes = is_class.cumsum(axis=0, dtype=np.float64)[np.minimum(counts, len(is_class)) - 1]
        # Less than one vote, so it only settles ties: for the class that has the nearest sample.
        nearness = 0.5 / (1 + is_class.argmax(axis=0))
        shares: Floats = (votes + nearness) / counts[:, None, None]
        return shares
