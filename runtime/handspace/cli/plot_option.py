"""The `--plot` of the commands that score."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from handspace.cli.run_options import Command
from handspace.errors import InputError
from handspace.files import refuse_overwrite


def plot_option(subject: str) -> Callable[[Command], Command]:
    """Adds `--plot` and `--force`, and passes on `plot` if it may be written."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--plot",
            type=click.Path(dir_okay=False, path_type=Path),
            metavar="FILE",
            help=f"Draw {subject}, as .png, .svg or .pdf.",
        )
        @click.option("--force", is_flag=True, help="Replace the plot if it exists.")
        @functools.wraps(command)
        def with_plot(*, plot: Path | None, force: bool, **rest: Any) -> Any:
            if plot:
                if plot.suffix.lower() not in (".png", ".svg", ".pdf"):
                    raise InputError(plot, "a plot's name must end in .png, .svg or .pdf")
                refuse_overwrite(plot, force)
            return command(plot=plot, **rest)

        return with_plot

    return decorate
