"""A wearer's body: tracks that say where the head and hands go, and the noise on top.

The world has OpenCV's axes: y is down, the origin is where the eyes start, and the wearer starts
by facing along z. The body's axes are level and follow the wearer. The gaze axes are the body's,
pitched down to where this wearer holds their hands.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from handspace.geometry import Array, Camera, Pose, make_pose, transform
from handspace.hands.hand import Side
from handspace.simulator.anatomy import PALM_CENTRE_M, Build, HandPose, X, Y, Z, turn
from handspace.simulator.motion import Track, Wobble
from handspace.simulator.shapes import Chore, orient, sample_chore

UP_IN_WORLD = np.array([0.0, -1.0, 0.0])
EYE_HEIGHT_M = 1.55
FREE_RADIUS_M = 1.5
"""The wearer stays this close to the origin, and rooms keep that floor clear."""
FOV_DEG = 69.0
_RESTING_ATTITUDE_DEG = (10, 85, 130)
_STEPS_HZ = 1.7
_SPEED_WINDOW_S = 0.05


def zed_mini(width: int = 640, height: int = 360) -> Camera:
    """Its view at 16:9. A picture of another shape shows more, never less."""
    focal = min(width, height * 16 / 9) / 2 / math.tan(math.radians(FOV_DEG) / 2)
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def opposite(side: Side) -> Side:
    return Side.LEFT if side is Side.RIGHT else Side.RIGHT


def outward(side: Side) -> Array:
    """Multiplies a right hand's position into that of `side`."""
    return np.array([1 if side is Side.RIGHT else -1, 1, 1])


@dataclass(frozen=True)
class Style:
    """How one person moves. The defaults are a calm, tidy performer."""

    build: Build = Build(size=0.95)  # noqa: RUF009 (frozen)
    dominant: Side = Side.RIGHT
    tempo: float = 1.0
    tremor_m: float = 0.0002
    sloppiness: float = 0.1
    head_motion: float = 0.3
    """0 is a tripod and 1 a lively head."""
    walking: bool = False
    gaze_down_deg: float = 12.0
    aside_m: float = 0.06
    """How far to its own side a single hand is held."""

    @classmethod
    def sample(cls, seed: int) -> "Style":
        rng = np.random.default_rng([seed, 1])
        return cls(
            build=Build.sample(rng),
            dominant=Side.RIGHT if rng.random() < 0.65 else Side.LEFT,
            tempo=rng.uniform(0.75, 1.3),
            tremor_m=rng.uniform(0.0001, 0.0007),
            sloppiness=rng.uniform(0, 1),
            head_motion=rng.uniform(0.3, 1),
            walking=bool(rng.random() < 0.3),
            gaze_down_deg=rng.uniform(4, 22),
        )


class Arm:
    def __init__(self, side: Side, style: Style, rng: Generator) -> None:
        self.side, self._build = side, style.build
        self.gaze_in_body = turn(X, -style.gaze_down_deg)
        self._rest_m = np.array([0.24, 0.56, 0.14]) * outward(side)
        self.place = Track(self._rest_m)
        """The palm's centre in the body's axes."""
        self.attitude = Track(_RESTING_ATTITUDE_DEG)
        """See `shapes.orient`; in the gaze axes."""
        self.fingers = Track(sample_chore(Chore.RELAXED, style.build, rng))
        self._drift = Wobble(rng, [0.0012 + 0.0015 * style.sloppiness] * 3, (0.1, 0.6))
        self._tremor = Wobble(rng, [style.tremor_m] * 3, (5, 10))
        self._rocking = Wobble(rng, [1.0] * 3, (0.2, 1.0))
        self._twitch = Wobble(rng, np.full((5, 4), 0.5), (0.2, 1.5))

    @property
    def resting(self) -> bool:
        """Whether the last move so far leaves the hand hanging, out of view."""
        return bool(np.array_equal(self.place.goal, self._rest_m))

    def lower(self, start_s: float, duration_s: float) -> None:
        self.place.move(start_s, duration_s, self._rest_m)
        self.attitude.move(start_s, duration_s, _RESTING_ATTITUDE_DEG)

    def body_from_hand(self, place_m: Array, attitude_deg: Array) -> Pose:
        axes = self.gaze_in_body @ orient(attitude_deg, self.side) * self._build.size
        return make_pose(axes, place_m - axes @ PALM_CENTRE_M)

    def at(self, time_s: float, world_from_body: Pose) -> HandPose:
        place = self.place.at(time_s) + self._drift.at(time_s) + self._tremor.at(time_s)
        attitude = self.attitude.at(time_s) + self._rocking.at(time_s)
        elbow = np.array([0.2, 0.4, 0.12]) * outward(self.side) + 0.25 * (place - (0, 0.1, 0.4))
        return HandPose(
            self.side,
            self._build,
            self.fingers.at(time_s) + self._twitch.at(time_s),
            world_from_body @ self.body_from_hand(place, attitude),
            transform(world_from_body, elbow),
        )


