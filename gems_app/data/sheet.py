"""A table of text, such as a clinical sheet."""

from gems_app.data.header import find_table
from gems_app.data.text import TextFile
from gems_app.problems import refusal

MAX_CELLS = 20_000_000  # each is a string in memory


def read_sheet(file: TextFile) -> list[list[str]]:
    """The header and the rows, all of one width."""
    table = find_table(file)
    width = table.header.width
    if width * file.n_lines > MAX_CELLS:
        message = f'"{file.name}" has over {MAX_CELLS:,} cells, too many for a sheet of labels or descriptions.'
        raise refusal("too-large", message, "If it holds the expression values, give it as the matrix.")
    rows = [table.header.cells]
    for row in table.rows:
        if row.reach > width:
            message = f'Line {row.line:,} of "{file.name}" has {row.reach} cells, but the header has {width}.'
            raise refusal("ragged-row", message, "Correct that line.")
        rows.append((row.cells + [""] * width)[:width])
    return rows
