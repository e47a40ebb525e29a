"""A classifier, and the forms that go with it, from a user's own labelled sequences."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from handspace.dataset.labels import label_spans
from handspace.errors import HandspaceError, InputError
from handspace.evaluation.gestures import read_labelled
from handspace.geometry import Array
from handspace.gestures.classifier import FEATURE_COUNT, ShapeClassifier, describe
from handspace.gestures.forms import Form
from handspace.gestures.vocabulary import BY_NUMBER, Shape
from handspace.pipeline.settings import Recognition
from handspace.sources.open import open_source
from handspace.sources.options import SourceOptions
from handspace.training import perceptron
from handspace.training.examples import vary
from handspace.training.footage import glimpses
from handspace.training.onnx_graphs import Layers
from handspace.training.sequences.forms import learn_forms
from handspace.training.sequences.shown import Poses, Shown, joined, poses_of, shown_in
from handspace.training.simulated import joint_examples

_COPIES_A_SHAPE = 2000
_MOST_REFERENCES = 300
_MOST_IDLE = 20_000
_SIMULATED_HANDS = 2500
_UNLIKE = 1.0
"""An unlabelled hand is "other" only if it looks at least this different from every shape."""
_SURE = 0.7
_TILT_DEG, _TURN_DEG = 14.0, 10.0


def watch_sequences(
    training: Sequence[Path], recognition: Recognition, options: SourceOptions
) -> list[Shown]:
    labels, infos = read_labelled(training, options)
    if not any(label.gesture for path in training for label in labels[path]):
        raise InputError(training[0], "labels no gesture, nor does any other training sequence")
    shown, classifier = [], ShapeClassifier()
    frames = sum(infos[path].frame_count or 0 for path in training)
    with tqdm(total=frames, unit=" frames", disable=None, leave=False) as bar:
        for path in training:
            with closing(open_source(path, options)) as source:
                footage = []
                for glimpse in glimpses(source, recognition):
                    footage.append(glimpse)
                    bar.update()
            shown.append(shown_in(footage, label_spans(labels[path]), classifier))
    return shown


def learn(sequences: Sequence[Shown], out: Path, seed: int) -> tuple[list[Form], list[str]]:
    """Also returns what the user should know about classes that will not work well."""
    rng = np.random.default_rng(seed)
    forms, shapes = learn_forms(each for shown in sequences for each in shown.gestures)
    if not forms:
        raise HandspaceError(
            "no hand was found in any labelled gesture; check the labels with `handspace replay "
            "--gestures labels`"
        )
    others = _others([poses for shown in sequences for poses in shown.idle], shapes.values(), rng)
    counts = dict.fromkeys(shapes, _COPIES_A_SHAPE)
    counts[Shape.OTHER] = _COPIES_A_SHAPE * (3 + len(shapes) // 4)
    shapes[Shape.OTHER] = others
    pixels = np.concatenate([_varied(shapes[name], count, rng) for name, count in counts.items()])
    labels = np.repeat(list(map(str, counts)), list(counts.values()))
    inputs = describe(pixels)
    network = perceptron.fit(inputs, labels, (128, 64), 9, seed)
    # The shapes themselves say which side of the hand is seen, so no form asks about the palm.
    perceptron.save(out, network, _undecided(inputs.shape[1]), _undecided(FEATURE_COUNT), forms)
    labelled = {number for shown in sequences for number, _ in shown.gestures}
    unseen = labelled - {form.gesture.number for form in forms}
    doubts = [f"no hand was found in {BY_NUMBER[n].name}; it is left out" for n in sorted(unseen)]
    return forms, doubts + list(_confusions(network, shapes, rng))


def _confusions(network: Any, shapes: dict[str, Poses], rng: Generator) -> Iterator[str]:
    names = list(network.classes_)
    for name, poses in shapes.items():
        chances = network.predict_proba(describe(_varied(poses, 200, rng))).mean(axis=0)
        own, chances[names.index(name)] = chances[names.index(name)], 0
        if name != Shape.OTHER and own < _SURE:
            yield f"the shape of {name} is hard to tell from that of {names[chances.argmax()]}"


def _others(idle: list[Poses], shapes: Iterable[Poses], rng: Generator) -> Poses:
    """Simulated hands of every shape are added, or any unseen shape would pass for a known one."""
    stills = (np.pad(e.pixels, ((0, 0), (0, 1))) for e in joint_examples(_SIMULATED_HANDS, rng))
    others = joined([*idle, poses_of(ShapeClassifier(), ((still, 1.0, None) for still in stills))])
    others = others[rng.permutation(len(others))[:_MOST_IDLE]]
    for shape in shapes:
        looks = rng.permutation(shape.looks)[:_MOST_REFERENCES]
        nearest = np.sort(cdist(others.looks, looks), axis=1)
        # A few misread frames must not clear the ground around them.
        others = others[nearest[:, len(looks) // 20] > _UNLIKE]
    return others


def _varied(poses: Poses, count: int, rng: Generator) -> Array:
    """As seen from a little to one side: few recordings show every angle."""
    landmarks = poses.landmarks[rng.integers(len(poses), size=count)]
    tilts_deg = rng.normal(0, _TILT_DEG, (count, 3)) * (1, 1, 0)
    tilted = landmarks @ Rotation.from_rotvec(tilts_deg, degrees=True).as_matrix()
    return vary(tilted[..., :2], _TURN_DEG, rng)


def _undecided(width: int) -> Layers:
    return [(np.zeros((width, 1)), np.zeros(1))]
