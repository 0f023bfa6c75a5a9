"""A matrix in delimited text: which cells are ids, which describe samples or genes, and which are values."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from gems_app.arrays import Bools, Ints
from gems_app.data import id_columns, names, unreadable
from gems_app.data.cells import Cells, read_cells
from gems_app.data.header import find_table
from gems_app.data.matrix import Matrix
from gems_app.data.names import heading
from gems_app.data.options import ReadOptions
from gems_app.data.orientation import WEAK_REASONS, LabelHints, orientation
from gems_app.data.text import TextFile
from gems_app.problems import counted, quoted, refusal
from gems_app.progress import StopFlag


def read_delimited(file: TextFile, options: ReadOptions, hints: LabelHints, stop: StopFlag) -> Matrix:
    unreadable.refuse_lookalikes(file)
    table = find_table(file)
    unreadable.refuse_lack_of_header(table)
    cells = read_cells(table, options.decimal, stop)
    unreadable.refuse_shifted_header(cells)
    unreadable.refuse_long_format(cells)
    samples_in, reason = orientation(cells, options, hints)
    if samples_in == "rows":
        matrix = _samples_in_rows(cells, options.named_headings, hints)
    else:
        matrix = _samples_in_columns(cells, options.named_headings)
    if not matrix.values.size or np.isnan(matrix.values).all():
        message = f'No table of expression values was found in "{file.name}".'
        raise refusal("no-matrix", message, "GEMS expects a header, then rows of an id followed by numbers.")

    reading = [f"Samples are in {samples_in}: {reason}.", *matrix.reading]
    if table.skipped:
        reading.append(f"The header is on line {table.header.line}; what stands above it is not used.")
    if cells.decimal == "comma":
        reading.append("Numbers have a decimal comma.")
    return replace(matrix, reading=reading, orientation_is_a_guess=reason in WEAK_REASONS)


def _samples_in_columns(cells: Cells, named: set[str]) -> Matrix:
    describing = _describing_columns(cells, lambda name: heading(name) in names.ABOUT_GENES)
    describing[0] |= id_columns.first_column_holds_gene_ids(cells)
    id_column = id_columns.gene_id_column(cells, np.flatnonzero(describing).tolist())
    ids = [""] * len(cells.numbers) if id_column is None else cells.column(id_column)
    sample_columns = np.flatnonzero(~describing & ~cells.is_padding)

    # Rows about the samples are known by name anywhere, and by their text at the top or the bottom.
    is_about = np.array([_is_about_samples(name, named) for name in ids])
    is_filler = _is_filler(cells, ids, sample_columns)
    is_wordy = _are_text(cells.is_text[:, sample_columns], cells.is_number[:, sample_columns], axis=1)
    is_wordy &= len(sample_columns) > 1
    is_edge = is_wordy | is_about | is_filler
    is_about |= is_wordy & (np.logical_and.accumulate(is_edge) | np.logical_and.accumulate(is_edge[::-1])[::-1])
    gene_rows = np.flatnonzero(~is_about & ~is_filler)
    annotations = []
    for row in np.flatnonzero(is_about).tolist():
        text = cells.row(row)
        annotations.append((ids[row], [text[column] for column in sample_columns]))

    unused_columns = [cells.header[column] for column in np.flatnonzero(describing) if column != id_column]
    reading = [
        _where_ids_are("gene", cells, id_column),
        *_set_aside("column", "samples", unused_columns),
        *_set_aside("row", "genes", list(compress(ids, is_about | is_filler))),
    ]
    return Matrix(
        np.ascontiguousarray(cells.values(gene_rows, sample_columns).T),
        [cells.header[column] for column in sample_columns],
        _gene_names([ids[row] for row in gene_rows]),
        annotations,
        reading,
    )


def _samples_in_rows(cells: Cells, named: set[str], hints: LabelHints) -> Matrix:
    describing = _describing_columns(cells, lambda name: _is_about_samples(name, named))
    describing[0] |= id_columns.first_column_holds_sample_ids(cells, hints)
    gene_columns = np.flatnonzero(~describing & ~cells.is_padding)
    columns = {column: cells.column(column) for column in np.flatnonzero(describing).tolist()}
    id_column = id_columns.sample_id_column(cells, columns)
    ids = cells.column(id_column or 0)
    if id_column is not None and heading(cells.header[id_column]) not in named:
        del columns[id_column]
    is_sample = ~_is_filler(cells, ids, gene_columns)

    reading = [
        _where_ids_are("sample", cells, id_column),
        *_set_aside("column", "genes", [cells.header[column] for column in columns]),
        *_set_aside("row", "samples", list(compress(ids, ~is_sample))),
    ]
    return Matrix(
        cells.values(np.flatnonzero(is_sample), gene_columns),
        None if id_column is None else list(compress(ids, is_sample)),
        _gene_names([cells.header[column] for column in gene_columns]),
        [(cells.header[column], list(compress(text, is_sample))) for column, text in columns.items()],
        reading,
    )


def _is_about_samples(name: str, named: set[str]) -> bool:
    return names.is_about_samples(name) or heading(name) in named


def _is_filler(cells: Cells, ids: Sequence[str], value_columns: Ints) -> Bools:
    """Rows of totals or counters, and rows with neither an id nor a number, such as one of units."""
    counts: Ints = cells.is_number[:, value_columns].sum(axis=1)
    return np.array(
        [
            name in names.HTSEQ_COUNTERS or heading(name) in names.SUMMARY_HEADINGS or not (name or count)
            for name, count in zip(ids, counts, strict=True)
        ]
    )


def _describing_columns(cells: Cells, is_known: Callable[[str], bool]) -> Bools:
    describing: Bools = _are_text(cells.is_text, cells.is_number, axis=0) | np.array(list(map(is_known, cells.header)))
    # Ids may be a mixture of words and whole numbers.
    describing[0] |= cells.is_text[:, 0].any() and not (cells.numbers[:, 0] % 1 > 0).any()
    return describing


def _are_text(is_text: Bools, is_number: Bools, axis: int) -> Bools:
    """Text with a real share of numbers is a measurement with gaps such as "<0.1", and must not vanish."""
    wordy: Bools = is_text.sum(axis=axis) > 10 * is_number.sum(axis=axis)
    return wordy


def _gene_names(ids: list[str]) -> list[str]:
    return (
        ids if all(ids) else [name or number for name, number in zip(ids, names.numbered_genes(len(ids)), strict=True)]
    )


def _where_ids_are(noun: str, cells: Cells, column: int | None) -> str:
    if column is None:
        return f"The {noun}s have no ids, so they are numbered."
    place = quoted([cells.header[column]]) if cells.header[column] else column + 1
    return f"{noun.capitalize()} ids are in column {place}."


def _set_aside(noun: str, role: str, headings: Sequence[str]) -> list[str]:
    headings = [name for name in headings if name]
    return [f"Not taken as {role}: {counted(len(headings), noun)} ({quoted(headings)})."] if headings else []
