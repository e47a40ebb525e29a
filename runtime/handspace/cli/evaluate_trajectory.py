"""`handspace evaluate trajectory`"""

import json
from pathlib import Path

import click

from handspace.errors import InputError
from handspace.files import refuse_overwrite


@click.command("trajectory")
@click.argument("estimate", type=click.Path(path_type=Path))
@click.argument("truth", type=click.Path(path_type=Path))
@click.option("--scale", is_flag=True, help="Fit a scale too, for an estimate made without depth.")
@click.option(
    "--max-gap", type=click.FloatRange(0, 10), default=0.01, show_default=True, metavar="SECONDS",
    help="How far apart in time two poses may be and still pair.",
)  # fmt: skip
@click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE",
    help="Draw both paths and the error, as .png, .svg or .pdf.",
)  # fmt: skip
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option("--force", is_flag=True, help="Replace the plot if it exists.")
def command(
    estimate: Path, truth: Path, scale: bool, max_gap: float, plot: Path | None, as_json: bool,
    force: bool,
) -> None:  # fmt: skip
    """Score a TUM trajectory: ATE, drift over a second, and coverage.

    TRUTH is another trajectory, or a sequence that has a groundtruth.txt.
    """
    from handspace.dataset.trajectory import read_trajectory
    from handspace.evaluation.trajectory import compare, read_truth

    if plot:
        if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
            raise InputError(plot, "a plot's name must end in .png, .svg or .pdf")
        refuse_overwrite(plot, force)
    comparison = compare(read_trajectory(estimate), *read_truth(truth), scale, max_gap)
    if plot:
        from handspace.evaluation.trajectory_plot import plot_comparison

        plot_comparison(comparison, plot)
    figures = comparison.figures()
    if as_json:
        click.echo(json.dumps(figures))
        return
    for name, value in figures.items():
        text = "n/a" if value is None else f"{value:.6f}" if isinstance(value, float) else value
        click.echo(f"{name:<12} {text}")
