"""Gene selection: all genes, the top few by a ranking, or both."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit

from gems_app.engine.plan import Plan
from gems_app.gui.pages.plan_page import PlanPage
from gems_app.gui.widgets import column, explained, form, frame, indented, label
from gems_app.gui.workspace import Workspace
from gems_app.methods.registry import RANKERS
from gems_app.values import words


class GenesPage(PlanPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            "Should the model use all genes, or the best few?",
            "Genes are ranked afresh in every training set, so selecting them can't inflate the estimate. "
            "With several options ticked, GEMS chooses the one that works best.",
        )
        self.all_genes, self.top_genes = QCheckBox("Try all genes"), QCheckBox("Try the top-ranked genes")
        self.counts = QLineEdit()
        self.counts.textEdited.connect(self.commit)
        self.rankers = {name: QCheckBox(ranker.title) for name, ranker in RANKERS.items()}
        for box in (self.all_genes, self.top_genes, *self.rankers.values()):
            box.clicked.connect(self.commit)
        rankers = [explained(box, RANKERS[name].summary) for name, box in self.rankers.items()]
        details = frame(
            column(form({"Numbers of genes": self.counts}), label("Ranked by"), *rankers), "card", margin=12
        )
        details.setEnabled(False)
        self.top_genes.toggled.connect(details.setEnabled)

        self.body.addLayout(explained(self.all_genes, "Often the most accurate, when many genes each say a little."))
        self.body.addLayout(explained(self.top_genes, "Better when a few genes carry the signal, and easier to assay."))
        self.body.addLayout(indented(details))
        self.body.addStretch()

    def show_plan(self, plan: Plan) -> None:
        counts = [str(count) for count in plan.genes if count != "all"]
        self.all_genes.setChecked("all" in plan.genes)
        self.top_genes.setChecked(bool(counts))
        self.counts.setText(", ".join(counts))
        for name, box in self.rankers.items():
            box.setChecked(name in plan.rankers)

    def fields(self) -> dict[str, Any]:
        everything = ["all"] if self.all_genes.isChecked() else []
        if not self.top_genes.isChecked():
            return {"genes": everything}
        rankers = [name for name, box in self.rankers.items() if box.isChecked()]
        return {"genes": words(self.counts.text()) + everything, "rankers": rankers}
