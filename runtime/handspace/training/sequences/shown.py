"""What the hands did in each labelled gesture of a sequence, and between them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from handspace.dataset.labels import LabelSpan
from handspace.geometry import Array, wearer_axes
from handspace.gestures.classifier import OUTLINE, WAY_UP, ShapeClassifier, describe
from handspace.gestures.taught.lesson import Glimpse
from handspace.gestures.vocabulary import BY_NUMBER, Kind
from handspace.gestures.watch import POINTER
from handspace.hands.hand import Hand

_PRESENT_SHARE = 0.4
_POSES_A_GESTURE = 12
_IDLE_EVERY_S = 0.15
_MARGIN_S = 0.4
# What each part of a look counts for: the outline, the way up, the named shape, the side.
_OUTLINE, _UPRIGHT, _NAMED, _SIDE = 0.25, 0.7, 0.8, 0.6


@dataclass(frozen=True, eq=False)
class Poses:
    landmarks: Array
    """N x 21 x 3, in pixels, mirrored if need be so that each is a right hand."""
    looks: Array
    """N vectors. Two hands that people would call the same shape are under about 1 apart."""

    def __len__(self) -> int:
        return len(self.landmarks)

    def __getitem__(self, rows: Array) -> "Poses":
        return Poses(self.landmarks[rows], self.looks[rows])


@dataclass(frozen=True, eq=False)
class Part:
    """One hand's part in one gesture. Places are from the head, in the wearer's axes."""

    poses: Poses
    start_m: Array
    move_m: Array
    """To the furthest point, since some people label a stroke's return too."""


@dataclass(frozen=True, eq=False)
class Shown:
    gestures: list[tuple[int, list[Part]]]
    idle: list[Poses]
    """Unlabelled hands. The hold before a stroke and its return are among them."""


def joined(poses: Iterable[Poses]) -> Poses:
    return Poses(*map(np.concatenate, zip(*((p.landmarks, p.looks) for p in poses), strict=True)))


def poses_of(
    classifier: ShapeClassifier, hands: Iterable[tuple[Array, float, Array | None]]
) -> Poses:
    """From each hand's landmarks, chance of being a right one, and image features.

    The shipped classifier knows which differences between hands matter, so its opinion is part of
    a look. The outline tells apart the shapes for which it has no name.
    """
    landmarks, opinions = [], []
    for points, looks_right, features in hands:
        posture = classifier.classify(points[:, :2], looks_right, features)
        opinions.append([*np.multiply(_NAMED, list(posture.shapes.values())), _SIDE * posture.palm])
        landmarks.append(points * (1 if looks_right >= 0.5 else -1, 1, 1))
    rows = describe(np.array(landmarks)[..., :2])
    looks = np.hstack([_OUTLINE * rows[:, OUTLINE], _UPRIGHT * rows[:, WAY_UP], opinions])
    return Poses(np.array(landmarks, np.float32), looks.astype(np.float32))


def shown_in(
    footage: Sequence[Glimpse], spans: Sequence[LabelSpan], classifier: ShapeClassifier
) -> Shown:
    times_s = np.array([glimpse.time_s for glimpse in footage])
    gestures, idle = [], np.ones(len(footage), bool)
    for span in spans:
        idle &= (times_s < span.start_s - _MARGIN_S) | (times_s > span.end_s + _MARGIN_S)
        # A sign's label may take in the raising of the hand.
        is_sign = BY_NUMBER[span.gesture].kind is Kind.SIGN
        margin_s = (span.end_s - span.start_s) / 5 if is_sign else 0.0
        first = int(np.searchsorted(times_s, span.start_s + margin_s - 1e-4))
        last = max(int(np.searchsorted(times_s, span.end_s - margin_s + 1e-4)), first + 1)
        gestures.append((span.gesture, _parts(footage[first:last], classifier)))
    _, spaced = np.unique(times_s // _IDLE_EVERY_S, return_index=True)
    hands = [hand for i in spaced if idle[i] for hand in footage[i].hands]
    return Shown(gestures, [_poses(classifier, hands)] if hands else [])


def _poses(classifier: ShapeClassifier, hands: Sequence[Hand]) -> Poses:
    return poses_of(classifier, ((h.landmarks, h.looks_right, h.features) for h in hands))


def _parts(footage: Sequence[Glimpse], classifier: ShapeClassifier) -> list[Part]:
    tracks: defaultdict[int, list[tuple[Hand, Array]]] = defaultdict(list)
    axes = None
    for _, pose, hands in footage:
        if (head := pose.world_from_camera) is not None:
            axes = wearer_axes(head, pose.up_in_world) if axes is None else axes
            for hand in hands:
                place_m = (hand.joints_in_world_m[POINTER].mean(axis=0) - head[:3, 3]) @ axes
                tracks[hand.track_id].append((hand, place_m))
    parts = []
    for track in sorted(tracks.values(), key=len, reverse=True)[:2]:
        if len(track) >= _PRESENT_SHARE * len(footage):
            hands, places_m = zip(*track, strict=True)
            moves_m = np.array(places_m) - places_m[0]
            furthest_m = moves_m[np.linalg.norm(moves_m, axis=1).argmax()]
            picked = np.linspace(0, len(hands) - 1, _POSES_A_GESTURE).round().astype(int)
            poses = _poses(classifier, [hands[i] for i in picked])
            parts.append(Part(poses, places_m[0], furthest_m))
    return parts
