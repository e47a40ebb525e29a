"""A whole run, from a source to the picture. The commands and users' programs share it."""

import logging
import time
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from handspace.errors import HandspaceError, InputError
from handspace.files import refuse_overwrite
from handspace.frame import Frame, Source
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.vocabulary import BY_NAME
from handspace.interaction.config import load_config
from handspace.interaction.machine import Interaction
from handspace.interaction.models import load_model
from handspace.interaction.scene_file import Autosave, read_scene, write_scene
from handspace.pipeline import run_folder
from handspace.pipeline.gesture_log import GestureLog
from handspace.pipeline.live import LiveRun
from handspace.pipeline.perception import Perception
from handspace.pipeline.replay import locate_all, until
from handspace.pipeline.settings import Outputs, Recognition
from handspace.pipeline.update import Update
from handspace.render.renderer import Renderer
from handspace.render.window import display_available

Handler = Callable[[GestureEvent], object]
log = logging.getLogger(__name__)


class App:
    def __init__(
        self,
        source: Source,
        recognition: Recognition = Recognition(),  # noqa: B008
        outputs: Outputs = Outputs(),  # noqa: B008
        objects: Sequence[Path | str] = (),
        config: Path | None = None,
    ) -> None:
        """New objects take the models in `objects` in turn. The run closes `source`."""
        self._source, self._recognition, self._outputs = source, recognition, outputs
        _check_outputs(outputs, source)
        settings = load_config(config)
        self.interaction = Interaction(
            settings if recognition.gestures == "detect" else settings.without_grabbing(),
            read_scene(outputs.scene) if outputs.scene and outputs.scene.exists() else None,
            [load_model(str(model)) for model in objects],
        )
        self.caption: Callable[[Frame], str | None] = lambda frame: None
        self._handlers: defaultdict[str, list[Handler]] = defaultdict(list)
        self._frame_handlers: list[Callable[[Update], object]] = []
        self._gesture_log = GestureLog()
        self._folder: run_folder.RunFolder | None = None
        self._stopping = False
        self._shown_frames = 0

    def on(self, gesture_name: str) -> Callable[[Handler], Handler]:
        """Decorates a function to call, on the main thread, each time that the gesture fires."""
        if gesture_name not in BY_NAME:
            raise HandspaceError(f"{gesture_name!r} is none of {', '.join(BY_NAME)}")

        def register(handler: Handler) -> Handler:
            self._handlers[gesture_name].append(handler)
            return handler

        return register

    def on_frame(self, handler: Callable[[Update], object]) -> Callable[[Update], object]:
        """Decorates a function to call after each picture."""
        self._frame_handlers.append(handler)
        return handler

    def stop(self) -> None:
        """Ends the run after this picture. Any thread or signal handler may call it."""
        self._stopping = True

    def run(self, realtime: bool = False, seconds: float | None = None) -> dict[str, Any]:
        """Returns the run's metrics. A live camera always runs in real time."""
        source, outputs, info = self._source, self._outputs, self._source.info
        window = display_available() if outputs.window is None else outputs.window
        with ExitStack() as opened:
            opened.callback(source.close)
            perception = opened.enter_context(closing(Perception(source, self._recognition)))
            log.info("Hands run on %s", {"cpu": "the CPU", "cuda": "CUDA"}[perception.device])
            with perception.costs.starting("render"):
                renderer = Renderer(info.camera, window, outputs.video, info.fps)
            opened.enter_context(renderer)
            self._folder = run_folder.RunFolder(outputs.folder) if outputs.folder else None
            frames, live = until(source, seconds), None
            if realtime or info.is_live:
                live = LiveRun(frames, info, perception, lambda: self.interaction.busy_hands)
            started_s = time.monotonic()
            try:
                updates = live.updates() if live else self._every_frame(frames, perception)
                with closing(updates):
                    self._show_all(updates, perception, renderer)
            finally:
                metrics = self._metrics(perception, live, time.monotonic() - started_s)
                self._finish(perception, live, metrics)
        return metrics

    def _every_frame(
        self, frames: Iterable[Frame], perception: Perception
    ) -> Generator[Update, None, None]:
        with closing(locate_all(frames, perception)) as stream:
            for at in stream:
                got = perception.recognise(at.frame, at.seen, at.pose, self.interaction.busy_hands)
                yield Update(
                    at.frame, at.pose, at.arrived_s, [at.pose], got.hands, got.events, got.forming
                )

    def _show_all(
        self, updates: Iterable[Update], perception: Perception, renderer: Renderer
    ) -> None:
        autosave = Autosave(self._outputs.scene) if self._outputs.scene else None
        for update in updates:
            frame, pose, hands = update.frame, update.pose, update.hands
            self._log(update)
            with perception.costs.of("interaction"):
                inputs = renderer.poll_inputs()
                view = self.interaction.step(
                    frame, pose, hands, update.events, inputs, update.forming
                )
            with perception.costs.of("render"):
                renderer.draw(frame, pose, view, hands, update.notice or self.caption(frame))
            if update.arrived_s is not None:
                self._shown_frames += 1
                perception.costs.add_latency(time.monotonic() - update.arrived_s)
            for event in update.events:
                for handler in self._handlers[event.gesture.name] * (event.phase is Phase.FIRED):
                    handler(event)
            for frame_handler in self._frame_handlers:
                frame_handler(update)
            if autosave:
                autosave.update(self.interaction.scene, frame.time_s)
            if self._stopping or renderer.quit_requested:
                return

    def _log(self, update: Update) -> None:
        if self._folder:
            self._folder.add_gestures(self._gesture_log.add(update.events))
            for pose in update.tracked:
                self._folder.add_pose(pose)

    def _metrics(
        self, perception: Perception, live: LiveRun | None, seconds: float
    ) -> dict[str, Any]:
        frames = live.captured_frames if live else self._shown_frames
        stages = ("tracking", "hands", "gestures", "interaction", "render")
        return {
            "frames": frames,
            "fps": round(self._shown_frames / seconds, 2),
            "dropped": frames - self._shown_frames,
            "skipped": self._source.skipped_frames,
            "latency_ms": perception.costs.latency_ms(),
            "cpu_ms": perception.costs.cpu_ms(frames, *stages),
            "settings": asdict(replace(self._recognition, device=perception.device))
            | {"source": self._source.info.name, "realtime": live is not None},
        }

    def _finish(
        self, perception: Perception, live: LiveRun | None, metrics: dict[str, Any]
    ) -> None:
        if self._outputs.scene and self._shown_frames:
            write_scene(self._outputs.scene, self.interaction.scene)
        if self._folder:
            poses, events = live.leftovers() if live else ([], [])
            for pose in poses:
                self._folder.add_pose(pose)
            self._folder.add_gestures(self._gesture_log.add(events + perception.finish()))
            self._folder.finish(self.interaction.scene, metrics)


def _check_outputs(outputs: Outputs, source: Source) -> None:
    paths = [outputs.folder / name for name in run_folder.FILES] if outputs.folder else []
    for path in filter(None, [outputs.video, *paths]):
        if path.resolve() == Path(source.info.name).resolve():
            raise InputError(path, "is the input too; choose another name for the output")
        refuse_overwrite(path, outputs.force)
