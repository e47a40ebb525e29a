"""Records a live run without holding it up. Any thread may call, and only `close` waits."""

import shutil
import threading
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from handspace.dataset import layout, usage
from handspace.dataset.labels import Box, FrameLabel, LabelSpan
from handspace.dataset.layout import LabelOrigin
from handspace.dataset.usage import StageUse
from handspace.dataset.writer import SequenceWriter
from handspace.errors import InputError
from handspace.frame import ZED_MINI_BASELINE_M, Frame, SourceInfo

MAX_BACKLOG_S = 0.7
"""A frame that has waited longer is dropped, so a crash loses under a second."""
MAX_BACKLOG_BYTES = 400 << 20
DISK_RESERVE_BYTES = 200 << 20
"""Recording stops with this much left, so that the run's other outputs still fit."""
_ENCODERS = 3
"""They also wait for the disk and the interpreter, so there are more than the CPU work needs."""
_LABEL_DELAY_S = 0.6
"""How long a frame's label waits for the hands stage to report its box."""
_BOX_REACH_S = 0.1


@dataclass(frozen=True)
class RecorderStatus:
    frames: int = 0
    dropped: int = 0
    seconds: float = 0.0
    bytes_written: int = 0
    time_left_s: float | None = None
    """On the disk, at the rate so far."""
    problem: str = ""
    """Why the recording has stopped."""

    def __str__(self) -> str:
        if self.problem:
            return f"recording stopped: {self.problem}"
        parts = [f"REC {int(self.seconds // 60)}:{int(self.seconds % 60):02}"]
        if (left_s := self.time_left_s) is not None:
            parts.append(
                f"{left_s // 60:.0f} min left" if left_s >= 120 else f"{left_s:.0f} s left"
            )
        if self.dropped:
            parts.append(f"{self.dropped} dropped")
        return ", ".join(parts)


