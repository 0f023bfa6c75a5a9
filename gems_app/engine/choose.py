"""Turning every candidate's held-out scores into a recipe for each classifier."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gems_app.arrays import Floats, Ints
from gems_app.engine.criteria import CRITERIA
from gems_app.engine.plan import Plan
from gems_app.engine.search import Search
from gems_app.engine.splits import deal
from gems_app.methods.classifiers.ensemble import EnsembleGrid
from gems_app.methods.combination import Combination
from gems_app.methods.registry import ENSEMBLE
from gems_app.model.recipe import Recipe
from gems_app.stats.calibration import fit_temperature

STACKING_FOLDS = 10


@dataclass(frozen=True, eq=False)
class Choice:
    recipe: Recipe
    scores: Floats  # its held-out scores on the rows that chose it
    merit: float


@dataclass(frozen=True, eq=False)
class Chooser:
    """Knows the held-out scores of one cross-validation, and nothing of any row outside it."""

    plan: Plan
    search: Search
    scores: Floats  # candidates x rows x classes
    labels: Ints
    patients: Ints

    def best_of(self, numbers: Ints) -> int:
        """Of equals, the first wins."""
        return int(numbers[self._merits[numbers].argmax()])

    @cached_property
    def choices(self) -> dict[str, Choice]:
        """For each classifier of the plan."""
        choices = {name: self._winner(name) for name in self.search.ranges}
        if ENSEMBLE.name in self.plan.classifiers:
            choices[ENSEMBLE.name] = self._ensemble(list(choices.values()))
        return {name: choices[name] for name in self.plan.classifiers}

    @property
    def overall(self) -> Choice:
        return max(self.choices.values(), key=lambda choice: choice.merit)

    @cached_property
    def _merits(self) -> Floats:
        return self._merits_of(self.scores)

    def _merits_of(self, scores: Floats) -> Floats:
        return CRITERIA[self.plan.criterion].merits(scores, self.labels).round(12)

    def _temperature(self, scores: Floats) -> float:
        return fit_temperature(scores, self.labels, len(np.unique(self.patients)))

    def _winner(self, classifier: str) -> Choice:
        best = self.best_of(np.r_[self.search.ranges[classifier]])
        scores = self.scores[best].copy()
        recipe = Recipe(classifier, (self.search.candidates[best],), (self._temperature(scores),))
        return Choice(recipe, scores, self._merits[best])

    def _ensemble(self, members: list[Choice]) -> Choice:
        grid = self.plan.grids[ENSEMBLE.name]
        assert isinstance(grid, EnsembleGrid)
        recipe = Recipe(
            ENSEMBLE.name,
            tuple(member.recipe.candidates[0] for member in members),
            tuple(member.recipe.temperatures[0] for member in members),
        )
        outputs = recipe.member_probabilities([member.scores for member in members])
        options = []
        for rule in grid.rules:
            if rule == "vote":
                combination = Combination("vote")
                scores = combination.scores(outputs)
            else:
                combination, scores = Combination.stacked(outputs, self.labels, self.plan.seed), self._stacked(outputs)
            combined = replace(recipe, combination=combination, temperature=self._temperature(scores))
            options.append(Choice(combined, scores, self._merits_of(scores[None])[0]))
        return max(options, key=lambda option: option.merit)

    def _stacked(self, outputs: Floats) -> Floats:
        """Each row's scores from a tree grown without it. On its own rows a tree would always seem the best."""
        folds = deal(self.labels, self.patients, STACKING_FOLDS, np.random.default_rng(self.plan.seed))
        scores = np.empty(outputs.shape[1:])
        for fold in np.unique(folds):
            tree = Combination.stacked(outputs[:, folds != fold], self.labels[folds != fold], self.plan.seed)
            scores[folds == fold] = tree.scores(outputs[:, folds == fold])
        return scores
