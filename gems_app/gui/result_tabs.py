"""A figure or a table of a Study, with a caption and a way to save it."""

from collections.abc import Callable

import pandas as pd
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import QSize
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QWidget

from gems_app.engine.study import Study
from gems_app.gui import dialogs
from gems_app.gui.table_view import TableView
from gems_app.gui.widgets import button, column, label, row
from gems_app.report.figures import FORMATS, save_figure


class _Canvas(FigureCanvasQTAgg):
    """Takes the room that there is, and leaves the mouse wheel to the page."""

    def sizeHint(self) -> QSize:
        return QSize(self.minimumWidth(), self.minimumHeight())

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class ResultTab(QWidget):
    def __init__(self, caption: str, noun: str) -> None:
        super().__init__()
        self.study: Study | None = None
        self.save = button(f"Save {noun}…", self._save)
        foot = row(label(caption, "hint"), self.save)
        foot.setStretch(0, 1)
        self._layout = column(foot, spacing=6)
        self._layout.setContentsMargins(10, 8, 10, 8)
        self.setLayout(self._layout)

    def show_study(self, study: Study) -> None:
        if study is not self.study:
            self.study = study
            self._fill(study)

    def _fill(self, study: Study) -> None:
        raise NotImplementedError

    def _save(self) -> None:
        raise NotImplementedError


class FigureTab(ResultTab):
    def __init__(self, stem: str, draw: Callable[[Study], Figure], caption: str) -> None:
        super().__init__(caption, "figure")
        self._stem, self._draw = stem, draw
        self.canvas: FigureCanvasQTAgg | None = None

    def _fill(self, study: Study) -> None:
        if self.canvas:
            self.canvas.hide()
            self.canvas.deleteLater()
        self.canvas = _Canvas(self._draw(study))  # type: ignore[no-untyped-call]
        self.canvas.setAccessibleName(self._stem)
        self.canvas.setMinimumSize(600, max(240, 14 * len(study.classes) + 90))
        self._layout.insertWidget(0, self.canvas, stretch=1)

    def _save(self) -> None:
        assert self.study
        figure = self._draw(self.study)  # afresh, so that its size doesn't depend on the window's
        kinds = {suffix: f"{suffix.upper()} figure" for suffix in FORMATS}
        dialogs.save_as(self, self._stem, kinds, lambda path: save_figure(figure, path))


class TableTab(ResultTab):
    def __init__(self, stem: str, tabulate: Callable[[Study], pd.DataFrame], caption: str) -> None:
        super().__init__(caption, "table")
        self._stem, self._tabulate = stem, tabulate
        self.view = TableView(stem)
        self._layout.insertWidget(0, self.view, stretch=1)

    def _fill(self, study: Study) -> None:
        self.view.show_table(self._tabulate(study))

    def _save(self) -> None:
        self.view.save_as(self._stem)
