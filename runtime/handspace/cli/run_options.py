"""The options, and the running, that `demo`, `live`, `record`, `replay` and `detect` share."""

import functools
import signal
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handspace.cli.source_options import not_nan
from handspace.files import taught_folder
from handspace.pipeline.settings import Outputs, Recognition
from handspace.sources.options import ZED_SIZES, CameraOptions

if TYPE_CHECKING:
    from handspace.frame import Source
    from handspace.interaction.config import Config
    from handspace.pipeline.app import App

Command = Callable[..., Any]
PATH = click.Path(path_type=Path)


def recognition_options(command: Command) -> Command:
    """Adds the options, and passes them on as `recognition: Recognition`."""

    @click.option(
        "--pose", type=click.Choice(["recorded", "track"]),
        help="Where the camera's pose comes from.  [default: recorded, if there is one]",
    )  # fmt: skip
    @click.option(
        "--hands", type=click.Choice(["handspace", "mediapipe"]), default="handspace",
        show_default=True, help="Which hand tracker runs.",
    )  # fmt: skip
    @click.option(
        "--device", type=click.Choice(["auto", "cpu", "cuda"]), default="auto", show_default=True,
        help="Where the hand networks run. With cuda, a run fails if CUDA does not load.",
    )  # fmt: skip
    @click.option("--model", type=PATH, metavar="FILE", help="A model from `handspace train`.")
    @click.option(
        "--taught", type=click.Path(exists=True, path_type=Path), metavar="PATH",
        help="Taught gestures, a folder or a file, in place of your own.",
    )  # fmt: skip
    @functools.wraps(command)
    def with_recognition(
        *, pose: Any, hands: Any, device: Any, model: Any, taught: Any, **rest: Any
    ) -> Any:
        recognition = Recognition(pose, hands, "detect", device, model, taught or taught_folder())
        return command(recognition=recognition, **rest)

    return with_recognition


def vocabulary_option(command: Command) -> Command:
    """Goes below `recognition_options`, and sets the vocabulary in what that passes on."""

    @click.option(
        "--vocabulary", type=click.Choice(["gestures", "emergency"]), default="gestures",
        show_default=True, help="The 40 gestures, or 8 emergency words of Indian Sign Language.",
    )  # fmt: skip
    @functools.wraps(command)
    def with_vocabulary(*, vocabulary: Any, recognition: Recognition, **rest: Any) -> Any:
        return command(recognition=replace(recognition, vocabulary=vocabulary), **rest)

    return with_vocabulary


def camera_options(usual_fps: int) -> Callable[[Command], Command]:
    """Adds the options, and passes them on as `camera: CameraOptions`."""

    def decorate(command: Command) -> Command:
        @click.option(
            "--size", type=click.Choice(list(ZED_SIZES), case_sensitive=False),
            default=CameraOptions.size, show_default=True, help="The camera's picture.",
        )  # fmt: skip
        @click.option(
            "--fps", type=click.IntRange(1, 120), metavar="N", default=usual_fps,
            show_default=True, help="The camera's rate.",
        )  # fmt: skip
        @functools.wraps(command)
        def with_camera(*, size: Any, fps: int, **rest: Any) -> Any:
            return command(camera=CameraOptions(size, fps), **rest)

        return with_camera

    return decorate


@dataclass(frozen=True)
class Show:
    outputs: Outputs
    seconds: float | None
    objects: tuple[str, ...]
    config: "Path | Config | None"

    def app(self, source: "str | Path | Source", **settings: Any) -> "App":
        from handspace.pipeline.app import App

        return App(
            source, objects=self.objects, config=self.config, outputs=self.outputs, **settings
        )

    def run(self, app: "App", realtime: bool | None = None) -> None:
        """With a progress bar. Ctrl-C ends the run between two frames, so outputs are whole."""
        from tqdm import tqdm

        signals: list[int] = []

        def interrupt(number: int, _: object) -> None:
            signals.append(number)
            signal.signal(number, signal.SIG_DFL)  # a second one does not wait
            app.stop()

        info, outputs = app.source.info, self.outputs
        counts = [info.frame_count, self.seconds and round(self.seconds * info.fps)]
        total = min(filter(None, counts), default=None)
        bar = tqdm(total=total, unit=" frames", disable=None, leave=False, delay=1)
        with bar, ExitStack() as restored:
            for number in (signal.SIGINT, signal.SIGTERM):
                restored.callback(signal.signal, number, signal.signal(number, interrupt))
            app.on_frame(lambda update: bar.update(update.arrived_s is not None))
            metrics = app.run(self.seconds, realtime)
        click.echo(_summary(metrics), err=True)
        for path in (outputs.recording, outputs.video, outputs.folder):
            if path and metrics["frames"]:
                click.echo(path)
        if signals:
            raise SystemExit(128 + signals[0])


def _summary(metrics: dict[str, Any]) -> str:
    parts = [f"{metrics['frames']} frames, shown at {metrics['fps']:.0f} fps"]
    for kind, words in (("dropped", "not shown"), ("skipped", "skipped as unreadable")):
        parts += [f"{metrics[kind]} {words}"] if metrics[kind] else []
    if recording := metrics.get("recording"):
        parts.append("{frames} recorded and {dropped} dropped".format(**recording))
    return ", ".join(parts)


def show_options(command: Command) -> Command:
    """Adds the options, and passes them on as `show: Show`."""

    @click.option("--headless", is_flag=True, help="Open no window, even with a display.")
    @click.option(
        "--display", type=click.Choice(["window", "stereo", "openxr"]), default="window",
        show_default=True, help="One picture, two side by side on a full screen, or OpenXR.",
    )  # fmt: skip
    @click.option("--rig", type=PATH, metavar="FILE", help="A headset profile, in place of yours.")
    @click.option("--video", type=PATH, metavar="FILE.mp4", help="Save what is drawn.")
    @click.option("--out", type=PATH, metavar="DIR", help="Save events, poses, scene and metrics.")
    @click.option(
        "--scene", type=PATH, metavar="FILE",
        help="Open this scene and keep it saved, with the room's map as FILE.map.",
    )  # fmt: skip
    @click.option(
        "--object", "objects", multiple=True, metavar="MODEL",
        help="A glTF, GLB or OBJ file for new objects. Repeat it to take several in turn.",
    )  # fmt: skip
    @click.option("--config", type=PATH, metavar="FILE", help="Bindings, in place of your own.")
    @click.option(
        "--seconds", type=click.FloatRange(0, 1e9, min_open=True), metavar="S", callback=not_nan,
        help="Stop after this much of the source.",
    )  # fmt: skip
    @click.option("--force", is_flag=True, help="Replace a video or run files that exist.")
    @functools.wraps(command)
    def with_show(
        *, headless: bool, display: Any, rig: Any, video: Any, out: Any, scene: Any, objects: Any,
        config: Any, seconds: Any, force: bool, **rest: Any,
    ) -> Any:  # fmt: skip
        if rig and display == "window":
            raise click.UsageError("--rig needs --display stereo or openxr")
        outputs = Outputs(False if headless else None, video, out, scene, force, display, rig)
        return command(show=Show(outputs, seconds, objects, config), **rest)

    return with_show
