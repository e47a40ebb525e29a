"""Seeded pictures for the surfaces of a room. No two are alike, and none repeats within itself.

A picture is float32 sRGB from 0 to 1. Sizes are (width, height) in pixels.
"""

import colorsys

import cv2
import numpy as np
from numpy.random import Generator

from handspace.geometry import Array

Size = tuple[int, int]
PIXELS_PER_M = 150
_SCHEMES = np.array(
    [
        [(44, 84, 98), (72, 140, 134), (222, 186, 108), (214, 140, 92), (186, 92, 72)],
        [(58, 72, 108), (120, 148, 178), (200, 204, 206), (208, 160, 70), (150, 82, 66)],
        [(70, 98, 76), (146, 164, 128), (218, 200, 164), (184, 116, 78), (98, 78, 70)],
        [(84, 88, 98), (158, 162, 168), (196, 78, 66), (222, 176, 84), (66, 112, 140)],
        [(108, 66, 84), (192, 138, 132), (222, 198, 170), (112, 138, 140), (56, 76, 92)],
    ]
)


def clouds(rng: Generator, size: Size, grain: float | tuple[float, float]) -> Array:
    """Smooth noise of about unit strength, whose blobs are `grain` pixels wide and high."""
    columns, rows = (np.array(size) / grain).astype(int) + 2
    coarse = rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def muted_colour(rng: Generator) -> Array:
    return np.array(colorsys.hsv_to_rgb(*rng.uniform((0, 0.1, 0.35), (1, 0.55, 0.9))))


def palette(rng: Generator) -> Array:
    """Five colours that go together, then a cream and a near black."""
    colours = rng.choice(_SCHEMES) / 255 * rng.uniform(0.9, 1.08, (5, 3))
    return np.array([*colours, (0.93, 0.9, 0.83), (0.15, 0.16, 0.2)])


def timber(rng: Generator) -> Array:
    return np.array([0.8, 0.7, 0.56]) ** rng.uniform(0.8, 1.7) * rng.uniform(0.7, 1)


def _tinted(shade: Array, colour: Array) -> Array:
    return cv2.merge([shade * float(channel) for channel in colour])


def plaster(rng: Generator, size: Size, colour: Array) -> Array:
    return _tinted(1 + 0.008 * clouds(rng, size, 40) + 0.012 * clouds(rng, size, 4), colour)


def fabric(rng: Generator, size: Size, colour: Array) -> Array:
    return _tinted(1 + 0.025 * clouds(rng, size, 14) + 0.04 * clouds(rng, size, 2), colour)


def wood(rng: Generator, size: Size, colour: Array) -> Array:
    return _tinted(
        1 + 0.035 * clouds(rng, size, (90, 7)) + 0.04 * clouds(rng, size, (30, 2)), colour
    )


def courses(rng: Generator, picture: Array, unit: Size, joint: tuple[float, ...]) -> Array:
    """Cut a picture into planks or bricks of uneven length and shade."""
    height, width = picture.shape[:2]
    for top in range(0, height, unit[1]):
        left = -int(rng.integers(unit[0]))
        while left < width:
            right = left + int(unit[0] * rng.uniform(0.7, 1.3))
            piece = picture[top : top + unit[1], max(left, 0) : max(right, 0)]
            piece *= rng.uniform(0.84, 1.1) * rng.uniform(0.985, 1.015, 3).astype(np.float32)
            piece[:1] = piece[:, :1] = joint
            left = right
    return picture


def _canvas(size: Size, colour: Array) -> Array:
    return np.full((size[1], size[0], 3), colour * 255, np.uint8)


def _ink(colour: Array) -> list[float]:
    return (colour * 255).tolist()


def _finished(rng: Generator, canvas: Array) -> Array:
    grain = 1 + 0.02 * clouds(rng, (canvas.shape[1], canvas.shape[0]), 3)
    return canvas * (grain / 255)[..., None]


