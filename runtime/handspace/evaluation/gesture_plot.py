"""The confusion plot of `evaluate gestures`."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE


def confusion_figure(reports: Mapping[str, Mapping[str, Any]]) -> Figure:
    """A panel for each titled report from `summarise`, over the classes that occur in any."""
    numbers = sorted({row["gesture"] for report in reports.values() for row in report["classes"]})
    names = [f"{number} {BY_NUMBER[number].name}" for number in numbers]
    places = {number: place for place, number in enumerate([*numbers, NO_GESTURE])}
    side_in = 3.2 + 0.17 * len(places)
    figure = Figure((side_in * len(reports), side_in), dpi=120, layout="constrained")
    for panel, (title, report) in enumerate(reports.items(), start=1):
        axes = figure.add_subplot(1, len(reports), panel)
        counts = np.zeros((len(places),) * 2, int)
        for cell in report["confusion"]:
            counts[places[cell["true"]], places[cell["spotted"]]] = cell["count"]
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        # Blue on the diagonal and red off it, where even one mistake must show.
        shades = np.where(np.eye(len(places)), shares, -np.sqrt(shares))
        axes.imshow(np.ma.masked_equal(shades, 0), cmap="RdBu", vmin=-1.2, vmax=1.2)
        for row, column in np.argwhere(counts):
            ink = "white" if abs(shades[row, column]) > 0.65 else "black"
            axes.text(column, row, counts[row, column], ha="center", va="center", size=7, color=ink)
        axes.set_xticks(range(len(places)), [*names, "missed"], rotation=90, size=8)
        axes.set_yticks(range(len(places)), [*names, "no gesture"], size=8)
        axes.set(title=title, xlabel="Command", ylabel="True gesture")
    return figure
