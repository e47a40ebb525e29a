"""Frames and views go in; a window and a video come out."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import Self

import cv2

from handspace.frame import Frame
from handspace.geometry import Array, Camera
from handspace.hands.hand import HandsInFrame
from handspace.interaction.desk import DeskInput
from handspace.interaction.view import View
from handspace.render.compositor import Compositor
from handspace.render.context import headless_context
from handspace.render.desktop import Controls
from handspace.render.video import VideoWriter
from handspace.tracking.estimate import PoseEstimate


class Renderer:
    """Use it on the thread that made it, which for a window is the main one."""

    def __init__(
        self, camera: Camera, window: bool = False, video: Path | None = None, fps: float = 30
    ) -> None:
        """`fps` is only the video's nominal rate: each frame keeps its own time."""
        with ExitStack() as opened:
            self._window = None
            if window:
                from handspace.render.window import Window  # loading GLFW takes a while

                self._window = opened.enter_context(closing(Window(camera)))
            self._context = self._window.context if self._window else headless_context()
            opened.callback(self._context.close)
            with self._context.current() as gl:
                self._compositor = Compositor(gl, camera)
            self._video = VideoWriter(video, camera.width, camera.height, fps) if video else None
            if self._video:
                opened.callback(self._video.close)
            self._opened = opened.pop_all()

    def draw(
        self,
        frame: Frame,
        pose: PoseEstimate,
        view: View,
        hands: HandsInFrame | None = None,
        caption: str | None = None,
        guides: bool = True,
    ) -> None:
        """Without `guides`, only the objects and their shadows are added to the picture."""
        with self._context.current() as gl:
            self._compositor.draw(frame, pose, view, hands, caption, guides)
            if self._window:
                self._window.show(self._compositor.texture)
            if self._video:
                self._video.write(self._compositor.read_rgba(), frame.time_s)
            elif not self._window:
                gl.finish()

    def picture(self) -> Array:
        """What was last drawn, as RGB."""
        with self._context.current():
            return cv2.cvtColor(self._compositor.read_rgba(), cv2.COLOR_RGBA2RGB)

    def poll_inputs(self) -> list[DeskInput]:
        """Keys and mouse actions since the last call, for `Interaction.step`."""
        return self._window.poll_inputs() if self._window else []

    def steer(self, controls: Controls) -> None:
        """From now on the window's keys and pointer go to `controls`, not to `poll_inputs`."""
        if self._window:
            self._window.steer(controls)

    @property
    def quit_requested(self) -> bool:
        return self._window is not None and self._window.should_close

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
