"""Which column of a delimited matrix names its rows."""

from collections.abc import Sequence

import numpy as np

from gems_app.data import names
from gems_app.data.cells import Cells
from gems_app.data.names import heading
from gems_app.data.orientation import LabelHints


def _counts_rows(cells: Cells, column: int) -> bool:
    numbers = cells.numbers[:, column]
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _are_serial_numbers(ids: Sequence[str], distinct_share: float = 1) -> bool:
    return len(set(ids)) >= distinct_share * len(ids) and sum(map(str.isdecimal, ids)) >= distinct_share * len(ids)


def first_column_holds_gene_ids(cells: Cells) -> bool:
    """For a column of numbers, which could be the first sample just as well."""
    if not cells.header[0] or _counts_rows(cells, 0):
        return True
    ids_are_elsewhere = any(heading(name) in names.GENE_HEADINGS for name in cells.header[2:])
    is_headed_as_ids = heading(cells.header[0]) in names.SAMPLE_HEADINGS
    return is_headed_as_ids or (not ids_are_elsewhere and _are_serial_numbers(cells.column(0), distinct_share=0.75))


def gene_id_column(cells: Cells, describing: Sequence[int]) -> int | None:
    def weakness(column: int) -> tuple[bool, bool, bool]:
        ids = cells.column(column)
        is_description = heading(cells.header[column]) in names.DESCRIPTION_HEADINGS
        return not any(ids), is_description, _counts_rows(cells, column) and column == 0 and 1 in describing

    return min(describing, key=weakness, default=None)


def first_column_holds_sample_ids(cells: Cells, hints: LabelHints) -> bool:
    """For a column of numbers, which could be the first gene just as well."""
    if cells.is_padding[0]:
        return False
    if not cells.header[0]:
        return True
    ids = cells.column(0)
    if len(ids) <= 2 or not _are_serial_numbers(ids):
        return False
    # Whole numbers stand out as ids among fractions. That test reads the whole matrix, so it comes last.
    return (
        _counts_rows(cells, 0) or all(name in hints.names for name in ids) or bool((cells.numbers[:, 1:] % 1 > 0).any())
    )


def sample_id_column(cells: Cells, columns: dict[int, list[str]]) -> int | None:
    def could_be_ids(column: int) -> bool:
        name, text = heading(cells.header[column]), columns[column]
        if name in names.SAMPLE_HEADINGS:
            return True
        return name not in names.ABOUT_SAMPLES and 4 * len(set(text)) > 3 * len(text) and any(text)

    def weakness(column: int) -> tuple[int, bool]:
        return -len(set(columns[column])), _counts_rows(cells, column) and not cells.header[column]

    return min(filter(could_be_ids, columns), key=weakness, default=None)
