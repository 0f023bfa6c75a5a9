"""A table whose cells are known both as text and as numbers, before anyone knows which they should be."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from gems_app.arrays import Bools, Floats, Ints
from gems_app.data.header import Table
from gems_app.data.numbers import decimal_mark, looks_numeric, parse_numbers
from gems_app.data.options import DecimalMark
from gems_app.data.text import HEAD_LINES, Row
from gems_app.problems import counted, refusal
from gems_app.progress import StopFlag

JOINER = "\0"  # decoding has made sure that no cell holds it
CELLS_FOR_DECIMAL_MARK = 20_000


@dataclass(frozen=True)
class Cells:
    file_name: str
    header: list[str]
    numbers: Floats  # NaN for what is missing or text
    is_text: Bools
    decimal: DecimalMark
    _lines: list[int]
    _joined_rows: list[str]  # one string for each row takes a fraction of the memory of one for each cell

    @cached_property
    def is_number(self) -> Bools:
        return ~np.isnan(self.numbers)

    @cached_property
    def is_padding(self) -> Bools:
        """Columns with no heading and no content."""
        is_empty = ~(self.is_number.any(axis=0) | self.is_text.any(axis=0))
        padding: Bools = is_empty & np.array([not name for name in self.header])
        return padding

    def row(self, row: int) -> list[str]:
        return [cell.strip() for cell in self._joined_rows[row].split(JOINER)]

    def column(self, column: int) -> list[str]:
        return [row.split(JOINER, column + 1)[column].strip() for row in self._joined_rows]

    def values(self, rows: Ints, columns: Ints) -> Floats:
        """The numbers in a block that must hold no text."""
        block = np.ix_(rows, columns)
        if len(strays := np.argwhere(self.is_text[block])):
            row, column = rows[strays[0, 0]], columns[strays[0, 1]]
            others = f" In all, {len(strays):,} such cells hold text." if len(strays) > 1 else ""
            raise refusal(
                "text-among-numbers",
                f'In "{self.file_name}", line {self._lines[row]:,} holds "{self.row(row)[column]:.60}" '
                f'in column {column + 1:,} ("{self.header[column]:.60}"), where a number should be.{others}',
                "Correct the cell, or empty it to mark the value as missing. Remove a column that holds no expression.",
            )
        return self.numbers[block]


def read_cells(table: Table, decimal: DecimalMark | None, stop: StopFlag) -> Cells:
    header = table.header.cells
    rows = (_fitted(row, table) for row in table.rows if not _is_footnote(row, table))
    head = list(islice(rows, HEAD_LINES))
    if not head:
        raise refusal("no-matrix", f'"{table.file_name}" has no rows of values under its header.')
    # The first column is left out of the evidence: its ids may look like numbers.
    sample = islice(chain.from_iterable(row.cells[1:] for row in head), CELLS_FOR_DECIMAL_MARK)
    decimal = decimal or decimal_mark(sample, table.separator, table.file_name)
    # Parsed apart, the columns that begin with text don't send whole rows down the slow path.
    leading = _leading_text_columns(head[-1].cells)

    lines, joined_rows, numbers, text_places = [], [], [], []
    for line, cells in chain(head, rows):
        stop.check()
        (left, left_text), (right, right_text) = (
            parse_numbers(part, decimal) for part in (cells[:leading], cells[leading:])
        )
        lines.append(line)
        joined_rows.append(JOINER.join(cells))
        numbers.append(np.concatenate([left, right]))
        text_places.append(left_text + [leading + place for place in right_text])
    is_text = np.zeros((len(lines), len(header)), dtype=bool)
    for row, places in enumerate(text_places):
        is_text[row, places] = True
    return Cells(table.file_name, header, np.array(numbers), is_text, decimal, lines, joined_rows)


def _leading_text_columns(cells: Sequence[str]) -> int:
    return next((place for place, cell in enumerate(cells) if place and looks_numeric(cell)), len(cells))


def _is_footnote(row: Row, table: Table) -> bool:
    """A sentence alone on its row. A lone id is not one: it may be all that is left of a cut-off file."""
    is_alone = row.reach == 1 < len(table.header.cells)
    return is_alone and sum(not looks_numeric(word) for word in row.cells[0].split()) > 2


def _fitted(row: Row, table: Table) -> Row:
    """The row at the header's width. Only empty cells may be added or dropped, and only past the last heading."""
    width = len(table.header.cells)
    if len(row.cells) == width:
        return row
    if row.reach <= width and len(row.cells) >= table.header.reach:
        return Row(row.line, (row.cells + [""] * width)[:width])
    raise refusal(
        "ragged-row",
        f'Line {row.line:,} of "{table.file_name}" has {counted(len(row.cells), "cell")}, '
        f"but the header on line {table.header.line:,} has {width:,}.",
        "Correct that line. If it is the last one, the file may have been cut short.",
    )
