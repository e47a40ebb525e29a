"""ORB features, which recognise a place when there is no pose to start from."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from handspace.geometry import Array, Camera, Pose, make_pose
from handspace.kernels import kernel
from handspace.tracking.samples import edge_depth

FEATURE_COUNT = 300
MAX_DIFFERING_BITS = 50
MIN_MATCHES = 8
_WORD_BITS = 13


@dataclass(frozen=True, eq=False)
class Features:
    pixels: Array
    points_in_camera: Array
    """Zero where there is no depth."""
    descriptors: Array


def find_features(camera: Camera, grey: Array, depth_m: Array) -> Features:
    orb = cv2.ORB.create(
        FEATURE_COUNT, scaleFactor=1.4, nlevels=3, edgeThreshold=16,
        scoreType=cv2.ORB_FAST_SCORE, fastThreshold=12,
    )  # fmt: skip
    usable = cv2.resize((depth_m >= 0).astype(np.uint8) * 255, grey.shape[::-1])
    brightened = cv2.convertScaleAbs(grey, alpha=max(1, 90 / (cv2.mean(grey)[0] + 1)))
    corners, descriptors = orb.detectAndCompute(brightened, usable)
    if not corners:
        return Features(np.empty((0, 2)), np.empty((0, 3)), np.empty((0, 32), np.uint8))
    pixels = np.array(cv2.KeyPoint.convert(corners), float)
    x, y = np.rint(pixels).astype(int).T
    return Features(pixels, camera.unproject(pixels, edge_depth(depth_m)[y, x]), descriptors)


def count_matches(query: Features, places: Sequence[Features]) -> Array:
    """For each place, about how many of its features look like one of the query's."""
    starts = np.cumsum([0, *(len(place.descriptors) for place in places)])
    stored = np.concatenate([query.descriptors[:0], *(place.descriptors for place in places)])
    return _vote(query.descriptors.view(np.uint64), stored.view(np.uint64), starts)


def camera_from_place(camera: Camera, query: Features, place: Features) -> Pose | None:
    """A rough pose from matched features. It is a guess until alignment confirms it."""
    with_depth = np.flatnonzero(place.points_in_camera[:, 2])
    if min(len(with_depth), len(query.pixels)) < MIN_MATCHES:
        return None
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(
        place.descriptors[with_depth], query.descriptors, k=2
    )
    matches = [
        (with_depth[best.queryIdx], best.trainIdx)
        for best, second in pairs
        if best.distance < min(1.3 * MAX_DIFFERING_BITS, 0.85 * second.distance)
    ]
    if len(matches) < MIN_MATCHES:
        return None
    in_place, in_query = np.transpose(matches)
    found, turn, shift, inliers = cv2.solvePnPRansac(
        place.points_in_camera[in_place], query.pixels[in_query], camera.matrix, np.zeros(4),
        iterationsCount=100, reprojectionError=4.0, flags=cv2.SOLVEPNP_AP3P,
    )  # fmt: skip
    if not found or len(inliers) < MIN_MATCHES or not np.isfinite([turn, shift]).all():
        return None
    return make_pose(cv2.Rodrigues(turn)[0], shift.ravel())


@kernel
def _vote(query: Array, stored: Array, starts: Array) -> Array:
    """Compares only descriptors that share one of eight short words, so no vocabulary is needed."""
    table = np.full((8, 1 << _WORD_BITS), -1, np.int16)
    for i in range(len(query)):
        for word in range(8):
            table[word, _word(query, i, word)] = i
    votes = np.zeros(len(starts) - 1, np.int64)
    voted_for = np.full(len(query), -1, np.int64)
    for place in range(len(votes)):
        for j in range(starts[place], starts[place + 1]):
            for word in range(8):
                i = table[word, _word(stored, j, word)]
                if i < 0 or voted_for[i] == place:
                    continue
                differing = 0
                for part in range(4):
                    bits = query[i, part] ^ stored[j, part]
                    while bits:  # compiles to one instruction
                        bits &= bits - np.uint64(1)
                        differing += 1
                if differing < MAX_DIFFERING_BITS:
                    votes[place] += 1
                    voted_for[i] = place
    return votes


@kernel
def _word(descriptors: Array, i: int, word: int) -> int:
    return (descriptors[i, word >> 1] >> np.uint64(32 * (word & 1))) & np.uint64(2**_WORD_BITS - 1)
