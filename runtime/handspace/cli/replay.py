"""`handspace replay`."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from handspace.cli.run_options import PATH, Show, recognition_options, show_options
from handspace.cli.source_options import source_options
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions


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
@show_options
@recognition_options
@source_options
def command(
    path: Path,
    gestures: Literal["detect", "labels", "off"],
    realtime: bool,
    show: Show,
    recognition: Recognition,
    source: SourceOptions,
) -> None:
    """Run a sequence, archive or video through the whole pipeline.

    \b
    handspace replay clip.mp4 --video out.mp4 --out run
    handspace replay sequence.tgz --gestures labels
    """
    from handspace.sources.open import open_source

    options = replace(source, read_poses=recognition.pose != "track")
    with closing(open_source(path, options)) as opened:
        app = show.app(opened, replace(recognition, gestures=gestures))
        show.run(app, opened.info.frame_count, realtime)
