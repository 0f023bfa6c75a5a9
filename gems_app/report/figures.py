"""The figures of a Study, all drawn from its held-out predictions."""

from math import ceil, sqrt
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from gems_app.engine.study import Study
from gems_app.files import replacing
from gems_app.problems import refusal
from gems_app.report.colours import ACCENT, INK, LINE, MUTED, PAPER
from gems_app.report.comparison import comparison_table
from gems_app.report.style import CLASS_COLOURS, as_typed, class_colour, new_figure, shortened, significance_mark, tidy
from gems_app.report.tables import procedures

FORMATS = ("png", "svg", "pdf")
DOTS_PER_INCH = 200


def performance_figure(study: Study) -> Figure:
    results = procedures(study)
    tests = comparison_table([study.calls()]).set_index("classifier") if len(results) > 1 else None
    figure = new_figure(8.5, 1.7 + 0.4 * len(results))
    accuracy_axes, rci_axes = figure.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.04})
    for place, (title, result) in enumerate(results.items()):
        colour, (low, high) = MUTED if place else ACCENT, result.accuracy_interval
        accuracy_axes.plot([low, high], [place, place], color=colour, linewidth=2)
        for axes, metric, value in (
            (accuracy_axes, "accuracy", result.metrics.accuracy),
            (rci_axes, "RCI", result.metrics.rci),
        ):
            mark = significance_mark(tests[f"p ({metric})"][title]) if tests is not None and place else ""
            axes.plot(value, place, "o", color=colour, markersize=7, clip_on=False, zorder=3)
            axes.text(1.04, place, f"{value:.1%}{mark}", va="center", color=INK, size=9)
    accuracy_axes.axvline(study.majority_share, color=MUTED, linestyle=":", label="Always guessing the commonest class")
    if tests is not None:
        accuracy_axes.plot([], [], " ", label="* p < 0.05, ** p < 0.01 against the best classifier")
    accuracy_axes.set_yticks(range(len(results)), list(results))
    accuracy_axes.set_ylim(len(results) - 0.5, -0.5)
    for axes, title in (
        (accuracy_axes, "Accuracy, with its 95% interval"),
        (rci_axes, "Relative classifier information"),
    ):
        axes.set_title(title, fontsize=10, color=INK)
        axes.set(xlim=(0, 1.3), xticks=[0, 0.25, 0.5, 0.75, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.hlines(range(len(results)), 0, 1, color=LINE, linewidth=0.5, zorder=0)
        tidy(axes)
        axes.spines["bottom"].set_bounds(0, 1)
    figure.legend(loc="outside lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def confusion_figure(study: Study) -> Figure:
    counts, n_classes = study.overall.confusion, len(study.classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    side = 4 + 0.22 * n_classes
    figure = new_figure(side + 1.5, side, "compressed")
    axes = figure.subplots()
    image = axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="equal" if n_classes <= 6 else "auto")
    size = float(np.clip(110 / n_classes, 6, 10))
    for (actual, predicted), count in np.ndenumerate(counts):
        if count or n_classes <= 6:
            colour = PAPER if shares[actual, predicted] > 0.55 else INK
            axes.text(predicted, actual, str(count), ha="center", va="center", color=colour, fontsize=size)

    names = [shortened(name) for name in study.classes]
    slant: dict[str, Any] = (
        {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if max(map(len, names)) * n_classes > 24 else {}
    )
    axes.set_xticks(range(n_classes), names, fontsize=min(size, 9), **as_typed(), **slant)
    axes.set_yticks(range(n_classes), names, fontsize=min(size, 9), **as_typed())
    axes.set(xlabel="Predicted class", ylabel="Actual class")
    axes.spines[:].set_color(LINE)
    repeats = f", summed over {study.plan.n_repeats} repeats" if study.plan.n_repeats > 1 else ""
    axes.set_title(f"Held-out samples{repeats}", fontsize=10, color=INK)
    figure.colorbar(image, label="Share of the actual class", format=PercentFormatter(1), shrink=0.8)
    return figure


def roc_figure(study: Study) -> Figure:
    """One panel for as many classes as there are distinct colours; a panel each for more."""
    curves, n_classes = study.overall.roc_curves, len(study.classes)
    title = f"Each class against the rest: mean AUC {study.overall.metrics.auc:.3f}"
    if n_classes <= len(CLASS_COLOURS):
        figure = new_figure(8, 4.8, "compressed")
        axes = _roc_axes(figure.subplots())
        lines = [
            axes.plot(curve.false_positive_rate, curve.sensitivity, color=class_colour(label), linewidth=1.8)[0]
            for label, curve in curves.items()
        ]
        entries = [f"{shortened(study.classes[label])} (AUC {curve.auc:.3f})" for label, curve in curves.items()]
        legend = axes.legend(lines, entries, loc="center left", bbox_to_anchor=(1.02, 0.5), frameon=False, fontsize=9)
        for text in legend.get_texts():
            text.set(**as_typed())
        axes.set(xlabel="1 - specificity", ylabel="Sensitivity", aspect="equal")
        axes.set_title(title, fontsize=10, color=INK)
        return figure

    n_rows = round(sqrt(n_classes / 2))  # about twice as wide as high, like a window
    n_columns = ceil(n_classes / n_rows)
    figure = new_figure(1.7 * n_columns, 1.6 * n_rows + 0.6)
    for label, curve in curves.items():
        axes = _roc_axes(figure.add_subplot(n_rows, n_columns, label + 1))
        axes.plot(curve.false_positive_rate, curve.sensitivity, color=class_colour(label), linewidth=1.5)
        axes.set_title(shortened(study.classes[label], 18), fontsize=8, pad=2, **as_typed())
        axes.text(0.98, 0.04, f"AUC {curve.auc:.2f}", ha="right", fontsize=8, color=INK)
        axes.set(xticks=[0, 1], yticks=[0, 1])
        axes.tick_params(labelsize=7, labelleft=label % n_columns == 0, labelbottom=label >= n_classes - n_columns)
    figure.suptitle(title, fontsize=10, color=INK)
    figure.supxlabel("1 - specificity", fontsize=10)
    figure.supylabel("Sensitivity", fontsize=10)
    return figure


def _roc_axes(axes: Axes) -> Axes:
    axes.plot([0, 1], [0, 1], color=LINE, linestyle="--", linewidth=1)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    tidy(axes)
    return axes


def save_figure(figure: Figure, path: Path) -> None:
    """In the format that the name ends with."""
    if (suffix := path.suffix[1:].lower()) not in FORMATS:
        raise refusal(
            "unknown-format",
            f'A figure can\'t be saved as "{path.name}".',
            "End the name in .png, .svg or .pdf.",
        )
    with replacing(path) as temporary:
        figure.savefig(temporary, format=suffix, dpi=DOTS_PER_INCH, bbox_inches="tight")
