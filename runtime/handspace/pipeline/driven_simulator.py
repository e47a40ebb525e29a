"""The simulator as a live camera, moved by a person or by a guided recording's prompts."""

from collections import deque
from collections.abc import Iterator
from time import monotonic

from handspace.frame import Frame
from handspace.gestures.vocabulary import Gesture, Kind
from handspace.simulator.lighting import Light
from handspace.simulator.puppet import CONTROLS, Puppet
from handspace.simulator.source import Photographer, Setting, SimulatedSource

_TO_FORM_S, _TO_STROKE_S = 0.6, 1.1


class DrivenSimulator(SimulatedSource):
    """Keeps to the clock like a camera, so a slow machine gives fewer frames, not slow motion."""

    manual = "\n".join(f"{keys:>16}  {what}" for keys, what in CONTROLS.items())

    def __init__(self, size: tuple[int, int], fps: float) -> None:
        self.controls = Puppet()
        super().__init__(self.controls, Setting.sample(4, Light.DAY, traffic=False), size, fps)
        self._cues: deque[tuple[float, Gesture]] = deque()

    @property
    def status(self) -> str:
        return self.controls.status

    def perform(self, gesture: Gesture, at_s: float) -> None:
        """Follows a prompt, raising its hands early enough."""
        lead_s = _TO_FORM_S if gesture.kind is Kind.SIGN else _TO_STROKE_S
        self._cues.append((at_s - lead_s, gesture))

    def __iter__(self) -> Iterator[Frame]:
        photographer, fps = Photographer(self.info.camera), self.info.fps
        try:
            index, earlier, started_s = 0, None, None
            while True:
                while self._cues and self._cues[0][0] <= index / fps:
                    for key in (*f"{self._cues.popleft()[1].number:02}", "Enter"):
                        self.controls.press(key)
                moment = self.controls.at(index / fps)
                frame = photographer.shoot(moment, self.setting, index, earlier)[0]
                earlier, started_s = moment, started_s or monotonic()
                yield frame
                index = max(index + 1, int((monotonic() - started_s) * fps))
        finally:
            photographer.close()
