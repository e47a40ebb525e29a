"""A whole run, from a source to the picture. The commands and users' programs share it."""

import logging
import tempfile
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from handspace.dataset.emergency import WORDS
from handspace.errors import HandspaceError, InputError
from handspace.frame import Source
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.taught.library import read_taught
from handspace.gestures.vocabulary import BY_NAME
from handspace.interaction.commands import COMMANDS
from handspace.interaction.config import Config, load_config
from handspace.interaction.scene import Scene
from handspace.interaction.scene_file import read_scene
from handspace.pipeline.guide import Guide
from handspace.pipeline.opening import SIMULATOR, files_named, open_named
from handspace.pipeline.outputs import check_outputs
from handspace.pipeline.run import Mode, Run
from handspace.pipeline.settings import Outputs, Recognition
from handspace.pipeline.start import Start, read_start
from handspace.pipeline.update import Update
from handspace.render.desktop import display_available
from handspace.sources.options import CameraOptions, SourceOptions
from handspace.sources.sequence import SequenceSource

GestureHandler = Callable[[GestureEvent], object]
FrameHandler = Callable[[Update], object]
log = logging.getLogger(__name__)


class App:
    """Opens its source at once, and closes it after `run`. Handlers run on `run`'s thread."""

    def __init__(
        self,
        source: str | Path | Source = "zed",
        *,
        objects: Sequence[Path | str] = (),
        config: Path | str | Config | None = None,
        recognition: Recognition | None = None,
        outputs: Outputs | None = None,
        camera: CameraOptions | None = None,
        reading: SourceOptions | None = None,
        guide: Guide | None = None,
        as_recorded: bool = False,
    ) -> None:
        """`source` is a camera's name, "sim", a sequence or video, or a `Source` of your own.

        New objects take the models in `objects` in turn. `guide` prompts a recording's gestures.
        """
        config = Path(config) if isinstance(config, str) else config
        recognition, outputs = recognition or Recognition(), outputs or Outputs()
        camera, reading = camera or CameraOptions(), reading or SourceOptions()
        window = display_available() if outputs.window is None else outputs.window
        self._outputs, self._guide = replace(outputs, window=window), guide
        named = files_named(source) if isinstance(source, str | Path) else []
        others = [config, recognition.model, reading.calibration, outputs.rig, *objects]
        check_outputs(outputs, [*named, *(Path(p) for p in others if isinstance(p, str | Path))])
        start = _fresh_start(recognition, outputs, config, objects)
        self.interaction = start.interaction()
        with ExitStack() as opened:
            self._is_realtime = source == SIMULATOR
            if isinstance(source, str | Path):
                camera = replace(camera, right_eye=camera.right_eye or outputs.display != "window")
                if recognition.pose == "track":
                    reading = replace(reading, read_poses=False)
                source = open_named(source, camera, reading, driven=window or guide is not None)
            opened.callback(source.close)
            if not as_recorded:
                start = _suited_to(source, start, outputs)
            elif isinstance(source, SequenceSource):
                scratch = Path(opened.enter_context(tempfile.TemporaryDirectory()))
                start = read_start(source.stored, scratch, recognition)
                self.interaction = start.interaction()
            else:
                raise InputError(source.info.name, "is no sequence; leave out --as-recorded")
            self._opened = opened.pop_all()
        self.source: Source = source
        self.caption = ""
        """Shown at the top of the picture."""
        self._start, self._as_recorded = start, as_recorded
        self._gesture_handlers: defaultdict[str, list[GestureHandler]] = defaultdict(list)
        self._frame_handlers: list[FrameHandler] = []
        self._stopping = False

    @property
    def scene(self) -> Scene:
        """Assigning to it is one step that the wearer can undo."""
        return self.interaction.scene

    @scene.setter
    def scene(self, scene: Scene) -> None:
        self.interaction.edit(scene)

    def do(self, command: str) -> None:
        """Carries out a command, such as "insert" or "scale_up", as its gesture would."""
        if command not in COMMANDS:
            raise HandspaceError(f"{command!r} is none of {', '.join(COMMANDS)}")
        self.interaction.run(command)

    def say(self, text: str) -> None:
        """Shows a message for a moment."""
        self.interaction.say(text)

    def on(self, gesture_name: str) -> Callable[[GestureHandler], GestureHandler]:
        """Decorates a function to call each time that the gesture fires, after its own command."""
        names = [*BY_NAME, *(taught.name for taught in read_taught(self._start.recognition.taught))]
        if self._start.recognition.vocabulary == "emergency":
            names = list(WORDS)
        if gesture_name not in names:
            raise HandspaceError(f"{gesture_name!r} is none of {', '.join(names)}")

        def register(handler: GestureHandler) -> GestureHandler:
            self._gesture_handlers[gesture_name].append(handler)
            return handler

        return register

    def on_frame(self, handler: FrameHandler) -> FrameHandler:
        """Decorates a function to call after each picture."""
        self._frame_handlers.append(handler)
        return handler

    def stop(self) -> None:
        """Ends the run after this picture. Any thread or signal handler may call it."""
        self._stopping = True

    def run(self, seconds: float | None = None, realtime: bool | None = None) -> dict[str, Any]:
        """Returns what `metrics.json` holds. `seconds` is of the source's own time.

        Cameras, headsets and recordings always run in real time, and "sim" does by default.
        """
        with self._opened:
            mode = self._mode(self._is_realtime if realtime is None else realtime)
            run = Run(self.source, self._start, self.interaction, self._outputs, self._guide)
            return run.play(mode, seconds, lambda: self.caption, self._after)

    def close(self) -> None:
        """For an app that is not run after all."""
        self._opened.close()

    def _mode(self, realtime: bool) -> Mode:
        if self._as_recorded:
            return Mode.AS_RECORDED
        outputs = self._outputs
        worn = outputs.display == "openxr" or (outputs.display == "stereo" and outputs.window)
        is_camera = self.source.info.is_live or self._start.matches_stereo
        return Mode.REALTIME if realtime or worn or is_camera or outputs.recording else Mode.REPLAY

    def _after(self, update: Update | None) -> bool:
        """Returns whether to go on."""
        if update is not None:
            for event in update.events:
                if event.phase is Phase.FIRED:
                    for handler in self._gesture_handlers[event.gesture.name]:
                        handler(event)
            for frame_handler in self._frame_handlers:
                frame_handler(update)
        return not self._stopping


