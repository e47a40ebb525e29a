"""The recipe of the shipped hand-shape classifier."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from handspace.gestures.classifier import MIRROR, describe
from handspace.gestures.forms import STANDARD_FORMS
from handspace.gestures.vocabulary import Shape
from handspace.training import perceptron
from handspace.training.examples import Example, vary
from handspace.training.hagrid import hagrid_examples
from handspace.training.photos import PHOTO_SETS, photo_examples
from handspace.training.simulated import fists_from_behind, joint_examples, rendered_examples

_COPIES = 7
_JOINT_STILLS, _RENDERED_STILLS, _FISTS = 2000, 5100, 700


def rebuild(data_folder: Path, out: Path, seed: int) -> None:
    """`data_folder` holds the public sets that models/hand_shapes.md names."""
    rngs = [np.random.default_rng([seed, part]) for part in range(4)]
    real = [
        e for name in PHOTO_SETS for e in photo_examples(data_folder / "photos" / name, rngs[0])
    ]
    joints = joint_examples(_JOINT_STILLS, rngs[1])
    hagrid = hagrid_examples(data_folder / "skeletons", real + joints)
    rendered = rendered_examples(_RENDERED_STILLS, rngs[2]) + fists_from_behind(_FISTS, rngs[3])
    train(real + joints + hagrid + rendered, out, seed)


def train(examples: Sequence[Example], out: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    copies = list(examples) * _COPIES
    shapes = np.array([str(example.shape) for example in copies])
    # An idle hand is idle at any angle, but most real ones hang down, and that is a useful cue.
    anyhow = (shapes == Shape.OTHER) & (rng.random(len(copies)) < 0.4)
    pixels = vary((copy.pixels for copy in copies), np.where(anyhow, 180.0, 22.0), rng)

    # The shape must not depend on which hand the landmark network takes it for.
    either_hand = np.where(rng.random((len(copies), 1, 1)) < 0.5, pixels * MIRROR, pixels)
    shape_network = perceptron.fit(describe(either_hand), shapes, (192, 96), 12, seed)

    known = np.array([example.palm is not None for example in copies])
    palms = np.array([bool(example.palm) for example in copies])[known]
    # Mirrored, a right palm has the outline of a right hand's back.
    inputs = describe(np.concatenate([pixels[known], pixels[known][palms][::3] * MIRROR]))
    labels = np.append(palms, np.zeros(len(inputs) - len(palms), bool))
    palm = perceptron.layers_of(perceptron.fit(inputs, labels, (64, 32), 9, seed))

    pictured = [e for e in examples if e.features is not None and e.palm is not None]
    skin = perceptron.fit_linear(
        np.array([e.features for e in pictured]), np.array([e.palm for e in pictured])
    )
    perceptron.save(out, shape_network, palm, skin, STANDARD_FORMS)
