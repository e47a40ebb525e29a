"""Spots taught gestures in the stream, beside the built-in ones."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from handspace.frame import Frame
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.taught.library import TaughtGesture
from handspace.gestures.taught.matcher import Matcher
from handspace.gestures.taught.reader import HOLD_S, MotionReader, PoseReader, Reading
from handspace.gestures.taught.recent import Fired, Recent
from handspace.gestures.taught.trail import Trail, Trails
from handspace.gestures.vocabulary import GESTURES, Gesture, Kind, Shape
from handspace.hands.hand import Hand
from handspace.tracking.estimate import PoseEstimate

FIRST_NUMBER = len(GESTURES) + 1
_QUIET_AT_REST_S, _QUIET_ON_THE_MOVE_S = 0.7, 2.5
"""After a moving gesture the hand goes back or away, which is no stroke."""


@dataclass(eq=False)
class _Readers:
    motion: MotionReader | None
    pose: PoseReader | None
    fired_pose: GestureEvent | None = None
    quiet_since_s: float | None = None


class TaughtSpotter(GestureSpotter):
    """Built-in gestures fire as promptly as ever. If they then turn out to be parts of a taught
    one, its event names them in `replaces`. A taught pose outranks a built-in sign.
    """

    def __init__(self, classifier: ShapeClassifier, taught: Sequence[TaughtGesture]) -> None:
        super().__init__(classifier)
        self._taught = {g.name: _as_gesture(g, n) for n, g in enumerate(taught, FIRST_NUMBER)}
        self._matchers = {
            kind: Matcher([g for g in taught if (g.hands, g.still) == kind])
            for kind in {(g.hands, g.still) for g in taught}
        }
        self._trails = Trails({g.hands for g in taught})
        self._readers: dict[Trail, _Readers] = {}
        self._recent = Recent()
        self._outranked: set[int] = set()
        self._now_s = 0.0

    @property
    def forming(self) -> tuple[Gesture, float] | None:
        for readers in self._readers.values():
            if (pose := readers.pose) and pose.shown:
                forming = self._taught[pose.shown.name], pose.progress
                return None if readers.fired_pose else forming
        return super().forming

    def step(
        self,
        frame: Frame,
        pose: PoseEstimate,
        hands: Sequence[Hand],
        busy_hands: Collection[int] = (),
    ) -> list[GestureEvent]:
        self._now_s = frame.time_s
        gone = self._trails.step(frame, pose, [h for h in hands if h.track_id not in busy_hands])
        events = self._read(gone)
        built_in = super().step(frame, pose, hands, {*busy_hands, *self._quiet_hands()})
        return events + [event for event in built_in if self._lets_through(event)]

    def finish(self) -> list[GestureEvent]:
        ended = [event for event in super().finish() if self._lets_through(event)]
        return ended + self._read(self._trails.close())

    def _read(self, gone: Sequence[Trail]) -> list[GestureEvent]:
        events = []
        # A two-hand reading beats a one-hand one, so it goes first.
        for trail in sorted([*gone, *self._trails.open], key=lambda trail: -len(trail.track_ids)):
            if trail not in self._readers:
                self._readers[trail] = self._new_readers(trail)
            events += self._read_motion(trail, trail in gone)
            events += filter(self._recent.passes, self._read_pose(trail, trail in gone))
            if trail in gone:
                del self._readers[trail]
        return events

    def _new_readers(self, trail: Trail) -> _Readers:
        moving, still = (self._matchers.get((len(trail.track_ids), s)) for s in (False, True))
        motion = MotionReader(moving, trail) if moving else None
        return _Readers(motion, PoseReader(still, trail) if still else None)

    def _pairs_with(self, trail: Trail) -> list[_Readers]:
        return [r for t, r in self._readers.items() if set(t.track_ids) > set(trail.track_ids)]

    def _read_motion(self, trail: Trail, gone: bool) -> list[GestureEvent]:
        motion = self._readers[trail].motion
        if motion is None or (reading := motion.step(gone)) is None:
            return []
        if any(pair.motion and pair.motion.pending for pair in self._pairs_with(trail)):
            return []
        for readers in self._readers.values():
            if readers.motion:
                readers.motion.start_after(reading.end_s)
        parts = self._recent.parts_of_motion(reading.start_s)
        if _has_more_hands(parts, trail):
            return []
        self._readers[trail].quiet_since_s = self._now_s
        fired = self._fire(reading, parts)
        return [fired, replace(fired, phase=Phase.ENDED)]

    def _read_pose(self, trail: Trail, gone: bool) -> list[GestureEvent]:
        readers = self._readers[trail]
        if (pose := readers.pose) is None:
            return []
        pose.step()
        shown, fired = None if gone else pose.shown, readers.fired_pose
        if fired is not None:
            if shown is None or shown.start_s != fired.start_s:
                readers.fired_pose = None
                return [replace(fired, phase=Phase.ENDED, time_s=self._now_s)]
            readers.fired_pose = replace(fired, end_s=shown.end_s)
        elif shown is not None and pose.progress == 1 and not pose.spent:
            signs = self._recent.signs_held()
            paired = any(pair.pose and pair.pose.shown for pair in self._pairs_with(trail))
            pose.spent = paired or _has_more_hands(signs, trail)
            if not pose.spent:
                alike = [sign for sign in signs if abs(sign.time_s - shown.start_s) < HOLD_S]
                readers.fired_pose = self._fire(shown, alike)
                return [readers.fired_pose]
        return []

    def _fire(self, reading: Reading, parts: Iterable[Fired]) -> GestureEvent:
        return GestureEvent(
            next(self._next_serial),
            Phase.FIRED,
            self._taught[reading.name],
            self._now_s,
            reading.start_s,
            reading.end_s,
            reading.world_from_wearer,
            self._recent.take_back(parts),
        )

    def _quiet_hands(self) -> set[int]:
        quiet: set[int] = set()
        for trail, readers in self._readers.items():
            if readers.quiet_since_s is not None:
                quiet_s = _QUIET_AT_REST_S if trail.resting else _QUIET_ON_THE_MOVE_S
                if self._now_s - readers.quiet_since_s < quiet_s:
                    quiet.update(trail.track_ids)
                else:
                    readers.quiet_since_s = None
        return quiet

    def _lets_through(self, event: GestureEvent) -> bool:
        if event.serial in self._outranked:
            self._outranked.remove(event.serial)  # a sign's only other phase is its end
            return False
        posing = [t for t, readers in self._readers.items() if readers.pose and readers.pose.shown]
        is_new_sign = event.phase is Phase.FIRED and event.gesture.kind is Kind.SIGN
        if is_new_sign and any(len(t.track_ids) >= len(event.gesture.shapes) for t in posing):
            self._outranked.add(event.serial)
            return False
        return self._recent.passes(event)


def _has_more_hands(parts: Iterable[Fired], trail: Trail) -> bool:
    return any(len(part.gesture.shapes) > len(trail.track_ids) for part in parts)


def _as_gesture(taught: TaughtGesture, number: int) -> Gesture:
    kind, shapes = Kind.SIGN if taught.still else Kind.STROKE, (Shape.OTHER,) * taught.hands
    return Gesture(number, taught.name, kind, shapes, None, taught.command, taught.how)
