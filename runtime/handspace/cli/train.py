"""`handspace train`."""

import logging
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from handspace.cli.evaluate_emergency import wordless_option
from handspace.cli.run_options import PATH
from handspace.cli.source_options import source_options
from handspace.cli.train_video import Video, video_options
from handspace.errors import InputError
from handspace.files import refuse_overwrite, replacing
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions

if TYPE_CHECKING:
    from handspace.gestures.forms import Form

log = logging.getLogger(__name__)


@click.command()
@click.argument("paths", nargs=-1, required=True, type=PATH, metavar="DATA...")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The model to write.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True)
@click.option(
    "--test", "tests", multiple=True, type=PATH, metavar="PATH",
    help="A sequence or split file to score on and never to train on. May be repeated.",
)  # fmt: skip
@click.option("--shipped", is_flag=True, help="Rebuild the shipped model from its public data.")
@click.option(
    "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True,
    help="Where the networks run.",
)  # fmt: skip
@click.option("--force", is_flag=True, help="Replace the model if it exists.")
@click.option(
    "--vocabulary", type=click.Choice(["gestures", "emergency"]), default="gestures",
    show_default=True, help="With emergency, DATA is the folder of those words' videos.",
)  # fmt: skip
@wordless_option
@video_options
@source_options
def command(
    paths: tuple[Path, ...], out: Path, seed: int, tests: tuple[Path, ...], shipped: bool,
    device: str, force: bool, vocabulary: str, wordless: tuple[Path, ...], video: Video | None,
    source: SourceOptions,
) -> None:  # fmt: skip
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
        recognition = Recognition(device=device, taught=None)  # type: ignore[arg-type]
        _train_on_sequences(paths, tests, out, seed, recognition, source)
    click.echo(out)


def _train_emergency(folder: Path, wordless: Sequence[Path], out: Path, seed: int) -> None:
    from handspace.dataset.emergency import read_takes
    from handspace.training.emergency.ours import Learner

    takes = read_takes(folder)
    with replacing(out) as scratch:
        scratch.write_bytes(Learner(takes, wordless, seed).fit(takes))


def _train_on_sequences(
    paths: Sequence[Path], tests: Sequence[Path], out: Path, seed: int, recognition: Recognition,
    options: SourceOptions,
) -> None:  # fmt: skip
    from tqdm import tqdm

    from handspace.cli.evaluate_gestures import describe
    from handspace.dataset.labels import label_spans
    from handspace.evaluation.gesture_scores import summarise
    from handspace.evaluation.gestures import checked_labels, score_source
    from handspace.gestures.classifier import ShapeClassifier
    from handspace.sources.open import open_source
    from handspace.training.footage import glimpses
    from handspace.training.sequences import learn
    from handspace.training.sequences_shown import shown_in
    from handspace.training.sequences_split import divide

    training, testing = divide(paths, tests)
    # Every sequence is checked before the slow part begins.
    labels, frames = {}, {}
    for path in (*training, *testing):
        with closing(open_source(path, options)) as opened:
            labels[path], frames[path] = checked_labels(opened), opened.info.frame_count or 0
    classes = {label.gesture for path in training for label in labels[path]} - {0}
    if not classes:
        raise InputError(training[0], "labels no gesture, nor does any other training sequence")
    out.parent.mkdir(parents=True, exist_ok=True)

    shown, classifier = [], ShapeClassifier()
    with tqdm(total=sum(frames.values()), unit=" frames", disable=None, leave=False) as bar:
        for path in training:
            with closing(open_source(path, options)) as opened:
                footage = []
                for glimpse in glimpses(opened, recognition):
                    footage.append(glimpse)
                    bar.update()
            shown.append(shown_in(footage, label_spans(labels[path]), classifier))
        bar.set_description("fitting")
        forms, doubts = learn(shown, out, seed)
        bar.set_description("scoring")
        scores = []
        for path in testing:
            with closing(open_source(path, options)) as opened:
                trained = replace(recognition, model=out)
                scores.append(score_source(opened, labels[path], trained, True, bar.update))

    click.echo(f"Sequences trained on: {len(training)}\n" + "\n".join(map(_row, forms)))
    for doubt in doubts:
        log.warning("Warning: %s", doubt)
    if scores:
        click.echo("\nOn the test sequences\n" + describe({"depth": summarise(scores)}))
    else:
        log.warning("No score: name sequences in test_handgesture.txt, or with --test")


def _row(form: "Form") -> str:
    gesture = form.gesture
    motion = f"{gesture.kind} {gesture.direction.name.lower() if gesture.direction else ''}"
    shapes = " + ".join(hand[0] for hand in form.hands)
    return f"{gesture.number:>3} {gesture.name:<15}{motion:<16}{shapes}"
