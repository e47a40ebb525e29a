"""The `Renderer` for a headset, which also keeps the picture steady between camera frames."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Literal, Protocol, Self

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera
from handspace.hands.hand import HandsInFrame
from handspace.interaction.desk import Click, DeskInput
from handspace.interaction.view import View
from handspace.render.context import headless_context
from handspace.render.desktop import Controls
from handspace.render.headset.motion import CameraClock, TurnPredictor
from handspace.render.headset.painter import Painter
from handspace.render.headset.rig import default_rig_path
from handspace.render.headset.screen import HeadsetWindow, Screen
from handspace.render.headset.tuner import Tuner
from handspace.tracking.estimate import PoseEstimate


class Display(Protocol):
    should_close: bool

    def present(self, painter: Painter, exposed_s: float) -> float:
        """Shows the picture for where the head is now, and says when to do so again."""

    def close(self) -> None: ...


class HeadsetRenderer:
    """Use it on the thread that made it, which for a window is the main one."""

    def __init__(
        self,
        camera: Camera,
        display: Literal["stereo", "openxr"] = "stereo",
        window: bool = False,
        rig: Path | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """For stereo the window is the headset; for OpenXR it mirrors, and takes the keys."""
        self._tuner = Tuner(rig or default_rig_path(), with_screen=display == "stereo")
        self._clock, self._camera_clock, self._turns = clock, CameraClock(), TurnPredictor()
        self._exposed_s, self._due_s = 0.0, math.inf
        self._display: Display | None = None
        self._mirrors = display == "openxr"
        size = (2 * camera.width, camera.height)
        with ExitStack() as opened:
            self._window = opened.enter_context(closing(HeadsetWindow(camera))) if window else None
            self._context = self._window.context if self._window else headless_context()
            opened.callback(self._context.close)
            with self._context.current() as gl:
                self._painter = Painter(gl, camera, self._tuner.rig)
                self._still = gl.framebuffer(gl.renderbuffer(size), gl.depth_renderbuffer(size))
                if display == "openxr":
                    from handspace.render.headset.openxr import OpenXr  # slow to load

                    self._display = OpenXr(gl)
                elif self._window:
                    monitor = round(self._tuner.rig.monitor)
                    self._display = Screen(self._window, monitor, self._turns, clock)
            opened.callback(self._close_display)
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
        rig = self._painter.rig = self._tuner.rig
        due_s = self._camera_clock.due_s(frame.time_s, self._clock())
        self._exposed_s = due_s - rig.camera_delay_ms / 1000
        self._turns.add(pose)
        caption = ". ".join(filter(None, (caption, self._tuner.caption)))
        with self._context.current():
            self._painter.compose(frame, pose, view, hands, caption, guides)
            self._present()
            if self._window and self._mirrors:
                self._window.show(self._painter.left_picture)

    def refresh(self) -> None:
        """Call it every few milliseconds between frames. It returns at once unless one is due."""
        if self._clock() >= self._due_s:
            with self._context.current():
                self._present()

    def picture(self) -> Array:
        """What was last drawn, as RGB: side by side, for the head's rotation at exposure."""
        width, height = self._still.size
        rgba = np.empty((height, width, 4), np.uint8)
        with self._context.current():
            self._painter.paint_side_by_side(np.eye(3), self._still, (width, height))
            self._still.read_into(rgba, components=4)
        return cv2.cvtColor(cv2.flip(rgba, 0), cv2.COLOR_RGBA2RGB)

    def poll_inputs(self) -> list[DeskInput]:
        """Keys and drags since the last call, less those that adjusted the rig."""
        inputs = self._window.poll_inputs() if self._window else []
        # Only the mirror's pixels are the camera's, so a click anywhere else means nothing.
        inputs = [entry for entry in inputs if self._mirrors or not isinstance(entry, Click)]
        return [entry for entry in inputs if not self._tuner.take(entry)]

    def steer(self, controls: Controls) -> None:
        """From now on the window's keys and pointer go to `controls`, not to `poll_inputs`."""
        if self._window:
            self._window.steer(controls)

    @property
    def quit_requested(self) -> bool:
        return any(part.should_close for part in (self._window, self._display) if part)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _present(self) -> None:
        if self._display:
            self._due_s = self._display.present(self._painter, self._exposed_s)

    def _close_display(self) -> None:
        if self._display:
            with self._context.current():
                self._display.close()
