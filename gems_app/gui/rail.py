"""The list of steps down the left of the window."""

from collections.abc import Collection
from enum import Enum
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from gems_app.gui.widgets import STRETCH, button, column, label


class Step(Enum):
    START = "Start"
    DATA = "Data"
    PREPROCESSING = "Preprocessing"
    CLASSIFIERS = "Classifiers"
    GENES = "Gene selection"
    VALIDATION = "Validation"
    RUN = "Run"
    RESULTS = "Results"
    EXPORT = "Export"
    APPLY = "Apply a model"


BUILDING = [step for step in Step if step is not Step.APPLY]


class Rail(QFrame):
    step_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "rail")
        self.buttons = {}
        for number, step in enumerate(Step, start=1):
            text = f"{number}   {step.value}" if step in BUILDING else step.value
            self.buttons[step] = button(text, partial(self.step_chosen.emit, step), "step")
            self.buttons[step].setCheckable(True)
        name = label("GEMS", "figure", wrap=False)
        name.setContentsMargins(12, 6, 0, 10)
        self._layout = column(name, *(self.buttons[step] for step in BUILDING), spacing=2)
        self._layout.addSpacing(18)
        self._layout.addLayout(column(self.buttons[Step.APPLY], STRETCH), stretch=1)
        self._layout.setContentsMargins(10, 12, 10, 14)
        self.setLayout(self._layout)
        self.setFixedWidth(self.fontMetrics().horizontalAdvance("m") * 15)

    def add_at_foot(self, widget: QWidget) -> None:
        self._layout.addWidget(widget)

    def show_state(self, current: Step, reachable: Collection[Step]) -> None:
        for step, step_button in self.buttons.items():
            step_button.setChecked(step is current)
            step_button.setEnabled(step in reachable or step is current)
