"""From cells of text to numbers."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from gems_app.arrays import Floats
from gems_app.data.options import DecimalMark
from gems_app.problems import Answer, refusal

MISSING = frozenset(
    ["", "na", "n/a", "nan", "null", "none", "?", "-", "--", ".", "#n/a", "#value!", "#div/0!", "#num!"]
)
MARKS: dict[DecimalMark, str] = {"point": ".", "comma": ","}
_ANY_NUMBER = re.compile(r"[-+\u2212]?(?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?")


def _grouped_number(grouping: str, decimal: str) -> re.Pattern[str]:
    return re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{grouping}]\d{{3}})+(?:[{decimal}]\d*)?")


_SPACES = " \u00a0\u202f'\u2019"
_GROUPED = {"point": _grouped_number("," + _SPACES, "."), "comma": _grouped_number("." + _SPACES, ",")}


def looks_numeric(cell: str) -> bool:
    """Whatever the decimal mark turns out to be."""
    return bool(_ANY_NUMBER.fullmatch(cell.strip()))


def parse_number(cell: str, decimal: DecimalMark) -> float | None:
    """NaN for a missing value; None for text."""
    text = cell.strip().replace("\u2212", "-")
    if text.casefold() in MISSING:
        return np.nan
    if _GROUPED[decimal].fullmatch(text):
        text = re.sub(rf"[^-\d{MARKS[decimal]}]", "", text)
    if "_" in text or (decimal == "comma" and "." in text):  # Python would read "1_2" as 12
        return None
    try:
        return float(text.replace(MARKS[decimal], "."))
    except ValueError:
        return None


def parse_numbers(cells: Sequence[str], decimal: DecimalMark) -> tuple[Floats, list[int]]:
    """The values, with NaN for what is missing or text; and where the text is."""
    joined = "\t".join(cells)
    if "_" not in joined and not (decimal == "comma" and "." in joined):
        try:
            plain = cells if decimal == "point" else [cell.replace(",", ".") for cell in cells]
            return np.array(plain, dtype=np.float64), []
        except ValueError:
            pass
    parsed = [parse_number(cell, decimal) for cell in cells]
    return np.array(parsed, dtype=np.float64), [place for place, value in enumerate(parsed) if value is None]


def decimal_mark(cells: Iterable[str], separator: str, file_name: str) -> DecimalMark:
    """Tell 1,5 from 1.5 by the cells that can be read one way only."""
    marked = [cell.strip() for cell in cells if ("," in cell or "." in cell) and looks_numeric(cell)]
    if not any("," in cell for cell in marked) and separator != ";":
        return "point"
    readable = {mark: sum(parse_number(cell, mark) is not None for cell in marked) for mark in MARKS}
    if readable["point"] != readable["comma"]:
        return max(readable, key=readable.__getitem__)
    # Semicolons are what spreadsheets write where the comma is the decimal mark.
    if not marked or (separator == ";" and not any("." in cell for cell in marked)):
        return "comma" if marked else "point"
    example = marked[0]
    raise refusal(
        "ambiguous-decimal",
        f'In "{file_name}", a value such as {example} could be a decimal number or a number of thousands.',
        "Say which mark the file uses for decimals.",
        [Answer(f"Decimal {mark}", "decimal", mark) for mark in MARKS],
    )
