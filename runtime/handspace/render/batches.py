"""Uniforms, textures, and many small shapes in one draw call."""

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from handspace.geometry import Camera
from handspace.render.context import load_program


def set_uniforms(program: moderngl.Program, **values: ArrayLike) -> None:
    """Those that the compiler optimised away are passed over."""
    for name, value in values.items():
        if isinstance(uniform := program.get(name, None), moderngl.Uniform):
            uniform.value = np.ravel(value, order="F").tolist() if np.ndim(value) else value


def fill(buffer: moderngl.Buffer, rows: ArrayLike) -> int:
    """Replace a buffer's content by float32 rows, and count them."""
    data = np.ascontiguousarray(rows, dtype=np.float32)
    buffer.orphan(data.nbytes)
    buffer.write(data)
    return len(data)


def clamped_texture(
    gl: moderngl.Context, size: tuple[int, int], channels: int, dtype: str, smooth: bool = False
) -> moderngl.Texture:
    texture = gl.texture(size, channels, dtype=dtype)
    texture.filter = (moderngl.LINEAR if smooth else moderngl.NEAREST,) * 2
    texture.repeat_x = texture.repeat_y = False
    return texture


class Quads:
    """Draws a four-cornered shape for each row of numbers, which the vertex shader lays out."""

    def __init__(
        self, gl: moderngl.Context, camera: Camera, vertex: str, fragment: str, **widths: int
    ) -> None:
        """`widths` names the shader's inputs, in the order that a row holds them."""
        self.program = load_program(gl, vertex, fragment)
        set_uniforms(self.program, picture_size=(camera.width, camera.height))
        self._rows = gl.buffer(reserve=4, dynamic=True)
        layout = " ".join(f"{width}f" for width in widths.values()) + "/i"
        self._array = gl.vertex_array(self.program, [(self._rows, layout, *widths)])

    def draw(self, rows: ArrayLike) -> None:
        if np.size(rows):
            self._array.render(moderngl.TRIANGLE_STRIP, 4, instances=fill(self._rows, rows))
