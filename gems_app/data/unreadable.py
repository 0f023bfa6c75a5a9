"""Tables that would be misread as a plain matrix, and so are refused."""

import re

import numpy as np

from gems_app.data import names
from gems_app.data.cells import Cells
from gems_app.data.header import Table
from gems_app.data.names import heading
from gems_app.data.numbers import looks_numeric
from gems_app.data.text import TextFile, unknown_format
from gems_app.problems import refusal

# Text formats with rules of their own, which would be misread as plain tables.
LOOKALIKES = {
    "an ARFF file": r"^@relation\s",
    "a RES file": r"\ADescription\tAccession\t[^\t]+\t\t",
    "an Orange table": r"\A.*\n(?:[^\t\n]*\t){0,20}(?:c|continuous)\t(?:c|continuous)\t",
}


def refuse_lookalikes(file: TextFile) -> None:
    head = "".join(file.head())
    for kind, pattern in LOOKALIKES.items():
        if re.search(pattern, head, re.IGNORECASE | re.MULTILINE):
            raise unknown_format(file.name, kind)


def refuse_lack_of_header(table: Table) -> None:
    """Whole numbers can be ids. Fractions, negative numbers and many repeats are a row of values."""
    cells = [cell for cell in table.header.cells[1:] if cell]
    numeric = [cell for cell in cells if looks_numeric(cell)]
    unlike_ids = not all(cell.isdecimal() for cell in numeric) or len(set(numeric)) < 0.9 * len(numeric)
    corner = table.header.cells[0]
    is_headed = not corner or heading(corner) in names.ID_HEADINGS
    if 2 * len(numeric) > len(cells) and (unlike_ids or looks_numeric(corner)) and not is_headed:
        raise refusal(
            "no-header",
            f'Line {table.header.line} of "{table.file_name}" holds numbers where the names of samples or genes '
            "should be.",
            'Add a header row that begins with "gene" or "sample".',
        )


def refuse_shifted_header(cells: Cells) -> None:
    """R's short header, once a spreadsheet has padded it, would give every column its neighbour's name."""
    last = np.flatnonzero(~cells.is_padding)[-1]
    if cells.header[0] and not cells.header[last] and cells.is_number[:, last].any():
        message = f'In "{cells.file_name}", the last column has values but no name, so the header may be shifted.'
        raise refusal("shifted-header", message, "Give every column a name, the column of ids included.")


def refuse_long_format(cells: Cells) -> None:
    def repeats_ids(headings: frozenset[str]) -> bool:
        columns = (cells.column(place) for place, name in enumerate(cells.header) if heading(name) in headings)
        return any(2 * len(set(ids)) <= len(ids) for ids in columns)

    if repeats_ids(names.GENE_HEADINGS) and repeats_ids(names.SAMPLE_HEADINGS):
        message = f'"{cells.file_name}" has a row for each pair of sample and gene.'
        raise refusal("long-format", message, "Pivot it, so that there is a column for each sample.")
