"""`handspace train --arch`."""

import functools
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from handspace.cli.run_options import Command
from handspace.cli.source_options import not_nan
from handspace.evaluation.gesture_report import RUNS, describe
from handspace.gestures.clips.card import ARCHITECTURES, CLIP_FRAMES, CROP_PX_RANGE
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions

NO_SCORE = "No score: name sequences in test_handgesture.txt, or with --test"
_CHOICES = ("with_depth", "stride", "crop", "width", "epochs")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Video:
    arch: str
    with_depth: bool
    stride: int
    crop: int
    width: float
    epochs: int

    def train(
        self,
        paths: Sequence[Path],
        tests: Sequence[Path],
        out: Path,
        seed: int,
        device: Any,
        options: SourceOptions,
    ) -> None:
        from handspace.evaluation.gestures import score_sequences
        from handspace.training.sequences.split import divide

        training, testing = divide(paths, tests)  # before PyTorch, which loads slowly
        from handspace.training.video.sequences import Recipe, train

        recipe = Recipe(self.width, self.epochs, seed, device)
        trained = train(
            training,
            testing,
            out,
            self.arch,
            self.with_depth,
            self.crop,
            self.stride,
            recipe,
            options,
        )
        click.echo(f"Trained on {trained.clips} clips of {len(training)} sequences")
        click.echo(f"The export's chances are within {trained.export_gap:.1e} of PyTorch's")
        if trained.test_recall is None:
            _log.warning(NO_SCORE)
            return
        click.echo(
            f"Test clips named rightly: {trained.test_recall:.1%}, as the mean of"
            f" {trained.test_classes} classes\n\nOn the test sequences"
        )
        runs = list(RUNS) if self.with_depth else ["colour"]
        recognition = Recognition(device=device, model=out, taught=None)
        click.echo(describe(score_sequences(testing, runs, recognition, options)))


def video_options(command: Command) -> Command:
    """Adds the options, and passes them on as `video: Video | None`."""

    @click.option(
        "--arch",
        type=click.Choice(ARCHITECTURES),
        help="Train this video model on clips of the hands. The next five options are for it.",
    )
    @click.option("--with-depth", is_flag=True, help="Show it depth as well as colour.")
    @click.option(
        "--stride",
        type=click.IntRange(1, CLIP_FRAMES),
        default=4,
        show_default=True,
        metavar="FRAMES",
        help="From one clip to the next, in training and in use.",
    )
    @click.option(
        "--crop",
        type=click.IntRange(*CROP_PX_RANGE),
        default=112,
        show_default=True,
        metavar="PIXELS",
        help="The side of a clip's pictures.",
    )
    @click.option(
        "--width",
        type=click.FloatRange(1 / 32, 1),
        default=1.0,
        show_default=True,
        metavar="SHARE",
        callback=not_nan,
        help="Of each layer's channels. 1 needs a GPU.",
    )
    @click.option("--epochs", type=click.IntRange(1, 1000), default=30, show_default=True)
    @functools.wraps(command)
    def with_video(*, arch: str | None, **rest: Any) -> Any:
        choices = {name: rest.pop(name) for name in _CHOICES}
        if arch:
            return command(video=Video(arch, **choices), **rest)
        context = click.get_current_context()
        for name in _CHOICES:
            if context.get_parameter_source(name) is not ParameterSource.DEFAULT:
                raise click.UsageError(f"--{name.replace('_', '-')} needs --arch")
        return command(video=None, **rest)

    return with_video
