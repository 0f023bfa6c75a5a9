"""The colours that the wizard and the figures share. Importing this costs nothing, so the window needn't wait."""

INK = "#1d2733"
MUTED = "#5b6775"
LINE = "#cdd4dc"
PAPER = "#ffffff"
PANEL = "#f2f5f8"
ACCENT = "#0b6aa8"
PALE_ACCENT = "#dcebf6"
