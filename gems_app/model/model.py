"""The Model that a user saves, sends and applies."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from gems_app.arrays import Floats
from gems_app.data.dataset import Dataset
from gems_app.files import PathLike
from gems_app.model.matching import notes_on_missing, values_for
from gems_app.model.model_file import Estimate, read_model, write_model
from gems_app.model.predictor import Predictor, ProfileRule
from gems_app.stats.calibration import probabilities


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    predictor: Predictor = field(repr=False)
    estimate: Estimate

    @property
    def genes(self) -> tuple[str, ...]:
        return self.predictor.genes

    @property
    def holds_profiles(self) -> bool:
        """Whether the training patients' expression values can be read from the saved file."""
        return isinstance(self.predictor.rule, ProfileRule)

    def predict(self, data: Dataset) -> pd.DataFrame:
        """A row for each sample: `sample`, `predicted`, `p_CLASS`..., and a `note` that is empty if all is well."""
        table = values_for(self.genes, data)
        values = np.ascontiguousarray(table.to_numpy(dtype=np.float64))
        scores = self.predictor.scores(values, len(self.classes))
        return pd.DataFrame(
            {
                "sample": list(table.index),
                "predicted": [self.classes[label] for label in scores.argmax(axis=1)],
                **probability_columns(self.classes, probabilities(scores, self.predictor.temperature)),
                "note": notes_on_missing(self.genes, values),
            }
        )

    def save(self, path: PathLike) -> None:
        write_model(Path(path), self.classes, self.predictor, self.estimate)


def load_model(path: PathLike) -> Model:
    """Open a .gemsmodel file."""
    return Model(*read_model(Path(path)))


def probability_columns(classes: tuple[str, ...], shares: Floats) -> dict[str, Floats]:
    return {f"p_{name}": column for name, column in zip(classes, shares.T, strict=True)}
