"""`handspace train`."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import click

from handspace.cli.evaluate_emergency import wordless_option
from handspace.cli.run_options import PATH
from handspace.cli.source_options import source_options
from handspace.cli.train_video import NO_SCORE, Video, video_options
from handspace.errors import InputError
from handspace.evaluation.gesture_report import RUNS, describe
from handspace.files import refuse_overwrite, replacing
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions

if TYPE_CHECKING:
    from handspace.gestures.forms import Form

_log = logging.getLogger(__name__)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="DATA...")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The model to write.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@click.option(
    "--test",
    "tests",
    multiple=True,
    type=PATH,
    metavar="PATH",
    help="A sequence or split file to score on and never to train on. May be repeated.",
)
@click.option("--shipped", is_flag=True, help="Rebuild the shipped model from its public data.")
@click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    show_default=True,
    help="Where the networks run.",
)
@click.option("--force", is_flag=True, help="Replace the model if it exists.")
@click.option(
    "--vocabulary",
    type=click.Choice(["gestures", "emergency"]),
    default="gestures",
    show_default=True,
    help="With emergency, DATA is the folder of those words' videos.",
)
@wordless_option
@video_options
@source_options
def command(
    paths: tuple[Path, ...],
    out: Path,
    seed: int,
    tests: tuple[Path, ...],
    shipped: bool,
    device: Literal["auto", "cpu", "cuda"],
    force: bool,
    vocabulary: str,
    wordless: tuple[Path, ...],
    video: Video | None,
    source: SourceOptions,
) -> None:
    """Learn the 40 classes from your own labelled sequences, whatever hand shapes they use.

    DATA is a data set's folder, split files or sequences. Those that test_handgesture.txt names
    are scored, and never trained on. Run the result with --model.

    \b
    handspace train my_data_set --out mine.onnx
    handspace train --shipped data --seed 0 --out hand_shapes.onnx
    """
    if out.is_dir():
        raise InputError(out, "is a folder; name the model's file, such as mine.onnx")
    refuse_overwrite(out, force)
    if sum([shipped, bool(video), vocabulary == "emergency"]) > 1:
        raise click.UsageError("choose one of --shipped, --arch and --vocabulary emergency")
    if vocabulary == "emergency":
        if len(paths) > 1 or tests:
            raise click.UsageError("give one folder and no --test; `evaluate emergency` scores")
        _train_emergency(paths[0], wordless, out, seed)
    elif wordless:
        raise click.UsageError("--wordless needs --vocabulary emergency")
    elif video:
        video.train(paths, tests, out, seed, device, source)
    elif shipped:
        if len(paths) > 1 or tests or not paths[0].is_dir():
            raise click.UsageError("--shipped takes one folder; see models/hand_shapes.md")
        from handspace.training.hand_shapes import rebuild

        rebuild(paths[0], out, seed)
    else:
        recognition = Recognition(device=device, taught=None)
        _train_on_sequences(paths, tests, out, seed, recognition, source)
    click.echo(out)


def _train_emergency(folder: Path, wordless: Sequence[Path], out: Path, seed: int) -> None:
    from handspace.dataset.emergency import read_takes
    from handspace.training.emergency.ours import Learner

    takes = read_takes(folder)
    with replacing(out) as scratch:
        scratch.write_bytes(Learner(takes, wordless, seed).fit(takes))


def _train_on_sequences(
    paths: Sequence[Path],
    tests: Sequence[Path],
    out: Path,
    seed: int,
    recognition: Recognition,
    options: SourceOptions,
) -> None:
    from handspace.evaluation.gestures import read_labelled, score_sequences
    from handspace.training.sequences.learning import learn, watch_sequences
    from handspace.training.sequences.split import divide

    training, testing = divide(paths, tests)
    _, test_infos = read_labelled(testing, options)
    out.parent.mkdir(parents=True, exist_ok=True)  # fails now, rather than after the training
    forms, doubts = learn(watch_sequences(training, recognition, options), out, seed)
    click.echo(f"Sequences trained on: {len(training)}\n" + "\n".join(map(_row, forms)))
    for doubt in doubts:
        _log.warning("Warning: %s", doubt)
    if not testing:
        _log.warning(NO_SCORE)
        return
    runs = ["depth"] if all(info.has_depth for info in test_infos.values()) else list(RUNS)
    summaries = score_sequences(testing, runs, replace(recognition, model=out), options)
    click.echo("\nOn the test sequences\n" + describe(summaries))


def _row(form: "Form") -> str:
    gesture = form.gesture
    motion = f"{gesture.kind} {gesture.direction.name.lower() if gesture.direction else ''}"
    shapes = " + ".join(hand[0] for hand in form.hands)
    return f"{gesture.number:>3} {gesture.name:<15}{motion:<16}{shapes}"