def _fresh_start(
    recognition: Recognition,
    outputs: Outputs,
    config: Path | Config | None,
    objects: Sequence[Path | str],
) -> Start:
    settings = config if isinstance(config, Config) else load_config(config)
    scene = read_scene(outputs.scene) if outputs.scene and outputs.scene.exists() else None
    if recognition.vocabulary == "emergency":
        if outputs.recording:
            raise HandspaceError("the emergency words cannot be recorded; leave out the recording")
        log.warning("These words are not validated for live use. This is no emergency service.")
        settings, scene = settings.without_grabbing(), scene or Scene()
    if recognition.gestures != "detect":
        settings = settings.without_grabbing()
    return Start(recognition, settings, tuple(map(str, objects)), scene)


def _suited_to(source: Source, start: Start, outputs: Outputs) -> Start:
    """Settles what depends on the source, so that a replay of its recording decides the same."""
    info, room_map = source.info, outputs.room_map
    matches_stereo = info.baseline_m is not None and not info.has_depth
    keeps_room = room_map is not None and (info.has_depth or matches_stereo)
    keeps_room &= start.recognition.pose != "recorded"
    has_map = keeps_room and start.scene is not None and room_map is not None and room_map.exists()
    if start.scene and start.scene.objects and not has_map and (info.is_live or not info.has_poses):
        reason = "has no map beside it" if keeps_room else "needs depth to find its room"
        log.warning("%s %s, so its objects stand relative to the first view", outputs.scene, reason)
    pose = start.recognition.pose or ("recorded" if info.has_poses else "track")
    return replace(
        start, recognition=replace(start.recognition, pose=pose), was_live=info.is_live,
        room_map=room_map if has_map else None, keeps_room=keeps_room,
        matches_stereo=matches_stereo,
    )  # fmt: skip
