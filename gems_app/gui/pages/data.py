"""Data: choose the files, and see how they were understood."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import pandas as pd
from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QComboBox, QProgressBar

from gems_app.data import example
from gems_app.data.dataset import Dataset
from gems_app.data.load import Reader
from gems_app.data.options import ReadOptions
from gems_app.data.overview import Overview
from gems_app.gui import dialogs
from gems_app.gui.file_field import FileField
from gems_app.gui.pages.page import Page
from gems_app.gui.problem_list import ProblemList
from gems_app.gui.table_view import TableView
from gems_app.gui.widgets import STRETCH, Fold, button, column, form, frame, label, row
from gems_app.gui.workspace import Workspace
from gems_app.problems import Answer, Problem
from gems_app.progress import Monitor
from gems_app.report.sentences import describe_data

PREVIEW_GENES = 30
AUTOMATIC = "work it out"
FORMAT_CHOICES: dict[str, dict[str, str | None]] = {
    "samples_in": {AUTOMATIC: None, "rows": "rows", "columns": "columns"},
    "decimal": {AUTOMATIC: None, "point (1.5)": "point", "comma (1,5)": "comma"},
    "cls_order": {"ask if it matters": None, "by number": "number", "by order of appearance": "appearance"},
}


def _load(path: Path, options: ReadOptions, monitor: Monitor) -> tuple[Dataset, Overview]:
    data = Reader().read(path, options, monitor.stop)
    return data, Overview.of(data)


class DataPage(Page):
    example_loaded = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            "Which samples should GEMS learn from?",
            "Give a table of expression values, with samples in rows or in columns, and each sample's class.",
        )
        self._workspace = workspace
        self._options = ReadOptions()
        self._worker = self.new_worker()
        self._worker.succeeded.connect(self._show_data)
        self._worker.failed.connect(self._show_failure)
        self._worker.changed.connect(self._show_activity)

        self.matrix = FileField("Expression matrix", "CSV, tab-delimited text, GCT or GEMS .mat", dialogs.TABLES)
        self.labels = FileField(
            "Labels", "A table or CLS file; not needed if the matrix has the classes", dialogs.TABLES
        )
        self.matrix.chosen.connect(self._start_afresh)
        self.labels.chosen.connect(self._take_labels)
        self.problems = ProblemList(offers_answers=True)
        self.problems.answered.connect(self._take_answer)
        self._activity = frame(
            row(label("Reading…", wrap=False), QProgressBar(maximum=0), button("Cancel", self._cancel))
        )
        self._activity.hide()

        self.boxes = {option: QComboBox() for option in ("class_column", "group_column", *FORMAT_CHOICES)}
        for option, box in self.boxes.items():
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            box.activated.connect(partial(self._take_choice, option))
        self._restore = button("Put back the classes left out", lambda: self._reload(leave_out_classes=()))
        self.summary, self._reading = label(role="heading"), label(role="hint")
        self._classes, self._preview = TableView("Classes"), TableView("Preview", "{:.6g}".format)
        self._classes.setFixedWidth(300)
        self._classes.setMinimumHeight(170)
        roles = row(
            form({"Class": self.boxes["class_column"]}),
            form({"Patient": self.boxes["group_column"]}),
            spacing=24,
        )
        self._details = frame(
            column(self.summary, self._reading, roles, row(self._classes, self._preview), row(self._restore, STRETCH))
        )
        self._details.hide()
        overrides = form(
            {
                "Samples are in": self.boxes["samples_in"],
                "Decimal mark": self.boxes["decimal"],
                "CLS labels take their names": self.boxes["cls_order"],
            }
        )
        self.reread = button("Read the files again", self._reload)
        fold = Fold("If the files were misread", overrides)
        corrections = row(fold, column(self.reread, STRETCH))
        corrections.setStretch(0, 1)
        self._corrections = frame(corrections)
        self._corrections.hide()

        self.body.addLayout(form({"Expression matrix": self.matrix, "Labels": self.labels}))
        self.body.addLayout(column(self._activity, self.problems))
        self.body.addWidget(self._details, stretch=100)
        self.body.addWidget(self._corrections)
        self.body.addStretch(1)

    def blocker(self) -> str:
        overview = self._workspace.overview
        if self._worker.is_busy:
            return "The files are being read."
        if not self.matrix.path:
            return "Choose an expression matrix to go on."
        return "" if overview and not overview.errors else "The data can't be used yet: see above."

    @Slot()
    def load_example(self) -> None:
        self.matrix.set_path(example.MATRIX)
        self.labels.set_path(example.LABELS)
        self._start_afresh()
        self.example_loaded.emit()

    @Slot()
    def clear_example(self) -> None:
        if self.matrix.path == example.MATRIX:
            self.matrix.set_path(None)
            self._start_afresh()

    @Slot()
    def _start_afresh(self) -> None:
        if self.labels.path == example.LABELS and self.matrix.path != example.MATRIX:
            self.labels.set_path(None)
        self._options = ReadOptions()
        self._reload(labels=self.labels.path)

    @Slot()
    def _take_labels(self) -> None:
        self._options = ReadOptions(samples_in=self._options.samples_in, decimal=self._options.decimal)
        self._reload(labels=self.labels.path)

    @Slot(object)
    def _take_answer(self, answer: Answer) -> None:
        self._reload(**{answer.option: answer.value})

    def _take_choice(self, option: str, index: int) -> None:
        # What was said about one column's classes, or one orientation's columns, doesn't hold for another.
        outdated: dict[str, dict[str, object]] = {
            "class_column": {"leave_out_classes": ()},
            "samples_in": {"class_column": None, "group_column": None, "leave_out_classes": ()},
        }
        self._reload(**{option: self.boxes[option].itemData(index)}, **outdated.get(option, {}))

    def _reload(self, **changes: object) -> None:
        self._options = self._options.changed(**changes)
        self._workspace.set_data(None, None)
        self._details.hide()
        self.problems.show_problems([])
        self._corrections.setVisible(self.matrix.path is not None)
        for option, choices in FORMAT_CHOICES.items():
            self._fill(option, choices, getattr(self._options, option))
        if self.matrix.path:
            self._worker.start(partial(_load, self.matrix.path, self._options))
        else:
            self._worker.cancel()

    def _fill(self, option: str, choices: Mapping[str, str | None], current: str | None) -> None:
        box = self.boxes[option]
        box.clear()
        for text, value in choices.items():
            box.addItem(text, value)
        box.setCurrentIndex(list(choices.values()).index(current))

    def _cancel(self) -> None:
        self.matrix.set_path(None)
        self._reload()

    @Slot()
    def _show_activity(self) -> None:
        self._activity.setVisible(self._worker.is_busy)

    @Slot(object)
    def _show_failure(self, problem: Problem) -> None:
        self.problems.show_problems([problem])

    @Slot(object)
    def _show_data(self, loaded: tuple[Dataset, Overview]) -> None:
        data, overview = loaded
        columns: dict[str, str | None] = {name: name for name in data.annotations.columns}
        unchosen: dict[str, str | None] = {} if data.class_column else {"(choose a column)": None}
        self._fill("class_column", unchosen | columns, data.class_column)
        self._fill("group_column", {"(each sample is a different patient)": None} | columns, data.group_column)
        self.summary.setText(describe_data(overview))
        self._reading.setText(" ".join(data.reading))
        self._classes.show_table(pd.DataFrame(overview.classes.items(), columns=["class", "samples"]))
        preview = data.expression.iloc[:, :PREVIEW_GENES].copy()
        if data.labels is not None:
            preview.insert(0, "class", data.labels.to_numpy(), allow_duplicates=True)
        self._preview.show_table(preview.reset_index(allow_duplicates=True))
        self._restore.setVisible(bool(data.left_out_classes))
        self.problems.show_problems(overview.problems)
        self._details.show()
        self._workspace.set_data(data, overview)
