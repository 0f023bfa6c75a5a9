"""Every figure and table of a Study. The wizard and the folder of results both show this list."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

import pandas as pd
from matplotlib.figure import Figure

from gems_app.engine.study import Study
from gems_app.report import figures, gene_selection, splits, tables
from gems_app.report.comparison import comparison_table

Content = TypeVar("Content", Figure, pd.DataFrame)


@dataclass(frozen=True)
class Exhibit(Generic[Content]):
    stem: str  # of its file
    title: str
    make: Callable[[Study], Content]
    caption: str
    applies: Callable[[Study], bool] = lambda study: True


class FigureExhibit(Exhibit[Figure]):
    pass


class TableExhibit(Exhibit[pd.DataFrame]):
    pass


SECTIONS: dict[str, list[FigureExhibit | TableExhibit]] = {
    "Classifiers": [
        FigureExhibit(
            "performance",
            "Performance",
            figures.performance_figure,
            "Report the top line. Picking the best of several classifiers afterwards would flatter it.",
        ),
        TableExhibit(
            "classifiers", "All measures", tables.performance_table, "Each one's own nested result, on the same folds."
        ),
        TableExhibit(
            "comparison",
            "Against the best",
            lambda study: comparison_table([study.calls()]),
            "By a permutation test, with no correction for their number. A p below 0.05 suggests a real difference.",
            lambda study: len(study.by_classifier) > 1,
        ),
        TableExhibit("choices", "Choices", tables.choices_table, "What won in each outer fold. It is normal to vary."),
    ],
    "Splits": [
        FigureExhibit(
            "splits",
            "Box plots",
            splits.box_figure,
            "Each box holds the middle half of the splits. A wide one means that a single split could mislead.",
            splits.is_holdout,
        ),
        TableExhibit(
            "splits",
            "Training and test",
            splits.split_table,
            "Means and standard deviations over the splits. Only the test figures are estimates: the others flatter.",
            splits.is_holdout,
        ),
        TableExhibit(
            "wilcoxon",
            "Paired tests",
            splits.wilcoxon_table,
            f"Wilcoxon signed-rank tests. A positive difference favours the first. {splits.CAVEAT}",
            splits.has_paired_splits,
        ),
    ],
    "Classes": [
        FigureExhibit(
            "confusion",
            "Confusion matrix",
            figures.confusion_figure,
            "Correct calls lie on the diagonal. The rest show what is mistaken for what.",
        ),
        FigureExhibit(
            "roc",
            "ROC",
            figures.roc_figure,
            "The nearer a curve comes to the top left corner, the better that class is told apart.",
        ),
        TableExhibit(
            "classes",
            "Class by class",
            tables.class_table,
            "Sensitivity is the share of a class's samples that were called correctly.",
        ),
    ],
    "Genes": [
        TableExhibit(
            "genes",
            "In the model",
            lambda study: tables.gene_table(study.model),
            "The genes of the final model. Neither a rank nor a weight is a test of significance.",
        ),
        FigureExhibit(
            "gene-counts",
            "How many",
            gene_selection.gene_count_figure,
            "Each point is a nested result. The highest of many flatters, so report the overall figure.",
            gene_selection.has_subsets,
        ),
        TableExhibit(
            "gene-counts",
            "How many, as a table",
            gene_selection.gene_count_table,
            "Each row is a nested result. HITON may keep fewer genes than it is allowed.",
            gene_selection.has_subsets,
        ),
        FigureExhibit(
            "gene-gain",
            "Gain from selecting",
            gene_selection.gain_figure,
            "The inner loop chose the ranking and the number of genes. Bars to the right favour selecting.",
            gene_selection.has_gain,
        ),
    ],
    "Samples": [
        TableExhibit(
            "predictions",
            "Calls",
            tables.predictions_table,
            "Each sample's call and class probabilities, while it was held out.",
        ),
    ],
}
