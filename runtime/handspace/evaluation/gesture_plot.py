"""The confusion plot of `evaluate gestures`."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from handspace.evaluation.gesture_report import RUNS, Summaries
from handspace.evaluation.plots import draw_confusion, save_figure
from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE


def plot_confusion(summaries: Summaries, path: Path) -> None:
    """A panel for each run, over the classes that occur in any."""
    numbers = sorted({row["gesture"] for each in summaries.values() for row in each["classes"]})
    names = [f"{number} {BY_NUMBER[number].name}" for number in numbers]
    places = {number: place for place, number in enumerate([*numbers, NO_GESTURE])}
    side_in = 3.2 + 0.17 * len(places)
    figure = Figure((side_in * len(summaries), side_in), layout="constrained")
    for panel, (run, summary) in enumerate(summaries.items(), start=1):
        counts = np.zeros((len(places), len(places)), int)
        for cell in summary["confusion"]:
            counts[places[cell["true"]], places[cell["spotted"]]] = cell["count"]
        axes = figure.add_subplot(1, len(summaries), panel)
        draw_confusion(axes, counts, [*names, "no gesture"], [*names, "missed"])
        axes.set(title=RUNS[run], xlabel="Command", ylabel="True gesture")
    save_figure(figure, path)
