"""Validation: the folds of the nested cross-validation."""

from typing import Any

from PySide6.QtWidgets import QSpinBox

from gems_app.engine.plan import MAX_FOLDS, MAX_REPEATS, MAX_SEED, Plan
from gems_app.gui.pages.plan_page import PlanPage
from gems_app.gui.widgets import form, frame, label, row
from gems_app.gui.workspace import Workspace
from gems_app.report.sentences import describe_design

# For each field of the plan: its title, its range, and what it does.
FIELDS = {
    "outer_folds": ("Outer folds", 2, MAX_FOLDS, "These estimate the performance."),
    "inner_folds": (
        "Inner folds",
        2,
        MAX_FOLDS,
        "These make the choices. One fewer than outside is twice as fast.",
    ),
    "repeats": (
        "Repeats",
        1,
        MAX_REPEATS,
        "More make the estimate depend less on how the folds happened to fall.",
    ),
    "seed": (
        "Seed",
        0,
        MAX_SEED,
        "The same seed gives the same folds. Don't try several and report the best.",
    ),
}


class ValidationPage(PlanPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            "How should the model be tested?",
            "By nested cross-validation: every sample is classified by a model that was built and tuned without it.",
        )
        self.spins = {name: QSpinBox(minimum=low, maximum=high) for name, (_, low, high, _) in FIELDS.items()}
        rows = {}
        for name, (title, _, _, explanation) in FIELDS.items():
            self.spins[name].setAccessibleName(title)
            self.spins[name].setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 14)
            self.spins[name].valueChanged.connect(self.commit)
            rows[title] = row(self.spins[name], label(explanation, "hint"))
        self._design = label()
        self.body.addLayout(form(rows))
        self.body.addWidget(frame(row(self._design), "card", margin=14))
        self.body.addStretch()

    def refresh(self) -> None:
        self._design.setText(describe_design(self.workspace.plan))

    def show_plan(self, plan: Plan) -> None:
        for name, spin in self.spins.items():
            spin.setValue(getattr(plan, name))

    def fields(self) -> dict[str, Any]:
        return {name: spin.value() for name, spin in self.spins.items()}
