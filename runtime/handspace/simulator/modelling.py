"""Builds furniture from boxes and turned shapes, and bakes light into the vertices.

Pieces are modelled standing on a floor, with y up, z out of the wall and x to its right.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from handspace.geometry import Array, Pose, transform, unit
from handspace.simulator.lighting import Lighting

_ATLAS_WIDTH, _PADDING = 2048, 8
_LIGHT_EVERY_M = 0.2
_SMALLEST_SHADOW_M = 0.28
_X, _Y, _Z = np.eye(3)
_BOX_FACES = [
    (right, down, np.cross(down, right))
    for right, down in ((_X, -_Y), (-_X, -_Y), (_Z, -_Y), (-_Z, -_Y), (_X, _Z), (_X, -_Z))
]
"""Each face's right, down and outward direction."""


@dataclass(frozen=True, eq=False)
class Model:
    vertices: Array
    """float32 rows of position, atlas coordinates and the sRGB factor on the atlas."""
    triangles: Array
    bounds_m: Array
    """The eight corners of a box around it."""


class Atlas:
    """Packs pictures in shelves. A patch is (left, top, width, height) in pixels."""

    def __init__(self) -> None:
        self._placed: list[tuple[int, int, Array]] = []
        self._shelves: list[list[int]] = []  # top, height, used width
        self._height = 0
        self.white = self.add(np.ones((2, 2, 3), np.float32))

    def add(self, picture: Array) -> Array:
        pixels = cv2.convertScaleAbs(picture, alpha=255)
        padded = np.pad(pixels, ((_PADDING,), (_PADDING,), (0,)), "edge")
        height, width = padded.shape[:2]
        fits = [s for s in self._shelves if s[1] >= height and s[2] + width <= _ATLAS_WIDTH]
        if not fits:
            fits = [[self._height, height, 0]]
            self._shelves += fits
            self._height += height
        shelf = min(fits, key=lambda shelf: shelf[1])
        top, _, left = shelf
        shelf[2] += width
        self._placed.append((left, top, padded))
        return np.array([left + _PADDING, top + _PADDING, pixels.shape[1], pixels.shape[0]])

    def picture(self) -> Array:
        picture = np.zeros((self._height, _ATLAS_WIDTH, 3), np.uint8)
        for left, top, padded in self._placed:
            picture[top : top + padded.shape[0], left : left + padded.shape[1]] = padded
        return cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA)


