"""Gene selection: all genes, the top few by a ranking, or both."""

from typing import Any

from PySide6.QtWidgets import QCheckBox, QLineEdit, QPlainTextEdit

from gems_app.engine.gene_lists import names_in
from gems_app.engine.plan import Plan
from gems_app.gui.method_list import MethodList
from gems_app.gui.pages.plan_page import PlanPage
from gems_app.gui.widgets import Fold, column, explained, form, frame, indented, label, row
from gems_app.gui.workspace import Workspace
from gems_app.methods.registry import RANKERS
from gems_app.values import words

LISTS = {"keep_genes": "Use only these genes", "exclude_genes": "Never use these genes"}


class GenesPage(PlanPage):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            workspace,
            "Should the model use all genes, or the best few?",
            "Genes are ranked afresh in every training set, so selecting them can't inflate the estimate. "
            "With several options ticked, GEMS chooses the one that works best.",
        )
        self.all_genes, self.top_genes = QCheckBox("Try all genes"), QCheckBox("Try the top-ranked genes")
        self.counts, self.rankers = QLineEdit(), MethodList(self)
        self.lists = {name: QPlainTextEdit(placeholderText="Paste gene ids, one to a line") for name in LISTS}
        for edited in (self.all_genes.clicked, self.top_genes.clicked, self.counts.textEdited, self.rankers.edited):
            edited.connect(self.commit)
        for name, edit in self.lists.items():
            edit.setAccessibleName(LISTS[name])
            edit.setTabChangesFocus(True)
            edit.setFixedHeight(6 * self.fontMetrics().height())
            edit.textChanged.connect(self.commit)

        ranking = column(
            form({"Numbers of genes": self.counts}), label("Ranked by"), self.rankers.add(RANKERS.values())
        )
        details = frame(ranking, "card", margin=12)
        details.setEnabled(False)
        self.top_genes.toggled.connect(details.setEnabled)
        lists = row(*(column(label(LISTS[name]), edit, spacing=2) for name, edit in self.lists.items()))
        caution = label("A list that was itself picked on these samples makes the estimate too high.", "hint")

        self.body.addLayout(explained(self.all_genes, "Often the most accurate, when many genes each say a little."))
        self.body.addLayout(explained(self.top_genes, "Better when a few genes carry the signal, and easier to assay."))
        self.body.addLayout(indented(details))
        self.body.addWidget(Fold("Your own lists of genes", column(lists, caution)))
        self.body.addStretch()

    def show_plan(self, plan: Plan) -> None:
        counts = [str(count) for count in plan.genes if count != "all"]
        self.all_genes.setChecked("all" in plan.genes)
        self.top_genes.setChecked(bool(counts))
        self.counts.setText(", ".join(counts))
        self.rankers.show_choice(plan.rankers, plan.grids)
        for name, edit in self.lists.items():
            edit.setPlainText("\n".join(getattr(plan, name)))

    def fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {name: names_in(edit.toPlainText()) for name, edit in self.lists.items()}
        fields["genes"] = ["all"] if self.all_genes.isChecked() else []
        if self.top_genes.isChecked():
            fields["genes"] = words(self.counts.text()) + fields["genes"]
            fields |= {"rankers": self.rankers.ticked(), "grids": self.workspace.plan.grids | self.rankers.grids()}
        return fields
