"""What the plots share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from handspace.files import replacing
from handspace.geometry import Array

_DARK_SHADE = 0.65


def save_figure(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=120)


def draw_confusion(axes: Axes, counts: Array, rows: Sequence[str], columns: Sequence[str]) -> None:
    """Each row is shaded by its shares: blue on the diagonal, and red off it."""
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    shades = np.where(np.eye(*counts.shape), shares, -np.sqrt(shares))  # even one mistake must show
    axes.imshow(np.ma.masked_equal(shades, 0), cmap="RdBu", vmin=-1.2, vmax=1.2)
    for row, column in np.argwhere(counts):
        ink = "white" if abs(shades[row, column]) > _DARK_SHADE else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", size=7, color=ink)
    axes.set_xticks(range(len(columns)), columns, rotation=90, size=8)
    axes.set_yticks(range(len(rows)), rows, size=8)
