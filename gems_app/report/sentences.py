"""Plans, results and models in plain words, for the wizard and the command line alike."""

from collections.abc import Iterable

import pandas as pd

from gems_app.data.dataset import Dataset
from gems_app.data.overview import Overview
from gems_app.data.scale import Kind, Scale
from gems_app.engine.criteria import CRITERIA
from gems_app.engine.designs import DESIGNS
from gems_app.engine.plan import Plan
from gems_app.engine.study import Study
from gems_app.methods.combination import Rule
from gems_app.methods.registry import CLASSIFIERS, RANKERS
from gems_app.model.model import Model
from gems_app.problems import counted, quoted
from gems_app.report.tables import actual_classes, gene_table

# For each kind of value: its name, and the steps that suit it.
SCALES: dict[Kind, tuple[str, str]] = {
    "counts": ("sequencing counts", "Log-CPM suits them, with the least expressed genes dropped."),
    "intensities": (
        "intensities or other linear amounts",
        "It is worth trying them both as they are and as logarithms.",
    ),
    "logs": ("logarithms", "Use them as they are: a second logarithm would distort them."),
}
COMBINATIONS: dict[Rule, str] = {
    "average": "a weighted average",
    "vote": "a majority vote",
    "tree": "a decision tree on the outputs",
}


def _alternatives(items: Iterable[object]) -> str:
    *others, last = map(str, items)
    return f"{', '.join(others)} or {last}" if others else last


def _each_once(phrases: Iterable[str]) -> str:
    return "; ".join(dict.fromkeys(phrases))


def describe_data(overview: Overview) -> str:
    classes = f", {counted(len(overview.classes), 'class', 'classes')}" if overview.classes else ""
    return f"{counted(overview.samples, 'sample')}, {counted(overview.genes, 'gene')}{classes}"


def describe_patients(data: Dataset) -> str:
    if data.group_column:
        return f'{data.n_patients:,}, named by "{data.group_column}"; each one\'s samples are held out together'
    return "each sample is taken to be from a different patient"


def describe_values(data: Dataset) -> str:
    scale = Scale.of(data.expression.to_numpy())
    return f"The values look like {SCALES[scale.kind][0]}: {scale.reason}. {SCALES[scale.kind][1]}"


def describe_plan(plan: Plan) -> dict[str, str]:
    rankers = _alternatives(RANKERS[name].title for name in plan.rankers)
    genes = ["all" if plan.genes == ("all",) else f"{_alternatives(plan.genes)}, ranked by {rankers}"]
    genes += [f"only from a list of {len(plan.keep_genes):,}"] if plan.keep_genes else []
    genes += [f"never from a list of {len(plan.exclude_genes):,}"] if plan.exclude_genes else []
    design = f"{plan.outer_folds} outer folds" if plan.design == "kfold" else DESIGNS[plan.design].title.lower()
    repeats = f", {plan.n_repeats} times" if plan.n_repeats > 1 else ""
    return {
        "Values": "; or ".join(step.describe() for step in plan.preprocessing),
        "Classifiers": "; ".join(CLASSIFIERS[name].title for name in plan.classifiers),
        "Genes": "; ".join(genes),
        "Validation": f"{design}{repeats}; seed {plan.seed}",
        "Choices": f"by {CRITERIA[plan.criterion].title}, in {_inner_loop(plan)}",
    }


def _inner_loop(plan: Plan) -> str:
    if plan.design == "batch" and plan.inner_folds is None:
        return "a cross-validation over the other batches"
    return f"a {f'{plan.n_inner}-fold' if plan.n_inner else 'leave-one-out'} cross-validation"


def design_steps(plan: Plan) -> list[str]:
    setting_aside = {
        "kfold": f"The samples are dealt into {plan.outer_folds} folds, each with its share of every class. "
        "One fold is set aside.",
        "loo": "One patient's samples are set aside.",
        "holdout": "A test set is set aside: the one that your split column names, or else a third of each class.",
        "batch": "One batch is set aside.",
    }
    again = "Each takes its turn"
    if plan.design == "holdout":
        again = f"All this is done on {counted(plan.n_repeats, 'split')} with the same class counts"
    return [
        setting_aside[plan.design],
        f"On the rest, {_inner_loop(plan)} chooses the genes, the classifier and its settings.",
        f"That choice is fitted, and classifies what was set aside. {again}, and these calls give the estimate.",
        "The final model is chosen by cross-validation on all samples, and fitted on all of them.",
    ]


def headline(study: Study) -> str:
    low, high = study.overall.accuracy_interval
    expectation = (
        f"Expect about {100 * study.overall.metrics.accuracy:.0f} of 100 new patients from the same population to be "
        f"classified correctly, probably between {100 * low:.0f} and {100 * high:.0f}. "
        f"Always guessing the commonest class gets {100 * study.majority_share:.0f}."
    )
    return expectation if low > study.majority_share else f"{expectation} This model is not clearly better than that."


def describe_model(model: Model) -> dict[str, str]:
    candidates, combination, estimate = model.recipe.candidates, model.recipe.combination, model.estimate
    low, high = estimate.accuracy_interval
    classifiers = _each_once(f"{CLASSIFIERS[one.classifier].title}: {one.setting.describe()}" for one in candidates)
    if combination:
        classifiers = f"{COMBINATIONS[combination.rule]} of {counted(len(candidates), 'member')}. {classifiers}"
    used = list(gene_table(model)["gene"])
    genes = f"{_each_once(one.describe_genes() for one in candidates)} ({quoted(used, limit=3)})"
    if len(model.genes) > len(used):
        genes += f"; preparing them takes all {len(model.genes):,}"
    values = _each_once(one.preprocessing.describe() for one in candidates)
    return {
        "Classes": quoted(model.classes, limit=12),
        "Classifier": classifiers,
        "Genes": genes,
        "Values": f"give them as in the training file; they are then {values}",
        "Expected accuracy": f"{estimate.metrics.accuracy:.1%} (95% interval {low:.1%} to {high:.1%}), "
        f"by nested cross-validation on {counted(estimate.samples, 'sample')}",
    }


def privacy(model: Model) -> str:
    if model.holds_profiles:
        return (
            "This model works by comparison with your samples, so its file holds their expression values for the "
            "model's genes, without sample names. Share it as you would share the data."
        )
    return "This model's file holds what it learned, with each gene's mean and range, and no patient's profile."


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
