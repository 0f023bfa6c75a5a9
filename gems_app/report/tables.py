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
from gems_app.stats.metrics import sensitivities

# A signed number, or a sign alone (as in a receptor status), is no formula.
FORMULA = re.compile(r"[=@\t\r]|[-+](?!\d*\.?\d*\Z)")


def procedures(study: Study) -> dict[str, HeldOut]:
    """By title: the whole procedure, then each classifier alone if there were several."""
    alone = {CLASSIFIERS[name].title: result for name, result in study.by_classifier.items()}
    return alone if len(alone) == 1 else {"Overall (GEMS chooses)": study.overall} | alone


def predictions_table(study: Study) -> pd.DataFrame:
    held_out, classes = study.overall, np.array(study.classes, dtype=object)
    sizes, repeats = [len(fold.rows) for fold in held_out.folds], held_out.repeats + 1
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
    curves = study.overall.roc_curves
    return pd.DataFrame(
        {
            "class": study.classes,
            "samples": list(study.overview.classes.values()),
            "sensitivity": sensitivities(study.overall.confusion),
            "AUC": [curves[label].auc if label in curves else np.nan for label in range(len(study.classes))],
        }
    )


def choices_table(study: Study) -> pd.DataFrame:
    """What the inner loop chose for each outer fold: a row for each member, if it combined several."""
    return pd.DataFrame(
        {
            "repeat": fold.repeat + 1,
            "fold": fold.fold + 1,
            "classifier": CLASSIFIERS[candidate.classifier].title,
            "setting": candidate.setting.describe(),
            "genes": candidate.describe_genes(),
            "values": candidate.preprocessing.describe(),
            "combined by": fold.recipe.combination.rule if fold.recipe.combination else None,
        }
        for fold in study.overall.folds
        for candidate in fold.recipe.candidates
    ).dropna(axis=1, how="all")


def gene_table(model: Model) -> pd.DataFrame:
    """The final model's genes, by their best rank and their largest weight in any member that has such."""
    parts = []
    for member in model.members:
        part, weights = pd.DataFrame({"gene": member.genes}), member.gene_weights
        part["rank"] = np.arange(1, len(part) + 1) if member.candidate.subset else np.nan
        part["relative weight"] = np.nan if weights is None else weights / (weights.max() or 1)
        parts.append(part)
    table = pd.concat(parts).groupby("gene", sort=False).agg({"rank": "min", "relative weight": "max"}).reset_index()
    table = table.sort_values(["rank", "relative weight"], ascending=[True, False]).astype({"rank": "Int64"})
    return table.dropna(axis=1, how="all")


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
