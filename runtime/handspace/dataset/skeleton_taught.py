"""The examples in a file of taught gestures, as a data set."""

from pathlib import Path

import numpy as np

from handspace.dataset.rows import TextFile
from handspace.dataset.skeleton_files import parse_json
from handspace.dataset.skeleton_set import PALM_AND_TIPS_OF_21, Sample, SkeletonSet
from handspace.errors import InputError

VERSION = 1
_HAND_JOINTS = 21


def read_taught(path: Path) -> SkeletonSet:
    """Where some gestures have two hands, a lone hand is given twice."""
    document = parse_json(TextFile.read(path))
    try:
        if (version := document["version"]) != VERSION:
            raise InputError(path, f"has version {version!r}, not {VERSION}; upgrade Handspace")
        examples = [
            (str(gesture["name"]), number, np.array(example["joints_m"], np.float64))
            for gesture in document["gestures"]
            for number, example in enumerate(gesture["examples"], 1)
        ]
    except (KeyError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            path, "is not a file of taught gestures; for SHREC2019, give the whole folder or zip"
        ) from error
    for label, number, frames in examples:
        if frames.size and frames.shape[1:] not in ((_HAND_JOINTS, 3), (2 * _HAND_JOINTS, 3)):
            raise InputError(path, f"example {number} of {label!r} needs 21 or 42 joints a frame")
    joints = max((frames.shape[1] for *_, frames in examples if frames.size), default=_HAND_JOINTS)
    samples = [
        Sample(f"{label}/{number}", label, "wearer", _widened(frames, joints))
        for label, number, frames in examples
    ]
    return SkeletonSet(path, samples, PALM_AND_TIPS_OF_21, hands=joints // _HAND_JOINTS)


def _widened(frames: np.ndarray, joints: int) -> np.ndarray:
    if not frames.size:
        return np.empty((0, joints, 3))
    return np.tile(frames, (1, joints // frames.shape[1], 1))
