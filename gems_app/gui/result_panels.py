"""A figure or a table of a Study, with a caption and a way to save it."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from gems_app.engine.study import Study
from gems_app.gui import dialogs
from gems_app.gui.canvas import Canvas
from gems_app.gui.table_view import TableView
from gems_app.gui.widgets import button, column, label, row
from gems_app.problems import GemsError, quoted
from gems_app.report.comparison import comparison_table, read_calls
from gems_app.report.exhibits import FigureExhibit, TableExhibit
from gems_app.report.saving import FORMATS, save_figure


class ResultPanel(QWidget):
    def __init__(self, caption: str, noun: str) -> None:
        super().__init__()
        self.study: Study | None = None
        self.caption, self.save = label(caption, "hint"), button(f"Save {noun}…", self._save)
        self._foot = row(self.caption, self.save)
        self._foot.setStretch(0, 1)
        self._layout = column(self._foot, spacing=6)
        self.setLayout(self._layout)

    def show_study(self, study: Study) -> None:
        if study is not self.study:
            self.study = study
            self._fill(study)

    def _fill(self, study: Study) -> None:
        raise NotImplementedError

    def _save(self) -> None:
        raise NotImplementedError


class FigurePanel(ResultPanel):
    def __init__(self, exhibit: FigureExhibit) -> None:
        super().__init__(exhibit.caption, "figure")
        self._exhibit = exhibit
        self.canvas: Canvas | None = None

    def _fill(self, study: Study) -> None:
        if self.canvas:
            self.canvas.hide()
            self.canvas.deleteLater()
        self.canvas = Canvas(self._exhibit.make(study))  # type: ignore[no-untyped-call]
        self.canvas.setAccessibleName(self._exhibit.title)
        self.canvas.setMinimumSize(600, max(240, 14 * max(len(study.classes), len(study.by_classifier)) + 90))
        self._layout.insertWidget(0, self.canvas, stretch=1)

    def _save(self) -> None:
        assert self.study
        figure = self._exhibit.make(self.study)  # afresh, so that its size doesn't depend on the window's
        kinds = {suffix: f"{suffix.upper()} figure" for suffix in FORMATS}
        dialogs.save_as(self, self._exhibit.stem, kinds, lambda path: save_figure(figure, path))


class TablePanel(ResultPanel):
    def __init__(self, exhibit: TableExhibit) -> None:
        super().__init__(exhibit.caption, "table")
        self._exhibit = exhibit
        self.view = TableView(exhibit.title)
        self._layout.insertWidget(0, self.view, stretch=1)

    def _fill(self, study: Study) -> None:
        self.view.show_table(self._exhibit.make(study))

    def _save(self) -> None:
        self.view.save_as(self._exhibit.stem)


class ComparisonPanel(TablePanel):
    """Other data sets' saved results can join the test."""

    def __init__(self, exhibit: TableExhibit) -> None:
        super().__init__(exhibit)
        self._folders: list[Path] = []
        self.add = button("Add a data set…", self._add)
        self._foot.insertWidget(1, self.add)

    def _fill(self, study: Study) -> None:
        self._folders = []
        self.caption.setText(self._exhibit.caption)
        super()._fill(study)

    def _add(self) -> None:
        assert self.study
        if folder := dialogs.folder_to_fill(self, "Choose the saved results of another data set"):
            try:
                self.view.show_table(comparison_table([self.study.calls(), *read_calls([*self._folders, folder])]))
            except GemsError as error:
                dialogs.tell(self, str(error))
            else:
                self._folders.append(folder)
                others = quoted(folder.name for folder in self._folders)
                self.caption.setText(f"Means over this data set and {others}. {self._exhibit.caption}")


def panel_for(exhibit: FigureExhibit | TableExhibit) -> ResultPanel:
    if isinstance(exhibit, FigureExhibit):
        return FigurePanel(exhibit)
    return ComparisonPanel(exhibit) if exhibit.stem == "comparison" else TablePanel(exhibit)
