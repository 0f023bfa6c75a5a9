"""Run: the plan in brief, then progress."""

from time import monotonic

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QProgressBar

from gems_app.engine.plan_checks import check_plan
from gems_app.engine.run import run
from gems_app.engine.study import Study
from gems_app.gui.pages.page import Page
from gems_app.gui.problem_list import ProblemList
from gems_app.gui.rail import Step
from gems_app.gui.widgets import STRETCH, Facts, button, label, row
from gems_app.gui.workspace import Workspace
from gems_app.problems import Problem
from gems_app.progress import Progress
from gems_app.report.about_data import describe_data
from gems_app.report.about_plan import describe_plan, duration

BAR_STEPS = 1000
WORTH_ASKING_SECONDS = 30


class RunPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Ready to run?", "This is what GEMS will do. Go back to change any of it.")
        self._workspace = workspace
        self.worker = self.new_worker()
        self.worker.progressed.connect(self._show_progress)
        self.worker.succeeded.connect(self._finish)
        self.worker.failed.connect(self._show_failure)
        self.worker.changed.connect(self._show_activity)

        self._start_time = 0.0
        self._plan, self._problems = Facts(), ProblemList()
        self.start = button("Run", self._start, "primary")
        self.cancel = button("Cancel", self._cancel)
        self.setFocusProxy(self.start)
        self.bar = QProgressBar()
        self.status = label()
        self.body.addWidget(self._plan)
        self.body.addWidget(self._problems)
        self.body.addLayout(row(self.start, self.cancel, STRETCH))
        self.body.addWidget(self.bar)
        self.body.addWidget(self.status)
        self.body.addStretch()
        self._show_activity()

    def blocker(self) -> str:
        if self.worker.is_busy:
            return "Wait for the run to finish, or cancel it."
        return "" if self._workspace.study else "Press Run to get the results."

    def holds_attention(self) -> bool:
        return self.worker.is_busy

    def loss_on_closing(self) -> str:
        is_long = self.worker.is_busy and monotonic() - self._start_time > WORTH_ASKING_SECONDS
        return "A run is in progress." if is_long else ""

    def refresh(self) -> None:
        workspace = self._workspace
        assert workspace.data
        assert workspace.overview
        facts = {"Data": describe_data(workspace.overview)}
        self._plan.show_facts(
            facts | describe_plan(workspace.plan, workspace.data.n_patients, workspace.data.split_column)
        )
        problems = [problem for problem in workspace.overview.problems if problem.severity != "info"]
        self._problems.show_problems([*problems, *check_plan(workspace.plan, workspace.data)])
        if workspace.study:
            self.status.setText("This plan has been run on this data. Press Next to see the results.")
        elif workspace.study_is_outdated:
            self.status.setText("The data or the plan has changed. A new run replaces the earlier results.")
        else:
            self.status.clear()
        self._show_activity()

    def _start(self) -> None:
        self.refresh()
        data, plan = self._workspace.data, self._workspace.plan
        assert data
        self._show_progress(Progress("Starting"))
        self._start_time = monotonic()
        self.worker.start(lambda monitor: run(data, plan, monitor=monitor))
        self.cancel.setFocus()

    def _cancel(self) -> None:
        self.worker.cancel()
        self.status.setText("The run was cancelled.")

    @Slot()
    def _show_activity(self) -> None:
        is_busy = self.worker.is_busy
        self.start.setVisible(not is_busy and not self._workspace.study)
        self.cancel.setVisible(is_busy)
        self.bar.setVisible(is_busy)

    @Slot(object)
    def _show_progress(self, progress: Progress) -> None:
        self.bar.setMaximum(0 if progress.fraction is None else BAR_STEPS)
        self.bar.setValue(round((progress.fraction or 0) * BAR_STEPS))
        left = "" if progress.seconds_left is None else f" About {duration(progress.seconds_left)} left."
        self.status.setText(f"{progress.stage}.{left}")

    @Slot(object)
    def _show_failure(self, problem: Problem) -> None:
        self._problems.show_problems([problem])
        self.status.setText("The run stopped.")

    @Slot(object)
    def _finish(self, study: Study) -> None:
        self._workspace.set_study(study)
        self.step_wanted.emit(Step.RESULTS)
