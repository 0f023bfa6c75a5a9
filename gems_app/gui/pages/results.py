"""Results: the estimate in words and figures, then the detail."""

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QTabWidget

from gems_app.engine.study import Study
from gems_app.gui.pages.page import Page
from gems_app.gui.problem_list import ProblemList
from gems_app.gui.result_tabs import FigureTab, ResultTab, TableTab
from gems_app.gui.widgets import STRETCH, column, frame, label, row
from gems_app.gui.workspace import Workspace
from gems_app.report import figures, tables
from gems_app.report.sentences import headline

# For each field of Metrics: its title, its format, and what it means.
METRICS = {
    "accuracy": ("Accuracy", ".1%", "Samples called correctly."),
    "balanced_accuracy": ("Balanced accuracy", ".1%", "With every class weighing the same."),
    "rci": ("RCI", ".1%", "Uncertainty that the calls remove."),
    "auc": ("AUC", ".3f", "0.5 is chance, and 1 is perfect."),
}


def _tabs() -> dict[str, ResultTab]:
    return {
        "Performance": FigureTab(
            "performance",
            figures.performance_figure,
            "Report the top line. Picking the best of several classifiers afterwards would flatter it.",
        ),
        "Confusion matrix": FigureTab(
            "confusion",
            figures.confusion_figure,
            "Correct calls lie on the diagonal. The rest show what is mistaken for what.",
        ),
        "ROC": FigureTab(
            "roc",
            figures.roc_figure,
            "The nearer a curve comes to the top left corner, the better that class is told apart.",
        ),
        "Classifiers": TableTab(
            "classifiers", tables.performance_table, "Each classifier's own nested result, on the same folds."
        ),
        "Classes": TableTab(
            "classes",
            tables.class_table,
            "Sensitivity is the share of a class's samples that were called correctly.",
        ),
        "Samples": TableTab(
            "predictions",
            tables.predictions_table,
            "Each sample's call and class probabilities, while it was held out.",
        ),
        "Choices": TableTab(
            "choices", tables.choices_table, "What won inside each outer fold. It is normal for this to vary."
        ),
        "Genes": TableTab(
            "genes",
            lambda study: tables.gene_table(study.model),
            "The genes of the final model. Neither a rank nor a weight is a test of significance.",
        ),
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

        self.tabs = QTabWidget()
        for title, tab in _tabs().items():
            self.tabs.addTab(tab, title)
        self._problems = ProblemList()
        self._notes = self.tabs.addTab(frame(column(self._problems, STRETCH), margin=10), "")
        self.tabs.currentChanged.connect(self._fill_tab)
        self.body.addLayout(tiles)
        self.body.addWidget(self.tabs, stretch=1)

    def refresh(self) -> None:
        study = self._workspace.study
        assert study
        if study is not self._shown:
            self._shown = study
            self.tabs.setCurrentIndex(0)
        self.explanation.setText(headline(study))
        for name, value in study.overall.metrics:
            self.figures[name].setText(format(value, METRICS[name][1]))
        problems = study.overview.problems
        title = "Warnings" if any(problem.severity == "warning" for problem in problems) else "Notes"
        self._problems.show_problems(problems)
        self.tabs.setTabText(self._notes, f"{title} ({len(problems)})")
        self.tabs.setTabVisible(self._notes, bool(problems))
        self._fill_tab()

    @Slot()
    def _fill_tab(self) -> None:
        tab, study = self.tabs.currentWidget(), self._workspace.study
        if study and isinstance(tab, ResultTab):
            tab.show_study(study)