def abstract(rng: Generator, size: Size, colours: Array, count: int = 22) -> Array:
    canvas = _canvas(size, colours[rng.choice([0, 5, 5, 6])])
    for step in range(count):
        ink, centre = _ink(rng.choice(colours)), rng.uniform(0, size).astype(int).tolist()
        radius = min(size) * rng.uniform(0.6, 1.2) * (0.05 + 0.3 * (1 - step / count) ** 2)
        if rng.random() < 0.4:
            start = 90 * int(rng.integers(4))
            end = start + int(rng.choice([90, 180, 360]))
            axes = (int(radius),) * 2
            cv2.ellipse(canvas, centre, axes, 0, start, end, ink, -1, cv2.LINE_AA)
        else:
            corners = cv2.boxPoints(
                (centre, (radius * rng.uniform(0.3, 2, 2)).tolist(), 45 * int(rng.integers(4)))
            )
            cv2.fillPoly(canvas, [corners.astype(np.int32)], ink, cv2.LINE_AA)
    return _finished(rng, canvas)


def skyline(rng: Generator, size: Size, sky: Array, lit: Array) -> Array:
    """Rows of buildings that fade into the sky, with windows of the colour `lit`."""
    width, height = size
    haze = (np.linspace(0, 0.6, height)[:, None] + 0.08 * clouds(rng, size, (60, 18)))[..., None]
    canvas = ((sky + haze * (sky.max() - sky)).clip(0, 1) * 255).astype(np.uint8)
    for nearness in (0.25, 0.5, 0.8):
        left = 0
        while left < width:
            right = left + int(rng.integers(16, 42))
            top = int(height * (0.2 + 0.5 * nearness + rng.uniform(-0.12, 0.15)))
            stone = rng.uniform(0.4, 0.8) * sky.max() * np.array([1, 0.9, 0.8])
            wall = sky + nearness * (stone - sky)
            canvas[top:, left:right] = wall * 255
            for y in range(top + 4, height, 8):
                for x in range(left + 3, right - 4, 6):
                    if rng.random() < 0.6:
                        canvas[y : y + 4, x : x + 3] = (wall + nearness * (lit - wall)) * 255
            left = right + int(rng.integers(0, 10))
    return _finished(rng, canvas)


def notices(rng: Generator, size: Size, ground: Array, colours: Array, count: int) -> Array:
    """Slips of paper with made-up sums."""
    canvas = _canvas(size, ground)
    for _ in range(count):
        width, height = np.minimum(rng.integers(24, 52, 2), np.array(size) - 2)
        slip = _canvas((width, height), 0.6 + 0.4 * rng.choice(colours))
        for baseline in range(9, height - 2, 9):
            word = "".join(rng.choice(list("0123456789xyzmn+=   "), width // 6))
            cv2.putText(slip, word, (2, baseline), 0, 0.3, (40, 40, 60), 1, cv2.LINE_AA)
        left, top = rng.integers(0, np.array(size) - (width, height))
        canvas[top : top + height, left : left + width] = slip
    return _finished(rng, canvas)


def spines(rng: Generator, widths: Array, height: int, colours: Array) -> Array:
    """A row of books, seen from the front."""
    books = []
    for width in widths:
        book = _canvas((width, height), rng.choice(colours) * rng.uniform(0.7, 1))
        for top in rng.integers(2, height - 4, 3):
            inset = rng.integers(2)
            book[top : top + rng.integers(1, 9), inset : width - inset] = rng.choice(colours) * 255
        book[:, 0] //= 2
        books.append(book)
    return _finished(rng, np.hstack(books))


def rug(rng: Generator, size: Size, colours: Array) -> Array:
    picture = abstract(rng, size, 0.25 + 0.6 * colours, count=90)
    border = np.ones(picture.shape[:2], bool)
    border[12:-12, 12:-12] = False
    picture[border] = colours[6] + 0.1
    return picture * fabric(rng, size, np.ones(3))
