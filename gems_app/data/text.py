"""From a text file to rows of cells."""

import csv
import gzip
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from gems_app.files import decode, reading
from gems_app.problems import GemsError, Problem, refusal

MAX_BYTES = 2 << 30
HEAD_LINES = 200  # how far into a file its layout is looked for
SEPARATORS = "\t;,|"
GZIP_SIGNATURE = b"\x1f\x8b"
OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"\x89HDF": "an HDF5 file",
    b"%PDF": "a PDF document",
}
LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def reach(self) -> int:
        """The row's width without its trailing empty cells."""
        return next((place for place in range(len(self.cells), 0, -1) if self.cells[place - 1].strip()), 0)


def unknown_format(name: str, kind: str) -> GemsError:
    message = f'"{name}" is {kind}, which GEMS can\'t read.'
    return refusal("unknown-format", message, "Save the table as CSV or tab-delimited text, with one header row.")


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if it is gzipped."""
    too_large = refusal("too-large", f'"{path.name}" holds more than {MAX_BYTES >> 30} GB, the most that GEMS reads.')
    with reading(path):
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        with path.open("rb") as stream:
            if not stream.peek().startswith(GZIP_SIGNATURE):
                return stream.read()
            try:
                content = gzip.GzipFile(fileobj=stream).read(MAX_BYTES + 1)
            except (EOFError, zlib.error, gzip.BadGzipFile):
                message = f'"{path.name}" is a damaged or incomplete gzip file.'
                raise refusal("damaged-file", message, "Download or copy it again.") from None
    if len(content) > MAX_BYTES:
        raise too_large
    return content


@dataclass(frozen=True)
class TextFile:
    name: str
    text: str
    encoding: str

    @classmethod
    def of(cls, name: str, content: bytes) -> "TextFile":
        for signature, kind in OTHER_FORMATS.items():
            if content.startswith(signature):
                raise unknown_format(name, kind)
        text, encoding = decode(content, name)
        if not re.search(r"\w", text):
            raise refusal("empty-file", f'"{name}" is empty.')
        return cls(name, text, encoding)

    @property
    def problems(self) -> list[Problem]:
        if self.encoding.startswith("utf"):
            return []
        message = f'"{self.name}" is not in Unicode, and was read as {self.encoding.capitalize()}.'
        return [Problem("legacy-encoding", "info", message, 'If names look garbled, save it as "CSV UTF-8".')]

    def lines(self) -> Iterator[str]:
        return (match[0] for match in LINE.finditer(self.text))

    def head(self) -> list[str]:
        return list(islice((line for line in self.lines() if line.strip()), HEAD_LINES))

    def separator(self) -> str:
        """The one that cuts most lines into equally many cells. Spaces count only where nothing else does."""
        lines = [line for line in self.head() if not line.startswith(("#", "!"))] or self.head()
        # Quoted text may hold any separator.
        bare = [re.sub(r'"[^"]*"', "x", line) for line in lines]

        def agreeing_lines(separator: str) -> int:
            counts = Counter(line.count(separator) for line in bare if separator in line)
            return max((lines + counts[count - 1] for count, lines in counts.items()), default=0)

        best = max(SEPARATORS, key=agreeing_lines)
        if 2 * sum("\t" in line for line in bare) > len(bare):
            return "\t"
        spaced = sum(" " in line.strip() for line in bare)
        return " " if 2 * agreeing_lines(best) < len(bare) < 2 * spaced else best

    def rows(self, separator: str) -> Iterator[Row]:
        """Every row that isn't empty."""
        trimmed = " \r\n" if separator == " " else "\r\n"
        lines = (line.strip(trimmed) + "\n" for line in self.lines())
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                # A quoted cell may span lines, but one that has swallowed table rows was never closed.
                if reader.line_num > line and any(separator in cell.partition("\n")[2] for cell in cells):
                    raise csv.Error
                if any(map(str.strip, cells)):
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error:
            message = (
                f'Line {line:,} of "{self.name}" opens a quotation mark and doesn\'t close it, or is no table row.'
            )
            raise refusal("unclosed-quote", message, "Correct that line.") from None
