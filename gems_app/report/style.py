"""What all figures have in common."""

from functools import cache
from math import ceil
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.lines import Line2D

from gems_app.report.colours import INK, LINE, MUTED, PAPER, Theme

# Okabe and Ito's colours, which colour-blind readers can tell apart. Their yellow is too faint for lines.
CLASS_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#56B4E9", "#7F7F7F")
WIDE_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")
LONGEST_NAME = 28


def new_figure(width: float, height: float, layout: Literal["constrained", "compressed"] = "constrained") -> Figure:
    return Figure(figsize=(width, height), layout=layout, facecolor=PAPER)


def significance_mark(p: float) -> str:
    return " **" if p < 0.01 else " *" if p < 0.05 else ""


def class_colour(label: int) -> str:
    return CLASS_COLOURS[label % len(CLASS_COLOURS)]


@cache
def as_typed() -> dict[str, Any]:
    """Text properties for a user's names: never mathematics, and in a font that has their script."""
    installed = set(get_font_names())
    return {
        "parse_math": False,
        "fontfamily": ["DejaVu Sans", *(font for font in WIDE_FONTS if font in installed)],
    }


def shortened(name: str, longest: int = LONGEST_NAME) -> str:
    """Cut in the middle, because similar names tend to differ at one of their ends."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}"


def tidy(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(LINE)
    axes.tick_params(color=MUTED, labelcolor=INK, labelsize=9)


def class_legend(figure: Figure, key: dict[str, tuple[str, str]], rows: int = 12) -> None:
    """`key` has a colour and a marker for each name."""
    if len(key) < 2:
        return
    columns = ceil(len(key) / rows)
    handles = [Line2D([], [], color=colour, marker=marker, linestyle="") for colour, marker in key.values()]
    legend = figure.legend(
        handles, ["-"] * len(key), loc="outside right upper", frameon=False, fontsize=8, ncols=columns, handletextpad=0
    )
    # Set afterwards, because a legend drops a name that begins with an underscore.
    for text, name in zip(legend.get_texts(), key, strict=True):
        text.set(text=shortened(name, max(10, 28 // columns)), **as_typed())


def shades(theme: Theme) -> Colormap:
    return LinearSegmentedColormap.from_list("shades", [theme.paper, theme.accent])
