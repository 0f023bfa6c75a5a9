"""Classifiers: which to try, and over which grids."""

from typing import Any

from PySide6.QtWidgets import QCheckBox

from gems_app.engine.plan import Plan
from gems_app.gui.grid_editor import GridEditor
from gems_app.gui.pages.plan_page import PlanPage
from gems_app.gui.widgets import Fold, column, explained, indented
from gems_app.gui.workspace import Workspace
from gems_app.methods.registry import CLASSIFIERS


class ClassifiersPage(PlanPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            "Which classifiers should GEMS try?",
            "Tick as many as you like. GEMS chooses among them and their settings without seeing the samples that "
            "it is tested on, and also reports how each does alone.",
        )
        self.boxes = {name: QCheckBox(classifier.title) for name, classifier in CLASSIFIERS.items()}
        self.editors = {name: GridEditor(classifier.grid_type) for name, classifier in CLASSIFIERS.items()}
        for name, classifier in CLASSIFIERS.items():
            settings = Fold("Settings to try", column(self.editors[name]))
            settings.setEnabled(False)
            self.boxes[name].toggled.connect(settings.setEnabled)
            self.boxes[name].clicked.connect(self.commit)
            self.editors[name].edited.connect(self.commit)
            self.body.addLayout(column(explained(self.boxes[name], classifier.summary), indented(settings), spacing=2))
        self.body.addStretch()

    def show_plan(self, plan: Plan) -> None:
        for name, box in self.boxes.items():
            box.setChecked(name in plan.classifiers)
            self.editors[name].show_grid(plan.grids[name])

    def fields(self) -> dict[str, Any]:
        ticked = [name for name, box in self.boxes.items() if box.isChecked()]
        grids = {name: self.editors[name].fields() for name in ticked}
        return {"classifiers": ticked, "grids": {**self.workspace.plan.grids, **grids}}
