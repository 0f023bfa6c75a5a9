"""GenePattern's GCT, versions 1.2 and 1.3. The second line says which cells are values."""

import re
from itertools import islice

import numpy as np

from gems_app.data.cells import read_cells
from gems_app.data.header import Table
from gems_app.data.matrix import Matrix
from gems_app.data.options import ReadOptions
from gems_app.data.text import Row, TextFile
from gems_app.problems import counted, refusal
from gems_app.progress import StopFlag

SIGNATURE = re.compile(r'\s*"?#1[.,]([23])\b')
MISSING_METADATA = "-666"


def is_gct(file: TextFile) -> bool:
    return bool(SIGNATURE.match(file.text))


def read_gct(file: TextFile, options: ReadOptions, stop: StopFlag) -> Matrix:
    separator = file.separator()
    rows = file.rows(separator)
    top = list(islice(rows, 3))
    sizes = [int(size) for size in re.findall(r"\d{1,12}", " ".join(top[1].cells))] if len(top) == 3 else []
    if len(sizes) not in (2, 4) or 0 in sizes[:2]:
        message = f'"{file.name}" starts as a GCT file, but its second line lacks the numbers of rows and columns.'
        raise refusal("invalid-gct", message)
    n_rows, n_columns, about_rows, about_columns = sizes if len(sizes) == 4 else (*sizes, 1, 0)

    header = Row(top[2].line, [cell.strip() for cell in top[2].cells[: top[2].reach]])
    cells = read_cells(Table(file.name, separator, header, rows), options.decimal, stop)
    found = (len(cells.numbers) - about_columns, len(header.cells) - about_rows - 1)
    if found != (n_rows, n_columns):
        raise refusal(
            "invalid-gct",
            f'The second line of "{file.name}" promises {counted(n_rows, "row")} and {counted(n_columns, "column")} '
            f"of values, but the file has {max(found[0], 0):,} and {max(found[1], 0):,}.",
            "If you edited the file, correct that line. Otherwise it may have been cut short.",
        )

    first = about_rows + 1
    values = cells.values(about_columns + np.arange(n_rows), first + np.arange(n_columns))
    row_ids, column_ids = cells.column(0)[about_columns:], header.cells[first:]
    if options.samples_in == "rows":
        about = [(header.cells[column], cells.column(column)[about_columns:]) for column in range(1, first)]
        return Matrix(values, row_ids, column_ids, about, ["A GCT file with samples in rows, as you said."])
    about = [
        (row[0], ["" if cell == MISSING_METADATA else cell for cell in row[first:]])
        for row in map(cells.row, range(about_columns))
    ]
    return Matrix(np.ascontiguousarray(values.T), column_ids, row_ids, about, ["A GCT file: samples are in columns."])
