"""`handspace evaluate`."""

import click

from handspace.cli import (
    evaluate_dataset,
    evaluate_emergency,
    evaluate_gestures,
    evaluate_trajectory,
)


@click.group(
    "evaluate",
    commands=[
        evaluate_gestures.command,
        evaluate_trajectory.command,
        evaluate_dataset.command,
        evaluate_emergency.command,
    ],
)
def command() -> None:
    """Score recognition or tracking against the truth."""
