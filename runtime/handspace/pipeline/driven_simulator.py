"""The simulator as a live camera, moved by a person or by a guided recording's prompts."""

from collections import deque
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from time import monotonic

from handspace.frame import Frame
from handspace.gestures.vocabulary import Gesture, Kind
from handspace.simulator.lighting import Light
from handspace.simulator.puppet import CONTROLS, Puppet
from handspace.simulator.source import Photographer, Setting, SimulatedSource
from handspace.simulator.wearer import Moment

_TO_FORM_S, _TO_STROKE_S = 0.6, 1.1


class ClockedSimulator(SimulatedSource):
    """Keeps to the clock like a camera, so a slow machine gives fewer frames, not slow motion."""

    def __iter__(self) -> Iterator[Frame]:
        fps, index, earlier, started_s = self.info.fps, 0, None, None
        with closing(Photographer(self.info.camera)) as photographer:
            while index / fps < self.performer.duration_s:
                moment = self._moment_at(index / fps)
                frame = photographer.shoot(moment, self.setting, index, earlier)[0]
                earlier, started_s = moment, started_s or monotonic()
                yield frame
                index = max(index + 1, int((monotonic() - started_s) * fps))

    def _moment_at(self, time_s: float) -> Moment:
        return self.performer.at(time_s)


class DrivenSimulator(ClockedSimulator):
    manual = "\n".join(f"{keys:>16}  {what}" for keys, what in CONTROLS.items())

    def __init__(self, size: tuple[int, int], fps: float) -> None:
        self.controls = Puppet()
        setting = replace(Setting.sample(4, Light.DAY, traffic=False), caches_room=True)
        super().__init__(self.controls, setting, size, fps)
        self._cues: deque[tuple[float, Gesture]] = deque()

    @property
    def status(self) -> str:
        return self.controls.status

    def perform(self, gesture: Gesture, at_s: float) -> None:
        """Follows a prompt, raising its hands early enough."""
        lead_s = _TO_FORM_S if gesture.kind is Kind.SIGN else _TO_STROKE_S
        self._cues.append((at_s - lead_s, gesture))

    def _moment_at(self, time_s: float) -> Moment:
        while self._cues and self._cues[0][0] <= time_s:
            for key in (*f"{self._cues.popleft()[1].number:02}", "Enter"):
                self.controls.press(key)
        return self.controls.at(time_s)
