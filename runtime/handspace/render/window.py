"""A desktop window that shows the picture and collects keys and the mouse."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import glfw
import moderngl
import numpy as np

from handspace.errors import SetupError
from handspace.geometry import Array, Camera
from handspace.interaction.desk import KEYS, Click, DeskInput, Drag
from handspace.render.context import GL_REMEDY, GL_VERSION, GlContext, load_program
from handspace.render.desktop import Controls

_LARGEST_PX = (1600, 900)
_NAMED_KEYS = {
    glfw.KEY_RIGHT: "Right", glfw.KEY_LEFT: "Left", glfw.KEY_DOWN: "Down", glfw.KEY_UP: "Up",
    glfw.KEY_TAB: "Tab", glfw.KEY_DELETE: "Del", glfw.KEY_ENTER: "Enter",
    glfw.KEY_KP_ENTER: "Enter", glfw.KEY_BACKSPACE: "Backspace", glfw.KEY_SPACE: " ",
}  # fmt: skip
_open_windows: set["Window"] = set()  # GLFW is one for the whole process


def _create_window(width: int, height: int) -> Any:
    with warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always", glfw.GLFWError)
        if glfw.init():
            glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
            glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
            glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
            glfw.window_hint(glfw.OPENGL_FORWARD_COMPAT, True)
            if handle := glfw.create_window(width, height, "Handspace", None, None):
                return handle
    reason = complaints[-1].message if complaints else "no reason given"
    raise SetupError(f"cannot open a window ({reason}); add --headless or, {GL_REMEDY}")


class Window:
    def __init__(self, camera: Camera) -> None:
        self._picture_size = np.array([camera.width, camera.height])
        shrink = min(1, *(_LARGEST_PX / self._picture_size))
        self._handle = handle = _create_window(*(self._picture_size * shrink).astype(int).tolist())
        _open_windows.add(self)
        self._inputs: list[DeskInput] = []
        self._pointer_px = np.zeros(2)
        self._button: int | None = None

        def create() -> moderngl.Context:
            glfw.make_context_current(handle)
            glfw.swap_interval(0)  # The camera sets the pace; waiting for the monitor adds lag.
            return moderngl.create_context(GL_VERSION)

        switch: Callable[[Any], None] = glfw.make_context_current
        self.context = GlContext(create, partial(switch, handle), partial(switch, None))
        with self.context.current() as gl:
            self._screen_filler = gl.vertex_array(
                load_program(gl, "window.vert", "window.frag"), []
            )
            self._smooth = gl.sampler(repeat_x=False, repeat_y=False)
        glfw.set_char_callback(handle, lambda _, code: self._on_typed(chr(code)))
        glfw.set_key_callback(handle, self._on_key)
        glfw.set_scroll_callback(handle, self._on_scroll)
        glfw.set_mouse_button_callback(handle, self._on_button)
        glfw.set_cursor_pos_callback(handle, self._on_pointer)

    @property
    def should_close(self) -> bool:
        return bool(glfw.window_should_close(self._handle))

    def show(self, picture: moderngl.Texture) -> None:
        with self.context.current() as gl:
            size = glfw.get_framebuffer_size(self._handle)
            corner, zoom = self._letterbox(size)
            gl.screen.use()
            gl.screen.viewport = gl.screen.scissor = (0, 0, *size)
            gl.screen.clear()
            gl.screen.viewport = tuple(np.round([*corner, *self._picture_size * zoom]).astype(int))
            gl.enable_only(moderngl.NOTHING)
            picture.use(0)
            self._smooth.use(0)
            self._screen_filler.render(vertices=3)
            self._smooth.clear(0)
            glfw.swap_buffers(self._handle)
        glfw.poll_events()

    def poll_inputs(self) -> list[DeskInput]:
        glfw.poll_events()
        inputs, self._inputs = self._inputs, []
        return inputs

    def steer(self, controls: Controls) -> None:
        def send(name: str | None, action: int) -> None:
            if name is not None and action != glfw.REPEAT:
                (controls.press if action == glfw.PRESS else controls.release)(name)

        def on_key(_: Any, key: int, scancode: int, action: int, _modifiers: int) -> None:
            if key == glfw.KEY_ESCAPE:
                glfw.set_window_should_close(self._handle, True)
            send(_NAMED_KEYS.get(key) or glfw.get_key_name(key, scancode), action)

        def on_button(_: Any, button: int, action: int, _modifiers: int) -> None:
            send("MouseLeft" if button == glfw.MOUSE_BUTTON_LEFT else "MouseRight", action)

        def on_pointer(_: Any, x: float, y: float) -> None:
            controls.point(*(self._in_picture(x, y) / self._picture_size).tolist())

        glfw.set_char_callback(self._handle, lambda _window, _code: None)
        glfw.set_key_callback(self._handle, on_key)
        glfw.set_mouse_button_callback(self._handle, on_button)
        glfw.set_cursor_pos_callback(self._handle, on_pointer)
        glfw.set_scroll_callback(self._handle, lambda _, _sideways, up: controls.scroll(up))

    def close(self) -> None:
        self.context.close()
        glfw.destroy_window(self._handle)
        _open_windows.discard(self)
        if not _open_windows:
            glfw.terminate()

    def _letterbox(self, size: tuple[int, int]) -> tuple[Array, float]:
        zoom = max(float((size / self._picture_size).min()), 1e-3)
        return (size - self._picture_size * zoom) / 2, zoom

    def _in_picture(self, x: float, y: float) -> Array:
        corner, zoom = self._letterbox(glfw.get_window_size(self._handle))
        return ((x, y) - corner) / zoom

    def _on_typed(self, key: str | None) -> None:
        if key in KEYS:
            self._inputs.append(KEYS[key])

    def _on_key(self, _: Any, key: int, _scancode: int, action: int, _modifiers: int) -> None:
        if key == glfw.KEY_ESCAPE:
            glfw.set_window_should_close(self._handle, True)
        elif action != glfw.RELEASE:
            self._on_typed(_NAMED_KEYS.get(key))

    def _on_scroll(self, _: Any, _sideways: float, upward: float) -> None:
        if upward:
            self._inputs.append("scale_up" if upward > 0 else "scale_down")

    def _on_button(self, _: Any, button: int, action: int, _modifiers: int) -> None:
        self._button = button if action == glfw.PRESS else None
        if action == glfw.PRESS:
            self._inputs.append(Click((self._pointer_px[0], self._pointer_px[1])))

    def _on_pointer(self, _: Any, x: float, y: float) -> None:
        before, self._pointer_px = self._pointer_px, self._in_picture(x, y)
        if self._button is not None:
            x_px, y_px = self._pointer_px - before
            self._inputs.append(Drag((x_px, y_px), turning=self._button != glfw.MOUSE_BUTTON_LEFT))
