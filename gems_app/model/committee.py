"""A recipe whose candidates have been fitted."""

from dataclasses import dataclass
from functools import cached_property

from gems_app.arrays import Floats
from gems_app.model.predictor import Predictor
from gems_app.model.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Committee:
    classes: tuple[str, ...]
    recipe: Recipe
    members: tuple[Predictor, ...]

    @cached_property
    def genes(self) -> tuple[str, ...]:
        """Those that a new sample needs."""
        return tuple(dict.fromkeys(gene for member in self.members for gene in member.inputs))

    @property
    def widest_member(self) -> Predictor:
        return max(self.members, key=lambda member: len(member.preparation.genes))

    def probabilities(self, values: Floats, genes: tuple[str, ...]) -> Floats:
        """From values as in a file, with a column for each of `genes`, to samples x classes."""
        scores = [member.scores(member.inputs_in(values, genes), len(self.classes)) for member in self.members]
        return self.recipe.probabilities(scores)