class Piece:
    """One thing in the room. `world_from_piece` turns it by whole quarters, if it casts shadows."""

    def __init__(self, atlas: Atlas, world_from_piece: Pose) -> None:
        self.atlas, self._pose = atlas, world_from_piece
        self._rows: list[Array] = []  # position, normal, atlas pixel, colour, glow
        self._triangles: list[Array] = []
        self._count = 0
        self.blockers: list[Array] = []
        """The lowest and highest corner, in the world, of each box that casts a shadow."""

    def sheet(
        self,
        points: Array,
        normals: ArrayLike,
        colour: ArrayLike = 1.0,
        patch: Array | None = None,
        glow: float = 0.0,
        spots: Array | None = None,
    ) -> None:
        """A grid of points, whose rows run down and columns run right as seen from the front."""
        rows, columns = points.shape[:2]
        if spots is None:
            spots = _grid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
        patch = self.atlas.white if patch is None else patch
        table = np.empty((rows, columns, 12))
        table[..., :3] = transform(self._pose, points)
        table[..., 3:6] = np.asarray(normals) @ self._pose[:3, :3].T
        table[..., 6:8] = patch[:2] + spots * patch[2:]
        table[..., 8:11], table[..., 11] = colour, glow
        corners = self._count + np.arange(rows * columns).reshape(rows, columns)[:-1, :-1]
        offsets = np.array([0, columns, columns + 1, 0, columns + 1, 1])
        self._triangles.append((corners[..., None] + offsets).reshape(-1, 3))
        self._rows.append(table.reshape(-1, 12))
        self._count += rows * columns

    def panel(
        self, top_left: ArrayLike, right: ArrayLike, down: ArrayLike, patch: Array, glow: float = 0
    ) -> None:
        across, along = (_steps(float(np.linalg.norm(side)), 0) for side in (right, down))
        spots = _grid(across / across[-1], along / along[-1])
        sides = np.array([right, down])
        points = np.asarray(top_left) + spots @ sides
        self.sheet(points, unit(np.cross(sides[1], sides[0])), patch=patch, glow=glow)

    def box(
        self,
        foot: ArrayLike,
        size: ArrayLike,
        colour: ArrayLike = 1.0,
        patch: Array | None = None,
        rounding_m: float = 0.0,
    ) -> None:
        """`foot` is the middle of its underside."""
        half = np.array(size) / 2
        centre = np.asarray(foot) + half * (0, 1, 0)
        if np.sort(2 * half)[1] > _SMALLEST_SHADOW_M:
            corners = transform(self._pose, np.array([centre - half, centre + half]))
            self.blockers.append(np.sort(corners, axis=0))
        for right, down, out in _BOX_FACES:
            lengths = 2 * np.abs([right @ half, down @ half])
            grid = _grid(*(_steps(length, rounding_m) for length in lengths))
            points = (grid - lengths / 2) @ np.array([right, down]) + out * half
            normals = out
            if rounding_m:
                core = np.clip(points, rounding_m - half, half - rounding_m)
                normals = unit(points - core)
                points = core + rounding_m * normals
            self.sheet(centre + points, normals, colour, patch, spots=grid / lengths)

    def turned(
        self,
        foot: ArrayLike,
        profile: ArrayLike,
        colour: ArrayLike = 1.0,
        patch: Array | None = None,
        glow: float = 0.0,
    ) -> None:
        """A lathe's work. `profile` has rows of (radius, height), from the top down."""
        radii, heights = np.array(profile).T[..., None]
        angles = np.linspace(0, 2 * np.pi, 15)

        def sweep(radial: Array, upward: Array) -> Array:
            return np.dstack(
                [radial * np.sin(angles), upward + 0 * angles, radial * np.cos(angles)]
            )

        normals = unit(sweep(-np.gradient(heights, axis=0), np.gradient(radii, axis=0)))
        self.sheet(np.asarray(foot) + sweep(radii, heights), normals, colour, patch, glow)

    def bake(self, lighting: Lighting, blockers: Array, walls: Array) -> Model:
        """`walls` is the room's lowest and highest corner."""
        table = np.concatenate(self._rows).astype(np.float32)
        points, normals = table[:, :3], table[:, 3:6]
        low, high = points.min(axis=0), points.max(axis=0)
        near = blockers[((blockers[:, 0] < high + 0.8) & (blockers[:, 1] > low - 0.8)).all(axis=1)]
        centres, halves = near.mean(axis=1), (near[:, 1] - near[:, 0]) / 2

        def openness(directions: Array, reaches_m: tuple[float, ...], cone: float) -> Array:
            """How far from any surface the points stay as they move off: 0 is shut in."""
            shares = []
            for reach_m in reaches_m:
                probes = points + 0.01 * normals + reach_m * directions
                gaps = np.maximum(np.abs(probes[:, None] - centres) - halves, 0)
                to_boxes = np.sqrt(np.einsum("pbi,pbi->pb", gaps, gaps).min(axis=1, initial=9))
                to_walls = np.minimum(probes - walls[0], walls[1] - probes).min(axis=1)
                shares.append(np.clip(np.minimum(to_boxes, to_walls) / (cone * reach_m), 0, 1))
            return np.mean(shares, axis=0)

        to_lamp = lighting.lamp_in_world_m - points
        falloff = 1.5 / (1 + (to_lamp**2).sum(axis=1) / 22)
        direct = np.clip((unit(to_lamp) * normals).sum(axis=1) * 0.85 + 0.15, 0, 1) * falloff
        direct *= openness(unit(to_lamp), (0.15, 0.4, 0.75), 0.25) ** 2
        from_above = 0.9 - 0.1 * normals[:, 1]
        diffuse = (0.3 + 0.7 * openness(normals, (0.08, 0.25, 0.6), 1)) * from_above
        light = diffuse[:, None] * lighting.ambient + direct[:, None] * lighting.key
        light += table[:, 11:] * (1 - light)
        vertices = np.hstack([points, table[:, 6:8], table[:, 8:11] * light ** (1 / 2.2)])
        bounds = np.stack(np.meshgrid(*zip(low, high, strict=True)), axis=-1).reshape(8, 3)
        return Model(vertices.astype(np.float32), np.concatenate(self._triangles), bounds)


def _grid(across: Array, down: Array) -> Array:
    """Rows x columns x 2. A room needs thousands, and `np.meshgrid` takes ten times as long."""
    grid = np.empty((len(down), len(across), 2))
    grid[..., 0], grid[..., 1] = across, down[:, None]
    return grid


def _steps(length_m: float, rounding_m: float) -> Array:
    """Where to put vertices along an edge: often enough for the light, and around any rounding."""
    inner_m = length_m - 2 * rounding_m
    inner = np.linspace(rounding_m, length_m - rounding_m, 2 + int(inner_m / _LIGHT_EVERY_M))
    return np.array([0, *inner, length_m]) if rounding_m else inner
