"""From labelled sequences to a video model's file."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from handspace.errors import InputError
from handspace.evaluation.gestures import read_labelled
from handspace.gestures.clips.card import Card
from handspace.gestures.vocabulary import NO_GESTURE
from handspace.sources.options import SourceOptions
from handspace.sources.sequence import SequenceSource
from handspace.training.video.clips import Clips
from handspace.training.video.trainer import Recipe, choose_device, export, fit, mean_recall


@dataclass(frozen=True)
class Trained:
    clips: int
    export_gap: float
    test_recall: float | None
    """The mean over the test clips' classes. A guess would score one over their number."""
    test_classes: int


def train(
    training: Sequence[Path],
    testing: Sequence[Path],
    out: Path,
    architecture: str,
    with_depth: bool,
    crop_px: int,
    stride: int,
    recipe: Recipe,
    options: SourceOptions,
) -> Trained:
    choose_device(recipe.device)
    labels, infos = read_labelled([*training, *testing], options)
    for path, info in infos.items():
        if with_depth and not (info.has_depth or _has_relative_depth(path, options)):
            raise InputError(path, "has no depth; leave out this sequence, or --with-depth")
        if path in training and not any(label.box for label in labels[path]):
            raise InputError(path, "its labels have no boxes, which place the crops; add them")
    classes = sorted({label.gesture for path in training for label in labels[path]} | {NO_GESTURE})
    card = Card(architecture, classes, with_depth, crop_px, infos[training[0]].fps, stride)
    out.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as opened:
        learned, held_out = (opened.enter_context(closing(Clips(card))) for _ in range(2))
        frames = sum(info.frame_count or 0 for info in infos.values())
        with tqdm(total=frames, unit=" frames", disable=None, leave=False) as bar:
            for path in labels:
                with closing(SequenceSource(path, options)) as source:
                    (held_out if path in testing else learned).add(source, labels[path], bar.update)
        if not any(learned.states):
            raise InputError(training[0], "no clip of the training sequences shows a gesture")
        network = fit(card, learned, recipe)
        recall = mean_recall(network, held_out) if held_out.states else None
        gap = export(network, card, learned, out)
        return Trained(len(learned.states), gap, recall, len(set(held_out.states)))


def _has_relative_depth(path: Path, options: SourceOptions) -> bool:
    with closing(SequenceSource(path, options)) as source:
        return next(iter(source)).relative_depth is not None
