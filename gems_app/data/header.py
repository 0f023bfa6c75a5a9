"""Finding a table's header under any titles and comments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from gems_app.data.numbers import looks_numeric
from gems_app.data.text import HEAD_LINES, Row, TextFile
from gems_app.problems import refusal


@dataclass(frozen=True)
class Table:
    file_name: str
    separator: str
    header: Row  # as wide as the table
    rows: Iterator[Row]  # those below the header, read as they are asked for
    skipped: int = 0  # how many rows stood above it


def find_table(file: TextFile) -> Table:
    separator = file.separator()
    rows = file.rows(separator)
    head = list(islice(rows, HEAD_LINES))
    if not head:
        raise refusal("empty-file", f'"{file.name}" is empty.')
    width = _usual_width(head)
    place = next((place for place in range(len(head)) if _is_header(head[place : place + 3], width)), 0)
    line, cells = head[place]
    if len(cells) == width - 1:  # R writes no heading above the row names
        cells = ["", *cells]
    below = (row for row in chain(head[place + 1 :], rows) if not _is_remark(row))
    return Table(file.name, separator, Row(line, [cell.strip() for cell in cells]), below, place)


def _usual_width(head: Sequence[Row]) -> int:
    # Later rows weigh a little more: of two rows, the second knows the width.
    widths = Counter(len(row.cells) for row in reversed(head) if not _is_comment(row))
    return widths.most_common(1)[0][0] if widths else len(head[-1].cells)


def _is_comment(row: Row) -> bool:
    return row.cells[0].lstrip().startswith(("#", "!"))


def _is_remark(row: Row) -> bool:
    return _is_comment(row) and row.reach == 1


def _is_header(rows: Sequence[Row], width: int) -> bool:
    """Whether the first of these consecutive rows is the header."""
    row, below = rows[0], rows[1:]
    if not below or (width == 1 and not _is_comment(row)):
        return True
    next_is_data = any(map(looks_numeric, below[0].cells[1:]))
    if _is_comment(row):
        return row.reach >= below[0].reach > 1 and next_is_data and not _is_comment(below[0]) and _is_wordy(row)
    if row.reach >= max(below[0].reach, 2):
        return True
    # A short row is R's header, or a title. Under a title comes a row of distinct names.
    names = [cell for cell in below[0].cells if cell.strip()]
    next_is_header = not next_is_data and len(set(names)) == len(names)
    if len(row.cells) == width - 1 == row.reach:
        return next_is_data if width == 2 else width > 4 or not next_is_header
    return 2 * row.reach > below[0].reach and not next_is_header


def _is_wordy(row: Row) -> bool:
    return not any(map(looks_numeric, row.cells))
