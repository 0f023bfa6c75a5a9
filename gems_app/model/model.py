"""The Model that a user saves, sends and applies."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from gems_app.arrays import Floats
from gems_app.data.dataset import Dataset
from gems_app.files import PathLike
from gems_app.model.matching import notes_on_missing, values_for
from gems_app.model.model_file import Estimate, read_model, write_model
from gems_app.model.predictor import Predictor
from gems_app.model.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Model:
    classes: tuple[str, ...]
    recipe: Recipe = field(repr=False)
    members: tuple[Predictor, ...] = field(repr=False)  # the recipe's candidates, fitted
    estimate: Estimate

    @cached_property
    def genes(self) -> tuple[str, ...]:
        """Those that a new sample needs."""
        return tuple(dict.fromkeys(gene for member in self.members for gene in member.inputs))

    @property
    def holds_profiles(self) -> bool:
        """Whether the training patients' expression values can be read from the saved file."""
        return any(member.holds_profiles for member in self.members)

    def probabilities(self, values: Floats) -> Floats:
        """From values as in a file, with a column for each of `genes`, to samples x classes."""
        genes = pd.Index(self.genes)
        inputs = (values.take(genes.get_indexer(pd.Index(member.inputs)), axis=1) for member in self.members)
        scores = [member.scores(own, len(self.classes)) for member, own in zip(self.members, inputs, strict=True)]
        return self.recipe.probabilities(scores)

    def predict(self, data: Dataset) -> pd.DataFrame:
        """A row for each sample: `sample`, `predicted`, `p_CLASS`..., and a `note` that is empty if all is well."""
        table = values_for(self.genes, data)
        values = np.ascontiguousarray(table.to_numpy(dtype=np.float64))
        shares = self.probabilities(values)
        return pd.DataFrame(
            {
                "sample": list(table.index),
                "predicted": [self.classes[label] for label in shares.argmax(axis=1)],
                **probability_columns(self.classes, shares),
                "note": notes_on_missing(self.genes, values),
            }
        )

    def save(self, path: PathLike) -> None:
        write_model(Path(path), self.classes, self.recipe, self.members, self.estimate)


def load_model(path: PathLike) -> Model:
    """Open a .gemsmodel file."""
    return Model(*read_model(Path(path)))


def probability_columns(classes: tuple[str, ...], shares: Floats) -> dict[str, Floats]:
    return {f"p_{name}": column for name, column in zip(classes, shares.T, strict=True)}
