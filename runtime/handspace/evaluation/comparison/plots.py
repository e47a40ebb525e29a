"""A comparison's results as pictures."""

from collections.abc import Sequence
from math import ceil
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from handspace.evaluation.comparison.trials import Result, rank_recognizers, rank_settings
from handspace.evaluation.plots import draw_confusion, save_figure

_LONGEST_LABEL = 16


def write_plots(results: Sequence[Result], folder: Path) -> None:
    """All are at the joints and points of the setting that ranks first."""
    (joints, templates, points), _ = rank_settings(results)[0]
    shown = [r for r in results if (r.condition.joints, r.condition.points) == (joints, points)]
    names = [name for name, _ in rank_recognizers(results)]
    with matplotlib.rc_context({"text.parse_math": False}):  # names have dollar signs
        curves = _curves(shown, names)
        curves.suptitle(f"{joints}, {points} points")
        confusions = _confusions([r for r in shown if r.condition.templates == templates])
        confusions.suptitle(f"{joints}, {points} points, {templates} templates: trials")
        save_figure(curves, folder / "rates_and_times.png")
        save_figure(confusions, folder / "confusion.png")


def _curves(results: Sequence[Result], names: Sequence[str]) -> Figure:
    figure = Figure((11, 4.5), layout="constrained")
    rates, times = figure.subplots(1, 2, sharex=True)
    counts = sorted({result.condition.templates for result in results})
    for name in names:
        own = sorted(
            (r for r in results if r.condition.recognizer == name), key=lambda r: r.condition
        )
        (line,) = rates.plot(counts, [result.rate for result in own], "o-", label=name)
        low, high = np.transpose([result.interval for result in own])
        rates.fill_between(counts, low, high, color=line.get_color(), alpha=0.12, linewidth=0)
        times.plot(counts, [result.median_ms for result in own], "o-")
    rates.set_ylabel("Recognition rate, % (95% interval)")
    times.set(ylabel="Median time, ms", yscale="log")
    times.yaxis.set_major_formatter("{x:g}")
    times.tick_params(axis="y", which="minor", labelleft=False)
    for axes in (rates, times):
        axes.set(xlabel="Templates a class", xscale="log")
        axes.set_xticks(counts, map(str, counts))
        axes.set_xticks([], minor=True)
        axes.grid(alpha=0.3)
    figure.legend(loc="outside right center")
    return figure


def _confusions(results: Sequence[Result]) -> Figure:
    columns = min(len(results), 4)
    rows = ceil(len(results) / columns)
    figure = Figure((5 * columns, 4.8 * rows), layout="constrained")
    for place, result in enumerate(results, 1):
        _draw_confusion(figure.add_subplot(rows, columns, place), result)
    return figure


def _draw_confusion(axes: Axes, result: Result) -> None:
    seen = {label for pair in result.confusion for label in pair if label is not None}
    labels = sorted(seen, key=lambda label: (len(label) if label.isdigit() else 0, label))
    counts = np.array([[result.confusion[t, answer] for answer in (*labels, None)] for t in labels])
    names = [label[:_LONGEST_LABEL] for label in labels]
    draw_confusion(axes, counts, names, [*names, "no answer"])
    title = f"{result.condition.recognizer}: {result.rate:.1f}%"
    axes.set(title=title, xlabel="Answer", ylabel="Truth")
