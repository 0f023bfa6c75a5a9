"""The candidates that a plan puts forward, numbered in the order in which they win ties."""

from dataclasses import dataclass
from functools import cached_property

from gems_app.engine.plan import Plan
from gems_app.methods.candidate import Candidate, TopGenes
from gems_app.methods.classifier import Setting
from gems_app.methods.preprocessing import Preprocessing
from gems_app.methods.registry import CLASSIFIERS


@dataclass(frozen=True)
class Search:
    """Candidates run by classifier, then preprocessing, then gene subset, then setting."""

    preprocessing: tuple[Preprocessing, ...]
    subsets: tuple[TopGenes | None, ...]
    settings: dict[str, list[Setting]]  # by classifier

    @classmethod
    def of(cls, plan: Plan, n_genes: int, n_training: int) -> "Search":
        counts = [count for count in plan.genes if isinstance(count, int) and count < n_genes]
        # On a tie, more genes win: a short list that merely kept up is the likelier to have been lucky.
        subsets: list[TopGenes | None] = [None] if len(counts) < len(plan.genes) else []
        subsets += [TopGenes(ranker=name, count=count) for count in sorted(counts)[::-1] for name in plan.rankers]
        settings = {name: CLASSIFIERS[name].settings(plan.grids[name], n_training) for name in plan.classifiers}
        return cls(plan.preprocessing, tuple(subsets), settings)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [
            Candidate(preprocessing, subset, classifier, setting)
            for classifier, settings in self.settings.items()
            for preprocessing in self.preprocessing
            for subset in self.subsets
            for setting in settings
        ]

    @cached_property
    def ranges(self) -> dict[str, slice]:
        """Where each classifier's candidates are."""
        ranges, start = {}, 0
        for classifier, settings in self.settings.items():
            ranges[classifier] = slice(start, start + len(self.preprocessing) * len(self.subsets) * len(settings))
            start = ranges[classifier].stop
        return ranges

    def block(self, classifier: str, preprocessing: Preprocessing, subset: TopGenes | None) -> slice:
        """Where the candidates are that differ only in their setting."""
        size = len(self.settings[classifier])
        number = self.preprocessing.index(preprocessing) * len(self.subsets) + self.subsets.index(subset)
        start = self.ranges[classifier].start + number * size
        return slice(start, start + size)
