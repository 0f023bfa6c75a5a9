"""Which rows train and which are held out, at both levels of a nested cross-validation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gems_app.arrays import Ints
from gems_app.engine.plan import Plan


@dataclass(frozen=True, eq=False)
class Split:
    training: Ints  # row numbers, ascending
    held_out: Ints


@dataclass(frozen=True)
class OuterFold:
    repeat: int
    fold: int
    split: Split
    inner: tuple[Split, ...]  # these divide `split.training` and touch nothing else


def outer_folds(plan: Plan, labels: Ints, patients: Ints) -> list[OuterFold]:
    everyone = np.arange(len(labels))
    result = []
    for repeat in range(plan.repeats):
        folds = deal(labels, patients, plan.outer_folds, np.random.default_rng([plan.seed, repeat]))
        for fold, split in enumerate(_splits(everyone, folds)):
            rows = split.training
            if plan.inner_folds == plan.outer_folds - 1:
                # With the other outer folds as inner folds, each inner training set is needed twice.
                inner_folds = folds[rows]
            else:
                generator = np.random.default_rng([plan.seed, repeat, fold + 1])
                inner_folds = deal(labels[rows], patients[rows], plan.inner_folds, generator)
            result.append(OuterFold(repeat, fold, split, _splits(rows, inner_folds)))
    return result


def all_splits(folds: Sequence[OuterFold]) -> list[Split]:
    return [split for fold in folds for split in (*fold.inner, fold.split)]


def deal(labels: Ints, patients: Ints, n_folds: int, generator: np.random.Generator) -> Ints:
    """A fold number for each row: classes spread as evenly as they can be, and no patient divided.

    A class may have fewer samples than there are folds. With fewer patients than folds, each is one fold.
    """
    _, patient_of_row = np.unique(patients, return_inverse=True)
    holdings = np.zeros((patient_of_row.max() + 1, labels.max() + 1), dtype=np.intp)
    np.add.at(holdings, (patient_of_row, labels), 1)

    filled = np.zeros((min(n_folds, len(holdings)), holdings.shape[1]), dtype=np.intp)
    fold_of_patient = np.empty(len(holdings), dtype=np.intp)
    # Patients with most samples go first, while there is still room to even things out.
    order = np.lexsort((generator.permutation(len(holdings)), holdings.argmax(axis=1), -holdings.sum(axis=1)))
    for patient in order:
        fold = np.lexsort((filled.sum(axis=1), filled @ holdings[patient]))[0]
        filled[fold] += holdings[patient]
        fold_of_patient[patient] = fold
    return fold_of_patient[patient_of_row]


def _splits(rows: Ints, folds: Ints) -> tuple[Split, ...]:
    return tuple(Split(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds))
