"""Made-up frames, gestures and hands with known answers."""

from dataclasses import replace
from itertools import count

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.frame import Frame
from handspace.geometry import Camera, invert, make_pose, transform, wearer_axes
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.vocabulary import BY_NAME
from handspace.hands.hand import Hand, HandsInFrame, Side
from handspace.interaction.machine import Interaction
from handspace.interaction.scene import Scene, SceneObject
from handspace.tracking.estimate import PoseEstimate

CAMERA = Camera(320, 240, 280.0, 284.0, 150.3, 128.6)
UP = np.array([0.0, -1.0, 0.0])
BOX = SceneObject(1, "cube", (0.0, 0.0, 0.5), (0.1, 0.1, 0.1))
ONE_BOX = Scene((BOX,), selected_id=1)


def turned(axes, degrees, at=(0, 0, 0)):
    return make_pose(Rotation.from_euler(axes, degrees, degrees=True).as_matrix(), at)


def grey_frame(depth_m=None, camera=CAMERA, time_s=0.0, colour=128):
    shape = (camera.height, camera.width)
    depth = None if depth_m is None else np.broadcast_to(depth_m, shape).astype(np.float32)
    return Frame(0, time_s, camera, np.full((*shape, 3), colour, np.uint8), depth)


def table_depth_m(world_from_camera, below_m, camera=CAMERA):
    """Of an endless level table under the origin."""
    pixels = np.dstack(np.meshgrid(np.arange(camera.width), np.arange(camera.height)))
    falls = camera.unproject(pixels, 1.0) @ world_from_camera[1, :3]
    return np.where(falls > 0.05, (below_m - world_from_camera[1, 3]) / falls.clip(0.05), 0)


def pinching(point, gap_m=0.005, turn=None, track_id=1):
    """A right hand, its back to the wearer, whose thumb and index finger meet about `point`."""
    joints = np.zeros((21, 3))
    for finger, x in enumerate((-0.03, -0.025, 0, 0.018, 0.035)):
        joints[1 + 4 * finger : 5 + 4 * finger] = [(x, y, 0) for y in (-0.09, -0.11, -0.12, -0.13)]
    pinch = np.array([-0.04, -0.1, 0.05])
    joints[[4, 8]] = pinch + np.outer((1, -1), (0, gap_m / 2, 0))
    joints = (turn or Rotation.identity()).apply(joints - pinch) + point
    pixels = CAMERA.project(joints)
    return Hand(
        track_id=track_id, side=Side.RIGHT, confidence=1, pixels=pixels, joints_in_camera_m=joints,
        joints_in_world_m=joints, distance_measured=True, landmarks=joints, looks_right=1.0,
    )  # fmt: skip


class Stage:
    """An interaction, with a clock and a head."""

    def __init__(self, scene=ONE_BOX, fps=30, up=UP, **options):
        self.interaction = Interaction(scene=scene, **options)
        self.head, self.up, self.frame = np.eye(4), up, grey_frame()
        self.time_s, self._fps, self._serials = 0.0, fps, count()

    @property
    def scene(self):
        return self.interaction.scene

    @property
    def item(self):
        return self.scene.selected

    def seen(self, *hands):
        from_world = invert(self.head)
        in_camera = [transform(from_world, hand.joints_in_world_m) for hand in hands]
        hands = [replace(h, joints_in_camera_m=j) for h, j in zip(hands, in_camera, strict=True)]
        return HandsInFrame(self.time_s + 1 / self._fps, tuple(hands))

    def step(self, hands=None, correction=None, **inputs):
        self.time_s += 1 / self._fps
        pose = PoseEstimate(self.time_s, self.head, self.up, correction)
        self.view = self.interaction.step(
            replace(self.frame, time_s=self.time_s), pose, hands, **inputs
        )
        return self.view

    def wait(self, seconds, *hands):
        for _ in range(round(seconds * self._fps)):
            self.step(self.seen(*hands) if self.head is not None else None)
        return self.view

    def events(self, name, repeats=0):
        axes = np.eye(3) if self.head is None else wearer_axes(self.head, self.up)
        serial, time_s = next(self._serials), self.time_s
        phases = (Phase.FIRED, *[Phase.REPEATED] * repeats, Phase.ENDED)
        return [
            GestureEvent(serial, p, BY_NAME[name], time_s, time_s, time_s, axes) for p in phases
        ]

    def do(self, *names, repeats=0):
        for name in names:
            self.step(events=self.events(name, repeats))
        return self.view
