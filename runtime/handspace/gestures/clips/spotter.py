"""The gesture stage with a video model: frames and hands in, events out."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np

from handspace.errors import InputError
from handspace.frame import Frame
from handspace.geometry import wearer_axes
from handspace.gestures.clips.card import METADATA_KEY, Card
from handspace.gestures.clips.sttm import Viterbi
from handspace.gestures.clips.window import ClipWindow
from handspace.gestures.events import GestureEvent
from handspace.gestures.verdicts import Verdicts
from handspace.gestures.vocabulary import BY_NUMBER
from handspace.hands.hand import Hand
from handspace.inference import MODEL_ERRORS, Device, Session, open_session
from handspace.tracking.estimate import PoseEstimate

_BEGINS, _LASTS = 0.6, 0.3  # chances, for a model with no STTM


class ClipSpotter:
    forming = None

    def __init__(self, session: Session, card: Card) -> None:
        self._session, self._card = session, card
        self._window, self._verdicts = ClipWindow(card), Verdicts()
        self._viterbi = Viterbi(np.array(card.transitions)) if card.transitions else None
        self._state = 0
        self._axes = np.eye(3)
        self._time_s = self._middle_s = 0.0
        self._first_s = float("inf")

    def step(
        self,
        frame: Frame,
        pose: PoseEstimate,
        hands: Sequence[Hand],
        busy_hands: Collection[int] = (),
    ) -> list[GestureEvent]:
        self._time_s, self._first_s = frame.time_s, min(self._first_s, frame.time_s)
        if pose.world_from_camera is not None:
            self._axes = wearer_axes(pose.world_from_camera, pose.up_in_world)
        pixels = [hand.pixels for hand in hands if hand.track_id not in busy_hands]
        if (clip := self._window.add(frame, np.reshape(pixels, (-1, 2)))) is None:
            return []
        if clip.pictures is None:
            chances = np.eye(len(self._card.classes))[0]
        else:
            chances = self._session.run(None, {"clips": clip.pictures[None]})[0][0]
        before_s, self._middle_s = self._middle_s, clip.middle_s
        if self._viterbi:
            return self._decide(self._viterbi.step(chances), before_s)
        if chances.max() >= _BEGINS:
            self._state = int(chances.argmax())
        elif chances[self._state] < _LASTS:
            self._state = 0
        return self._decide(self._state, clip.middle_s)

    def finish(self) -> list[GestureEvent]:
        last = self._decide(self._viterbi.newest, self._middle_s) if self._viterbi else []
        return last + self._verdicts.end(self._time_s)

    def _decide(self, state: int, middle_s: float) -> list[GestureEvent]:
        gesture = BY_NUMBER.get(self._card.classes[state])
        reach_s = self._card.stride / self._card.fps / 2
        start_s, end_s = max(middle_s - reach_s, self._first_s), middle_s + reach_s
        return self._verdicts.add(gesture, self._time_s, start_s, end_s, self._axes)


def open_clip_spotter(path: Path, device: Device) -> ClipSpotter | None:
    """None for a file that holds no video model."""
    try:
        session = open_session(path.read_bytes(), device)
    except MODEL_ERRORS:
        return None
    if (text := session.get_modelmeta().custom_metadata_map.get(METADATA_KEY)) is None:
        return None
    try:
        card = Card.from_json(text)
        ports = [
            (port.name, *port.shape) for port in (*session.get_inputs(), *session.get_outputs())
        ]
        if ports != [("clips", 1, *card.clip_shape), ("chances", 1, len(card.classes))]:
            raise ValueError("its network does not fit its settings")
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise InputError(path, f"cannot be used ({error}); train it again") from error
    return ClipSpotter(session, card)
