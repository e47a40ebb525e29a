"""The stages from a frame to its pose, hands and gestures. Each may run on a thread of its own."""

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache

import numpy as np

from handspace.frame import Frame, Source
from handspace.geometry import Array
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.clips.spotter import ClipSpotter, open_clip_spotter
from handspace.gestures.emergency.spotter import EmergencySpotter
from handspace.gestures.events import GestureEvent
from handspace.gestures.labels import LabelPlayer
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.taught.library import read_taught
from handspace.gestures.vocabulary import Gesture, Shape
from handspace.hands.choose import make_finder
from handspace.hands.hand import Hand, HandsInFrame
from handspace.hands.lifting import Lifter
from handspace.hands.mask import arm_mask
from handspace.hands.sighting import Sighting
from handspace.interaction.pinch import OPENS_AT, pinch_gap
from handspace.pipeline.costs import Costs
from handspace.pipeline.settings import Recognition
from handspace.pipeline.threads import keep_libraries_to_one_thread
from handspace.sources.open import read_label_spans
from handspace.tracking.choose import make_tracker
from handspace.tracking.estimate import PoseEstimate, PoseTracker

Spotter = GestureSpotter | ClipSpotter | EmergencySpotter | LabelPlayer


@dataclass(frozen=True, eq=False)
class Seen:
    sightings: tuple[Sighting, ...]
    mask: Array | None


@dataclass(frozen=True, eq=False)
class Recognised:
    hands: HandsInFrame
    events: list[GestureEvent]
    forming: tuple[Gesture, float] | None
    fists: frozenset[int] = frozenset()


class Perception:
    def __init__(
        self,
        source: Source,
        settings: Recognition,
        tracker: PoseTracker | None = None,
        costs: Costs | None = None,
    ) -> None:
        keep_libraries_to_one_thread()
        self.costs = costs or Costs()
        self.spotter = _make_spotter(source, settings)
        self.tracker = tracker or make_tracker(source.info, settings.pose)
        # Our own finder starts no threads, so any that appear meanwhile do someone else's work.
        with self.costs.starting("hands") if settings.hands == "mediapipe" else nullcontext():
            self._finder = make_finder(settings.hands, settings.device)
        self.device = self._finder.device
        self.recognised_frames = 0
        self._lifter = Lifter()
        self._world_from_camera = np.eye(4)

    def see(self, frame: Frame) -> Seen:
        with self.costs.of("hands"):
            sightings = self._finder.find(frame)
            return Seen(sightings, arm_mask(frame, sightings))

    def locate(self, frame: Frame, hand_mask: Array | None) -> PoseEstimate:
        with self.costs.of("tracking"):
            return self.tracker.track(frame, hand_mask)

    def recognise(
        self, frame: Frame, seen: Seen, pose: PoseEstimate, busy_hands: Collection[int] = ()
    ) -> Recognised:
        self.recognised_frames += 1
        if pose.world_from_camera is not None:
            self._world_from_camera = pose.world_from_camera
        with self.costs.of("hands"):
            hands = self._lifter.lift(frame, seen.sightings, self._world_from_camera)
        in_frame = HandsInFrame(frame.time_s, hands, seen.mask)
        if self.spotter is None:
            return Recognised(in_frame, [], None)
        with self.costs.of("gestures"):
            events = self.spotter.step(frame, pose, hands, busy_hands)
            fists = frozenset(hand.track_id for hand in hands if _is_fist_not_pinch(hand))
            return Recognised(in_frame, events, self.spotter.forming, fists)

    def finish(self) -> list[GestureEvent]:
        return self.spotter.finish() if self.spotter else []

    def close(self) -> None:
        self._finder.close()


_shipped_classifier = cache(ShapeClassifier)  # a user's model may know no fist


def _is_fist_not_pinch(hand: Hand) -> bool:
    """From the back a fist's hidden fingers are guessed, and often as touching the thumb."""
    if pinch_gap(hand.joints_in_world_m) >= OPENS_AT:
        return False
    posture = _shipped_classifier().classify(hand.landmarks[:, :2], hand.looks_right, hand.features)
    return posture.shapes[Shape.FIST] > 0.5


def _make_spotter(source: Source, settings: Recognition) -> Spotter | None:
    if settings.gestures == "labels":
        return LabelPlayer(read_label_spans(source), source.info.name)
    if settings.gestures == "off":
        return None
    if settings.vocabulary == "emergency":
        return EmergencySpotter(settings.model, settings.device)
    if settings.model and (clip_spotter := open_clip_spotter(settings.model, settings.device)):
        return clip_spotter
    classifier, taught = ShapeClassifier(settings.model), read_taught(settings.taught)
    if not taught:
        return GestureSpotter(classifier)
    from handspace.gestures.taught.spotter import TaughtSpotter  # loading Numba takes a while

    return TaughtSpotter(classifier, taught)