class Recorder:
    """Never replaces anything. If the disk fails or fills, recording stops and the run goes on."""

    def __init__(self, path: Path, info: SourceInfo, label_origin: LabelOrigin) -> None:
        self._writer = SequenceWriter(
            path, info.camera, info.fps, label_origin,
            baseline_m=info.baseline_m or ZED_MINI_BASELINE_M,
        )  # fmt: skip
        self.folder = self._writer.folder
        """Where extra files go. For an archive, it is packed on closing."""
        self._labels = _LateLabels(self._writer)
        self._step_s = 1 / info.fps
        self._max_waiting = MAX_BACKLOG_BYTES // (7 * info.camera.width * info.camera.height) or 1
        self._changed = threading.Condition()
        self._waiting: deque[Frame] = deque()
        self._texts: dict[str, list[str]] = {layout.USAGE: [usage.HEADER]}
        self._boxes: list[tuple[float, Box | None]] = []
        self._spans: list[LabelSpan] = []
        self._first_s: float | None = None
        self._newest_s = -float("inf")
        self._closing = False
        self._failure: Exception | None = None
        self.status = RecorderStatus()
        self._thread = threading.Thread(target=self._run, name="recorder", daemon=True)
        self._thread.start()

    def add(self, frame: Frame, wait: bool = False) -> None:
        """`wait` holds the caller back and drops nothing, for a source that is not live."""
        with self._changed:
            if wait:
                self._changed.wait_for(lambda: self._closing or len(self._waiting) < _ENCODERS)
            if self._closing:
                return
            self._waiting.append(replace(frame, right_eye=None, too_close=None))
            self._newest_s = frame.time_s
            while not wait and (
                len(self._waiting) > self._max_waiting
                or (
                    len(self._waiting) > 2
                    and frame.time_s - self._waiting[0].time_s > MAX_BACKLOG_S
                )
            ):
                self._drop_oldest()
            self._changed.notify_all()

    def _drop_oldest(self) -> None:
        row = usage.usage_row(StageUse(usage.DROPPED, self._waiting.popleft().time_s))
        self._texts.setdefault(layout.USAGE, []).append(row)
        self.status = replace(self.status, dropped=self.status.dropped + 1)

    def set_box(self, time_s: float, box: Box | None) -> None:
        """Where the hands are in a frame. Frames that the hands stage skips take the nearest."""
        with self._changed:
            if not self._closing:
                self._boxes.append((time_s, box))

    def label(self, span: LabelSpan) -> None:
        """Gives a class to frames past or to come. Where spans overlap, the later call wins."""
        with self._changed:
            if not self._closing:
                self._spans.append(span)

    def note_use(self, stage: str, time_s: float, *input_times_s: float) -> None:
        self.append(layout.USAGE, usage.usage_row(StageUse(stage, time_s, input_times_s)))

    def append(self, name: str, rows: str) -> None:
        """Adds whole lines to an extra text file of the sequence."""
        with self._changed:
            if not self._closing:
                self._texts.setdefault(name, []).append(rows)

    def close(self) -> None:
        """Stores what is waiting. Raises if the recording had stopped early."""
        with self._changed:
            self._closing = True
            self._changed.notify_all()
            self._changed.wait_for(lambda: not self._waiting, MAX_BACKLOG_S)
            while len(self._waiting) > _ENCODERS:  # quitting does not wait for a slow disk
                self._drop_oldest()
        self._thread.join()
        failure, self._failure = self._failure, None
        if isinstance(failure, OSError):
            raise InputError(
                self._writer.folder,
                f"recording stopped ({self.status.problem}); {self.status.frames} frames are kept",
            )
        if failure:
            raise failure
        try:
            self._writer.close()
        except OSError as error:
            problem = (
                f"could not be packed ({error.strerror}); the recording is whole in this folder"
            )
            raise InputError(self._writer.folder, problem) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _run(self) -> None:
        try:
            with ThreadPoolExecutor(_ENCODERS, "recorder") as encoders:
                self._record(encoders)
        except Exception as error:
            with self._changed:
                self._failure, self._closing = error, True
                self._waiting.clear()
                problem = getattr(error, "strerror", None) or str(error)
                self.status = replace(self.status, problem=problem.lower())
                self._changed.notify_all()
            # A folder that ended early is not packed: that would need its size again.
            self._writer.close(pack=False)

    def _record(self, encoders: ThreadPoolExecutor) -> None:
        encoding: deque[tuple[Frame, Future[int]]] = deque()
        while True:
            with self._changed:
                idle = not self._changed.wait_for(
                    lambda: encoding or self._waiting or self._closing, _LABEL_DELAY_S
                )
                room = min(_ENCODERS - len(encoding), len(self._waiting))
                frames = [self._waiting.popleft() for _ in range(room)]
                texts, boxes, spans = self._texts, self._boxes, self._spans
                self._texts, self._boxes, self._spans = {}, [], []
                finished = self._closing and not (encoding or frames)
                ripe_s = float("inf") if idle or finished else self._newest_s - _LABEL_DELAY_S
                self._changed.notify_all()
            for frame in frames:
                self._writer.admit(frame)
                encoding.append((frame, encoders.submit(self._writer.write_pictures, frame)))
            for name, rows in texts.items():
                self._writer.append(name, "".join(rows))
            self._labels.update(boxes, spans, ripe_s)
            if finished:
                return
            if encoding:
                frame, written = encoding.popleft()
                self._list(frame, written.result())

    def _list(self, frame: Frame, picture_bytes: int) -> None:
        self._writer.list_frame(frame)
        self._labels.unlabelled_s.append(frame.time_s)
        if self._first_s is None:
            self._first_s = frame.time_s
        seconds = frame.time_s - self._first_s + self._step_s
        written = self.status.bytes_written + picture_bytes
        free_bytes = room_bytes = shutil.disk_usage(self._writer.folder).free - DISK_RESERVE_BYTES
        if self._writer.folder != self._writer.path:
            room_bytes = (free_bytes - written) // 2  # packing needs the size again
        with self._changed:
            self.status = replace(
                self.status, frames=self._writer.frames, seconds=seconds, bytes_written=written,
                time_left_s=max(room_bytes, 0) * seconds / written,
            )  # fmt: skip
        if free_bytes < 0:
            self._labels.update([], [], float("inf"))
            raise OSError("the disk is full")


class _LateLabels:
    """Writes a label a frame, though boxes and classes become known only after the frame."""

    def __init__(self, writer: SequenceWriter) -> None:
        self.unlabelled_s: deque[float] = deque()
        self._writer = writer
        self._boxes: deque[tuple[float, Box | None]] = deque(maxlen=256)
        self._spans: list[LabelSpan] = []
        self._written_s = -float("inf")

    def update(
        self, boxes: list[tuple[float, Box | None]], spans: list[LabelSpan], ripe_s: float
    ) -> None:
        self._boxes.extend(boxes)
        for span in spans:
            # A held sign is labelled again on every frame, with a later end.
            last = self._spans[-1] if self._spans else None
            if last and replace(last, end_s=span.end_s) == span and last.end_s <= span.end_s:
                self._spans[-1] = span
                continue
            self._spans.append(span)
            if span.start_s <= self._written_s:
                self._writer.relabel(span)
        while self.unlabelled_s and self.unlabelled_s[0] <= ripe_s:
            self._write(self.unlabelled_s.popleft())
        self._spans = [span for span in self._spans if span.end_s >= self._written_s]

    def _write(self, time_s: float) -> None:
        near = [entry for entry in self._boxes if abs(entry[0] - time_s) <= _BOX_REACH_S]
        _, box = min(near, key=lambda entry: abs(entry[0] - time_s), default=(0, None))
        covering = [span.gesture for span in self._spans if span.start_s <= time_s <= span.end_s]
        self._writer.write_label(FrameLabel(time_s, box, covering[-1] if covering else 0))
        self._written_s = time_s
