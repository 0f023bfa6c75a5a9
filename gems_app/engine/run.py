"""The one function that the wizard, the command line and the Python API all call."""

from collections.abc import Iterator
from dataclasses import replace

from gems_app.data.cohort import Cohort
from gems_app.data.dataset import Dataset
from gems_app.data.overview import Overview
from gems_app.engine.nested import cross_validate
from gems_app.engine.overfitting import signs_of_overfitting
from gems_app.engine.plan import Plan
from gems_app.engine.plan_checks import check_plan
from gems_app.engine.plan_file import preset
from gems_app.engine.splits import draw_folds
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
    mismatches = tuple(check_plan(plan, data))
    refuse_errors(mismatches)
    cohort = Cohort.of(data)

    monitor.report(Progress("Starting. The very first run also compiles the solvers, which takes a few seconds"))
    folds = draw_folds(plan, cohort)
    with threads(workers, monitor.stop) as executor:
        nested = cross_validate(cohort, plan, folds, executor, monitor)
        monitor.report(Progress("Fitting the final model on all samples", 1.0))
        fittings = [
            executor.submit(fit_predictor, candidate, nested.conditions, cohort, monitor.stop)
            for candidate in nested.final.candidates
        ]
        members, unconverged = zip(*(result_of(fitting, monitor.stop) for fitting in fittings), strict=True)

    overall = HeldOut.pooled(nested.overall, cohort)
    estimate = Estimate(
        samples=len(cohort.samples), metrics=overall.metrics, accuracy_interval=overall.accuracy_interval
    )
    by_classifier = {name: HeldOut.pooled(results, cohort) for name, results in nested.by_classifier.items()}
    problems = (
        *overview.problems,
        *mismatches,
        *signs_of_overfitting(nested.by_classifier),
        *_convergence(nested.unconverged + sum(unconverged)),
    )
    return Study(
        plan,
        cohort.samples,
        replace(overview, samples=len(cohort.samples), problems=problems),
        overall,
        by_classifier,
        nested.by_scope,
        len(nested.conditions.eligible),
        Model(cohort.classes, nested.final, members, estimate),
    )


def _convergence(unconverged: int) -> Iterator[Problem]:
    if unconverged:
        yield Problem(
            "not-converged",
            "info",
            f"{counted(unconverged, 'solver run')} stopped at the step limit, a little short of the optimum.",
            "The estimate is still honest. Scaling the genes, or a lower cost, avoids this.",
        )
