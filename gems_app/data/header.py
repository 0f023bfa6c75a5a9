"""Finding a table's header under any titles and comments."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from gems_app.data.names import GENE_HEADINGS, ID_HEADINGS, heading
from gems_app.data.numbers import looks_numeric
from gems_app.data.text import HEAD_LINES, Row, TextFile


@dataclass(frozen=True)
class Table:
    file_name: str
    separator: str
    header: Row
    rows: Iterator[Row]  # those below the header, read as they are asked for
    skipped: int = 0  # how many rows stood above it


def find_table(file: TextFile) -> Table:
    separator = file.separator()
    rows = file.rows(separator)
    head = list(islice(rows, HEAD_LINES))
    width = _width(head)
    place = next((place for place, row in enumerate(head) if _is_header(row, head[place + 1 :], width)), 0)
    line, cells = head[place]
    if len(cells) == width - 1 and heading(cells[0]) not in GENE_HEADINGS:
        cells = ["", *cells]  # R writes no heading above the row names
    classes = []
    if place and heading(cells[0]) in GENE_HEADINGS and _holds_classes(head[place - 1], width):
        line_above, (corner, *labels) = head[place - 1]
        classes = [Row(line_above, [corner.strip() or "class", *labels])]
    below = (row for row in chain(classes, head[place + 1 :], rows) if not (_is_comment(row) and row.reach == 1))
    return Table(file.name, separator, Row(line, [cell.strip() for cell in cells]), below, place - len(classes))


def _width(head: Sequence[Row]) -> int:
    """How far the rows of the commonest length reach. Of two rows, the second knows better."""
    rows = [row for row in reversed(head) if not _is_comment(row)] or head
    [(length, _)] = Counter(len(row.cells) for row in rows).most_common(1)
    return max(row.reach for row in rows if len(row.cells) == length)


def _is_comment(row: Row) -> bool:
    return row.cells[0].lstrip().startswith(("#", "!"))


def _holds_classes(row: Row, width: int) -> bool:
    """People often put the classes in a row above the samples' names."""
    labels = [cell.strip() for cell in row.cells[1:width]]
    return not _is_comment(row) and row.reach == width and all(labels) and 1 < len(set(labels)) < len(labels)


def _is_header(row: Row, below: Sequence[Row], width: int) -> bool:
    if not below:
        return True
    if _is_comment(row):  # some programs put a # before the header
        return row.reach >= width > 1 and not _is_comment(below[0]) and not _could_be_header(below)
    if row.reach >= width:
        corner, next_corner = heading(row.cells[0]), heading(below[0].cells[0])
        is_title = (bool(corner) or _holds_classes(row, width)) and corner not in ID_HEADINGS
        return not (is_title and next_corner in ID_HEADINGS and _could_be_header(below))
    # A short row is R's header, a header that lacks some names, or a title.
    return (row.reach == width - 1 or 2 * row.reach > width) and not _could_be_header(below)


def _could_be_header(rows: Sequence[Row]) -> bool:
    """Whether the first row is one of names: all different, and not met again further down their columns."""
    first = [cell.strip() for cell in rows[0].cells]
    if heading(first[0]) in ID_HEADINGS and len(set(filter(None, first))) == sum(map(bool, first)):
        return True
    names = list(filter(None, first[1:]))
    if len(set(names)) < len(names) or 2 * sum(map(looks_numeric, names)) > len(names):
        return False
    pairs = (pair for row in rows[1:20] for pair in zip(first, row.cells, strict=False))
    return not any(name and name == cell.strip() for name, cell in pairs)
