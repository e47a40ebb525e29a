"""`handspace simulate`."""

import logging
import re
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click

from handspace.cli.source_options import not_nan, source_options
from handspace.errors import InputError
from handspace.gestures.vocabulary import NO_GESTURE
from handspace.sources.options import SourceOptions

_SIDE_PX = (64, 4096)
_log = logging.getLogger(__name__)


def _size(_: click.Context, __: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    sides = re.fullmatch(r"\s*(\d{1,6})\s*[xX\N{MULTIPLICATION SIGN}]\s*(\d{1,6})\s*", text)
    if not sides or not all(_SIDE_PX[0] <= int(side) <= _SIDE_PX[1] for side in sides.groups()):
        raise click.BadParameter(
            "write it like 1280x720, each side from {} to {}".format(*_SIDE_PX)
        )
    return int(sides[1]), int(sides[2])


@click.command("simulate")
@click.argument("out", type=click.Path(path_type=Path))
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    show_default=True,
    help="Chooses the person, the room and the light.",
)
@click.option(
    "--script",
    default="all",
    show_default=True,
    metavar="all|idle|1,7,22",
    help="What the wearer does. Gestures may be named, and 0 is a spell of idling.",
)
@click.option(
    "--seconds",
    type=click.FloatRange(0, 3600, min_open=True),
    callback=not_nan,
    help="Cut the script short here, or idle until then.",
)
@click.option(
    "--size", callback=_size, metavar="WxH", help="[default: 640x360, or the background's]"
)
@click.option(
    "--fps",
    type=click.FloatRange(1, 120),
    callback=not_nan,
    help="[default: 30; a background keeps its own]",
)
@click.option(
    "--light", type=click.Choice(["day", "artificial", "dim"]), help="[default: by the seed]"
)
@click.option("--walking/--standing", default=None, help="[default: by the seed]")
@click.option(
    "--background",
    type=click.Path(path_type=Path),
    metavar="SEQUENCE",
    help="Put the hands into this RGB-D recording, in place of a room.",
)
@source_options
@click.option("--force", is_flag=True, help="Replace a sequence that is already at OUT.")
def command(
    out: Path,
    seed: int,
    script: str,
    seconds: float | None,
    size: tuple[int, int] | None,
    fps: float | None,
    light: str | None,
    walking: bool | None,
    background: Path | None,
    source: SourceOptions,
    force: bool,
) -> None:
    """Write a labelled sequence of a simulated wearer, to a folder or a .tgz.

    \b
      handspace simulate all40 --seed 3
      handspace simulate quiet --script idle --seconds 60
    """
    from tqdm import tqdm

    from handspace.ahead import ahead
    from handspace.dataset.layout import LabelOrigin
    from handspace.dataset.writer import SequenceWriter
    from handspace.simulator.backdrop import BackdropSource
    from handspace.simulator.body import Style
    from handspace.simulator.lighting import Light
    from handspace.simulator.source import Setting, SimulatedSource
    from handspace.simulator.wearer import Wearer, parse_script
    from handspace.sources.open import open_source
    from handspace.sources.sequence import SequenceSource

    if background and (fps or walking is not None):
        raise click.UsageError("a background brings its own frame rate and its own motion")
    numbers, style = parse_script(script), Style.sample(seed)
    if background:
        style = replace(style, walking=False, head_motion=0.0)
    elif walking is not None:
        style = replace(style, walking=walking)
    wearer = Wearer(seed, numbers, seconds, style)
    wanted = sum(number != NO_GESTURE for number in numbers)
    if len(wearer.spans) < wanted:
        _log.warning("%g s hold only %d of the %d gestures", seconds, len(wearer.spans), wanted)

    with ExitStack() as stack:
        simulated: SimulatedSource
        if background:
            recording = stack.enter_context(closing(open_source(background, source)))
            if not (isinstance(recording, SequenceSource) and recording.info.has_depth):
                raise InputError(background, "has no depth; --background needs an RGB-D sequence")
            if background.resolve().is_relative_to(out.resolve()):
                raise InputError(out, "holds the background; choose another name")
            setting = Setting.sample(seed, Light(light or Light.DAY))
            simulated = BackdropSource(wearer, setting, recording, size)
        else:
            lit = Light(light) if light else None
            simulated = SimulatedSource.of(wearer, size or (640, 360), fps or 30.0, lit)
        info = simulated.info
        shots = stack.enter_context(closing(ahead(simulated.with_truth(), "simulator")))
        first = next(shots)  # so that nothing is replaced if there is no GL
        writer = stack.enter_context(
            SequenceWriter(out, info.camera, info.fps, LabelOrigin.SIMULATED, force=force)
        )
        progress = tqdm(chain([first], shots), total=info.frame_count, unit="frame", disable=None)
        for frame, truth in progress:
            writer.write(frame, truth.moment.label, truth.box)
    click.echo(f"{out}: {writer.frames} frames, {len(wearer.spans)} gestures")
