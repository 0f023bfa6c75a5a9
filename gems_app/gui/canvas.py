"""A matplotlib figure in the window."""

from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from PySide6.QtCore import QSize
from PySide6.QtGui import QWheelEvent


class Canvas(FigureCanvasQTAgg):
    """Takes the room that there is, and leaves the mouse wheel to the page."""

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), self.minimumHeight())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()
