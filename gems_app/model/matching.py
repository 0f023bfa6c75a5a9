"""Finding a model's genes, by name, in a new file."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import pandas as pd

from gems_app.arrays import Floats
from gems_app.data.checks import check_values
from gems_app.data.dataset import Dataset, averaging_repeats
from gems_app.data.names import match_names
from gems_app.problems import counted, quoted, refusal, refuse_errors

# Up to this share of a model's genes may be missing. They are then imputed as in training.
MAX_MISSING_SHARE = 0.1


def _upright(genes: Sequence[str], data: Dataset) -> pd.DataFrame:
    table = data.expression
    is_turned = data.orientation_is_a_guess and table.index.isin(genes).sum() > table.columns.isin(genes).sum()
    return table.T if is_turned else table


def count_genes_found(genes: Sequence[str], data: Dataset) -> int:
    return len(match_names(genes, list(_upright(genes, data).columns.unique())))


def values_for(genes: Sequence[str], data: Dataset) -> pd.DataFrame:
    """Samples x `genes`, with NaN for what the file lacks."""
    table = _upright(genes, data)
    names = list(table.columns.unique())
    found = match_names(genes, names)
    lacking = [gene for gene in genes if gene not in found]
    if len(lacking) > MAX_MISSING_SHARE * len(genes):
        matched = set(found.values())
        raise refusal(
            "genes-missing",
            f"{len(lacking):,} of the model's {counted(len(genes), 'gene')} are not in this file. "
            f"The model has ids like {_examples(lacking)}; "
            f"the file has ids like {_examples([name for name in names if name not in matched] or names)}.",
            "Use samples measured on the same platform, with the same kind of gene id.",
        )
    table = table.loc[:, table.columns.isin(found.values())]
    refuse_errors(check_values(table))
    table = averaging_repeats(table).rename(columns={theirs: ours for ours, theirs in found.items()})
    return table.reindex(columns=list(genes))


def _examples(ids: list[str]) -> str:
    """From the middle, since most platforms begin with the same control probes."""
    return quoted(ids[(len(ids) - 1) // 2 :][:2])


def notes_on_missing(genes: Sequence[str], values: Floats) -> list[str]:
    notes = []
    for missing in np.isnan(values):
        names = list(compress(genes, missing))
        note = f"No value for {len(names):,} of the model's {counted(len(genes), 'gene')} ({quoted(names)})"
        if len(names) > MAX_MISSING_SHARE * len(genes):
            notes.append(f"{note}: too many for this call to be trusted.")
        else:
            notes.append(f"{note}: they were imputed from the training samples." if names else "")
    return notes
