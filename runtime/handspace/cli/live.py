"""`handspace live`."""

import click

from handspace.cli.run_options import (
    Show,
    camera_options,
    recognition_options,
    show_options,
    vocabulary_option,
)
from handspace.cli.source_options import source_options
from handspace.pipeline.settings import Recognition
from handspace.sources.options import CameraOptions, SourceOptions


@click.command()
@click.argument("name", metavar="[SOURCE]", default="zed")
@camera_options(usual_fps=CameraOptions.fps)
@show_options
@recognition_options
@vocabulary_option
@source_options
def command(
    name: str, camera: CameraOptions, show: Show, recognition: Recognition, source: SourceOptions
) -> None:
    """Wear it: run from a camera, in real time. H shows the help, and Esc quits.

    \b
    SOURCE is one of
      zed (the default), zed:SERIAL, zed://HOST[:PORT] or FILE.svo2, through the ZED SDK
      zed-usb[:N|:FILE]  a ZED without its SDK or an NVIDIA card
      webcam[:N|:FILE]   a camera that faces you
      sim                a simulated wearer, whom you drive with the keyboard and mouse
    """
    show.run(show.app(name, recognition=recognition, camera=camera, reading=source), realtime=True)
