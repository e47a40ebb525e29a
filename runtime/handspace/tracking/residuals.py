"""How far a keyframe's samples are from what a view shows, and how that changes with the pose.

Each sample in sight becomes a column of `rows`: its derivatives by the UNKNOWNS, its residual and
its weight.
"""

import numpy as np

from handspace.geometry import Array, Pose
from handspace.kernels import fast_kernel
from handspace.tracking.scalars import Lens, Vector, rotate

UNKNOWNS = 7
"""A move and a turn of the scene in the camera's axes, and the shutter's readout time."""
EDGES, PRODUCT, EXPECTED, FOUND, SURFACE, ON_SURFACE = range(6)
"""Places in the tally, by which a fit is judged."""


@fast_kernel
def edge_rows(
    contrast: Array, depth_m: Array, lens: Lens, level: int,
    edges: Array, pose: Pose, sweep: Array, readout_s: float, rows: Array, tally: Array,
) -> int:  # fmt: skip
    """Differences in contrast. Returns the number of columns written."""
    fx, fy, cx, cy = lens
    scale = 0.5**level
    height, width = contrast.shape
    hidden = 0.9 - 0.05 * level
    count = 0
    for i in range(len(edges)):
        point, drift = _place(edges, i, pose, sweep, readout_s)
        x, y, z = point
        if z < 0.05:
            continue
        full_u, full_v = fx * x / z + cx, fy * y / z + cy
        u, v = full_u * scale, full_v * scale
        if not (1 <= u < width - 2 and 1 <= v < height - 2):
            continue
        measured = depth_m[np.uint32(full_v / 2 + 0.25), np.uint32(full_u / 2 + 0.25)]
        if measured != 0 and measured < hidden * z:
            continue
        found, slope_u, slope_v = _interpolate(contrast, u, v)
        dx, dy = slope_u * fx * scale / z, slope_v * fy * scale / z
        expected = edges[i, 6]
        _write(rows, count, point, drift, (dx, dy, -(dx * x + dy * y) / z), found - expected)
        rows[UNKNOWNS + 1, count] = edges[i, 9]
        count += 1
        tally[PRODUCT] += expected * found
        tally[EXPECTED] += expected * expected
        tally[FOUND] += found * found
    tally[EDGES] += count
    return count


@fast_kernel
def surface_rows(
    depth_m: Array, lens: Lens, level: int,
    surface: Array, pose: Pose, sweep: Array, readout_s: float, rows: Array, tally: Array,
) -> int:  # fmt: skip
    """Distances from the measured points to the samples' planes, in units of depth noise."""
    fx, fy, cx, cy = lens[0] / 2, lens[1] / 2, lens[2] / 2 - 0.25, lens[3] / 2 - 0.25
    height, width = depth_m.shape
    gate = 0.12 * (1 + level)
    count = 0
    for i in range(len(surface)):
        point, drift = _place(surface, i, pose, sweep, readout_s)
        x, y, z = point
        if z < 0.05:
            continue
        u, v = fx * x / z + cx + 0.5, fy * y / z + cy + 0.5
        if not (0 <= u < width and 0 <= v < height):
            continue
        column, row = np.uint32(u), np.uint32(v)
        measured = depth_m[row, column]
        nx, ny, nz = rotate(pose, surface[i, 6], surface[i, 7], surface[i, 8])
        if measured <= 0 or measured < z * (1 - gate) or nx * x + ny * y + nz * z > 0:
            continue
        weight = 1 / (0.002 + 0.0015 * z * z)
        nx, ny, nz = nx * weight, ny * weight, nz * weight
        distance = (
            nx * (x - (column - cx) / fx * measured)
            + ny * (y - (row - cy) / fy * measured)
            + nz * (z - measured)
        )
        tally[SURFACE] += 1
        tally[ON_SURFACE] += abs(distance) < 8 * (1 + level)
        if measured < z * (1 + gate):
            _write(rows, count, point, drift, (nx, ny, nz), distance)
            rows[UNKNOWNS + 1, count] = surface[i, 9]
            count += 1
    return count


@fast_kernel
def _place(
    samples: Array, i: int, pose: Pose, sweep: Array, readout_s: float
) -> tuple[Vector, Vector]:
    """Where a sample is when the shutter reaches its row, and how that varies with readout time."""
    x, y, z = rotate(pose, samples[i, 0], samples[i, 1], samples[i, 2])
    x, y, z = x + pose[0, 3], y + pose[1, 3], z + pose[2, 3]
    dx, dy, dz = rotate(pose, samples[i, 3], samples[i, 4], samples[i, 5])
    row = y / max(z, 0.05)
    dx = row * (sweep[0] + sweep[4] * z - sweep[5] * y) - dx
    dy = row * (sweep[1] + sweep[5] * x - sweep[3] * z) - dy
    dz = row * (sweep[2] + sweep[3] * y - sweep[4] * x) - dz
    return (x + readout_s * dx, y + readout_s * dy, z + readout_s * dz), (dx, dy, dz)


@fast_kernel
def _write(
    rows: Array, i: int, point: Vector, drift: Vector, slope: Vector, residual: float
) -> None:
    (x, y, z), (dx, dy, dz) = point, slope
    rows[0, i], rows[1, i], rows[2, i] = slope
    rows[3, i], rows[4, i], rows[5, i] = y * dz - z * dy, z * dx - x * dz, x * dy - y * dx
    rows[6, i] = dx * drift[0] + dy * drift[1] + dz * drift[2]
    rows[UNKNOWNS, i] = residual


@fast_kernel
def _interpolate(image: Array, u: float, v: float) -> Vector:
    """The bilinear value and its two slopes."""
    x, y, one = np.uint32(u), np.uint32(v), np.uint32(1)
    right, down = u - x, v - y
    top_slope = image[y, x + one] - image[y, x]
    bottom_slope = image[y + one, x + one] - image[y + one, x]
    top, bottom = image[y, x] + right * top_slope, image[y + one, x] + right * bottom_slope
    return top + down * (bottom - top), top_slope + down * (bottom_slope - top_slope), bottom - top
