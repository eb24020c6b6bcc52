"""One look for every figure and table, with one colour for each method and region."""

from collections.abc import Iterable
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION = "#0072B2", "#E69F00", "#009E73", "#D55E00"
SKY, PURPLE, GREY, BLACK = "#56B4E9", "#CC79A7", "#999999", "#222222"
PALETTE = [BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, GREY, BLACK]
PALE = "#BFE0F5"  # a ground for black text

# Methods of different papers share a colour, since they never share a figure.
COLOURS = {
    "Global": GREY,
    "CLRS": VERMILION,
    "DLLRS": ORANGE,
    "FADLLRS": BLUE,
    "Algorithm 1": SKY,
    "Algorithm 2": PURPLE,
    "Q-MDRA": VERMILION,
    "MDRAUCE": ORANGE,
    "MDRAUDD": BLUE,
    "QGARA-FS": PURPLE,
    "lrs": GREEN,
    "minimum": BLACK,
    "positive": BLUE,
    "boundary": ORANGE,
    "negative": "#CCCCCC",
}
WIDTH = 9.0  # inches: a figure as wide as the page


def apply() -> None:
    """Set the look, whatever the user's own style. Frames show whole, so nbval sees every cell."""
    plt.style.use(["default", Path(__file__).with_suffix(".mplstyle")])
    plt.rc("axes", prop_cycle=plt.cycler(color=PALETTE))
    for limit in ("max_rows", "max_columns", "max_colwidth", "max_seq_items"):
        pd.set_option(f"display.{limit}", None)
    pd.set_option("display.width", 200)


def panels(
    titles: Iterable[str],
    columns: int = 3,
    *,
    xlabel: str = "",
    ylabel: str = "",
    height: float = 2.3,
    **subplots: Any,
) -> tuple[Figure, dict[str, Axes]]:
    """A grid with a titled panel for each table, `height` inches a row. Draw, then call `legend`.

    >>> figure, axes = panels(["wine", "sonar"], xlabel="rows", ylabel="time (s)", sharey=True)
    >>> list(axes)
    ['wine', 'sonar']
    >>> plt.close(figure)
    """
    titles = list(titles)
    columns = max(1, min(columns, len(titles)))
    rows = max(1, ceil(len(titles) / columns))
    size = (min(WIDTH, 4.5 * columns), height * rows + 0.7)
    figure, grid = plt.subplots(rows, columns, figsize=size, squeeze=False, **subplots)
    for place, panel in enumerate(grid.flat):
        if place >= len(titles):
            panel.remove()
            continue
        panel.set_title(titles[place])
        if place + columns >= len(titles):  # the lowest of its column, even in a ragged grid
            panel.tick_params(labelbottom=True)
    figure.supxlabel(xlabel)
    figure.supylabel(ylabel)
    return figure, dict(zip(titles, grid.flat, strict=False))


def legend(figure: Figure, columns: int = 6, **options: Any) -> None:
    """Replace the panels' legends by one above them all, where it covers nothing."""
    entries: dict[str, Any] = {}
    for panel in figure.axes:
        handles, labels = panel.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
        if own := panel.get_legend():
            own.remove()
    figure.legend(entries.values(), entries, loc="outside upper center", ncols=columns, **options)
