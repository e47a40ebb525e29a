"""Seeded furniture. Each piece that stands against a wall fills a bay about 1.7 m wide."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from handspace.geometry import Array, unit
from handspace.simulator import painting
from handspace.simulator.modelling import Piece
from handspace.simulator.painting import PIXELS_PER_M, Size

_IRON, _PAINT = (0.16, 0.16, 0.18), (0.94, 0.93, 0.9)


@dataclass(frozen=True, eq=False)
class Decor:
    """What the things in one room have in common."""

    rng: Generator
    colours: Array
    wood: Array
    """A patch of the atlas, as is `cloth`, which is white."""
    cloth: Array
    daylight: bool

    def colour(self) -> Array:
        return self.colours[self.rng.integers(6)]


def pixels(width_m: float, height_m: float) -> Size:
    return int(width_m * PIXELS_PER_M), int(height_m * PIXELS_PER_M)


def _hang(piece: Piece, x: float, bottom: float, picture: Array, glow: float = 0) -> None:
    height, width = np.array(picture.shape[:2]) / PIXELS_PER_M
    piece.box((x, bottom - 0.025, 0.015), (width + 0.05, height + 0.05, 0.03), _IRON)
    corner = (x - width / 2, bottom + height, 0.033)
    piece.panel(corner, (width, 0, 0), (0, -height, 0), piece.atlas.add(picture), glow)


def _gallery(piece: Piece, decor: Decor, bottom: float) -> None:
    rng, count = decor.rng, decor.rng.integers(1, 4)
    for x in (np.arange(count) - (count - 1) / 2) * 1.55 / count:
        size = pixels(rng.uniform(0.95, 1.3) / count, rng.uniform(0.5, 0.85))
        _hang(piece, x, bottom + rng.uniform(0, 0.12), painting.abstract(rng, size, decor.colours))


def _legs(piece: Piece, z: float, width: float, depth: float, height: float) -> None:
    for x in (-width / 2, width / 2):
        for offset in (-depth / 2, depth / 2):
            piece.box((x, 0, z + offset), (0.04, height, 0.04), _IRON)


def _books(piece: Piece, decor: Decor, left: float, y: float, front: float, span: float) -> None:
    rng = decor.rng
    widths = rng.integers(5, 10, int(span * PIXELS_PER_M / 8) + 1)
    patch = piece.atlas.add(painting.spines(rng, widths, 40, decor.colours))
    for start, width in zip(np.cumsum(widths) - widths, widths, strict=True):
        x, thickness = left + start / PIXELS_PER_M, width / PIXELS_PER_M
        height = rng.uniform(0.19, 0.29)
        spine = np.array([patch[0] + start, patch[1], width, patch[3]])
        piece.box((x + thickness / 2, y, front - 0.09), (thickness, height, 0.18), patch=spine)


def _vase(piece: Piece, decor: Decor, foot: tuple[float, ...], height: float) -> None:
    rng, rise = decor.rng, np.linspace(1, 0, 7)
    radii = height * (0.2 + 0.11 * np.sin(rise * rng.uniform(4, 6) + rng.uniform(0, 1)))
    piece.turned(foot, [(0, height), *zip(radii, rise * height, strict=True)], decor.colour())


def _plant(piece: Piece, decor: Decor, foot: tuple[float, ...], height: float) -> None:
    rng, pot = decor.rng, 0.27 * height
    piece.turned(foot, [(0, 0.9 * pot), (0.5 * pot, 0.9 * pot)], (0.2, 0.15, 0.1))
    piece.turned(foot, [(0.52 * pot, pot), (0.5 * pot, pot / 2), (0.36 * pot, 0)], decor.colour())
    along = np.linspace(0, 1, 6)[:, None]
    for angle in rng.uniform(0, 2 * np.pi, 20):
        out, up = np.array([np.sin(angle), 0, np.cos(angle)]), np.array([0, 1, 0])
        droop, length = rng.uniform(0.1, 1), height * rng.uniform(0.5, 0.8)
        rib = length * (0.55 * droop * along**1.5 * out + (along - 0.5 * droop * along**3) * up)
        side = np.cross(up, out) * 0.06 * length * np.sin(np.pi * along**1.5 * 0.95 + 0.1)
        leaf = np.array(foot) + 0.9 * pot * up + np.stack([rib - side, rib + side], axis=1)
        green = np.array([0.24, 0.46, 0.2]) * rng.uniform(0.7, 1.3) * (0.7 + 0.4 * along[:, None])
        for face in (leaf, leaf[:, ::-1]):
            piece.sheet(face, unit(up + out), green)


def _lamp(piece: Piece, decor: Decor, foot: tuple[float, ...], height: float) -> None:
    stem = [(0.012, height - 0.2), (0.012, 0.04), (0.02, 0.025), (0.1, 0.02), (0.1, 0)]
    piece.turned(foot, stem, _IRON)
    shade = [(0, height), (0.1, height), (0.11, height - 0.02), (0.17, height - 0.24)]
    piece.turned(foot, shade, (1, 0.92, 0.76), decor.cloth, glow=0.3 if decor.daylight else 0.9)


def _clutter(piece: Piece, decor: Decor, width: float, y: float, z: float, tall: bool) -> None:
    rng = decor.rng
    slots = max(int(width / 0.36), 1)
    for x in (np.arange(slots) - (slots - 1) / 2) * width / slots:
        choice, foot = rng.random(), (x + rng.uniform(-0.04, 0.04), y, z)
        if choice < (0.2 if tall else 0.62):
            _books(piece, decor, x - 0.17, y, z + 0.1, rng.uniform(0.18, 0.33))
        elif choice < (0.45 if tall else 0.8):
            _vase(piece, decor, foot, rng.uniform(0.16, 0.29))
        elif choice < 0.7:
            _plant(piece, decor, foot, rng.uniform(0.35, 0.55))
        else:
            print_ = painting.abstract(rng, (40, 30), decor.colours, 9)
            piece.box(foot, rng.uniform(0.12, 0.25, 3), patch=piece.atlas.add(print_))


def bookcase(piece: Piece, decor: Decor) -> None:
    width, shelves = decor.rng.uniform(1.15, 1.5), decor.rng.integers(4, 7)
    height = 0.36 * shelves + 0.08
    piece.box((0, 0, 0.015), (width, height, 0.03), 0.75, decor.wood)
    for x in (-width / 2, width / 2):
        piece.box((x, 0, 0.17), (0.035, height + 0.002, 0.345), patch=decor.wood)
    for shelf in range(shelves + 1):
        piece.box((0, 0.05 + 0.36 * shelf, 0.17), (width, 0.03, 0.33), patch=decor.wood)
        if shelf < shelves:
            _clutter(piece, decor, width - 0.08, 0.08 + 0.36 * shelf, 0.21, tall=False)


def sofa(piece: Piece, decor: Decor) -> None:
    rng, colour = decor.rng, decor.colour()
    _legs(piece, 0.42, 1.4, 0.6, 0.12)
    piece.box((0, 0.12, 0.42), (1.5, 0.2, 0.76), 0.85 * colour, decor.cloth, 0.03)
    for side in (-1, 1):
        piece.box((0.74 * side, 0.12, 0.42), (0.17, 0.5, 0.8), colour, decor.cloth, 0.06)
        piece.box((0.33 * side, 0.31, 0.5), (0.65, 0.15, 0.66), colour, decor.cloth, 0.05)
        piece.box((0.33 * side, 0.4, 0.16), (0.66, 0.48, 0.22), colour, decor.cloth, 0.08)
        cover = piece.atlas.add(painting.abstract(rng, (56, 56), decor.colours, 14))
        foot = (side * rng.uniform(0.25, 0.47), 0.45, 0.33)
        piece.box(foot, (0.36, 0.34, 0.14), patch=cover, rounding_m=0.06)
    _gallery(piece, decor, 1.15)


def sideboard(piece: Piece, decor: Decor) -> None:
    height, doors = decor.rng.uniform(0.7, 0.9), decor.rng.integers(2, 5)
    _legs(piece, 0.23, 1.3, 0.3, 0.15)
    piece.box((0, 0.15, 0.23), (1.46, height - 0.15, 0.42), patch=decor.wood)
    for x in (np.arange(doors) - (doors - 1) / 2) * 1.4 / doors:
        piece.box((x, 0.18, 0.445), (1.4 / doors - 0.02, height - 0.21, 0.015), decor.colour())
        piece.box((x, height - 0.12, 0.46), (0.1, 0.018, 0.02), _IRON)
    _clutter(piece, decor, 1.1, height, 0.25, tall=True)
    _lamp(piece, decor, (0.62, height, 0.22), 0.5)
    _gallery(piece, decor, 1.4)


def desk(piece: Piece, decor: Decor) -> None:
    rng = decor.rng
    _legs(piece, 0.36, 1.35, 0.55, 0.71)
    piece.box((0, 0.71, 0.36), (1.5, 0.035, 0.68), patch=decor.wood)
    piece.box((0.42, 0.02, 0.36), (0.4, 0.6, 0.5), _PAINT)
    for y in (0.15, 0.33, 0.51):
        piece.box((0.42, y, 0.615), (0.14, 0.018, 0.02), _IRON)
    piece.box((-0.2, 0.745, 0.2), (0.08, 0.15, 0.03), _IRON)
    piece.box((-0.2, 0.85, 0.23), (0.62, 0.37, 0.025), _IRON)
    screen = painting.notices(rng, (110, 64), decor.colours[0] * 0.5, decor.colours, 4)
    piece.panel((-0.495, 1.205, 0.245), (0.59, 0, 0), (0, -0.34, 0), piece.atlas.add(screen), 0.7)
    _books(piece, decor, 0.3, 0.745, 0.3, 0.35)
    cork = np.array([0.7, 0.55, 0.38])
    _hang(piece, 0, 1.35, painting.notices(rng, pixels(1.3, 0.7), cork, decor.colours, 16))


def window(piece: Piece, decor: Decor) -> None:
    day, night = ((0.55, 0.75, 0.98), (0.3, 0.38, 0.48)), ((0.08, 0.1, 0.22), (1, 0.85, 0.5))
    sky, lit = np.array(day if decor.daylight else night)
    _hang(piece, 0, 0.9, painting.skyline(decor.rng, pixels(1.2, 1.3), sky, lit), glow=1)
    for x in (-0.61, 0, 0.61):
        piece.box((x, 0.9, 0.04), (0.05, 1.3, 0.05), _PAINT)
    for y, depth in ((0.86, 0.2), (1.75, 0.06), (2.2, 0.07)):
        piece.box((0, y, depth / 2), (1.3, 0.04, depth), _PAINT)
    across, colour = np.linspace(0, 1, 17), 0.35 + 0.65 * decor.colour()
    for left in (-0.86, 0.58):
        folds = across * 25 + decor.rng.uniform(0, 6)
        hem = np.column_stack([left + 0.28 * across, 0 * across, 0.14 + 0.03 * np.sin(folds)])
        normals = unit(np.column_stack([-1.5 * np.cos(folds), 0 * across, 1 + 0 * across]))
        drop = np.outer(np.linspace(2.35, 0.08, 4), (0, 1, 0))[:, None]
        piece.sheet(hem + drop, normals, colour * (0.9 + 0.1 * np.sin(folds))[:, None], decor.cloth)
    for x in np.arange(-0.42, 0.45, 0.07):
        piece.box((x, 0.15, 0.07), (0.05, 0.55, 0.08), _PAINT)
    _plant(piece, decor, (decor.rng.uniform(-0.4, 0.4), 0.9, 0.13), 0.4)


def nook(piece: Piece, decor: Decor) -> None:
    side = decor.rng.choice((-1, 1))
    _plant(piece, decor, (0.4 * side, 0, 0.45), decor.rng.uniform(1.1, 1.5))
    _lamp(piece, decor, (-0.62 * side, 0, 0.3), 1.6)
    seat = [(0, 0.42), (0.2, 0.41), (0.26, 0.34), (0.27, 0.1), (0.22, 0)]
    piece.turned((-0.2 * side, 0, 0.5), seat, decor.colour(), decor.cloth)
    _gallery(piece, decor, 1.25)


BAYS: tuple[Callable[[Piece, Decor], None], ...] = (bookcase, sofa, sideboard, desk, window, nook)


def table(piece: Piece, decor: Decor) -> None:
    """Free-standing, with room in the middle for virtual things."""
    rng = decor.rng
    _legs(piece, 0, 1.25, 0.55, 0.69)
    top = painting.wood(rng, (420, 210), painting.timber(rng))
    piece.box((0, 0.69, 0), (1.4, 0.04, 0.7), patch=piece.atlas.add(top), rounding_m=0.008)
    side = rng.choice((-1, 1))
    _plant(piece, decor, (0.55 * side, 0.73, -0.2), 0.34)
    _vase(piece, decor, (-0.36 * side, 0.73, -0.24), 0.13)
    for level in range(3):
        cover = piece.atlas.add(painting.abstract(rng, (60, 80), decor.colours, 12))
        x, z = rng.normal((-0.54 * side, -0.1), 0.012)
        piece.box((x, 0.73 + 0.025 * level, z), (0.18, 0.024, 0.25), patch=cover)


def trolley(piece: Piece, decor: Decor) -> None:
    """A robot that carries parcels about: large, close and full of corners to mislead a tracker."""
    rng, y = decor.rng, 0.24
    piece.box((0, 0.02, 0), (0.62, 0.22, 0.42), _PAINT, rounding_m=0.06)
    for level in range(3):
        size = rng.uniform((0.46, 0.26, 0.32), (0.56, 0.34, 0.38)) - 0.04 * level
        card = np.array([0.74, 0.58, 0.4]) * rng.uniform(0.85, 1.1)
        labels = piece.atlas.add(painting.notices(rng, (110, 70), card, decor.colours, 3))
        piece.box((rng.normal(0, 0.02), y, 0), size, patch=labels)
        y += size[1]


def balloon(piece: Piece, decor: Decor) -> None:
    around = np.linspace(0, np.pi, 10)
    outline = np.column_stack(
        [np.sin(around) * (0.15 - 0.012 * around), 1.5 + 0.17 * np.cos(around)]
    )
    piece.turned((0, 0, 0), outline, decor.colour() ** 1.5 * 1.2)
    piece.turned((0, 0, 0), [(0.003, 1.34), (0.003, 0.7)], _PAINT)
