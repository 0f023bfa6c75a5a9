"""A sheet of a workbook as lines of text, so that every text format can be read from Excel too."""

import datetime
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from gems_app.data import limits
from gems_app.data.names import find_name
from gems_app.data.source import open_bytes, parsing
from gems_app.data.text import TextFile
from gems_app.problems import Answer, quoted, refusal
from gems_app.progress import StopFlag

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d{1,9})"')
EXCEL_ROWS = 1 << 20


@dataclass(frozen=True)
class Workbook:
    name: str
    sheets: dict[str, CalamineSheet]  # those that aren't empty
    hidden: frozenset[str]

    @classmethod
    def open(cls, path: Path, stop: StopFlag) -> "Workbook":
        with open_bytes(path) as stream, parsing(path.name, "Excel"):
            if stream.read(4) == ZIP_SIGNATURE:
                _check_archive(path.name, stream)
            stream.seek(0)
            try:
                book = CalamineWorkbook.from_filelike(stream)
            except PasswordError:
                message = f'"{path.name}" is protected by a password.'
                raise refusal("unreadable-file", message, "Save a copy without one.") from None
        sheets = {}
        for about in book.sheets_metadata:
            stop.check()
            with parsing(path.name, "Excel"):
                if about.typ == SheetTypeEnum.WorkSheet and (sheet := book.get_sheet_by_name(about.name)).height:
                    sheets[about.name] = sheet
        if not sheets:
            raise refusal("empty-file", f'"{path.name}" is empty.')
        hidden = (about.name for about in book.sheets_metadata if about.visible != SheetVisibleEnum.Visible)
        return cls(path.name, sheets, frozenset(hidden))

    def tables(self) -> list[str]:
        """The sheets that could hold a table, largest first."""
        shown = [name for name in self.sheets if name not in self.hidden] or list(self.sheets)
        tables = [name for name in shown if min(self.sheets[name].height, self.sheets[name].width) > 1] or shown
        return sorted(tables, key=self._size, reverse=True)

    def matrix_sheets(self) -> list[str]:
        """A matrix is much larger than the notes and labels beside it."""
        tables = self.tables()
        return [name for name in tables if 2 * self._size(name) > self._size(tables[0])]

    def choose(self, wanted: str | None, likely: list[str], option: str) -> str:
        """The sheet that was asked for, or the only likely one."""
        if wanted is None and len(likely) == 1:
            return likely[0]
        if wanted is not None and (found := find_name(wanted, list(self.sheets))):
            return found
        answers = [Answer(f'Use sheet "{name}"', option, name) for name in self.sheets if name in self.tables()]
        if wanted is None:
            message = f'"{self.name}" has several sheets that could be meant: {quoted(likely)}.'
            raise refusal("ambiguous-sheet", message, "Choose one.", answers)
        raise refusal("unknown-sheet", f'"{self.name}" has no sheet called "{wanted}", or it is empty.', "", answers)

    def text(self, sheet_name: str) -> TextFile:
        sheet = self.sheets[sheet_name]
        return TextFile(self.name, partial(_lines, sheet), sheet.height, is_sheet=True)

    def _size(self, name: str) -> int:
        return self.sheets[name].height * self.sheets[name].width


def _check_archive(name: str, stream: IO[bytes]) -> None:
    """calamine holds a sheet's whole rectangle in memory, so sizes are checked before it starts."""
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        if not any(member.filename.lower().startswith(("xl/", "content.xml")) for member in members):
            message = f'"{name}" is a zip archive, not an Excel workbook.'
            raise refusal("unknown-format", message, "Unpack it, and choose the table inside.")
        limits.check_bytes(name, sum(member.file_size for member in members))
        for member in members:
            with archive.open(member) as content:
                if corner := LAST_CELL.search(content.read(4096)):
                    columns = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                    # Formatting alone often stretches a sheet to Excel's last row.
                    rows = int(corner[2])
                    if rows < EXCEL_ROWS or rows * columns > limits.MAX_CELLS:
                        limits.check_table(name, rows, columns)


def _lines(sheet: CalamineSheet) -> Iterator[str]:
    """Line numbers are the sheet's row numbers. A merged cell counts in each place that it covers, unless a title."""
    left = sheet.start[1] if sheet.start else 0
    merges = [(start, end) for start, end in sheet.merged_cell_ranges or () if start[1] > left or start[1] == end[1]]
    merged_text: dict[tuple[int, int], str] = {}
    for number, values in enumerate(sheet.iter_rows()):
        cells = list(map(_as_text, values))
        for start, end in merges:
            if start[0] <= number <= end[0] and 0 <= (first := start[1] - left) < len(cells):
                covered = range(first, min(end[1] - left + 1, len(cells)))
                cells[first : covered.stop] = [merged_text.setdefault(start, cells[first])] * len(covered)
        yield "\t".join(cells)


def _as_text(value: object) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime.date):
        return str(value).removesuffix(" 00:00:00")
    return unicodedata.normalize("NFC", " ".join(str(value).split()))
