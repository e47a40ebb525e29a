"""Hands and gestures in a whole source, with no scene and no picture."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from handspace.frame import Source
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.vocabulary import NO_GESTURE
from handspace.pipeline.gesture_log import GestureLog, GestureRecord
from handspace.pipeline.perception import Perception
from handspace.pipeline.replay import locate_all
from handspace.pipeline.settings import Recognition


@dataclass(frozen=True)
class Detection:
    frames: int
    frames_with_hands: int
    skipped: int
    cpu_ms: dict[str, float]
    device: str
    events: list[GestureRecord]
    sign: int
    """The class that the last frame shows, held or not: all that a photo can tell."""


def detect(
    source: Source,
    settings: Recognition = Recognition(),  # noqa: B008
    on_frame: Callable[[], object] = lambda: None,
) -> Detection:
    log, records, frames, with_hands = GestureLog(), [], 0, 0
    with (
        closing(Perception(source, settings)) as perception,
        closing(locate_all(source, perception)) as stream,
    ):
        for located in stream:
            recognised = perception.recognise(located.frame, located.seen, located.pose)
            records += log.add(recognised.events)
            frames, with_hands = frames + 1, with_hands + bool(recognised.hands.hands)
            on_frame()
        spotter = perception.spotter
        sign = spotter.sign_in_view() if isinstance(spotter, GestureSpotter) else None
        return Detection(
            frames=frames,
            frames_with_hands=with_hands,
            skipped=source.skipped_frames,
            cpu_ms=perception.costs.cpu_ms(frames, "hands", "gestures", "tracking"),
            device=perception.device,
            events=records + log.add(perception.finish()),
            sign=sign.number if sign else NO_GESTURE,
        )
