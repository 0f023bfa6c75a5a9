"""The one function that the wizard, the command line and the Python API all call."""

from collections.abc import Iterator
from dataclasses import replace

from gems_app.data.cohort import Cohort
from gems_app.data.dataset import Dataset
from gems_app.data.overview import Overview
from gems_app.engine.nested import cross_validate
from gems_app.engine.plan import Plan
from gems_app.engine.plan_checks import check_plan
from gems_app.engine.plan_file import preset
from gems_app.engine.splits import outer_folds
from gems_app.engine.study import HeldOut, Study
from gems_app.engine.workers import result_of, threads
from gems_app.model.model import Model
from gems_app.model.model_file import Estimate
from gems_app.model.predictor import fit_predictor
from gems_app.problems import Problem, counted, refuse_errors
from gems_app.progress import Monitor, Progress


def run(
    data: Dataset, plan: Plan | None = None, workers: int | None = None, *, monitor: Monitor | None = None
) -> Study:
    """Estimate how well `plan` does on `data` by nested cross-validation, and build the final model.

    The number of `workers` (by default one for each processor, up to 8) never changes the result.
    """
    plan, monitor = plan or preset(), monitor or Monitor()
    monitor.report(Progress("Checking the data"))
    overview = Overview.of(data)
    refuse_errors(overview.problems)
    cohort = Cohort.of(data)

    monitor.report(Progress("Starting. The very first run also compiles the solvers, which takes a few seconds"))
    folds = outer_folds(plan, cohort.labels, cohort.patients)
    with threads(workers, monitor.stop) as executor:
        nested = cross_validate(cohort, plan, folds, executor, monitor)
        monitor.report(Progress("Fitting the final model on all samples", 1.0))
        fitting = executor.submit(fit_predictor, nested.final_candidate, nested.final_temperature, cohort, monitor.stop)
        predictor, unconverged = result_of(fitting, monitor.stop)

    overall = HeldOut.pooled(nested.overall, cohort.labels, cohort.n_patients)
    estimate = Estimate(
        samples=len(cohort.samples), metrics=overall.metrics, accuracy_interval=overall.accuracy_interval
    )
    problems = (*overview.problems, *check_plan(plan, data), *_convergence(nested.unconverged + unconverged))
    return Study(
        plan,
        cohort.samples,
        replace(overview, samples=len(cohort.samples), problems=problems),
        overall,
        {
            name: HeldOut.pooled(results, cohort.labels, cohort.n_patients)
            for name, results in nested.by_classifier.items()
        },
        Model(cohort.classes, predictor, estimate),
    )


def _convergence(unconverged: int) -> Iterator[Problem]:
    if unconverged:
        yield Problem(
            "not-converged",
            "info",
            f"{counted(unconverged, 'solver run')} stopped at the step limit, a little short of the optimum.",
            "The estimate is still honest. Scaling the genes, or a lower cost, avoids this.",
        )
