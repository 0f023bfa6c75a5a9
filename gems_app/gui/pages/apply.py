"""Apply a model: choose it, choose new samples, read and save the calls."""

from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import Slot

from gems_app.data import example
from gems_app.data.dataset import Dataset
from gems_app.data.load import Reader
from gems_app.data.options import ReadOptions
from gems_app.gui import dialogs
from gems_app.gui.file_field import FileField
from gems_app.gui.pages.page import Page
from gems_app.gui.problem_list import ProblemList
from gems_app.gui.reading_panel import ReadingPanel
from gems_app.gui.table_view import TableView
from gems_app.gui.widgets import Facts, Fold, button, column, form, frame, label, row
from gems_app.gui.workspace import Workspace
from gems_app.model.application import Application
from gems_app.model.model import Model, load_model
from gems_app.problems import Answer, Problem
from gems_app.progress import Monitor
from gems_app.report.about_model import describe_calls, describe_model

MODEL_PLACEHOLDER = "A .gemsmodel file"


def _classify(
    model: Model, reader: Reader, path: Path, options: ReadOptions, monitor: Monitor
) -> tuple[pd.DataFrame, str, Dataset]:
    data = reader.read(path, options, monitor.stop)
    application = Application.of(model, data)
    return application.calls_with_classes, describe_calls(application), data


class ApplyPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            "Which samples should be classified?",
            "They must be measured and normalised in the same way as the model's training samples. "
            "Genes are matched by name, in any order.",
        )
        self._workspace = workspace
        self._model: Model | None = None
        self._reader, self._options = Reader(), ReadOptions()
        self._opener, self._classifier = self.new_worker(), self.new_worker()
        self._opener.succeeded.connect(self._set_model)
        self._classifier.succeeded.connect(self._show_calls)
        for worker in (self._opener, self._classifier):
            worker.failed.connect(self._show_failure)

        self.model_file = FileField("Model", MODEL_PLACEHOLDER, dialogs.MODELS)
        self.samples_file = FileField("New samples", dialogs.MATRIX_FORMATS, dialogs.TABLES)
        self.model_file.chosen.connect(self._open_model)
        self.samples_file.chosen.connect(self._take_samples)
        self.example = button("Use the example's new patients", self._use_example)
        self.example.hide()
        self._facts, self.problems = Facts(), ProblemList(offers_answers=True)
        self.problems.answered.connect(self._take_answer)
        self.summary, self.calls = label(role="heading"), TableView("Calls")
        self.calls.setMinimumHeight(150)
        self.save = button("Save the calls…", self._save, "primary")
        top = row(self.summary, self.save)
        top.setStretch(0, 1)
        self.reading = ReadingPanel()
        self.reading.changed.connect(self._revise)
        self.reading_fold = Fold("How the new samples were read", column(self.reading))
        self.reading_fold.hide()
        self._results = frame(column(top, self.calls, spacing=6))
        self._results.hide()

        self.body.addLayout(form({"Model": self.model_file, "New samples": row(self.samples_file, self.example)}))
        self.body.addWidget(self._facts)
        self.body.addWidget(self.problems)
        self.body.addWidget(self._results, stretch=100)
        self.body.addWidget(self.reading_fold)
        self.body.addStretch(1)

    def blocker(self) -> str:
        if self._opener.is_busy or self._classifier.is_busy:
            return "Working…"
        return "" if self._model and self.samples_file.path else "Choose a model and a file of new samples."

    @Slot()
    def offer_example(self) -> None:
        self.example.show()

    def refresh(self) -> None:
        """With no file chosen, the model is that of the current results."""
        study = self._workspace.study
        self.model_file.edit.setPlaceholderText("The model that you have just built" if study else MODEL_PLACEHOLDER)
        built = study.model if study else None
        if not self.model_file.path and built is not self._model:
            self._set_model(built)

    @Slot()
    def forget_model_file(self) -> None:
        self._opener.cancel()
        self.model_file.set_path(None)

    @Slot()
    def _open_model(self) -> None:
        self._opener.cancel()
        self._set_model(None)
        if path := self.model_file.path:
            self._opener.start(lambda monitor: load_model(path))
        self.refresh()

    @Slot(object)
    def _set_model(self, model: Model | None) -> None:
        self._model = model
        self._facts.show_facts(describe_model(model) if model else {})
        self._classify()

    def _use_example(self) -> None:
        self.samples_file.set_path(example.NEW_PATIENTS)
        self._take_samples(example.NEW_PATIENTS_LABELS)

    @Slot()
    def _take_samples(self, labels: Path | None = None) -> None:
        self._options = ReadOptions(labels=labels)
        if self._model:
            self._classify()

    @Slot(object)
    def _take_answer(self, answer: Answer) -> None:
        self._options = self._options.answered(answer)
        self._classify()

    @Slot(object)
    def _revise(self, changes: dict[str, object]) -> None:
        self._options = self._options.revised(**changes)
        self._classify()

    def _classify(self) -> None:
        self._classifier.cancel()
        self._results.hide()
        self.problems.show_problems([])
        self.reading_fold.setVisible(bool(self._model and self.samples_file.path))
        if self._model and self.samples_file.path:
            self._classifier.start(partial(_classify, self._model, self._reader, self.samples_file.path, self._options))
        self.changed.emit()

    @Slot(object)
    def _show_failure(self, problem: Problem) -> None:
        self.problems.show_problems([problem])
        self.reading.show_reading(None, self._options)

    @Slot(object)
    def _show_calls(self, outcome: tuple[pd.DataFrame, str, Dataset]) -> None:
        predictions, summary, data = outcome
        self.reading.show_reading(data, self._options)
        self.calls.show_table(predictions)
        self.summary.setText(summary)
        self._results.show()

    def _save(self) -> None:
        if path := self.calls.save_as("calls"):
            self.problems.show_problems([Problem("saved", "info", f"Saved: {path}")])
