"""The tables of a Study, and writing any table so that a spreadsheet shows it as it is."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from gems_app.data.dataset import Dataset
from gems_app.engine.study import HeldOut, Study
from gems_app.files import replacing
from gems_app.methods.registry import CLASSIFIERS
from gems_app.model.model import Model, probability_columns
from gems_app.model.predictor import LinearRule
from gems_app.stats.metrics import sensitivities

# A signed number, or a sign alone (as in a receptor status), is no formula.
FORMULA = re.compile(r"[=@\t\r]|[-+](?!\d*\.?\d*\Z)")


def procedures(study: Study) -> dict[str, HeldOut]:
    """By title: the whole procedure, then each classifier alone if there were several."""
    alone = {CLASSIFIERS[name].title: result for name, result in study.by_classifier.items()}
    return alone if len(alone) == 1 else {"Overall (GEMS chooses)": study.overall} | alone


def predictions_table(study: Study) -> pd.DataFrame:
    held_out, classes = study.overall, np.array(study.classes, dtype=object)
    sizes = [len(fold.rows) for fold in held_out.folds]
    repeats = np.repeat([fold.repeat + 1 for fold in held_out.folds], sizes)
    table = pd.DataFrame(
        {
            "sample": [study.samples[row] for row in held_out.rows],
            "repeat": repeats,
            "fold": np.repeat([fold.fold + 1 for fold in held_out.folds], sizes),
            "actual": classes[held_out.actual],
            "predicted": classes[held_out.predicted],
            **probability_columns(study.classes, held_out.probabilities),
        }
    )
    return table.iloc[np.lexsort((held_out.rows, repeats))].reset_index(drop=True)


def performance_table(study: Study) -> pd.DataFrame:
    rows = [(title, *dict(result.metrics).values()) for title, result in procedures(study).items()]
    return pd.DataFrame(rows, columns=["classifier", "accuracy", "balanced accuracy", "RCI", "AUC"])


def class_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "class": study.classes,
            "samples": list(study.overview.classes.values()),
            "sensitivity": sensitivities(study.overall.confusion),
            "AUC": [curve.auc for curve in study.overall.roc_curves],
        }
    )


def choices_table(study: Study) -> pd.DataFrame:
    """What the inner loop chose for each outer fold."""
    return pd.DataFrame(
        {
            "repeat": fold.repeat + 1,
            "fold": fold.fold + 1,
            "classifier": CLASSIFIERS[fold.candidate.classifier].title,
            "setting": fold.candidate.setting.describe(),
            "genes": fold.candidate.describe_genes(),
            "values": fold.candidate.preprocessing.describe(),
        }
        for fold in study.overall.folds
    )


def gene_table(model: Model) -> pd.DataFrame:
    """The final model's genes: by rank if they were selected, or else by weight if the model is linear."""
    table, rule = pd.DataFrame({"gene": model.genes}), model.predictor.rule
    if isinstance(rule, LinearRule):
        sizes = np.abs(rule.weights).max(axis=1)
        table["relative weight"] = sizes / (sizes.max() or 1)
    if model.predictor.candidate.subset:
        table.insert(0, "rank", range(1, len(table) + 1))
    elif isinstance(rule, LinearRule):
        table = table.sort_values("relative weight", ascending=False, kind="stable")
    return table


def actual_classes(predictions: pd.DataFrame, data: Dataset) -> "pd.Series[str] | None":
    """The new samples' own classes, if the file has any and the model didn't have to turn it round."""
    labels = data.labels
    if labels is None or not labels.count():
        return None
    return labels if list(labels.index) == list(predictions["sample"]) else None


def write_csv(table: pd.DataFrame, path: Path) -> None:
    def as_text(cell: object) -> object:
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell

    text = table.map(as_text).to_csv(index=False, lineterminator="\n")
    with replacing(path) as temporary:
        # Excel takes a file for UTF-8 only if it starts with a byte-order mark, which scripts would rather not see.
        temporary.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))
