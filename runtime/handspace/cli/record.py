"""`handspace record`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from handspace.cli.run_options import PATH, Show, camera_options, recognition_options, show_options
from handspace.cli.source_options import source_options
from handspace.pipeline.settings import Recognition
from handspace.sources.options import CameraOptions, SourceOptions

if TYPE_CHECKING:
    from handspace.pipeline.guide import Guide


@click.command()
@click.argument("recording", metavar="OUT", type=PATH)
@click.option(
    "--source", "name", default="zed", show_default=True, metavar="SOURCE",
    help="Any source of `handspace live`.",
)  # fmt: skip
@click.option(
    "--guided", is_flag=True, help="Prompt the gestures in random order, and label by the prompts."
)
@click.option("--script", metavar="all|1,7,22", help="The classes that --guided prompts.")
@click.option("--seed", type=int, metavar="N", help="Fixes the order of the prompts.")
@click.option(
    "--split", type=click.Choice(["train", "test"]),
    help="List the sequence in this split's file beside it.  [default: train, if guided]",
)  # fmt: skip
@camera_options(usual_fps=30)
@show_options
@recognition_options
@source_options
def command(
    recording: Path, name: str, guided: bool, script: str | None, seed: int | None,
    split: Literal["train", "test"] | None, camera: CameraOptions, show: Show,
    recognition: Recognition, source: SourceOptions,
) -> None:  # fmt: skip
    """Run live, and save a VOEDH sequence as the folder or .tgz OUT.

    OUT is never replaced, not even with --force.

    \b
    handspace record take
    handspace record data/anna_1.tgz --guided --split test
    """
    if not guided and (script or seed is not None):
        raise click.UsageError("--script and --seed need --guided")

    from handspace.dataset.splits import add_to_split

    guide = _guide(script, seed) if guided else None
    if guided:  # the wearer should not erase the scene, or cover the prompts with the help
        recognition, split = replace(recognition, gestures="off"), split or "train"
    show = replace(show, outputs=replace(show.outputs, recording=recording))
    app = show.app(name, recognition=recognition, camera=camera, reading=source, guide=guide)
    is_new = not (recording.is_file() or any(recording.glob("*")))
    try:
        show.run(app)
    finally:
        if split and is_new and recording.exists():
            add_to_split(recording, split)


def _guide(script: str | None, seed: int | None) -> "Guide":
    from handspace.gestures.vocabulary import BY_NUMBER
    from handspace.pipeline.guide import Guide
    from handspace.simulator.wearer import parse_script

    gestures = [BY_NUMBER[number] for number in parse_script(script or "all") if number]
    if not gestures:
        raise click.UsageError("--script names no gesture")
    return Guide(gestures, seed)
