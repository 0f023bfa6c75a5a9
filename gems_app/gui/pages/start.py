"""Start: build a model, apply one, or try the example."""

from PySide6.QtCore import Signal, Slot

from gems_app.gui.pages.page import Page
from gems_app.gui.rail import Step
from gems_app.gui.widgets import button, frame, label, row
from gems_app.problems import Problem


class StartPage(Page):
    own_data_wanted = Signal()
    example_wanted = Signal()

    def __init__(self) -> None:
        super().__init__(
            "What would you like to do?",
            "GEMS learns to tell classes of samples apart by their gene expression, and gives an honest estimate "
            "of how well that will work on new patients. Your data stays on this computer.",
        )
        self.build = button("Build a model", self._build, "primary")
        self.apply = button("Apply a model", lambda: self.step_wanted.emit(Step.APPLY))
        self.example = button("Try the example", self._try_example)
        self._explanations = {
            self.build: "From your expression matrix and each sample's class, such as its diagnosis.",
            self.apply: "Classify new patients with a model that you saved or were sent.",
            self.example: "Find the molecular subtype of 115 leukaemia patients (Chiaretti et al. 2004).",
        }
        for choice, explanation in self._explanations.items():
            choice.setEnabled(False)
            choice.setFixedWidth(self.fontMetrics().horizontalAdvance("m") * 14)
            self.body.addWidget(frame(row(choice, label(explanation), spacing=20), "card", margin=22))
        self._status = label("Getting ready…", "hint")
        self.body.addWidget(self._status)
        self.body.addStretch()

    def set_ready(self) -> None:
        self._status.setText("For research use. A model made here is not a medical device.")
        for choice in self._explanations:
            choice.setEnabled(True)
        self.build.setFocus()

    @Slot(object)
    def show_failure(self, problem: Problem) -> None:
        self._status.setText(str(problem))

    def _build(self) -> None:
        self.own_data_wanted.emit()
        self.step_wanted.emit(Step.DATA)

    def _try_example(self) -> None:
        self.example_wanted.emit()
        self.step_wanted.emit(Step.DATA)
