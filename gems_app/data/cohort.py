"""The samples of a Dataset that have a class, as plain arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from gems_app.arrays import Floats, Ints
from gems_app.data.dataset import Dataset, averaging_repeats


@dataclass(frozen=True, eq=False)
class Cohort:
    values: Floats
    labels: Ints  # positions in `classes`
    patients: Ints  # rows with the same number are never parted
    samples: tuple[str, ...]
    genes: tuple[str, ...]
    classes: tuple[str, ...]

    @classmethod
    def of(cls, data: Dataset) -> "Cohort":
        assert data.labels is not None
        classes = tuple(data.class_sizes)
        labels = pd.Index(classes).get_indexer(pd.Index(data.labels))
        used = labels >= 0
        table = averaging_repeats(data.expression if used.all() else data.expression[used])
        return cls(
            np.ascontiguousarray(table.to_numpy(dtype=np.float64)),
            labels[used],
            pd.factorize(pd.Series(data.patients)[used])[0],
            tuple(table.index),
            tuple(table.columns),
            classes,
        )

    @property
    def n_patients(self) -> int:
        return len(np.unique(self.patients))
