"""What every classifier provides.

A classifier fits and scores a whole list of settings at once, which lets it share work between them.
Cross-validation passes the full grid; the final model passes a list of one.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, Literal, NamedTuple, TypeVar

from gems_app.arrays import Floats, Ints, NamedArrays
from gems_app.methods.geometry import View
from gems_app.progress import StopFlag
from gems_app.values import Value

Dimension = Literal["settings", "samples", "classes"]


class Setting(Value):
    """One point of a classifier's grid."""

    @abstractmethod
    def describe(self) -> str: ...


class ArrayLayout(NamedTuple):
    """What a fitted array must look like, so that a model file can be checked on reading."""

    shape: tuple[Dimension, ...]
    indexes: Dimension | None = None  # for an integer array, what its values point into


@dataclass(frozen=True)
class Training:
    view: View
    labels: Ints  # 0, 1, ... with at least two classes and none absent
    n_classes: int
    stop: StopFlag


@dataclass(frozen=True)
class Fit:
    arrays: NamedArrays
    unconverged: int = 0  # solver runs that met their iteration limit


GridT = TypeVar("GridT", bound=Value)
SettingT = TypeVar("SettingT", bound=Setting)


class Classifier(ABC, Generic[GridT, SettingT]):
    name: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    layout: ClassVar[Mapping[str, ArrayLayout]]
    grid_type: type[GridT]  # its fields' titles and descriptions are what users read
    setting_type: type[SettingT]

    @abstractmethod
    def settings(self, grid: GridT, n_training: int) -> list[SettingT]:
        """The settings to try on `n_training` or more samples. The earlier one wins a tie."""

    @abstractmethod
    def fit(self, training: Training, settings: Sequence[SettingT]) -> Fit: ...

    @abstractmethod
    def score(self, arrays: NamedArrays, settings: Sequence[SettingT], view: View, n_classes: int) -> Floats:
        """Settings x samples x classes. The class with the highest score is the call."""

    def linear_form(self, arrays: NamedArrays, setting: SettingT) -> tuple[Floats, Floats] | None:
        """`(A, b)` if the one fitted setting scores `view.products @ A + b`; a model then needs no profiles."""
        return None
