"""A simulated wearer who makes gestures of their own, seen as joints with no pictures."""

from dataclasses import replace
from functools import cache

import numpy as np

from handspace.frame import Frame
from handspace.gestures.events import Phase
from handspace.gestures.taught.lesson import Glimpse, sample_of
from handspace.gestures.taught.library import TaughtGesture
from handspace.hands.hand import WRIST, Hand, Side
from handspace.simulator.body import UP_IN_WORLD, Body, Style, outward, zed_mini
from handspace.simulator.shapes import Chore, Facing, sample_attitude, sample_chore
from handspace.simulator.shapes import _finger_set as finger_set
from handspace.simulator.wearer import Moment, frame_times
from handspace.tracking.estimate import PoseEstimate

CAMERA = zed_mini()
_NO_PICTURE = np.zeros((1, 1, 3), np.uint8)
_TURN = np.linspace(0, 2 * np.pi, 13)
# Corners, with y down, in units of about 14 cm.
DRAWINGS = {
    "caret": [(-0.6, 0.4), (0, -0.4), (0.6, 0.4)],
    "corner": [(-0.6, -0.4), (0.6, -0.4), (0.6, 0.4)],
    "square": [(-0.6, -0.4), (0.6, -0.4), (0.6, 0.4), (-0.6, 0.4), (-0.6, -0.4)],
    "zigzag": [(-0.5, -0.4), (0.5, -0.4), (-0.5, 0.4), (0.5, 0.4)],
    "circle": 0.45 * np.column_stack([-np.sin(_TURN), -np.cos(_TURN)]),
    "line": [(-0.6, 0), (0.6, 0)],
}


def glimpses(performer, fps=30, noise_m=0.0005):
    """What the hand stage would report if it were nearly perfect."""
    rng, seen, ids = np.random.default_rng(0), [], {}
    for index, time_s in enumerate(frame_times(performer.duration_s, fps)):
        moment, hands = performer.at(time_s), []
        head = moment.world_from_camera
        for pose in moment.hands:
            if pose.share_in_view(CAMERA, head) < 0.75:
                ids.pop(pose.side, None)
                continue
            in_camera = pose.joints_in_camera_m(head) + rng.normal(0, noise_m, (21, 3))
            pixels = CAMERA.project(in_camera)
            relief = (in_camera[:, 2] / in_camera[WRIST, 2] - 1) * CAMERA.fx
            right = pose.side is Side.RIGHT
            hands.append(
                Hand(
                    ids.setdefault(pose.side, 2 * index + right), pose.side, 1.0, pixels, in_camera,
                    in_camera @ head[:3, :3].T + head[:3, 3], True,
                    np.column_stack([pixels, relief]), float(right),
                )
            )  # fmt: skip
        frame = Frame(index, time_s, CAMERA, _NO_PICTURE)
        seen.append(Glimpse(frame, PoseEstimate(time_s, head, UP_IN_WORLD), tuple(hands)))
    return seen


class Actor:
    """Each method adds one gesture: raise the hands, pause, make it, pause, lower them."""

    def __init__(self, seed, side=Side.RIGHT, walking=False):
        self._rng = np.random.default_rng(seed)
        self._style = replace(Style.sample(seed), walking=walking)
        self._body, self._side = Body(self._style, self._rng), side
        self.duration_s = 0.3

    def at(self, time_s):
        return Moment(time_s, *self._body.at(time_s), 0)

    def draw(self, name, digits="I", both=False, corner_pause_s=0.0):
        rng, arms = self._rng, self._arms(both)
        corners = np.array(DRAWINGS[name]) * rng.uniform(0.12, 0.16) * (0.7 if both else 1, 1)
        flowing = name == "circle"
        corners += rng.normal(0, 0.002 if flowing else 0.005, corners.shape)
        self._raise(arms, digits, Facing.BACK, corners[0])
        for corner in corners[1:]:
            step_s = rng.uniform(0.5, 0.7) / self._style.tempo
            for arm in arms:
                arm.place.move(self.duration_s, step_s, self._place(arm, corner, both))
            self.duration_s += step_s * (0.3 if flowing else 0.9) + corner_pause_s
        return self._lower(arms, 0.6 + 0.4 * flowing)

    def hold(self, digits, facing=Facing.PALM, both=False, seconds=1.2):
        arms = self._arms(both)
        self._raise(arms, digits, facing, (0, 0))
        return self._lower(arms, seconds)

    def flex(self, *finger_sets):
        """The hand keeps its place, and only the fingers move."""
        arms = self._arms(False)
        self._raise(arms, finger_sets[0], Facing.PALM, (0, 0))
        for digits in finger_sets[1:]:
            step_s = self._rng.uniform(0.25, 0.32)
            arms[0].fingers.move(self.duration_s, step_s, self._fingers(digits))
            self.duration_s += step_s
        return self._lower(arms, 0.6)

    def _arms(self, both):
        return list(self._body.arms.values()) if both else [self._body.arms[self._side]]

    def _fingers(self, digits):
        stretched = np.array([digit in digits for digit in "TIMRL"])
        return finger_set(stretched, self._style.build, self._rng, self._style.sloppiness)

    def _place(self, arm, point, both):
        place = np.array([point[0] + 0.13 * both, point[1] + 0.02, 0.46])
        return arm.gaze_in_body @ (place * outward(arm.side) if both else place)

    def _raise(self, arms, digits, facing, point):
        self._began_s = self.duration_s
        for arm in arms:
            arm.place.move(self.duration_s, 0.8, self._place(arm, point, len(arms) == 2))
            arm.attitude.move(self.duration_s, 0.8, sample_attitude(facing, self._rng))
            arm.fingers.move(self.duration_s + 0.4, 0.3, self._fingers(digits))
        self.duration_s += 1.3

    def _lower(self, arms, after_s):
        self.duration_s += after_s
        for arm in arms:
            arm.lower(self.duration_s, 0.7)
            relaxed = sample_chore(Chore.RELAXED, self._style.build, self._rng)
            arm.fingers.move(self.duration_s + 0.1, 0.3, relaxed)
        self.duration_s += 1.6
        if self._style.walking:
            self._body.walk(self._began_s, self.duration_s, 0.3)
        return self


ACTS = {
    **{name: lambda actor, name=name: actor.draw(name) for name in DRAWINGS if name != "line"},
    "roof": lambda actor: actor.draw("caret", "TIMRL", both=True),
    "swipe": lambda actor: actor.draw("line", "IMRL"),
    "squeeze": lambda actor: actor.flex("TIMRL", "", "TIMRL", ""),
    "middle_two": lambda actor: actor.hold("MR"),
    "no_ring": lambda actor: actor.hold("IML"),
    "two_horns": lambda actor: actor.hold("IL", both=True),
}


@cache
def take(name, seed, side=Side.RIGHT):
    return glimpses(ACTS[name](Actor(seed, side)))


def taught(name, command=None, seeds=(0, 1)):
    return TaughtGesture(name, command, tuple(sample_of(take(name, s), name) for s in seeds))


def standing(events):
    """Those that fired and were not taken back."""
    replaced = {serial for event in events for serial in event.replaces}
    return [e for e in events if e.phase is Phase.FIRED and e.serial not in replaced]
