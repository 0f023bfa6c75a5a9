"""The Dataset: an expression matrix, and what is known about its samples."""

import re
from dataclasses import dataclass, field

import pandas as pd

from gems_app.problems import Problem


@dataclass(frozen=True, eq=False)
class Dataset:
    expression: pd.DataFrame = field(repr=False)  # samples x genes, as in the file; NaN where missing
    annotations: pd.DataFrame = field(repr=False)  # text about each sample, in the same order; NaN where missing
    class_column: str | None = None  # these four name columns of `annotations`
    group_column: str | None = None
    batch_column: str | None = None
    split_column: str | None = None
    left_out_classes: tuple[str, ...] = ()
    reading: tuple[str, ...] = ()  # how the files were understood, a sentence for each decision
    problems: tuple[Problem, ...] = ()  # what was amiss in reading them
    orientation_is_a_guess: bool = False  # only weak evidence told samples from genes

    @property
    def labels(self) -> "pd.Series[str] | None":
        """Each sample's class; NaN where it has none, or where its class is left out."""
        if self.class_column is None:
            return None
        labels = self.annotations[self.class_column]
        return labels.mask(labels.isin(self.left_out_classes))

    @property
    def class_sizes(self) -> dict[str, int]:
        counts = {} if self.labels is None else self.labels.value_counts().to_dict()
        return {str(name): int(counts[name]) for name in sorted(counts, key=_natural_order)}

    @property
    def patients(self) -> list[str]:
        """Who each sample came from. Without a patient, samples that share a name count as one patient's."""
        groups = self.annotations[self.group_column] if self.group_column else [None] * len(self.expression)
        pairs = zip(groups, self.expression.index, strict=True)
        return [f"patient {group}" if isinstance(group, str) else f"sample {sample}" for group, sample in pairs]

    @property
    def n_patients(self) -> int:
        """Of the samples that have a class."""
        return 0 if self.labels is None else pd.Series(self.patients)[self.labels.notna().to_numpy()].nunique()

    def is_same_as(self, other: "Dataset") -> bool:
        """Whether a study of one is a study of the other."""
        return (
            (self.class_column, self.left_out_classes, self.patients)
            == (other.class_column, other.left_out_classes, other.patients)
            and self.annotations.equals(other.annotations)
            and self.expression.equals(other.expression)
        )


def averaging_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """One column for each gene id. The rule for repeated ids, in training and on new samples alike."""
    return table if table.columns.is_unique else table.T.groupby(level=0, sort=False).mean().T


def _natural_order(name: object) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d{1,18})", str(name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], str(name)
