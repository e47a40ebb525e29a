"""The main thread of a run: it opens the stages, shows every update and completes the files."""

import logging
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any

from handspace.dataset.layout import LabelOrigin
from handspace.frame import Source
from handspace.gestures.events import Phase
from handspace.interaction.machine import Interaction
from handspace.pipeline.as_recorded import RecordedFeed
from handspace.pipeline.costs import Costs
from handspace.pipeline.guide import Guide
from handspace.pipeline.live import LiveFeed
from handspace.pipeline.opening import Driven
from handspace.pipeline.outputs import RunFiles
from handspace.pipeline.perception import Perception
from handspace.pipeline.recording import Recording
from handspace.pipeline.replay import ReplayFeed, until
from handspace.pipeline.screen import open_screen, warm_up
from handspace.pipeline.settings import Outputs
from handspace.pipeline.start import Start
from handspace.pipeline.update import Feed, Update
from handspace.render.renderer import Renderer
from handspace.sources.live import LiveCamera
from handspace.sources.sequence import SequenceSource
from handspace.sources.stereo import StereoDepth
from handspace.tracking.choose import make_tracker
from handspace.tracking.estimate import PoseTracker

if TYPE_CHECKING:
    from handspace.pipeline.saved_room import SavedRoom

_STAGES = ("tracking", "hands", "gestures", "interaction", "render")
log = logging.getLogger(__name__)


class Mode(StrEnum):
    REPLAY = auto()
    REALTIME = auto()
    AS_RECORDED = auto()


