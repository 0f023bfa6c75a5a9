"""What a reader of any format returns."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from gems_app.arrays import Floats
from gems_app.data.names import numbered_samples
from gems_app.problems import Problem

Column = tuple[str, Sequence[str]]  # a heading, and a cell for each sample


@dataclass(frozen=True)
class Matrix:
    values: Floats
    sample_ids: Sequence[str] | None  # None if the file names no samples
    genes: Sequence[str]
    annotations: Sequence[Column] = ()
    reading: list[str] = field(default_factory=list)
    orientation_is_a_guess: bool = False
    problems: Sequence[Problem] = ()

    @property
    def samples(self) -> list[str]:
        numbered = numbered_samples(len(self.values))
        return [name or number for name, number in zip(self.sample_ids or numbered, numbered, strict=True)]

    def with_repeated_ids_as_classes(self) -> "Matrix":
        """A header such as `Tumour, Tumour, Tumour, Normal, ...` names classes and not samples."""
        names = self.samples
        if self.annotations or not 2 <= len(set(names)) <= len(names) / 3:
            return self
        return replace(
            self,
            sample_ids=[f"{name} ({number})" for number, name in enumerate(names, start=1)],
            annotations=[("class", names)],
            reading=[*self.reading, "The samples' names repeat, so they are taken as the classes."],
        )
