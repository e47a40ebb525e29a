"""The gesture stage: hands in, events out."""

import math
from collections.abc import Collection, Sequence
from itertools import count

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Pose, wearer_axes
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.signs import SignSpotter, shown_sign
from handspace.gestures.spotted import Change, Now, Spotted
from handspace.gestures.strokes import StrokeSpotter
from handspace.gestures.vocabulary import Gesture
from handspace.gestures.watch import Watch
from handspace.hands.hand import WRIST, Hand
from handspace.tracking.estimate import PoseEstimate

_ARMS_REACH_M = 0.85
_FORGET_S = 0.5
_JUST_STARTED_S = 0.2


def is_the_wearers(hand: Hand, frame: Frame) -> bool:
    """Without depth, a bystander's hand cannot be told by its distance."""
    near = frame.depth_m is None or math.hypot(*hand.joints_in_camera_m[WRIST]) <= _ARMS_REACH_M
    return near and bool(np.isfinite(hand.joints_in_world_m).all())


class GestureSpotter:
    def __init__(self, classifier: ShapeClassifier) -> None:
        self._classifier = classifier
        self._strokes = StrokeSpotter(classifier.forms)
        self._signs = SignSpotter(classifier.forms)
        self._watches: dict[int, Watch] = {}
        self._serials: dict[Spotted, int] = {}
        self._next_serial = count(1)
        self._world_from_camera: Pose = np.eye(4)
        self._first_s: float | None = None
        self._time_s = 0.0

    @property
    def forming(self) -> tuple[Gesture, float] | None:
        """The gesture that is about to fire, and how far along it is."""
        return self._strokes.forming or self._signs.forming

    def step(
        self,
        frame: Frame,
        pose: PoseEstimate,
        hands: Sequence[Hand],
        busy_hands: Collection[int] = (),
    ) -> list[GestureEvent]:
        """`busy_hands` are the track ids of hands that hold an object."""
        now = self._look(frame, pose, [hand for hand in hands if hand.track_id not in busy_hands])
        # With no pose, a turn of the head would look like a stroke.
        lost = pose.world_from_camera is None
        changes = self._strokes.release() if lost else self._strokes.step(now)
        changes += self._signs.step(now, may_fire=not self._strokes.busy)
        return self._events(changes)

    def finish(self) -> list[GestureEvent]:
        """Ends whatever is under way when the stream stops."""
        return self._events(self._strokes.release() + self._signs.release())

    def sign_in_view(self) -> Gesture | None:
        """The sign that the last frame shows, held or not: all that a photo can tell."""
        watches = [w for w in self._watches.values() if w.place.time_s == self._time_s]
        shown = shown_sign(self._classifier.forms, watches)
        return shown[0].gesture if shown else None

    def _look(self, frame: Frame, pose: PoseEstimate, hands: Sequence[Hand]) -> Now:
        self._time_s = time_s = frame.time_s
        if self._first_s is None:
            self._first_s = time_s
        if pose.world_from_camera is not None:
            self._world_from_camera = pose.world_from_camera
        axes = wearer_axes(self._world_from_camera, pose.up_in_world)
        down_in_camera = axes[:, 1] @ self._world_from_camera[:3, :3]
        self._watches = {
            track_id: watch
            for track_id, watch in self._watches.items()
            if 0 <= time_s - watch.place.time_s <= _FORGET_S
        }
        watches = []
        for hand in sorted(hands, key=lambda hand: hand.track_id):
            if not is_the_wearers(hand, frame):
                continue
            watches.append(self._watches.setdefault(hand.track_id, Watch(time_s)))
            posture = self._classifier.classify(
                hand.landmarks[:, :2], hand.looks_right, hand.features
            )
            watches[-1].update(hand, posture, time_s, self._world_from_camera, down_in_camera)
        just_started = time_s - self._first_s < _JUST_STARTED_S
        return Now(time_s, frame.camera, axes, tuple(watches), frame.faces_user, just_started)

    def _events(self, changes: list[Change]) -> list[GestureEvent]:
        events = []
        for phase, spotted in changes:
            if phase is Phase.FIRED:
                self._serials[spotted] = next(self._next_serial)
            serial = self._serials.pop(spotted) if phase is Phase.ENDED else self._serials[spotted]
            events.append(
                GestureEvent(
                    serial,
                    phase,
                    spotted.gesture,
                    self._time_s,
                    float(spotted.start_s),
                    float(spotted.end_s),
                    spotted.world_from_wearer,
                )
            )
        return events
