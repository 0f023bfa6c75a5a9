"""The Dataset: an expression matrix, and what is known about its samples."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from gems_app.data.options import Choices, ReadOptions
from gems_app.problems import Problem
from gems_app.scale import Scale


@dataclass(frozen=True, eq=False)
class Dataset:
    expression: pd.DataFrame = field(repr=False)  # samples x genes, as in the file; NaN where missing
    annotations: pd.DataFrame = field(repr=False)  # text about each sample, in the same order; NaN where missing
    class_column: str | None = None  # these four name columns of `annotations`
    group_column: str | None = None
    batch_column: str | None = None
    split_column: str | None = None
    left_out_classes: tuple[str, ...] = ()  # by their names in the file
    reading: tuple[str, ...] = ()  # how the files were understood, a sentence for each decision; the layout first
    problems: tuple[Problem, ...] = ()  # what was amiss in reading them
    orientation_is_a_guess: bool = False  # only weak evidence told samples from genes
    left_out_samples: tuple[str, ...] = ()
    renamed_classes: Mapping[str, str] = field(default_factory=dict)  # classes with one new name are merged
    positive_class: str | None = None  # one of `class_sizes`
    descriptions: Mapping[str, str] = field(default_factory=dict, repr=False)  # by gene id; some or all may lack one
    unmatched_labels: tuple[str, ...] = field(default=(), repr=False)  # ids in the label sheet and not in the matrix
    choices: Choices = field(default_factory=dict, repr=False)
    path: Path | None = field(default=None, repr=False)  # of the matrix; with `options`, it reads the data again
    options: ReadOptions = field(default=ReadOptions(), repr=False)

    @cached_property
    def labels(self) -> "pd.Series[str] | None":
        """Each sample's class; NaN where it has none, or where it or its class is left out."""
        if self.class_column is None:
            return None
        labels = self.annotations[self.class_column]
        is_left_out = labels.isin(self.left_out_classes) | labels.index.isin(self.left_out_samples)
        if self.renamed_classes:
            labels = labels.map(lambda name: self.renamed_classes.get(name, name)).astype(object)
        return labels.mask(is_left_out)

    @property
    def class_sizes(self) -> dict[str, int]:
        return {} if self.labels is None else sizes_of(self.labels)

    @property
    def sizes_in_file(self) -> dict[str, int]:
        """Before any class is renamed, and anything left out."""
        return {} if self.class_column is None else sizes_of(self.annotations[self.class_column])

    @property
    def unlabelled_samples(self) -> tuple[str, ...]:
        """Those that the files give no class."""
        if self.class_column is None:
            return ()
        return tuple(self.annotations.index[self.annotations[self.class_column].isna().to_numpy()])

    def names_in_file(self, classes: Collection[str]) -> tuple[str, ...]:
        return tuple(name for name in self.sizes_in_file if self.renamed_classes.get(name, name) in classes)

    @property
    def patients(self) -> list[str]:
        """Who each sample came from. Without a patient, samples that share a name count as one patient's."""
        groups = self.annotations[self.group_column] if self.group_column else [None] * len(self.expression)
        pairs = zip(groups, self.expression.index, strict=True)
        return [f"patient {group}" if isinstance(group, str) else f"sample {sample}" for group, sample in pairs]

    @cached_property
    def scale(self) -> Scale:
        return Scale.of(self.expression.to_numpy())

    @property
    def n_patients(self) -> int:
        """Of the samples that have a class."""
        return 0 if self.labels is None else pd.Series(self.patients)[self.labels.notna().to_numpy()].nunique()

    def is_same_as(self, other: "Dataset") -> bool:
        """Whether a study of one is a study of the other."""
        return self._design() == other._design() and self.expression.equals(other.expression)

    def _design(self) -> tuple[object, ...]:
        columns = [self.annotations[name] if name else None for name in (self.batch_column, self.split_column)]
        cells = [
            None if column is None else [cell if isinstance(cell, str) else None for cell in column]
            for column in (self.labels, *columns)
        ]
        return self.class_column, self.patients, self.positive_class, self.descriptions, cells


def sizes_of(labels: "pd.Series[str]") -> dict[str, int]:
    counts = Counter(labels.dropna().tolist())
    return {name: counts[name] for name in sorted(counts, key=_natural_order)}


def averaging_repeats(table: pd.DataFrame) -> pd.DataFrame:
    """One column for each gene id. The rule for repeated ids, in training and on new samples alike."""
    return table if table.columns.is_unique else table.T.groupby(level=0, sort=False).mean().T


def _natural_order(name: object) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d{1,18})", str(name).casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], str(name)
