"""`handspace demo`."""

from dataclasses import replace
from itertools import count
from pathlib import Path

import click

from handspace.cli.run_options import Show, recognition_options, show_options
from handspace.pipeline.settings import Recognition

_SIZES = {"360p": (640, 360), "540p": (960, 540), "720p": (1280, 720), "1080p": (1920, 1080)}


@click.command()
@click.option("--size", type=click.Choice(list(_SIZES)), default="540p", show_default=True)
@show_options
@recognition_options
def command(size: str, show: Show, recognition: Recognition) -> None:
    """Watch a simulated wearer do all 40 gestures. It needs no camera.

    The gestures are recognised from the pictures, as a real wearer's are: the caption at the top
    says what is meant, and the message at the bottom what was understood. With no window
    and no --video, it writes handspace-demo.mp4, here or in --out.
    """
    from handspace.interaction.config import Config
    from handspace.render.desktop import display_available
    from handspace.simulator.showcase import Showcase

    outputs = show.outputs
    watched = outputs.display == "openxr" or (outputs.window is None and display_available())
    if not (watched or outputs.video):
        video = _unused_video_name(outputs.folder or Path.cwd())
        show = replace(show, outputs=replace(outputs, video=video))
        click.echo(f"There is no window, so the demo goes to {show.outputs.video}", err=True)
    showcase = Showcase(_SIZES[size])
    # The wearer knows only the built-in gestures and their usual commands, and never grabs.
    show = replace(show, config=show.config or Config().without_grabbing())
    app = show.app(showcase.source, recognition=replace(recognition, taught=None))
    app.caption = showcase.caption_at(0)
    app.on_frame(lambda update: setattr(app, "caption", showcase.caption_at(update.frame.time_s)))
    show.run(app)


def _unused_video_name(folder: Path) -> Path:
    names = (f"handspace-demo{f'-{number}' * (number > 1)}.mp4" for number in count(1))
    return next(path for path in map(folder.joinpath, names) if not path.exists())
