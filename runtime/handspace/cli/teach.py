"""`handspace teach`."""

import logging
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from handspace.cli.run_options import PATH, recognition_options
from handspace.cli.source_options import source_options
from handspace.errors import HandspaceError, InputError
from handspace.files import refuse_overwrite, taught_folder
from handspace.pipeline.settings import Recognition
from handspace.sources.options import CameraOptions, SourceOptions

if TYPE_CHECKING:
    from handspace.gestures.taught.lesson import Glimpse, Lesson
    from handspace.gestures.taught.library import TaughtGesture
    from handspace.gestures.vocabulary import Gesture

_log = logging.getLogger(__name__)
_STEPS = "raise your hand, pause, make the gesture, pause, and lower it out of view"


@click.command()
@click.argument("name", required=False)
@click.argument("clips", nargs=-1, type=PATH, metavar="[CLIP]...")
@click.option("--bind", metavar="COMMAND", help="What it does, such as insert; or none.")
@click.option("--camera", metavar="SOURCE", help="With no clips: as for `live`.  [default: zed]")
@click.option(
    "--examples",
    type=click.IntRange(1, 3),
    default=2,
    show_default=True,
    help="How many to take from the camera.",
)
@click.option("--still/--moving", default=None, help="[default: as the first example shows]")
@click.option("--two-hands/--one-hand", default=None, help="[default: as the first example shows]")
@click.option("--list", "listing", is_flag=True, help="List the taught gestures.")
@click.option("--remove", is_flag=True, help="Forget the gesture NAME.")
@click.option("--export", type=PATH, metavar="FILE.json", help="Write NAME to a file, to share it.")
@click.option(
    "--import", "shared", type=PATH, metavar="FILE", help="Add a shared gesture, as NAME if given."
)
@click.option("--force", is_flag=True, help="Replace a gesture or a file that exists.")
@recognition_options
@source_options
def command(
    name: str | None,
    clips: tuple[Path, ...],
    bind: str | None,
    camera: str | None,
    examples: int,
    still: bool | None,
    two_hands: bool | None,
    listing: bool,
    remove: bool,
    export: Path | None,
    shared: Path | None,
    force: bool,
    recognition: Recognition,
    source: SourceOptions,
) -> None:
    """Teach a new gesture, still or moving, from one to three examples.

    For each example: raise your hand, pause, make the gesture, pause, and lower your hand.

    \b
    handspace teach circle --bind insert --camera webcam
    handspace teach tick first.mp4 second.mp4 --bind select_next
    handspace teach tick --bind undo
    handspace teach --list
    """
    from handspace.gestures.taught import library

    if sum(map(bool, (clips, camera, listing, remove, export, shared))) > 1:
        raise click.UsageError(
            "give only one of clips, --camera, --list, --remove, --export, --import"
        )
    folder = recognition.taught or taught_folder()
    if listing:
        taught = library.read_taught(folder)
        for gesture in taught:
            click.echo(_summary(gesture))
        _log.info("%d taught in %s", len(taught), folder)
        return
    if folder.is_file():
        raise InputError(folder, "is a file; to change gestures, --taught must name a folder")
    imported = library.read_gesture(shared) if shared else None
    if name is not None:
        name = library.clean_name(name)
    elif imported:
        name = imported.name
    else:
        raise click.UsageError("give the gesture's NAME")
    if imported and not bind:
        bind = imported.command  # so that it is checked too
    bound = _command_named(bind) if bind else None
    path = library.file_for(folder, name)
    if (remove or export) and not path.exists():
        raise HandspaceError(f"no gesture is called {name}; see `handspace teach --list`")
    if remove:
        path.unlink()
        click.echo(f"Removed {name}")
        return

    if export:
        refuse_overwrite(export, force)
        gesture, path = library.read_gesture(path), export
    elif bind and path.exists() and not (clips or camera or imported or force):
        gesture = library.read_gesture(path)
    else:
        others = _room_for(name, path, force)
        if imported:
            gesture, built_in = replace(imported, name=name), []
        else:
            lesson = _new_lesson(recognition, two_hands, still)
            reading = replace(source, read_poses=recognition.pose != "track")
            if clips:
                _watch_clips(lesson, clips, recognition, reading)
            else:
                _watch_camera(lesson, camera or "zed", examples, recognition, reading)
            gesture = library.TaughtGesture(name, _command_in(path), tuple(lesson.samples))
            built_in = lesson.built_in
        _warn_of_collisions(gesture, others, built_in)
    if bind:
        gesture = replace(gesture, command=bound)
    library.write_gesture(path, gesture)
    click.echo(f"{_summary(gesture)}\n{path}")


