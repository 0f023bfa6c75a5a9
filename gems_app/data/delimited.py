"""A matrix in delimited text: which cells are ids, which describe samples or genes, and which are values."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from gems_app.arrays import Bools, Ints
from gems_app.data import names
from gems_app.data.cells import Cells, read_cells
from gems_app.data.header import Table, find_table
from gems_app.data.matrix import Matrix
from gems_app.data.names import heading
from gems_app.data.numbers import looks_numeric
from gems_app.data.options import ReadOptions
from gems_app.data.orientation import BY_SHAPE, LabelHints, orientation
from gems_app.data.text import TextFile, unknown_format
from gems_app.problems import counted, quoted, refusal
from gems_app.progress import StopFlag

# Text formats with rules of their own, which would be misread as plain tables.
LOOKALIKES = {
    "an ARFF file": r"^@relation\s",
    "a RES file": r"\ADescription\tAccession\t[^\t]+\t\t",
    "an Orange table": r"\A.*\n(?:[^\t\n]*\t){0,20}(?:c|continuous)\t(?:c|continuous)\t",
}


def read_delimited(file: TextFile, options: ReadOptions, hints: LabelHints, stop: StopFlag) -> Matrix:
    _refuse_lookalikes(file)
    table = find_table(file)
    _refuse_lack_of_header(table)
    cells = read_cells(table, options.decimal, stop)
    samples_in, reason = orientation(cells, options, hints)
    about_samples = names.ABOUT_SAMPLES | {heading(name) for name in options.named_columns}
    if samples_in == "rows":
        matrix = _samples_in_rows(cells, about_samples, hints)
    else:
        matrix = _samples_in_columns(cells, about_samples)
    if not matrix.values.size or np.isnan(matrix.values).all():
        message = f'No table of expression values was found in "{file.name}".'
        raise refusal("no-matrix", message, "GEMS expects a header, then rows of an id followed by numbers.")

    reading = [f"Samples are in {samples_in}: {reason}.", *matrix.reading]
    if table.skipped:
        reading.append(f"The header is on line {table.header.line}; what stands above it is not used.")
    if cells.decimal == "comma":
        reading.append("Numbers have a decimal comma.")
    return replace(matrix, reading=reading, orientation_is_a_guess=reason == BY_SHAPE)


def _refuse_lookalikes(file: TextFile) -> None:
    head = "".join(file.head())
    for kind, pattern in LOOKALIKES.items():
        if re.search(pattern, head, re.IGNORECASE | re.MULTILINE):
            raise unknown_format(file.name, kind)


def _refuse_lack_of_header(table: Table) -> None:
    """Whole numbers can be ids. Fractions, negative numbers and many repeats are a row of values."""
    cells = [cell for cell in table.header.cells[1:] if cell]
    numeric = [cell for cell in cells if looks_numeric(cell)]
    unlike_ids = not all(cell.isdecimal() for cell in numeric) or len(set(numeric)) < 0.9 * len(numeric)
    corner = table.header.cells[0]
    is_headed = not corner or heading(corner) in names.GENE_HEADINGS | names.SAMPLE_HEADINGS
    if 2 * len(numeric) > len(cells) and (unlike_ids or looks_numeric(corner)) and not is_headed:
        raise refusal(
            "no-header",
            f'Line {table.header.line} of "{table.file_name}" holds numbers where the names of samples or genes '
            "should be.",
            'Add a header row that begins with "gene" or "sample".',
        )


def _samples_in_columns(cells: Cells, about_samples: Collection[str]) -> Matrix:
    describing = _describing_columns(cells, names.ABOUT_GENES)
    describing[0] = True
    id_column = _gene_id_column(cells, list(takewhile(describing.__getitem__, range(len(describing)))))
    ids = cells.column(id_column)
    sample_columns = np.flatnonzero(~describing & ~_is_padding(cells))

    # Rows about the samples are known by name anywhere, and by their text at the top or the bottom.
    is_about = np.array([heading(name) in about_samples for name in ids])
    is_wordy = _mostly_text(cells, sample_columns) & (len(sample_columns) > 1) | is_about
    is_about |= np.logical_and.accumulate(is_wordy) | np.logical_and.accumulate(is_wordy[::-1])[::-1]
    is_counter = np.array([name in names.HTSEQ_COUNTERS for name in ids])
    gene_rows = np.flatnonzero(~is_about & ~is_counter)
    annotations = []
    for row in np.flatnonzero(is_about).tolist():
        text = cells.row(row)
        annotations.append((ids[row], [text[column] for column in sample_columns]))

    describing[id_column] = False
    reading = [
        f"Gene ids are in {_column_name(cells, id_column)}.",
        *_set_aside("column", "samples", [cells.header[column] for column in np.flatnonzero(describing)]),
        *_set_aside("row", "genes", [ids[row] for row in np.flatnonzero(is_about | is_counter)]),
    ]
    return Matrix(
        np.ascontiguousarray(cells.values(gene_rows, sample_columns).T),
        [cells.header[column] for column in sample_columns],
        _gene_names([ids[row] for row in gene_rows]),
        annotations,
        reading,
    )


def _samples_in_rows(cells: Cells, about_samples: Collection[str], hints: LabelHints) -> Matrix:
    describing = _describing_columns(cells, about_samples)
    describing[0] |= _first_column_holds_ids(cells, hints)
    columns = {column: cells.column(column) for column in np.flatnonzero(describing).tolist()}
    id_column = _sample_id_column(cells, columns)
    ids = None if id_column is None else columns.pop(id_column)
    gene_columns = np.flatnonzero(~describing & ~_is_padding(cells))
    reading = [
        "The samples have no ids, so they are numbered."
        if id_column is None
        else f"Sample ids are in {_column_name(cells, id_column)}.",
        *_set_aside("column", "genes", [cells.header[column] for column in columns]),
    ]
    return Matrix(
        cells.values(np.arange(len(cells.numbers)), gene_columns),
        ids,
        _gene_names([cells.header[column] for column in gene_columns]),
        [(cells.header[column], text) for column, text in columns.items()],
        reading,
    )


def _describing_columns(cells: Cells, known_headings: Collection[str]) -> Bools:
    n_numbers = (~np.isnan(cells.numbers)).sum(axis=0)
    is_known = np.array([heading(name) in known_headings for name in cells.header])
    describing: Bools = is_known | (cells.is_text.sum(axis=0) > n_numbers)
    return describing


def _is_padding(cells: Cells) -> Bools:
    is_empty = np.isnan(cells.numbers).all(axis=0) & ~cells.is_text.any(axis=0)
    padding: Bools = is_empty & np.array([not name for name in cells.header])
    return padding


def _mostly_text(cells: Cells, columns: Ints) -> Bools:
    wordy: Bools = cells.is_text[:, columns].sum(axis=1) > (~np.isnan(cells.numbers))[:, columns].sum(axis=1)
    return wordy


def _counts_rows(cells: Cells, column: int) -> bool:
    numbers = cells.numbers[:, column]
    return numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def _gene_id_column(cells: Cells, leading: Sequence[int]) -> int:
    def is_unfit(column: int) -> bool:
        is_description = heading(cells.header[column]) in names.DESCRIPTION_HEADINGS
        return is_description or _counts_rows(cells, column) or not any(cells.column(column))

    return min(leading, key=is_unfit)


def _first_column_holds_ids(cells: Cells, hints: LabelHints) -> bool:
    """For a column of numbers, which could be the first gene just as well."""
    if _is_padding(cells)[0]:
        return False
    ids, others = cells.column(0), cells.numbers[:, 1:]
    are_serial = len(ids) > 2 and len(set(ids)) == len(ids) and all(name.isdecimal() for name in ids)
    stand_out = bool((others % 1 > 0).any()) or all(name in hints.names for name in ids)
    return not cells.header[0] or (are_serial and (stand_out or _counts_rows(cells, 0)))


def _sample_id_column(cells: Cells, columns: dict[int, list[str]]) -> int | None:
    def could_be_ids(column: int) -> bool:
        name, text = heading(cells.header[column]), columns[column]
        if name in names.SAMPLE_HEADINGS:
            return True
        return name not in names.ABOUT_SAMPLES and 4 * len(set(text)) > 3 * len(text) and any(text)

    def weakness(column: int) -> tuple[int, bool]:
        return -len(set(columns[column])), _counts_rows(cells, column) and not cells.header[column]

    return min(filter(could_be_ids, columns), key=weakness, default=None)


def _gene_names(ids: list[str]) -> list[str]:
    return (
        ids if all(ids) else [name or number for name, number in zip(ids, names.numbered_genes(len(ids)), strict=True)]
    )


def _column_name(cells: Cells, column: int) -> str:
    return f'column "{cells.header[column]}"' if cells.header[column] else f"column {column + 1}"


def _set_aside(noun: str, role: str, headings: Sequence[str]) -> list[str]:
    return [f"Not taken as {role}: {counted(len(headings), noun)} ({quoted(headings)})."] if headings else []
