"""The icon as a bitmap. PyInstaller turns that into what Windows and macOS want."""

from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from contents import ROOT


def write_icon(path: Path, pixels: int) -> Path:
    reader = QImageReader(str(ROOT / "resources/icon.svg"))
    reader.setScaledSize(QSize(pixels, pixels))
    if not reader.read().save(str(path)):
        raise OSError(f"The icon could not be drawn: {reader.errorString()}")
    return path
