"""`handspace replay`."""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import click
from click.core import ParameterSource

from handspace.cli.run_options import PATH, Show, recognition_options, show_options
from handspace.cli.source_options import source_options
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions

_RECORDED_OPTIONS = (
    "realtime",
    "gestures",
    "pose",
    "hands",
    "taught",
    "scene",
    "objects",
    "config",
)


@click.command()
@click.argument("path", type=PATH)
@click.option(
    "--gestures", type=click.Choice(["detect", "labels", "off"]), default="detect",
    show_default=True, help="Recognise gestures, take them from the sequence's labels, or neither.",
)  # fmt: skip
@click.option(
    "--realtime", is_flag=True,
    help="Run at the camera's pace through the live threads, dropping frames as they would.",
)  # fmt: skip
@click.option(
    "--as-recorded", is_flag=True,
    help="Repeat the live run that made this recording, frame for frame and key for key.",
)  # fmt: skip
@show_options
@recognition_options
@source_options
def command(
    path: Path,
    gestures: Literal["detect", "labels", "off"],
    realtime: bool,
    as_recorded: bool,
    show: Show,
    recognition: Recognition,
    source: SourceOptions,
) -> None:
    """Run a sequence, archive or video through the whole pipeline.

    \b
    handspace replay clip.mp4 --video out.mp4 --out run
    handspace replay sequence.tgz --gestures labels
    handspace replay take --as-recorded
    """
    context = click.get_current_context()
    for option in context.command.params if as_recorded else ():
        typed = context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE
        if typed and option.name in _RECORDED_OPTIONS:
            raise click.UsageError(f"--as-recorded has its own settings; omit {option.opts[0]}")
    recognition = replace(recognition, gestures=gestures)
    app = show.app(path, recognition=recognition, reading=source, as_recorded=as_recorded)
    show.run(app, realtime)
