"""Preprocessing: the logarithm, and how genes are put on one scale."""

from typing import Any

from PySide6.QtWidgets import QButtonGroup, QRadioButton

from gems_app.engine.plan import Plan
from gems_app.gui.pages.plan_page import PlanPage
from gems_app.gui.widgets import Fold, column, explained, label
from gems_app.gui.workspace import Workspace
from gems_app.methods.preprocessing import Scaling, Transform
from gems_app.report.sentences import describe_values

TRANSFORMS: dict[tuple[Transform, ...], tuple[str, str]] = {
    ("none",): (
        "Use the values as they are",
        "Right for logarithms and ratios. Statnikov et al. did this with raw microarray intensities too.",
    ),
    ("log2",): (
        "Take the logarithm",
        "log2(1 + value), so that a few very high values don't dominate. Negative values become zero.",
    ),
    ("none", "log2"): ("Try both", "The inner cross-validation chooses. The run takes twice as long."),
}
SCALINGS: dict[Scaling, tuple[str, str]] = {
    "min-max": ("From 0 to 1", "By each gene's lowest and highest training value, as in Statnikov et al."),
    "standard": ("Standardised", "To mean 0 and standard deviation 1 in the training samples."),
    "none": ("Not at all", "The most variable genes then count for most."),
}


class PreprocessingPage(PlanPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            "How should the values be prepared?",
            "GEMS expects samples that are already normalised against each other. For RNA-seq, take the logarithm.",
        )
        self._values = label(role="heading")
        self.transforms = {key: QRadioButton(title) for key, (title, _) in TRANSFORMS.items()}
        self.scalings = {key: QRadioButton(title) for key, (title, _) in SCALINGS.items()}
        for choices in (self.transforms.values(), self.scalings.values()):
            group = QButtonGroup(self)
            for choice in choices:
                group.addButton(choice)
            group.buttonClicked.connect(self.commit)

        self.body.addWidget(self._values)
        for key, choice in self.transforms.items():
            self.body.addLayout(explained(choice, TRANSFORMS[key][1]))
        scalings = column(*(explained(choice, SCALINGS[key][1]) for key, choice in self.scalings.items()))
        self.body.addWidget(Fold("How each gene is scaled", scalings))
        honesty = "Scaling, and the means that stand in for missing values, are learned from training samples only."
        self.body.addWidget(label(honesty, "hint"))
        self.body.addStretch()

    def refresh(self) -> None:
        if self.workspace.data:
            self._values.setText(describe_values(self.workspace.data))

    def show_plan(self, plan: Plan) -> None:
        self.transforms[tuple(dict.fromkeys(step.transform for step in plan.preprocessing))].setChecked(True)
        self.scalings[plan.preprocessing[0].scaling].setChecked(True)

    def fields(self) -> dict[str, Any]:
        transforms = next(key for key, choice in self.transforms.items() if choice.isChecked())
        scaling = next(key for key, choice in self.scalings.items() if choice.isChecked())
        return {"preprocessing": [{"transform": transform, "scaling": scaling} for transform in transforms]}
