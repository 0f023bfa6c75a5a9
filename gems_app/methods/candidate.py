"""A candidate: one preprocessing, gene subset, classifier and setting."""

from dataclasses import dataclass

from pydantic import PositiveInt

from gems_app.methods.classifier import Setting
from gems_app.methods.preprocessing import Preprocessing
from gems_app.values import Value


class TopGenes(Value):
    ranker: str
    count: PositiveInt


@dataclass(frozen=True)
class Candidate:
    preprocessing: Preprocessing
    subset: TopGenes | None  # None keeps every gene
    classifier: str
    setting: Setting

    def describe_genes(self) -> str:
        return f"top {self.subset.count:,} by {self.subset.ranker.upper()}" if self.subset else "all"
