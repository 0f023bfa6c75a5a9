"""The colours that the wizard and the figures share. Importing this costs nothing, so the window needn't wait."""

from typing import NamedTuple


class Theme(NamedTuple):
    ink: str
    muted: str
    faint: str
    line: str
    paper: str
    panel: str
    accent: str
    strong_accent: str
    pale_accent: str
    warning: str
    pale_warning: str
    error: str
    pale_error: str


LIGHT = Theme(
    ink="#1d2733",
    muted="#5b6775",
    faint="#8a95a2",
    line="#cdd4dc",
    paper="#ffffff",
    panel="#f2f5f8",
    accent="#0b6aa8",
    strong_accent="#084f7e",
    pale_accent="#dcebf6",
    warning="#c98500",
    pale_warning="#fdf4e1",
    error="#b8410f",
    pale_error="#fcebe6",
)
DARK = Theme(
    ink="#e6eaef",
    muted="#a5b0bc",
    faint="#707c89",
    line="#414b57",
    paper="#1b2027",
    panel="#252c35",
    accent="#6db7ec",
    strong_accent="#a3d3f6",
    pale_accent="#27415a",
    warning="#e6a72e",
    pale_warning="#3a3120",
    error="#f0835a",
    pale_error="#3f2822",
)

# Figures are drawn for paper. `recolour` turns one on the screen into another theme.
INK, MUTED, LINE, PAPER = LIGHT.ink, LIGHT.muted, LIGHT.line, LIGHT.paper
ACCENT, PALE_ACCENT = LIGHT.accent, LIGHT.pale_accent
