"""`handspace evaluate trajectory`."""

import json
from pathlib import Path

import click

from handspace.cli.plot_option import plot_option
from handspace.cli.run_options import PATH
from handspace.cli.source_options import not_nan


@click.command("trajectory")
@click.argument("estimate", type=PATH)
@click.argument("truth", type=PATH)
@click.option("--scale", is_flag=True, help="Fit a scale too, for an estimate made without depth.")
@click.option(
    "--max-gap",
    type=click.FloatRange(0, 10),
    default=0.01,
    show_default=True,
    metavar="SECONDS",
    callback=not_nan,
    help="How far apart in time two poses may be and still pair.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@plot_option("both paths and the error")
def command(
    estimate: Path, truth: Path, scale: bool, max_gap: float, as_json: bool, plot: Path | None
) -> None:
    """Score a TUM trajectory: ATE, drift over a second, and coverage.

    TRUTH is another trajectory, or a sequence that has a groundtruth.txt.
    """
    from handspace.dataset.trajectory import read_trajectory
    from handspace.evaluation.trajectory import compare, read_truth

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