def _summary(gesture: "TaughtGesture") -> str:
    count = len(gesture.samples)
    examples = "1 example" if count == 1 else f"{count} examples"
    does = f"runs {gesture.command}" if gesture.command else "bound to no command"
    return f"{gesture.name}: {gesture.how}, {examples}, {does}"


def _command_in(path: Path) -> str | None:
    """A gesture that is taught again keeps its command."""
    from handspace.gestures.taught.library import read_gesture

    try:
        return read_gesture(path).command
    except InputError:  # it is new, or damaged
        return None


def _command_named(typed: str) -> str | None:
    from handspace.gestures.taught.library import as_word
    from handspace.interaction.commands import COMMANDS

    if (word := as_word(typed)) not in (*COMMANDS, "none"):
        raise HandspaceError(f"{typed!r} is no command; choose from {', '.join(COMMANDS)}, none")
    return None if word == "none" else word


def _room_for(name: str, path: Path, force: bool) -> list["TaughtGesture"]:
    """The other gestures, once it is sure that this one may join them."""
    from handspace.gestures.taught.library import MAX_GESTURES, read_taught

    refuse_overwrite(path, force)
    others = read_taught(path.parent, but=path)
    if len(others) >= MAX_GESTURES:
        raise InputError(path.parent, f"holds {MAX_GESTURES} gestures; remove one to add {name}")
    return others


def _warn_of_collisions(
    gesture: "TaughtGesture", others: list["TaughtGesture"], built_in: list["Gesture"]
) -> None:
    from handspace.gestures.taught.collisions import warnings_about

    for warning in warnings_about(gesture, others, built_in):
        _log.warning("Warning: %s", warning)


def _new_lesson(recognition: Recognition, two_hands: bool | None, still: bool | None) -> "Lesson":
    from handspace.gestures.classifier import ShapeClassifier
    from handspace.gestures.taught.lesson import Expected, Lesson

    hands = {None: None, False: 1, True: 2}[two_hands]
    return Lesson(ShapeClassifier(recognition.model), Expected(hands, still))


def _watch_clips(
    lesson: "Lesson", clips: tuple[Path, ...], recognition: Recognition, options: SourceOptions
) -> None:
    from tqdm import tqdm

    from handspace.gestures.taught.lesson import LONGEST_TAKE_S
    from handspace.gestures.taught.library import MAX_EXAMPLES
    from handspace.sources.open import open_source
    from handspace.training.footage import glimpses

    if len(clips) > MAX_EXAMPLES:
        raise click.UsageError(f"give at most {MAX_EXAMPLES} clips, each of one example")
    for clip in clips:
        with closing(open_source(clip, options)) as opened:
            count = opened.info.frame_count
            if (count or 0) > LONGEST_TAKE_S * opened.info.fps:
                raise InputError(clip, f"is over {LONGEST_TAKE_S:.0f} s; trim it to one example")
            take = tqdm(glimpses(opened, recognition), clip.name, count, leave=False, disable=None)
            lesson.add(list(take), str(clip))


def _watch_camera(
    lesson: "Lesson", camera: str, count: int, recognition: Recognition, options: SourceOptions
) -> None:
    from tqdm import tqdm

    from handspace.gestures.taught.lesson import takes
    from handspace.sources.cameras import open_camera
    from handspace.training.footage import glimpses

    def reported(glimpse: "Glimpse") -> "Glimpse":
        status.set_description_str(f"Hands in view: {len(glimpse.hands)}")
        return glimpse

    with (
        closing(open_camera(camera, CameraOptions(fps=30), options)) as opened,
        closing(glimpses(opened, recognition)) as footage,
        tqdm(bar_format="{desc}", leave=False, disable=None) as status,
    ):
        stream = takes(map(reported, footage))
        bell = "" if status.disable else "\a"  # a wearer cannot see the terminal
        while (number := len(lesson.samples) + 1) <= count:
            status.write(f"{bell}Example {number} of {count}: {_STEPS}", sys.stderr)
            if (take := next(stream, None)) is None:
                raise InputError(camera, f"ended before example {number}; ask for fewer --examples")
            try:
                lesson.add(take, "That one")
            except InputError as error:
                status.write(f"{bell}That one {error.problem}", sys.stderr)
