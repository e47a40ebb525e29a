"""Hands that follow a formula, played through the real lifter, classifier and spotter."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.frame import Frame
from handspace.geometry import invert, make_pose, transform
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.vocabulary import Shape
from handspace.hands.hand import Hand, Side
from handspace.pipeline.gesture_log import GestureLog
from handspace.simulator.anatomy import Build
from handspace.simulator.body import zed_mini
from handspace.simulator.shapes import aim_thumb, orient, sample_shape
from handspace.tracking.estimate import PoseEstimate

CAMERA = zed_mini(640, 360)
PALM, BACK = 0, 175
AHEAD = np.array([0, 0, 0.42])
_BLANK = np.zeros((1, 1, 3), np.uint8)
classifier = cache(ShapeClassifier)


@dataclass(frozen=True)
class Posed:
    shape: Shape
    roll_deg: float = BACK
    side: Side = Side.RIGHT
    thumb_up: bool | None = None

    @cache  # noqa: B019
    def joints(self):
        rng, build = np.random.default_rng(1), Build()
        angles = sample_shape(self.shape, build, rng, 0.1)
        attitude = np.array([10, 10, self.roll_deg])
        if self.thumb_up is not None:
            attitude = aim_thumb(angles, build, self.thumb_up, rng)
        joints = build.articulate(angles)[0] @ orient(attitude, self.side).T
        return joints - joints.mean(axis=0)

    def at(self, x=0.0, y=0.0, z=0.0):
        return self.side, self.joints() + AHEAD + (x, y, z)


def glide(time_s, start_s, duration_s):
    """From 0 to 1, as a reach goes."""
    t = np.clip((time_s - start_s) / duration_s, 0, 1)
    return t**3 * (10 - 15 * t + 6 * t**2)


def head(yaw_deg=0.0, position=(0, 0, 0)):
    return make_pose(Rotation.from_euler("y", yaw_deg, degrees=True).as_matrix(), position)


def play(hands_at, seconds, fps=30, head_at=lambda t: head(), faces_user=False, busy=()):
    """`hands_at(t)` lists (side, joints in the world). Returns the gestures' records."""
    spotter, log, records = GestureSpotter(classifier()), GestureLog(), []
    for index in range(round(seconds * fps)):
        time_s = index / fps
        pose = head_at(time_s)
        frame = Frame(index, time_s, CAMERA, _BLANK, depth_m=_BLANK, faces_user=faces_user)
        hands = [
            _seen(side, joints, head() if pose is None else pose)
            for side, joints in hands_at(time_s)
        ]
        estimate = PoseEstimate(time_s, pose, np.array([0, -1.0, 0]))
        records += log.add(spotter.step(frame, estimate, list(filter(None, hands)), busy))
    return records + log.add(spotter.finish())


def names(records):
    return [record["name"] for record in records]


def _seen(side, joints, world_from_camera):
    in_camera = transform(invert(world_from_camera), joints)
    pixels = CAMERA.project(in_camera)
    if np.mean(((pixels >= 0) & (pixels < (CAMERA.width, CAMERA.height))).all(axis=1)) < 0.5:
        return None
    relief = (in_camera[:, 2:] / in_camera[0, 2] - 1) * CAMERA.fx
    right = side is Side.RIGHT
    landmarks = np.hstack([pixels, relief])
    return Hand(1 + right, side, 1.0, pixels, in_camera, joints, True, landmarks, float(right))
