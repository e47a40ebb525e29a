"""Writes our models beside this file. They are drawn here with y up and the front toward +z."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import trimesh
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation

from handspace.geometry import unit

# sRGB, metallic, roughness, glow
WHITE = ("f2f0ea", 0, 0.35, 0)
ORANGE = ("f5842b", 0, 0.35, 0)
RED = ("d9352c", 0, 0.3, 0)
TEAL = ("1fa3a3", 0, 0.2, 0)
BLUE = ("2f6fe0", 0, 0.3, 0)
YELLOW = ("f7c531", 0, 0.3, 0)
GREEN = ("43ad52", 0, 0.35, 0)
CREAM = ("ecdcb8", 0, 0.8, 0)
DARK = ("1b2230", 0, 0.2, 0)
STEEL = ("b9bec7", 1, 0.4, 0)
GOLD = ("f0c060", 1, 0.35, 0)
LAMP = ("5ff0ff", 0, 0.5, 0.8)


def sheet(points, normals, paint, at=(0, 0, 0), turn_deg=(0, 0, 0)):
    """Triangles over a grid of points, wound to agree with the normals."""
    rows, columns, _ = points.shape
    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    faces = np.vstack([corner + pair for pair in ((0, 1, columns), (1, columns + 1, columns))])
    turn = Rotation.from_euler("xyz", turn_deg, degrees=True)
    points, normals = turn.apply(points.reshape(-1, 3)) + at, turn.apply(normals.reshape(-1, 3))
    a, b, c = points[faces].swapaxes(0, 1)
    outward = (np.cross(b - a, c - a) * normals[faces].sum(axis=1)).sum(axis=1)
    faces[outward < 0] = faces[outward < 0, ::-1]
    return paint, points, unit(normals), faces[np.abs(outward) > 1e-10]


def curve(knots, count):
    """Points and tangents of a smooth line through the knots."""
    spline = make_interp_spline(np.linspace(0, 1, len(knots)), knots, k=min(3, len(knots) - 1))
    along = np.linspace(0, 1, count)
    return spline(along), spline(along, 1)


def revolve(profile, tangents, paint, sides=24, arc_deg=(0, 360), stretch=(1, 1, 1), **placing):
    """Spin a rising profile of (radius, height) about y."""
    angles = np.radians(np.linspace(*arc_deg, sides + 1))
    ring = np.column_stack([np.sin(angles), 0 * angles, np.cos(angles)])
    points = profile[:, :1, None] * ring + profile[:, 1:, None] * (0, 1, 0)
    normals = tangents[:, 1:, None] * ring - tangents[:, :1, None] * (0, 1, 0)
    return sheet(points * stretch, normals / stretch, paint, **placing)


def lathe(knots, paint, rows=8, **options):
    return revolve(*curve(knots, rows), paint, **options)


def globe(radius, paint, rows=6, sides=10, latitudes_deg=(-90, 90), **options):
    angles = np.radians(np.linspace(*latitudes_deg, rows))
    profile = np.column_stack([np.cos(angles), np.sin(angles)])
    return revolve(profile * radius, profile[:, ::-1] * (-1, 1), paint, sides, **options)


def tube(knots, paint, rows=8, sides=8, flatten=1.0, **placing):
    """Along knots of (x, y, radius), in the plane z = 0."""
    path, tangents = curve(knots, rows)
    angles = np.linspace(0, 2 * np.pi, sides + 1)[:, None]
    sideways = unit(np.column_stack([-tangents[:, 1], tangents[:, 0], np.zeros(rows)]))
    normals = sideways[:, None] * np.cos(angles) + np.sin(angles) * (0, 0, 1)
    squash = np.array([1, 1, flatten])
    points = (path * (1, 1, 0))[:, None] + normals * path[:, 2:, None] * squash
    return sheet(points, normals / squash, paint, **placing)


def block(size, radius, paint, steps=3, **placing):
    """A box with round edges: the eighths of a sphere, pulled apart."""
    quarter = np.linspace(1e-3, np.pi / 2 - 1e-3, steps)
    around = np.concatenate([*(quarter + i * np.pi / 2 for i in range(4)), quarter[:1]])
    rise = np.concatenate([quarter - np.pi / 2, quarter])[:, None]
    normals = np.dstack(
        [np.cos(rise) * np.sin(around), np.sin(rise) + 0 * around, np.cos(rise) * np.cos(around)]
    )
    points = normals * radius + np.sign(normals) * (np.divide(size, 2) - radius)
    points = np.vstack([points[:1] * (0, 1, 0), points, points[-1:] * (0, 1, 0)])
    return sheet(points, np.vstack([normals[:1], normals, normals[-1:]]), paint, **placing)


def robot():
    yield block((0.56, 0.4, 0.44), 0.13, WHITE, steps=4, at=(0, 0.69, 0))
    yield block((0.42, 0.25, 0.3), 0.07, DARK, steps=4, at=(0, 0.69, 0.125))
    yield block((0.44, 0.38, 0.36), 0.12, ORANGE, steps=4, at=(0, 0.29, 0))
    yield globe(0.06, WHITE, rows=5, stretch=(1, 1, 0.4), at=(0, 0.31, 0.18))
    yield lathe([(0.013, 0.88), (0.013, 0.97)], STEEL, rows=2, sides=6)
    yield globe(0.04, ORANGE, rows=5, sides=8, at=(0, 0.98, 0))
    for side in (-1, 1):
        eye = (side * 0.09, 0.695, 0.274)
        yield globe(0.042, LAMP, rows=5, sides=8, stretch=(1, 1.3, 0.3), at=eye)
        yield globe(0.08, ORANGE, rows=5, sides=8, stretch=(0.5, 1, 1), at=(side * 0.28, 0.69, 0))
        arm = {"at": (side * 0.28, 0.3, 0), "turn_deg": (0, 0, side * 20)}
        yield globe(0.065, WHITE, sides=8, stretch=(1, 2.3, 1), **arm)
        yield block((0.16, 0.12, 0.26), 0.05, DARK, steps=2, at=(side * 0.12, 0.06, 0.03))


def rocket():
    hull = [(0.11, 0.14), (0.175, 0.33), (0.18, 0.53), (0.135, 0.73)]
    yield lathe(hull, WHITE)
    yield lathe([(0.135, 0.73), (0.085, 0.87), (0, 1)], RED, rows=6)
    yield lathe([(0.11, 0.05), (0.07, 0.14)], STEEL, rows=2)
    yield lathe([(0, 0.05), (0.11, 0.05)], DARK, rows=2)
    yield lathe([(0, 0.14), (0.11, 0.14)], DARK, rows=2)
    yield globe(
        0.085, GOLD, sides=16, stretch=(1, 0.3, 1), at=(0, 0.55, 0.172), turn_deg=(90, 0, 0)
    )
    yield globe(0.06, BLUE, sides=16, stretch=(1, 0.5, 1), at=(0, 0.55, 0.185), turn_deg=(90, 0, 0))
    fin = [(0.1, 0.32, 0.1), (0.23, 0.21, 0.075), (0.29, 0, 0)]
    for heading in (45, 135, 225, 315):
        yield tube(fin, RED, flatten=0.25, turn_deg=(0, heading, 0))


def teapot():
    yield lathe([(0.19, 0), (0.3, 0.12), (0.31, 0.27), (0.25, 0.39), (0.16, 0.44)], TEAL, rows=10)
    yield lathe([(0, 0), (0.19, 0)], CREAM, rows=2)
    yield lathe([(0.16, 0.435), (0.18, 0.447), (0.16, 0.46)], GOLD, rows=4)
    yield lathe([(0.16, 0.46), (0.1, 0.495), (0, 0.505)], TEAL, rows=4)
    yield globe(0.04, GOLD, at=(0, 0.535, 0))
    spout = [(0.24, 0.15, 0.08), (0.38, 0.21, 0.055), (0.44, 0.34, 0.04), (0.52, 0.43, 0.028)]
    yield tube(spout, TEAL, rows=9, sides=10)
    yield globe(0.028, DARK, rows=4, sides=6, at=(0.515, 0.427, 0))
    handle = [(-0.25, 0.35), (-0.41, 0.39), (-0.48, 0.28), (-0.41, 0.15), (-0.27, 0.11)]
    yield tube([(*knot, 0.025) for knot in handle], GOLD, rows=14)


def toadstool():
    yield lathe([(0, 0), (0.19, 0)], CREAM, rows=2, sides=16)
    yield lathe([(0.19, 0), (0.21, 0.1), (0.16, 0.3), (0.14, 0.5)], CREAM, sides=16)
    yield lathe([(0.1, 0.47), (0.4, 0.43), (0.5, 0.48)], CREAM, rows=4, sides=28)
    squash = np.array([1, 0.8, 1])
    yield globe(0.5, RED, 8, 28, (0, 90), stretch=squash, at=(0, 0.48, 0))
    for i in range(13):
        height, angle = 0.25 + 0.058 * i, 2.4 * i
        level = np.sqrt(1 - height**2)
        spot = np.array([level * np.sin(angle), height, level * np.cos(angle)])
        facing = Rotation.align_vectors(spot / squash, (0, 1, 0))[0].as_euler("xyz", degrees=True)
        at = spot * squash * 0.485 + (0, 0.48, 0)
        radius = 0.06 + 0.012 * (i % 3)
        yield globe(radius, WHITE, 3, 10, (0, 90), stretch=(1, 0.35, 1), at=at, turn_deg=facing)


def ball():
    tilt = {"turn_deg": (35, 0, 20)}
    for i, paint in enumerate((RED, WHITE, BLUE, YELLOW, WHITE, GREEN)):
        yield globe(0.5, paint, 14, 5, (-78, 78), arc_deg=(60 * i, 60 * i + 60), **tilt)
    for cap in ((-90, -78), (78, 90)):
        yield globe(0.5, WHITE, 2, 30, cap, **tilt)


def cube():
    yield block((0.96, 0.96, 0.96), 0.1, WHITE, steps=4)
    faces = [(0, 0, 0), (180, 0, 0), (90, 0, 0), (-90, 0, 0), (0, 0, 90), (0, 0, -90)]
    for paint, turn in zip((YELLOW, TEAL, BLUE, GREEN, ORANGE, RED), faces, strict=True):
        for profile in ([(0.33, 0.475), (0.31, 0.5)], [(0.31, 0.5), (0, 0.5)]):
            yield lathe(profile, paint, rows=2, turn_deg=turn)


def to_arrays(sheets):
    by_paint = defaultdict(list)
    for paint, *geometry in sheets:
        by_paint[paint].append(geometry)
    arrays = {"version": 1, "paints": []}
    for i, ((colour, *finish), group) in enumerate(by_paint.items()):
        points, normals, faces = zip(*group, strict=True)
        points, faces = trimesh.util.append_faces(points, faces)
        arrays["paints"].append([*(np.array(list(bytes.fromhex(colour))) / 255) ** 2.2, *finish])
        arrays[f"vertices_{i}"] = np.float32(np.array([points, np.vstack(normals)]) * (1, -1, -1))
        arrays[f"triangles_{i}"] = np.uint16(faces)
    return arrays


if __name__ == "__main__":
    for model in (robot, rocket, teapot, toadstool, ball, cube):
        np.savez_compressed(Path(__file__).with_name(model.__name__), **to_arrays(model()))
