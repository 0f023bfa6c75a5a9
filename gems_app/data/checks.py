"""What must be said about a Dataset before a model is built on it. An error stops the run."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from gems_app.data.dataset import Dataset
from gems_app.data.names import PATIENT_HEADINGS, heading
from gems_app.data.numbers import looks_numeric
from gems_app.data.roles import MAX_CLASSES, class_candidates
from gems_app.problems import Answer, Problem, counted, quoted

LARGEST_VALUE = 1e15  # beyond any instrument; a polynomial kernel of such values would overflow
SMALL_CLASS = 5
MAX_SAMPLES = 5000  # memory grows with the square of their number


def check(data: Dataset) -> list[Problem]:
    labels = data.labels
    if labels is None:
        return [_no_classes(data), *check_values(data.expression)]
    used = data.expression[labels.notna().to_numpy()] if labels.hasnans else data.expression
    if len(used) > MAX_SAMPLES:
        message = f"There are {len(used):,} samples with a class, and GEMS takes at most {MAX_SAMPLES:,}."
        return [Problem("too-many-samples", "error", message, "Check that genes weren't taken for samples.")]
    return [
        *_check_classes(data, labels),
        *_check_unlabelled(data),
        *check_values(used),
        *_check_missing(used),
        *_check_repeats(data),
        *_check_gene_names(data),
        *_check_genes_for_the_class(used, labels.dropna()),
    ]


def check_values(table: pd.DataFrame) -> Iterator[Problem]:
    values = table.to_numpy()
    if len(places := np.argwhere((values > LARGEST_VALUE) | (values < -LARGEST_VALUE))):
        sample, gene = places[0]
        yield Problem(
            "infinite-values",
            "error",
            f'Gene "{table.columns[gene]}" is {values[sample, gene]:g} in sample "{table.index[sample]}". '
            f"In all, the file has {counted(len(places), 'infinite or impossibly large value')}.",
            "The logarithm of zero is the usual cause. Use the values from before the logarithm, or empty those cells.",
        )


def _no_classes(data: Dataset) -> Problem:
    # A numbered class under an unfamiliar heading passes for a gene, at one end of the table or the other.
    ends = data.expression.iloc[:, np.unique(np.r_[0:3, -3:0] % data.expression.shape[1])]
    coded = ends.loc[:, ends.isin(range(-1, MAX_CLASSES + 1)).all()]
    if candidates := class_candidates(data.annotations) + class_candidates(coded):
        answers = tuple(Answer(f'Use "{name}"', "class_column", name) for name in candidates[:8])
        return Problem("no-classes", "error", "It isn't clear which column holds the classes.", "Choose one.", answers)
    remedy = "Add a file of labels, or name the matrix's class column."
    return Problem("no-classes", "error", "No classes were found for the samples.", remedy)


def _check_classes(data: Dataset, labels: "pd.Series[str]") -> Iterator[Problem]:
    sizes = data.class_sizes
    if len(sizes) < 2:
        found = f"only one class, {quoted(sizes)}" if sizes else "no classes"
        yield Problem("one-class", "error", f'"{data.class_column}" gives {found}.', "At least two are needed.")
        return
    if len(sizes) > MAX_CLASSES or len(sizes) > max(3, 2 * labels.count() / 3):
        kind = "a measurement" if all(map(looks_numeric, sizes)) else "an id"
        yield Problem(
            "too-many-classes",
            "error",
            f'"{data.class_column}" has {len(sizes):,} different values, so it looks like {kind} and not a class.',
            f"Choose a column that divides the samples into a few classes (at most {MAX_CLASSES}).",
        )
        return

    spellings = defaultdict(list)
    for name in sizes:
        spellings["".join(name.casefold().split())].append(name)
    for alike in (names for names in spellings.values() if len(names) > 1):
        message = f"Classes {quoted(alike)} differ only in capitals or spaces, and count as different classes."
        yield Problem("similar-labels", "warning", message, "If they are one class, spell them alike in the file.")

    patients = pd.Series(data.patients).groupby(labels.to_numpy()).nunique()
    if lone := [name for name in sizes if patients[name] == 1]:
        unit = "sample" if all(sizes[name] == 1 for name in lone) else "patient"
        leave_out = Answer(f"Leave out {quoted(lone)}", "leave_out_classes", (*data.left_out_classes, *lone))
        yield Problem(
            "class-too-small",
            "error",
            f"{_classes_have(lone)} 1 {unit}, too few to learn from.",
            "Merge such a class with another in the file, or leave it out.",
            (leave_out,) if len(sizes) - len(lone) >= 2 else (),
        )
    if small := [name for name in sizes if 1 < patients[name] < SMALL_CLASS]:
        message = f"{_classes_have(small)} fewer than {SMALL_CLASS} patients."
        yield Problem("small-class", "warning", message, "Results for so small a class are very uncertain.")


def _classes_have(names: list[str]) -> str:
    return f"Class {quoted(names)} has" if len(names) == 1 else f"Classes {quoted(names)} each have"


def _check_unlabelled(data: Dataset) -> Iterator[Problem]:
    labels = data.annotations[str(data.class_column)]
    if len(unlabelled := labels.index[labels.isna()]):
        message = f"Left out for having no class: {counted(len(unlabelled), 'sample')} ({quoted(unlabelled)})."
        yield Problem("unlabelled-samples", "warning", message, "To use them, give them a class under the same id.")
    if data.left_out_classes:
        count = counted(int(labels.isin(data.left_out_classes).sum()), "sample")
        yield Problem(
            "classes-left-out",
            "info",
            f"Left out at your request: {quoted(data.left_out_classes)} ({count}).",
        )


def _check_missing(table: pd.DataFrame) -> Iterator[Problem]:
    missing = np.isnan(table.to_numpy())
    if missing.any():
        message = f"{missing.sum():,} of {missing.size:,} values are missing."
        yield Problem("missing-values", "info", message, "Each takes its gene's mean over the training samples.")
    if missing.size and len(sparse := table.index[missing.mean(axis=1) > 0.5]):
        message = f"More than half of the values are missing in {counted(len(sparse), 'sample')} ({quoted(sparse)})."
        yield Problem("mostly-missing", "warning", message, "To leave a sample out, remove its class.")


def _check_repeats(data: Dataset) -> Iterator[Problem]:
    samples, genes = data.expression.index, data.expression.columns
    if len(repeated := genes[genes.duplicated()].unique()):
        message = f"Listed more than once: {counted(len(repeated), 'gene')} ({quoted(repeated)})."
        yield Problem("repeated-genes", "info", message, "The values of each are averaged, here and in new samples.")
    if len(repeated := samples[samples.duplicated()].unique()):
        message = f"Listed more than once: {counted(len(repeated), 'sample id')} ({quoted(repeated)})."
        yield Problem("repeated-samples", "warning", message, "Samples with one id are held out together.")
    if data.group_column:
        if len(unknown := samples[data.annotations[data.group_column].isna().to_numpy()]):
            message = f'"{data.group_column}" is empty for {counted(len(unknown), "sample")} ({quoted(unknown)}).'
            yield Problem("no-patient", "warning", message, "Each counts as a patient of its own.")
        return
    for name, column in data.annotations.items():
        if heading(str(name)) in PATIENT_HEADINGS and name != data.class_column and column.nunique() < column.count():
            yield Problem(
                "ungrouped-patients",
                "warning",
                f'According to "{name}", some patients gave more than one sample.',
                "Unless each patient's samples are held out together, the estimate may be too high.",
                (Answer(f'Keep samples together by "{name}"', "group_column", str(name)),),
            )


def _check_gene_names(data: Dataset) -> Iterator[Problem]:
    """A few phrases among many ids are likely to be clinical measurements, which can give the class away."""
    genes = data.expression.columns
    phrases = [gene for gene in genes if re.search(r"[^\W\d] [^\W\d]|\(", gene)]
    if 0 < len(phrases) <= min(20, len(genes) / 5):
        message = f"Taken as genes, though their names are unlike the others': {quoted(phrases)}."
        yield Problem("unlike-genes", "warning", message, "If they are not genes, remove them from the file.")


def _check_genes_for_the_class(table: pd.DataFrame, labels: "pd.Series[str]") -> Iterator[Problem]:
    """A coded copy of the class among the genes would give a perfect, meaningless result."""
    _, first_of_class, class_of_row = np.unique(labels.to_numpy(dtype=str), return_index=True, return_inverse=True)
    if len(first_of_class) < 2 or len(labels) < 2 * len(first_of_class):
        return
    values = table.to_numpy()
    is_copy = (values == values[first_of_class[class_of_row]]).all(axis=0) & (values != values[0]).any(axis=0)
    if len(copies := table.columns[is_copy]):
        message = f"Constant within every class, like a code for the class and unlike a gene: {quoted(copies)}."
        yield Problem("class-among-genes", "warning", message, "If it is no gene, remove it from the file.")
