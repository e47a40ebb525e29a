"""Flat drawing on top of the picture: smooth lines and text."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import cache, partial

import moderngl
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from handspace.geometry import Array, Camera
from handspace.render.batches import Quads

Colour = tuple[int, int, int, int]
WHITE: Colour = (255, 255, 255, 255)
GREY: Colour = (175, 183, 195, 255)
CYAN: Colour = (90, 220, 255, 255)
AMBER: Colour = (255, 195, 70, 255)
PANEL: Colour = (12, 16, 24, 200)

_KEPT_PICTURES = 64


@cache
def font(size_px: int) -> ImageFont.FreeTypeFont:
    typeface = ImageFont.load_default(size_px)
    assert isinstance(typeface, ImageFont.FreeTypeFont)
    return typeface


def _text_picture(text: str, colour: Colour, size_px: int, max_width_px: int) -> Image.Image:
    typeface, margin = font(size_px), size_px // 2
    lines = [""]
    for word in text[:300].split():
        if lines[-1] and typeface.getlength(f"{lines[-1]} {word}") > max_width_px - 2 * margin:
            lines.append("")
        lines[-1] = f"{lines[-1]} {word}".lstrip()
    width = min(round(max(map(typeface.getlength, lines))) + 2 * margin, max_width_px)
    pitch = round(1.25 * size_px)
    picture = Image.new("RGBA", (max(width, 1), pitch * len(lines) + margin))
    pen = ImageDraw.Draw(picture)
    pen.rounded_rectangle((0, 0, picture.width - 1, picture.height - 1), margin // 2, PANEL)
    for row, line in enumerate(lines):
        pen.text((margin, margin / 2 + pitch * (row + 0.5)), line, colour, typeface, "lm")
    return picture


class Overlay:
    """Draws into the framebuffer in use, with blending on. Units are pixels."""

    def __init__(self, gl: moderngl.Context, camera: Camera) -> None:
        self.width, self.height = camera.width, camera.height
        self.text_px = max(11, round(min(self.height / 30, self.width / 38)))
        self._gl = gl
        self._line_quads = Quads(gl, camera, "line.vert", "line.frag", ends=4, radius=1, paint=4)
        self._picture_quads = Quads(gl, camera, "rectangle.vert", "label.frag", rectangle=4)
        self._pictures: OrderedDict[Hashable, moderngl.Texture] = OrderedDict()
        self._lines: list[Array] = []

    def lines(self, ends: ArrayLike, radius_px: ArrayLike, colour: ArrayLike) -> None:
        """Each line is two points; equal points make a dot."""
        ends = np.reshape(ends, (-1, 4))
        rows = np.empty((len(ends), 9))
        rows[:, :4], rows[:, 4], rows[:, 5:] = ends, radius_px, np.divide(colour, 255)
        self._lines.append(rows[np.isfinite(rows).all(axis=1)])

    def outlined(self, ends: ArrayLike, radius_px: float, colour: Colour) -> None:
        """Lines that show on any background."""
        self.lines(ends, radius_px + 1, (*PANEL[:3], 110))
        self.lines(ends, radius_px, colour)

    def text(self, text: str, colour: Colour, at: ArrayLike, anchor: ArrayLike) -> Array:
        paint = partial(_text_picture, text, colour, self.text_px, self.width - self.text_px)
        return self.picture((text, colour), paint, at, anchor)

    def picture(
        self, key: Hashable, paint: Callable[[], Image.Image], at: ArrayLike, anchor: ArrayLike
    ) -> Array:
        """Put the point `anchor`, in shares of the picture's size, on `at`; returns its rectangle.

        `paint` is called only for a `key` that has not been seen lately.
        """
        self.flush()
        if key not in self._pictures:
            premultiplied = paint().convert("RGBa")
            self._pictures[key] = self._gl.texture(premultiplied.size, 4, premultiplied.tobytes())
            if len(self._pictures) > _KEPT_PICTURES:
                self._pictures.popitem(last=False)[1].release()
        self._pictures.move_to_end(key)
        texture = self._pictures[key]
        top_left = np.round(np.subtract(at, np.multiply(anchor, texture.size)))
        rectangle = np.append(top_left, top_left + texture.size)
        texture.use(0)
        self._picture_quads.draw([rectangle])
        return rectangle

    def flush(self) -> None:
        if self._lines:
            self._line_quads.draw(np.vstack(self._lines))
            self._lines.clear()
