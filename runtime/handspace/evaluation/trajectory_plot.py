"""A picture of a trajectory beside the truth."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from handspace.evaluation.plots import save_figure
from handspace.evaluation.trajectory import Comparison
from handspace.geometry import Array


def plot_comparison(comparison: Comparison, path: Path) -> None:
    """The paths along the truth's two widest axes, and the error over time."""
    steps_s = np.diff(comparison.times_s)
    gaps = np.flatnonzero(steps_s > 5 * np.median(steps_s)) + 1

    def broken(values: Array) -> Array:
        """So that no line is drawn across a time without poses."""
        return np.insert(values, gaps, np.nan, axis=0)

    axes, true, estimated = comparison.paths_m()
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    paths, errors = figure.subplots(1, 2)
    paths.plot(*broken(true).T, color="0.5", linestyle="--", label="truth")
    paths.plot(*broken(estimated).T, label="estimate")
    paths.set(xlabel=f"{'xyz'[axes[0]]} (m)", ylabel=f"{'xyz'[axes[1]]} (m)")
    paths.set_aspect("equal", "datalim")
    paths.legend()
    ate_cm = 100 * (comparison.figures()["ate_m"] or 0)
    errors.plot(
        broken(comparison.times_s - comparison.times_s[0]), broken(100 * comparison.errors_m)
    )
    errors.axhline(ate_cm, color="0.5", linestyle="--")
    errors.set(xlabel="time (s)", ylabel="position error (cm)", ylim=(0, None))
    figure.suptitle(f"ATE {ate_cm:.2f} cm, coverage {comparison.coverage:.1%}")
    save_figure(figure, path)
