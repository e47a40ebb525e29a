"""A headset that is only a monitor: full screen, side by side."""

from collections.abc import Callable

import glfw

from handspace.errors import SetupError
from handspace.render.headset.motion import TurnPredictor
from handspace.render.headset.painter import Painter
from handspace.render.headset.tuner import ADJUST_KEY, ADJUST_RIG
from handspace.render.window import Window

_USUAL_HZ = 60
_PAINTING_S = 0.005


class HeadsetWindow(Window):
    """Also takes the key that adjusts the rig."""

    def _on_typed(self, key: str | None) -> None:
        if key == ADJUST_KEY:
            self._inputs.append(ADJUST_RIG)
        else:
            super()._on_typed(key)

    def fill_monitor(self, number: int) -> int:
        """Counts from 1, and 0 is the last. Returns the refresh rate."""
        monitors = glfw.get_monitors()
        if max(number, 1) > len(monitors):
            raise SetupError(
                f"there is no monitor {number}, only {len(monitors)}; "
                "plug the headset in, or change `monitor` in the rig profile"
            )
        mode = glfw.get_video_mode(monitor := monitors[number - 1])
        glfw.set_window_attrib(self._handle, glfw.AUTO_ICONIFY, False)
        glfw.set_window_monitor(self._handle, monitor, 0, 0, *mode.size, mode.refresh_rate)
        glfw.set_input_mode(self._handle, glfw.CURSOR, glfw.CURSOR_HIDDEN)
        with self.context.current() as gl:
            glfw.swap_interval(1)  # A tear is far worse in a headset than on a desk.
            gl.screen.clear()
            self.swap()  # Only now does the driver take the new size.
        return mode.refresh_rate or _USUAL_HZ

    @property
    def size(self) -> tuple[int, int]:
        return glfw.get_framebuffer_size(self._handle)

    def swap(self) -> None:
        glfw.swap_buffers(self._handle)


class Screen:
    """Use it with the window's context current."""

    should_close = False

    def __init__(
        self, window: HeadsetWindow, monitor: int, turns: TurnPredictor, clock: Callable[[], float]
    ) -> None:
        self._window, self._turns, self._clock = window, turns, clock
        self._period_s = 1 / window.fill_monitor(monitor)

    def present(self, painter: Painter, exposed_s: float) -> float:
        lit_s = self._clock() + painter.rig.screen_delay_ms / 1000
        turn = self._turns.now_from_then(lit_s - exposed_s, painter.head_from_camera)
        with self._window.context.current() as gl:
            painter.paint_side_by_side(turn, gl.screen, self._window.size)
            self._window.swap()
            gl.finish()  # A driver that queued frames would add their time to the lag.
        # As late as is safe, so that a new picture can still make the next refresh.
        return self._clock() + max(self._period_s - _PAINTING_S, self._period_s / 2)

    def close(self) -> None:
        """The window is its owner's to close."""
