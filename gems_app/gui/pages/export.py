"""Export: save the final model, or everything."""

from pathlib import Path

from PySide6.QtCore import Signal, Slot

from gems_app.engine.study import Study
from gems_app.gui import dialogs
from gems_app.gui.pages.page import Page
from gems_app.gui.problem_list import ProblemList
from gems_app.gui.rail import Step
from gems_app.gui.widgets import Facts, button, label, row
from gems_app.gui.workspace import Workspace
from gems_app.problems import Problem, quoted
from gems_app.progress import Monitor
from gems_app.report.about_model import describe_model, privacy
from gems_app.report.folder import in_the_way, write_results


class ExportPage(Page):
    apply_wanted = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            "What would you like to keep?",
            "The final model was fitted on all your samples, by the procedure that has just been tested.",
        )
        self._workspace = workspace
        self._shown: Study | None = None
        self._worker = self.new_worker()
        self._worker.succeeded.connect(self._show_saved)
        self._worker.failed.connect(self._show_failure)

        self._model, self._privacy, self.outcome = Facts(), label(), ProblemList()
        self.save_model = button("Save the model…", self._save_model, "primary")
        self.save_all = button("Save everything…", self._save_all)
        self.apply = button("Apply it now", self._apply)
        self.body.addWidget(self._model)
        self.body.addWidget(self._privacy)
        for action, explanation in {
            self.save_model: "One .gemsmodel file, to apply later or to send to a colleague.",
            self.save_all: "A folder with the model, the figures, each sample's call, the summary and the plan.",
            self.apply: "Classify new patients with this model.",
        }.items():
            action.setFixedWidth(self.fontMetrics().horizontalAdvance("m") * 14)
            self.body.addLayout(row(action, label(explanation, "hint"), spacing=16))
        self.body.addWidget(self.outcome)
        self.body.addStretch()

    @property
    def _study(self) -> Study:
        assert self._workspace.study
        return self._workspace.study

    def holds_attention(self) -> bool:
        return self._worker.is_busy

    def loss_on_closing(self) -> str:
        return "Neither the model nor the results have been saved." if self._workspace.has_unsaved_study else ""

    def refresh(self) -> None:
        if self._shown is not self._study:
            self._shown = self._study
            self._model.show_facts(describe_model(self._study.model))
            self._privacy.setText(privacy(self._study.model))
            self.outcome.show_problems([])

    def _save_model(self) -> None:
        if path := dialogs.save_as(self, "model", {"gemsmodel": "GEMS model"}, self._study.model.save):
            self._show_saved(path)

    def _save_all(self) -> None:
        study, folder = self._study, dialogs.folder_to_fill(self, "Choose a folder for the results")
        if not folder:
            return
        taken = in_the_way(folder)
        if taken and not dialogs.confirm(self, f"This folder already has {quoted(taken)}. Replace them?", "Replace"):
            return

        def write(monitor: Monitor) -> Path:
            write_results(study, folder)
            return folder

        self.outcome.show_problems([Problem("saving", "info", "Saving…")])
        self._worker.start(write)

    def _apply(self) -> None:
        self.apply_wanted.emit()
        self.step_wanted.emit(Step.APPLY)

    @Slot(object)
    def _show_saved(self, path: Path) -> None:
        self._workspace.has_unsaved_study = False
        self.outcome.show_problems([Problem("saved", "info", f"Saved: {path}")])

    @Slot(object)
    def _show_failure(self, problem: Problem) -> None:
        self.outcome.show_problems([problem])
