"""A live run again: each stage takes the frames that it took then, and works on their pixels."""

import logging
import time
from bisect import bisect
from collections import deque
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import lru_cache
from typing import Generic, TypeVar

from handspace.ahead import ahead
from handspace.dataset.usage import StageUse
from handspace.errors import InputError
from handspace.frame import Frame
from handspace.geometry import Array
from handspace.gestures.events import GestureEvent
from handspace.pipeline import desk_log
from handspace.pipeline.perception import Perception, Recognised
from handspace.pipeline.recording import GESTURES, RENDER, STALL, TRACKING
from handspace.pipeline.results import Results
from handspace.pipeline.update import Update
from handspace.sources.open import read_stage_uses
from handspace.sources.sequence import SequenceSource
from handspace.tracking.estimate import PoseEstimate

T = TypeVar("T")
log = logging.getLogger(__name__)


class _Handed(Generic[T]):
    """What one stage has made and another has not taken yet."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[float, T]] = deque()
        self._taken_s: float | None = None
        self.newest: T | None = None

    def put(self, time_s: float, value: T) -> None:
        self._waiting.append((time_s, value))

    def take(self, through_s: Sequence[float]) -> list[T]:
        """Up to the one of that time, if a time is given."""
        if not through_s or through_s[0] == self._taken_s:
            return []
        times_s, self._taken_s = [time_s for time_s, _ in self._waiting], through_s[0]
        # Times go back where a late frame follows a stall; one is absent if it was not stored.
        if self._taken_s in times_s:
            count = times_s.index(self._taken_s) + 1
        else:
            count = bisect(times_s, self._taken_s)
        taken = [self._waiting.popleft()[1] for _ in range(count)]
        self.newest = taken[-1] if taken else self.newest
        return taken


class RecordedFeed:
    def __init__(
        self,
        source: SequenceSource,
        seconds: float | None,
        perception: Perception,
        matches_stereo: bool,
    ) -> None:
        self.frames = 0
        self._source, self._perception, self._matches_stereo = source, perception, matches_stereo
        self._uses = read_stage_uses(source)
        self._inputs = desk_log.read_inputs(source.stored.table(desk_log.NAME))
        self._indices = {files.time_s: i for i, files in enumerate(source.stored.frames)}
        self._end_s = min(self._indices) + (seconds or float("inf"))
        self._missing_s: set[float] = set()
        self._results = Results()
        self._located: _Handed[tuple[Frame, PoseEstimate]] = _Handed()
        self._recognised: _Handed[Recognised] = _Handed()
        self._poses: _Handed[PoseEstimate] = _Handed()
        self._masks: _Handed[Array | None] = _Handed()
        self._busy: _Handed[frozenset[int]] = _Handed()

    def updates(self) -> Generator[Update, None, None]:
        shown, pictures = next(iter(self._source)), 0
        with closing(ahead(self._uses_with_frames(), "decode")) as uses:
            for use, frame in uses:
                if use.stage == TRACKING:
                    self._track(use, frame)
                elif use.stage == GESTURES:
                    self._recognise(use, frame)
                elif use.stage in (RENDER, STALL):
                    if use.time_s >= self._end_s:
                        break
                    shown = frame or shown
                    update = self._update(use, replace(shown, time_s=use.time_s))
                    yield replace(update, inputs=self._inputs.get(pictures, ()))
                    pictures += 1
        if self._missing_s:
            problem = "frames that the live run used were not stored, so the results may differ"
            log.warning("%s: %d %s", self._source.stored.path, len(self._missing_s), problem)

    def applied(self, update: Update, busy_hands: frozenset[int]) -> None:
        self._busy.put(update.frame.time_s, busy_hands)

    def leftovers(self) -> tuple[Sequence[PoseEstimate], Sequence[GestureEvent]]:
        self._collect([float("inf")] * 2)
        return self._results.take()

    def _uses_with_frames(self) -> Generator[tuple[StageUse, Frame | None], None, None]:
        read = lru_cache(8)(self._read)
        for use in self._uses:
            yield use, read(use.time_s) if use.stage in (TRACKING, GESTURES, RENDER) else None

    def _read(self, time_s: float) -> Frame | None:
        with suppress(KeyError, InputError):
            return self._source.read(self._indices[time_s])
        return None

    def _track(self, use: StageUse, frame: Frame | None) -> None:
        if frame is None:
            self._missing_s.add(use.time_s)
            return
        self._masks.take(use.input_times_s)
        pose = self._perception.locate(frame, self._masks.newest)
        self._located.put(use.time_s, (frame, pose))
        self._poses.put(use.time_s, pose)

    def _recognise(self, use: StageUse, frame: Frame | None) -> None:
        self._poses.take([use.time_s])
        self._busy.take(use.input_times_s)
        pose = self._poses.newest
        if frame is not None and pose is not None:
            seen = self._perception.see(frame)
            recognised = self._perception.recognise(frame, seen, pose, self._busy.newest or ())
            self._recognised.put(use.time_s, recognised)
            self._masks.put(use.time_s, seen.mask)

    def _collect(self, used_s: Sequence[float]) -> None:
        for frame, pose in self._located.take(used_s[:1]):
            self._results.add_pose(frame, pose)
        for recognised in self._recognised.take(used_s[1:]):
            self._results.add_hands(recognised)

    def _update(self, use: StageUse, frame: Frame) -> Update:
        self._collect(use.input_times_s)
        if use.stage == STALL:
            return self._results.update(frame, None)
        self.frames += 1
        frame = replace(frame, depth_m=None) if self._matches_stereo else frame
        return self._results.update(frame, time.monotonic())
