"""OpenGL contexts that stay out of each other's way, and refuse the wrong thread."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import moderngl

from handspace.errors import SetupError
from handspace.files import SHADERS

GL_VERSION = 330
GL_REMEDY = "on Debian or Ubuntu, run: sudo apt-get install libegl1 libgl1 libgl1-mesa-dri"

# OpenGL itself keeps one current context for each thread; this mirrors it.
_thread = threading.local()


class GlContext:
    """All GL calls go inside `with context.current() as gl:`, on the thread that made it.

    Closing the context frees everything that was made in it.
    """

    def __init__(
        self,
        create: Callable[[], moderngl.Context],
        activate: Callable[[], object] | None = None,
        deactivate: Callable[[], object] | None = None,
    ) -> None:
        """`create` leaves its context current. A window brings its own way of switching."""
        self._owner = threading.current_thread()
        self._closed = False
        with _outer_context_suspended():
            self._gl = create()
            self._activate = activate or self._gl.__enter__
            self._deactivate = deactivate or partial(self._gl.__exit__, None, None, None)
            self._deactivate()

    @contextmanager
    def current(self) -> Iterator[moderngl.Context]:
        """Blocks may nest, within one context or across several."""
        self._check_usable()
        if getattr(_thread, "context", None) is self:
            yield self._gl
            return
        with _outer_context_suspended():
            self._activate()
            _thread.context = self
            try:
                yield self._gl
            finally:
                _thread.context = None
                self._deactivate()

    def close(self) -> None:
        if not self._closed:
            self._check_usable()
            with _outer_context_suspended():
                self._gl.release()
            self._closed = True

    def _check_usable(self) -> None:
        if self._closed:
            raise RuntimeError("this OpenGL context is closed")
        if threading.current_thread() is not self._owner:
            raise RuntimeError(
                f"this OpenGL context belongs to thread {self._owner.name!r}, "
                f"not {threading.current_thread().name!r}; draw on the thread that created it"
            )


@contextmanager
def _outer_context_suspended() -> Iterator[None]:
    # A GLX and an EGL context cannot replace each other directly: the first has to let go.
    outer: GlContext | None = getattr(_thread, "context", None)
    if outer is not None:
        outer._deactivate()
        _thread.context = None
    try:
        yield
    finally:
        if outer is not None:
            outer._activate()
            _thread.context = outer


def headless_context() -> GlContext:
    """A context that needs no display."""
    settings: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return GlContext(partial(moderngl.create_context, GL_VERSION, True, **settings))
    except Exception as error:  # glcontext raises nothing more specific
        reason = " ".join(str(error).split())
        raise SetupError(f"cannot start OpenGL 3.3 ({reason}); {GL_REMEDY}") from error


def load_program(gl: moderngl.Context, vertex: str, fragment: str, *flags: str) -> moderngl.Program:
    """Build two files of `shaders/`. Each of `flags` is defined for their `#ifdef`s.

    A shader may `#include "name.glsl"`.
    """
    gl.includes.update({path.name: path.read_text() for path in SHADERS.glob("*.glsl")})

    def source(name: str) -> str:
        version, body = (SHADERS / name).read_text().split("\n", 1)
        return "\n".join([version, *(f"#define {flag}" for flag in flags), body])

    return gl.program(vertex_shader=source(vertex), fragment_shader=source(fragment))
