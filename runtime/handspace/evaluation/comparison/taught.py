"""A wearer's taught gestures as a data set."""

import logging
from pathlib import Path

import numpy as np

from handspace.dataset.skeleton_set import PALM_AND_TIPS_OF_21, Sample, SkeletonSet
from handspace.errors import InputError
from handspace.gestures.taught.library import read_taught

_log = logging.getLogger(__name__)


def taught_set(path: Path) -> SkeletonSet:
    """Where some gestures have two hands, a lone hand is given twice."""
    gestures = []
    for gesture in read_taught(path):
        if gesture.still:
            _log.warning("Leaving out %s: the published recognizers need motion.", gesture.name)
        elif len(gesture.examples) < 2:
            _log.warning("Leaving out %s: a trial needs two examples.", gesture.name)
        else:
            gestures.append(gesture)
    if len(gestures) < 2:
        raise InputError(path, "needs two moving gestures with two examples each; teach more")
    hands = max(gesture.hands for gesture in gestures)
    samples = [
        Sample(
            f"{gesture.name}/{number}",
            gesture.name,
            "wearer",
            np.tile(frames, (1, hands // gesture.hands, 1)),
        )
        for gesture in gestures
        for number, frames in enumerate(gesture.examples, 1)
    ]
    return SkeletonSet(path, samples, PALM_AND_TIPS_OF_21, hands)
