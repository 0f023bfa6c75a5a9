"""Plans, results and models in plain words, for the wizard and the command line alike."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from gems_app.data.dataset import Dataset
from gems_app.data.overview import Overview
from gems_app.engine.plan import Plan
from gems_app.engine.study import Study
from gems_app.methods.registry import CLASSIFIERS, RANKERS
from gems_app.model.model import Model
from gems_app.problems import counted, quoted
from gems_app.report.tables import actual_classes

LARGEST_LOGARITHM = 50


def _alternatives(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} or {last}" if others else last


def describe_data(overview: Overview) -> str:
    classes = f", {counted(len(overview.classes), 'class', 'classes')}" if overview.classes else ""
    return f"{counted(overview.samples, 'sample')}, {counted(overview.genes, 'gene')}{classes}"


def describe_patients(data: Dataset) -> str:
    if data.group_column:
        return f'{data.n_patients:,}, named by "{data.group_column}"; each one\'s samples are held out together'
    return "each sample is taken to be from a different patient"


def describe_values(data: Dataset) -> str:
    values = data.expression.to_numpy()
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    kind = "raw intensities or counts" if highest > LARGEST_LOGARITHM else "logarithms or ratios"
    return f"Your values run from {lowest:,.6g} to {highest:,.8g}, which looks like {kind}."


def describe_plan(plan: Plan) -> dict[str, str]:
    rankers = _alternatives(RANKERS[name].title for name in plan.rankers)
    repeats = f", repeated {plan.repeats} times" if plan.repeats > 1 else ""
    return {
        "Values": "; or ".join(step.describe() for step in plan.preprocessing),
        "Classifiers": "; ".join(CLASSIFIERS[name].title for name in plan.classifiers),
        "Genes": "all" if plan.genes == ("all",) else f"{_alternatives(plan.genes)}, ranked by {rankers}",
        "Validation": f"{plan.outer_folds} outer and {plan.inner_folds} inner folds{repeats}; seed {plan.seed}",
    }


def describe_design(plan: Plan) -> str:
    return (
        f"1. The samples are dealt into {plan.outer_folds} folds, each with its share of every class.\n\n"
        f"2. One fold is set aside. On the rest, a {plan.inner_folds}-fold cross-validation chooses the genes, "
        "the classifier and its settings.\n\n"
        "3. That choice is fitted, and classifies the fold that was set aside. Each fold takes its turn, and "
        "these calls give the estimate.\n\n"
        "4. The final model is chosen by cross-validation on all samples, and fitted on all of them."
    )


def headline(study: Study) -> str:
    low, high = study.overall.accuracy_interval
    expectation = (
        f"Expect about {100 * study.overall.metrics.accuracy:.0f} of 100 new patients from the same population to be "
        f"classified correctly, probably between {100 * low:.0f} and {100 * high:.0f}. "
        f"Always guessing the commonest class gets {100 * study.majority_share:.0f}."
    )
    return expectation if low > study.majority_share else f"{expectation} This model is not clearly better than that."


def describe_model(model: Model) -> dict[str, str]:
    candidate, estimate = model.predictor.candidate, model.estimate
    low, high = estimate.accuracy_interval
    return {
        "Classes": quoted(model.classes, limit=12),
        "Classifier": f"{CLASSIFIERS[candidate.classifier].title}: {candidate.setting.describe()}",
        "Genes": f"{candidate.describe_genes()} ({quoted(model.genes, limit=3)})",
        "Values": f"give them as in the training file; they are then {candidate.preprocessing.describe()}",
        "Expected accuracy": f"{estimate.metrics.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), "
        f"by nested cross-validation on {counted(estimate.samples, 'sample')}",
    }


def privacy(model: Model) -> str:
    if model.holds_profiles:
        return (
            "This model works by comparison with your samples, so its file holds their expression values for the "
            "model's genes, without sample names. Share it as you would share the data."
        )
    return "This model's file holds weights and each gene's mean and range, and no patient's profile."


def describe_calls(predictions: pd.DataFrame, data: Dataset) -> str:
    counts = ", ".join(f"{count} {name}" for name, count in predictions["predicted"].value_counts().items())
    sentences = [f"{counted(len(predictions), 'sample')} classified: {counts}."]
    if flagged := int((predictions["note"] != "").sum()):
        sentences.append(f"Read the note beside {counted(flagged, 'sample')}.")
    if (actual := actual_classes(predictions, data)) is not None:
        known = actual.count()
        agreeing = (predictions["predicted"].to_numpy(dtype=object) == actual.to_numpy()).sum()
        sentences.append(f'{agreeing} of {known} calls agree with "{data.class_column}".')
    return " ".join(sentences)


def duration(seconds: float) -> str:
    if seconds < 90:
        return counted(max(1, round(seconds)), "second")
    return counted(round(seconds / 60), "minute") if seconds < 5400 else f"{seconds / 3600:.1f} hours"
