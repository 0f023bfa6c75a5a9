"""Whether a table has its samples in rows or in columns."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from gems_app.data.cells import Cells
from gems_app.data.names import CLASS_HEADINGS, GENE_HEADINGS, heading, loose
from gems_app.data.options import Orientation, ReadOptions

BY_TEXT, BY_SHAPE = WEAK_REASONS = ("text that could be their class stands beside them", "genes usually outnumber them")
MANY_ROWS = 1000  # beyond this, a column of repeated text more likely describes genes
SAMPLE_ID = re.compile(r"(GSM|SRR|TCGA[-.]|(sample|patient)[-_. ]?)\w*\d", re.IGNORECASE)
GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{6}|ILMN_\d|.+_at$|(gene|probe)[-_. ]?\d", re.IGNORECASE)


@dataclass(frozen=True)
class LabelHints:
    """What the file of labels says about the samples."""

    names: Collection[str] = ()  # every cell that could be a sample id, in `loose` form
    counts: Collection[int] = ()  # how many samples there may be


def orientation(cells: Cells, options: ReadOptions, hints: LabelHints) -> tuple[Orientation, str]:
    """Where the samples are, and the reason for thinking so. Firmer evidence comes first."""
    if options.samples_in:
        return options.samples_in, "as you said"
    across, down = cells.header, cells.column(0)
    wanted = options.named_headings
    is_number = cells.is_number
    n_rows, n_columns = int(is_number.any(axis=1).sum()), int(is_number.any(axis=0).sum())

    def share(names: Sequence[str], pattern: re.Pattern[str]) -> float:
        return round(sum(bool(pattern.match(name)) for name in names) / len(names))

    def in_sheet(names: Sequence[str]) -> float:
        return sum(loose(name) in hints.names for name in names) / len(names) if hints.names else 0

    def has_any(names: Sequence[str], headings: Collection[str]) -> bool:
        return any(heading(name) in headings for name in names)

    def has_classes(text_of: Callable[[int], list[str]], axis: int) -> bool:
        wordy = np.flatnonzero(cells.is_text.sum(axis=axis) > is_number.sum(axis=axis))[:20]
        return any(1 < len(set(text[axis:])) <= len(text) / 2 for text in map(text_of, wordy.tolist()))

    # Each entry: the reason, then its weight for samples in rows and for samples in columns.
    evidence: list[tuple[str, float, float]] = [
        ("their names match the labels", in_sheet(down), in_sheet(across[1:] or across)),
        ("the column that you named is there", has_any(across, wanted), has_any(down, wanted)),
        ("a column is headed as gene ids", False, has_any([across[0], across[-1]], GENE_HEADINGS)),
        ("the class is among them", has_any(across, CLASS_HEADINGS), has_any(down, CLASS_HEADINGS)),
        ("their number matches the labels", n_rows in hints.counts, n_columns in hints.counts),
        ("the genes' ids are of a known kind", share(across, GENE_ID), share(down, GENE_ID)),
        ("their ids are of a known kind", share(down, SAMPLE_ID), share(across, SAMPLE_ID)),
        (BY_TEXT, n_rows < MANY_ROWS and has_classes(cells.column, 0), has_classes(cells.row, 1)),
    ]
    for reason, rows, columns in evidence:
        if rows != columns:
            return ("rows" if rows > columns else "columns"), reason
    return ("rows" if n_columns > n_rows else "columns"), BY_SHAPE
