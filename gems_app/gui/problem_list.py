"""Problems as banners, each with a button for every answer that would settle it."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gems_app.gui.widgets import STRETCH, button, column, frame, label, row
from gems_app.problems import Problem

PREFIXES = {"error": "Problem: ", "warning": "Warning: ", "info": ""}


class ProblemList(QWidget):
    answered = Signal(object)

    def __init__(self, offers_answers: bool = False) -> None:
        super().__init__()
        self._offers_answers = offers_answers
        self._banners: list[QWidget] = []
        self._layout = column(spacing=6)
        self.setLayout(self._layout)
        self.hide()

    def show_problems(self, problems: Iterable[Problem]) -> None:
        for banner in self._banners:
            banner.hide()
            banner.deleteLater()
        worst_first = sorted(problems, key=lambda problem: list(PREFIXES).index(problem.severity))
        self._banners = [self._banner(problem) for problem in worst_first]
        for banner in self._banners:
            self._layout.addWidget(banner)
        self.setVisible(bool(self._banners))

    def _banner(self, problem: Problem) -> QWidget:
        layout = column(label(f"{PREFIXES[problem.severity]}{problem}"), spacing=6)
        for answer in problem.answers if self._offers_answers else ():
            layout.addLayout(row(button(answer.text, partial(self.answered.emit, answer)), STRETCH))
        return frame(layout, problem.severity, margin=8)