class Run:
    def __init__(
        self,
        source: Source,
        start: Start,
        interaction: Interaction,
        outputs: Outputs,
        guide: Guide | None,
    ) -> None:
        self._source, self._start, self._interaction = source, start, interaction
        self._outputs, self._guide = outputs, guide
        has_depth = source.info.has_depth or start.matches_stereo
        self._info = replace(source.info, has_depth=has_depth, is_live=start.was_live)
        seen = outputs.window or outputs.video or outputs.display != "window"
        self._draws = seen or not outputs.recording  # an unseen recording needs the cores more
        self._driven = source if isinstance(source, Driven) else None
        self._room: SavedRoom | None = None
        self._recording: Recording | None = None
        self._costs = Costs()
        self._shown_frames = 0
        self._first_shown_s = self._last_shown_s = 0.0

    def play(
        self,
        mode: Mode,
        seconds: float | None,
        caption: Callable[[], str],
        after: Callable[[Update | None], bool],
    ) -> dict[str, Any]:
        """`after` is called after each picture and while waiting for one, and may end the run."""
        with ExitStack() as opened:
            self._open(mode, opened)
            feed = self._feed(mode, seconds)
            files = RunFiles(self._outputs, self._info.fps, self._recording)
            last: Update | None = None
            try:
                with closing(feed.updates()) as updates:
                    for update in updates:
                        if update is not None:
                            self._show(last := update, caption(), feed, files)
                        elif not isinstance(self._screen, Renderer):
                            self._screen.refresh()
                        guided_through = self._guide is not None and self._guide.finished
                        if not after(update) or self._screen.quit_requested or guided_through:
                            break
            finally:
                poses, events = feed.leftovers()
                events = [*events, *self._perception.finish()]
                try:
                    if last and not sys.exception():
                        self._apply_late(replace(last, events=events), after)
                finally:
                    metrics = self._metrics(mode, feed)
                    files.finish(
                        poses, events, self._interaction.scene,
                        lambda: metrics | self._recording_metrics(),
                    )  # fmt: skip
        return metrics | self._recording_metrics()

    def _open(self, mode: Mode, opened: ExitStack) -> None:
        source, start, outputs = self._source, self._start, self._outputs
        # The screen comes first, since a first run then spends a while fetching the hand networks.
        with self._costs.starting("render"):
            self._screen = open_screen(self._info, outputs)
            opened.callback(self._screen.close)
            if mode is Mode.REALTIME or outputs.window:
                warm_up(self._screen, self._info, start.objects)
        self._perception = Perception(source, start.recognition, self._tracker(opened), self._costs)
        opened.callback(self._perception.close)
        if self._driven and self._guide:
            self._guide.on_prompt = self._driven.perform
        elif self._driven:
            self._screen.steer(self._driven.controls)
            log.info(self._driven.manual)
        if outputs.recording:
            origin = LabelOrigin.PROMPTED if self._guide else LabelOrigin.MODEL
            self._recording = Recording(outputs.recording, source, start, origin)

    def _tracker(self, opened: ExitStack) -> PoseTracker:
        start = self._start
        if not start.keeps_room:
            return make_tracker(self._info, start.recognition.pose)
        from handspace.pipeline.saved_room import SavedRoom  # loading Numba takes a while

        own_poses = start.recognition.pose == "recorded"
        self._room = SavedRoom(self._info, own_poses, start.room_map, self._outputs.room_map)
        return opened.enter_context(closing(self._room))

    def _feed(self, mode: Mode, seconds: float | None) -> Feed:
        source, perception, outputs = self._source, self._perception, self._outputs
        if mode is Mode.REPLAY:
            return ReplayFeed(until(source, seconds), perception, watched=bool(outputs.window))
        if mode is Mode.AS_RECORDED:
            assert isinstance(source, SequenceSource)
            return RecordedFeed(source, seconds, perception, self._start.matches_stereo)
        stereo = StereoDepth(outputs.display != "window") if self._start.matches_stereo else None
        return LiveFeed(source, seconds, perception, stereo, self._recording)

    def _show(self, update: Update, caption: str, feed: Feed, files: RunFiles) -> None:
        frame, pose, hands = update.frame, update.pose, update.hands
        interaction, screen, costs = self._interaction, self._screen, self._costs
        with costs.of("interaction"):
            inputs = screen.poll_inputs() if update.inputs is None else update.inputs
            view = interaction.step(
                frame, pose, hands, update.events, inputs, update.forming, update.fists
            )
            if self._recording:
                self._recording.shown(update, inputs)
            feed.applied(update, interaction.busy_hands)
        if self._guide and update.arrived_s is not None:
            prompt = self._guide.step(frame.time_s)
            view, caption = replace(view, lesson=prompt.lesson), prompt.text
            if self._recording and prompt.label:
                self._recording.label(prompt.label)
        with costs.of("render"):
            if self._draws:
                screen.draw(frame, pose, view, hands, self._status(update, caption))
        latency_s = None
        if update.arrived_s is not None:
            self._last_shown_s = time.monotonic()
            self._first_shown_s = self._first_shown_s or self._last_shown_s
            self._shown_frames += 1
            costs.add_latency(latency_s := self._last_shown_s - update.arrived_s)
        with costs.of("files"):
            files.add(update, latency_s, interaction.scene, screen.picture)
        if latency_s is not None and self._shown_frames == 1:
            log.info("Hands run on %s", {"cpu": "the CPU", "cuda": "CUDA"}[self._perception.device])

    def _apply_late(self, last: Update, after: Callable[[Update], object]) -> None:
        """A gesture may be recognised after the last picture, or end only with the source."""
        if any(event.phase is not Phase.ENDED for event in last.events):
            pose = replace(last.pose, map_correction=None)
            self._interaction.step(last.frame, pose, last.hands, last.events)
            after(replace(last, pose=pose, arrived_s=None, tracked=()))

    def _status(self, update: Update, caption: str) -> str:
        source, parts = self._source, []
        if self._recording:
            parts.append(str(self._recording.status))
        if update.arrived_s is None:
            parts.append("No picture from the camera")
        elif self._room and self._room.searching:
            parts.append("Looking for the scene's room: face something that you saw last time")
        if isinstance(source, LiveCamera):
            parts.append(source.status[:1].upper() + source.status[1:])
        elif self._driven and not self._guide:
            parts.append(self._driven.status)
        return "  |  ".join(filter(None, [*parts, caption]))

    def _metrics(self, mode: Mode, feed: Feed) -> dict[str, Any]:
        costs, span_s = self._costs, self._last_shown_s - self._first_shown_s
        settings = asdict(self._start.recognition) | {"device": self._perception.device}
        stages = (*_STAGES, *(["stereo"] * self._start.matches_stereo))
        return {
            "frames": feed.frames,
            "fps": round((self._shown_frames - 1) / span_s, 2) if span_s else 0.0,
            "dropped": feed.frames - self._shown_frames,
            "skipped": self._source.skipped_frames,
            "recognised": self._perception.recognised_frames,
            "latency_ms": costs.latency_ms(),
            "cpu_ms": costs.cpu_ms(feed.frames, *stages),
            "settings": settings
            | {"source": self._info.name, "mode": str(mode), "display": self._outputs.display},
        }

    def _recording_metrics(self) -> dict[str, Any]:
        if self._recording is None:
            return {}
        status = self._recording.status
        return {"recording": {"frames": status.frames, "dropped": status.dropped}}
