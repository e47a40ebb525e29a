"""`handspace evaluate`"""

import click

from handspace.cli import evaluate_gestures, evaluate_trajectory


@click.group("evaluate", commands=[evaluate_gestures.command, evaluate_trajectory.command])
def command() -> None:
    """Score recognition or tracking against the truth."""
