"""Results: the estimate in words and figures, then the detail."""

from PySide6.QtCore import Qt, Slot
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget, QWidget

from gems_app.engine.study import Study
from gems_app.gui.pages.page import Page
from gems_app.gui.problem_list import ProblemList
from gems_app.gui.result_panels import ResultPanel, panel_for
from gems_app.gui.widgets import STRETCH, column, frame, label, row
from gems_app.gui.workspace import Workspace
from gems_app.report.about_results import headline
from gems_app.report.exhibits import SECTIONS

# For each field of Metrics: its title, its format, and what it means.
METRICS = {
    "accuracy": ("Accuracy", ".1%", "Samples called correctly."),
    "balanced_accuracy": ("Balanced accuracy", ".1%", "With every class weighing the same."),
    "rci": ("RCI", ".1%", "Uncertainty that the calls remove."),
    "auc": ("AUC", ".3f", "0.5 is chance, and 1 is perfect."),
}


class ResultsPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("How well does it work?", "")
        self._workspace = workspace
        self._shown: Study | None = None
        self.figures = {name: label(role="figure", wrap=False) for name in METRICS}
        tiles = row()
        for name, (title, _, meaning) in METRICS.items():
            top = row(self.figures[name], label(title, "heading", wrap=False), STRETCH)
            tiles.addWidget(frame(column(top, label(meaning, "hint"), STRETCH, spacing=0), "card", margin=8), stretch=1)

        self.contents, self._stack = QListWidget(), QStackedWidget()
        self.contents.setAccessibleName("Results")
        self.contents.setFixedWidth(self.fontMetrics().horizontalAdvance("n") * 22)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.currentRowChanged.connect(self._show_entry)
        self._panels = {exhibit: panel_for(exhibit) for section in SECTIONS.values() for exhibit in section}
        self._problems = ProblemList()
        self._notes = frame(column(self._problems, STRETCH), margin=4)
        self._entries: dict[int, QWidget] = {}  # by row of the contents
        for widget in (*self._panels.values(), self._notes):
            self._stack.addWidget(widget)
        self.body.addLayout(tiles)
        self.body.addLayout(row(self.contents, self._stack), stretch=1)

    @property
    def panel(self) -> QWidget | None:
        return self._stack.currentWidget()

    def refresh(self) -> None:
        study = self._workspace.study
        assert study
        if study is self._shown:
            return
        self._shown = study
        self.explanation.setText(headline(study))
        for name, value in study.overall.metrics:
            self.figures[name].setText(format(value, METRICS[name][1]))
        self._list_contents(study)

    def _list_contents(self, study: Study) -> None:
        self._entries.clear()
        self.contents.clear()
        if problems := study.overview.problems:
            self._problems.show_problems(problems)
            title = "Warnings" if any(problem.severity == "warning" for problem in problems) else "Notes"
            self._add_entry(f"{title} ({len(problems)})", self._notes)
        first_exhibit = self.contents.count() + 1
        for title, section in SECTIONS.items():
            if exhibits := [exhibit for exhibit in section if exhibit.applies(study)]:
                heading, font = QListWidgetItem(title, self.contents), self.contents.font()
                font.setBold(True)
                heading.setFont(font)
                heading.setFlags(Qt.ItemFlag.NoItemFlags)
                for exhibit in exhibits:
                    self._add_entry(f"  {exhibit.title}", self._panels[exhibit])
        self.contents.setCurrentRow(first_exhibit)

    def _add_entry(self, title: str, widget: QWidget) -> None:
        self._entries[self.contents.count()] = widget
        self.contents.addItem(title)

    @Slot(int)
    def _show_entry(self, place: int) -> None:
        if widget := self._entries.get(place):
            self._stack.setCurrentWidget(widget)
            if self._shown and isinstance(widget, ResultPanel):
                widget.show_study(self._shown)