class Body:
    def __init__(self, style: Style, rng: Generator) -> None:
        self.style = style
        self.arms = {side: Arm(side, style, rng) for side in Side}
        self.position = Track((0, 0, 0))
        self.heading = Track([0])
        """Degrees to the right of z."""
        self.look = Track((0, 0))
        """The head's turn from the gaze axes: degrees to the right, and down."""
        self._sway = Wobble(rng, np.array([6, 2, 6]) * style.head_motion / 1000, (0.08, 0.4))
        self._nod = Wobble(rng, np.array([1.2, 0.7, 0.7]) * style.head_motion, (0.1, 0.7))
        self._shake = Wobble(rng, [0.05 * style.head_motion] * 3, (1.5, 5))

    def at(self, time_s: float) -> tuple[Pose, tuple[HandPose, ...]]:
        """The camera's pose and both hands, left first, whether in view or not."""
        position = self.position.at(time_s)
        step_m = position - self.position.at(time_s - _SPEED_WINDOW_S)
        speed = float(np.linalg.norm(step_m)) / _SPEED_WINDOW_S
        stride, phase = min(speed, 1.0), 2 * math.pi * _STEPS_HZ * time_s
        gait = stride * np.array([0.014 * math.sin(phase / 2), 0.014 * math.sin(phase), 0])
        axes = turn(Y, self.heading.at(time_s)[0])
        world_from_body = make_pose(axes, position + self._sway.at(time_s) + axes @ gait)

        yaw, pitch, roll = self._nod.at(time_s) + self._shake.at(time_s)
        right, down = self.look.at(time_s)
        pitch += down + 0.6 * stride * math.cos(phase)
        gaze = turn(X, -self.style.gaze_down_deg)
        head = turn(Y, yaw + right) @ gaze @ turn(X, -pitch) @ turn(Z, roll)
        body_from_camera = self.on_neck(head)
        body_from_camera[:3, 3] += 0.25 * gait  # the arms cushion each step
        hands = tuple(arm.at(time_s, world_from_body) for arm in self.arms.values())
        return world_from_body @ body_from_camera, hands

    def forget_before(self, time_s: float) -> None:
        tracks = [self.position, self.heading, self.look]
        for arm in self.arms.values():
            tracks += [arm.place, arm.attitude, arm.fingers]
        for track in tracks:
            track.forget_before(time_s - _SPEED_WINDOW_S)

    def on_neck(self, head_axes: Array) -> Pose:
        """The camera in the body's axes. The head turns about a point below and behind it."""
        neck = np.array([0, 0.1, -0.1])
        return make_pose(head_axes, neck - head_axes @ turn(X, self.style.gaze_down_deg) @ neck)

    def face(self, start_s: float, heading_deg: float) -> float:
        """Turn the shorter way round, the head leading. Returns the time when that is done."""
        change = (heading_deg - self.heading.goal[0] + 180) % 360 - 180
        duration_s = 0.7 + abs(change) / 65
        self.look.move(start_s, duration_s / 2, (0.2 * change, 0))
        self.look.move(start_s + duration_s / 2, duration_s / 2, (0, 0))
        self.heading.move(start_s, duration_s, self.heading.goal + change)
        return start_s + duration_s

    def room_ahead_m(self) -> float:
        along = float(self.position.goal @ self._forward())
        clearance = FREE_RADIUS_M**2 - float(self.position.goal @ self.position.goal)
        return math.sqrt(max(along**2 + clearance, 0)) - along

    def face_open_floor(self, start_s: float, rng: Generator) -> float:
        if self.room_ahead_m() > 1.0:
            return start_s
        x, _, z = self.position.goal
        return self.face(start_s, math.degrees(math.atan2(-x, -z)) + rng.uniform(-35, 35))

    def walk(self, start_s: float, end_s: float, speed_m_s: float) -> None:
        distance_m = min(speed_m_s * (end_s - start_s), self.room_ahead_m())
        goal = self.position.goal + distance_m * self._forward()
        self.position.move(start_s, end_s - start_s, goal)

    def _forward(self) -> Array:
        return turn(Y, self.heading.goal[0])[:, Z]
