"""The gesture stage for the emergency words: frames in, events out."""

from collections.abc import Collection, Sequence
from pathlib import Path

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.gestures.emergency.features import Glance, glance_at
from handspace.gestures.emergency.looks import LOOK_EVERY_S, Looker
from handspace.gestures.emergency.model import SHIPPED_MODEL, WordModel
from handspace.gestures.emergency.reader import WordReader
from handspace.gestures.events import GestureEvent
from handspace.gestures.ticks import Ticks
from handspace.hands.choose import shared_networks
from handspace.hands.hand import Hand
from handspace.inference import Device
from handspace.tracking.estimate import PoseEstimate

_LONGEST_REPEAT = 3


class Glancer:
    """One glance for each beat, whatever the frames' rate. Training and spotting share it."""

    def __init__(self, device: Device = "cpu") -> None:
        self._ticks, self._looker = Ticks(LOOK_EVERY_S), Looker(shared_networks(device))

    def step(self, time_s: float, rgb: Array) -> list[Glance | None]:
        if not (due := self._ticks.due(time_s)):
            return []
        glance = glance_at(self._looker.look(rgb))
        # A slow camera's frame stands for a few beats, but nothing is known of a longer gap.
        return [glance] * due if due <= _LONGEST_REPEAT else [*[None] * _LONGEST_REPEAT, glance]


class EmergencySpotter:
    """Finds hands for itself, on grey: the pipeline's tracker relies on colour and rate."""

    forming = None

    def __init__(self, model: Path | None = None, device: Device = "cpu") -> None:
        self._reader = WordReader(WordModel(model or SHIPPED_MODEL))
        self._glancer = Glancer(device)
        self._time_s = 0.0

    def step(
        self,
        frame: Frame,
        pose: PoseEstimate,
        hands: Sequence[Hand],
        busy_hands: Collection[int] = (),
    ) -> list[GestureEvent]:
        self._time_s = frame.time_s
        glances = self._glancer.step(frame.time_s, frame.rgb)
        return [event for glance in glances for event in self._reader.add(frame.time_s, glance)]

    def finish(self) -> list[GestureEvent]:
        return self._reader.finish(self._time_s)
