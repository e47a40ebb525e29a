"""The options, and the running, that `demo`, `live`, `record`, `replay` and `detect` share."""

import functools
import signal
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from handspace.pipeline.settings import Outputs, Recognition

if TYPE_CHECKING:
    from handspace.frame import Source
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
    @functools.wraps(command)
    def with_recognition(*, pose: Any, hands: Any, device: Any, model: Any, **rest: Any) -> Any:
        return command(recognition=Recognition(pose, hands, device=device, model=model), **rest)

    return with_recognition


@dataclass(frozen=True)
class Show:
    outputs: Outputs
    seconds: float | None
    objects: tuple[str, ...]
    config: Path | None

    def app(self, source: "Source", recognition: Recognition) -> "App":
        from handspace.pipeline.app import App

        return App(source, recognition, self.outputs, self.objects, self.config)

    def run(self, app: "App", frame_count: int | None, realtime: bool = False) -> None:
        """With a progress bar. Ctrl-C ends the run between two frames, so outputs are whole."""
        from tqdm import tqdm

        signals: list[int] = []

        def interrupt(number: int, _: object) -> None:
            signals.append(number)
            signal.signal(number, signal.SIG_DFL)  # a second one does not wait
            app.stop()

        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, interrupt)
        total = None if self.seconds else frame_count
        with tqdm(total=total, unit=" frames", disable=None, leave=False) as bar:
            app.on_frame(lambda update: bar.update(update.arrived_s is not None))
            metrics = app.run(realtime, self.seconds)
        losses = [f", {metrics[kind]} {kind}" for kind in ("dropped", "skipped") if metrics[kind]]
        click.echo(
            f"{metrics['frames']} frames at {metrics['fps']:.0f} fps{''.join(losses)}", err=True
        )
        for path in filter(None, (self.outputs.video, self.outputs.folder)):
            click.echo(path)
        if signals:
            raise SystemExit(128 + signals[0])


def show_options(command: Command) -> Command:
    """Adds the options, and passes them on as `show: Show`."""

    @click.option("--headless", is_flag=True, help="Open no window, even with a display.")
    @click.option("--video", type=PATH, metavar="FILE.mp4", help="Save what is drawn.")
    @click.option("--out", type=PATH, metavar="DIR", help="Save events, poses, scene and metrics.")
    @click.option("--scene", type=PATH, metavar="FILE", help="Open this scene, and keep it saved.")
    @click.option(
        "--object", "objects", multiple=True, metavar="MODEL",
        help="A glTF, GLB or OBJ file for new objects. Repeat it to take several in turn.",
    )  # fmt: skip
    @click.option("--config", type=PATH, metavar="FILE", help="Bindings, in place of your own.")
    @click.option(
        "--seconds", type=click.FloatRange(0, min_open=True), metavar="S",
        help="Stop after this much of the source.",
    )  # fmt: skip
    @click.option("--force", is_flag=True, help="Replace outputs that exist.")
    @functools.wraps(command)
    def with_show(
        *, headless: bool, video: Any, out: Any, scene: Any, objects: Any, config: Any,
        seconds: Any, force: bool, **rest: Any,
    ) -> Any:  # fmt: skip
        outputs = Outputs(False if headless else None, video, out, scene, force)
        return command(show=Show(outputs, seconds, objects, config), **rest)

    return with_show
