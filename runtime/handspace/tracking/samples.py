"""The few thousand points by which a keyframe is found in other pictures."""

from dataclasses import dataclass

import cv2
import numpy as np

from handspace.geometry import Array
from handspace.kernels import fast_kernel
from handspace.tracking.images import strongest_per_cell
from handspace.tracking.scalars import Lens, lens
from handspace.tracking.view import MIN_DEPTH_M, View

EDGE_CELLS_PX = (10, 8, 5, 3)
MIN_EDGE_SLOPE = 0.2
SURFACE_STEP_PX = 4
_SURFACE_RADIUS_PX = 3


@dataclass(frozen=True, eq=False)
class Samples:
    """float32 rows: a point in the keyframe's camera (columns 0-2), how far the rolling shutter
    displaced it for each second of readout (3-5), its contrast (6) or normal (6-8), a weight (9).
    """

    edges: tuple[Array, ...]
    """For each level, pairs of points astride an edge."""
    surface: Array
    """Points with normals that face the camera, shuffled so that any first few are spread out."""

    def set_sweep(self, sweep: Array) -> None:
        turn = np.cross(sweep[3:], np.eye(3))
        for rows in (*self.edges, self.surface):
            rows[:, 3:6] = (rows[:, :3] @ turn + sweep[:3]) * (rows[:, 1:2] / rows[:, 2:3])


def take_samples(view: View) -> Samples:
    depth_m = edge_depth(view.depth_m)
    surface = _fit_surface(view.depth_m, lens(view.depth_camera))
    surface = surface[np.random.default_rng(0).permutation(len(surface))]
    edges = tuple(_edges(view, depth_m, level) for level in range(len(view.contrast)))
    # Near things move furthest in the picture, so at equal weight they alone would set the
    # position. They are also the likeliest to be people.
    usual_m = np.sort(surface[:, 2])[int(0.6 * len(surface))] if len(surface) else MIN_DEPTH_M
    for rows in (*edges, surface):
        rows[:, 9] = np.minimum(rows[:, 2] / usual_m, 1) ** 3
    samples = Samples(edges, surface)
    samples.set_sweep(view.sweep)
    return samples


def edge_depth(depth_m: Array) -> Array:
    """Depth at twice the size, for visible marks; 0 where there is none.

    An outline belongs to the nearer thing, and depth is often missing or out of line just there,
    so beside a step the nearest depth around is taken.
    """
    around = np.ones((3, 3), np.uint8)
    nearness = np.divide(1, depth_m, out=np.zeros_like(depth_m), where=depth_m > 0)
    nearest = cv2.dilate(nearness, around)
    mean = cv2.blur(nearness, (3, 3)) / (cv2.blur(np.sign(nearness), (3, 3)) + 1e-9)
    nearness = np.where(mean > 0.95 * nearest, mean, nearest)
    nearness[cv2.erode(depth_m, around) < 0] = 0
    blocks = cv2.resize(nearness, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
    smooth = cv2.resize(nearness, None, fx=2, fy=2)
    nearness = np.where(np.abs(smooth - blocks) < 0.02 * blocks, smooth, blocks)
    return np.divide(1, nearness, out=np.zeros_like(nearness), where=nearness > 0)


def _edges(view: View, depth_m: Array, level: int) -> Array:
    contrast, depth_m = view.contrast[level], depth_m[:: 2**level, :: 2**level]
    slope_x, slope_y = (cv2.Sobel(contrast, -1, dx, 1 - dx, scale=1 / 8) for dx in (1, 0))
    slope = cv2.magnitude(slope_x, slope_y)
    score = np.zeros_like(slope)
    score[2:-2, 2:-2] = (slope * (depth_m > 0))[2:-2, 2:-2]
    x, y = strongest_per_cell(score, EDGE_CELLS_PX[level], MIN_EDGE_SLOPE)
    across = np.rint(np.column_stack([slope_x[y, x], slope_y[y, x]]) / slope[y, x, None])
    pixels = (np.column_stack([x, y])[:, None] + across[:, None] * [[1], [-1]]).reshape(-1, 2)
    rows = np.zeros((len(pixels), 10), np.float32)
    rows[:, :3] = view.camera.unproject(pixels * 2**level, depth_m[y, x].repeat(2))
    rows[:, 6] = contrast[pixels[:, 1].astype(int), pixels[:, 0].astype(int)]
    return rows


@fast_kernel
def _fit_surface(depth_m: Array, lens: Lens) -> Array:
    """Fits a plane around each grid point; on a plane, inverse depth is linear in the pixel."""
    fx, fy, cx, cy = lens
    radius, step = _SURFACE_RADIUS_PX, SURFACE_STEP_PX
    rows = np.empty((depth_m.size // step**2, 10), np.float32)
    count = 0
    for y in range(radius, depth_m.shape[0] - radius, step):
        for x in range(radius, depth_m.shape[1] - radius, step):
            centre = depth_m[y, x]
            n = su = sv = sw = suu = suv = svv = suw = svw = 0.0
            for v in range(-radius, radius + 1):
                for u in range(-radius, radius + 1):
                    z = depth_m[y + v, x + u]
                    if abs(z - centre) < centre * (0.02 + 0.02 * max(abs(u), abs(v))):
                        n, su, sv, sw = n + 1, su + u, sv + v, sw + 1 / z
                        suu, suv, svv = suu + u * u, suv + u * v, svv + v * v
                        suw, svw = suw + u / z, svw + v / z
            if n < 2 * radius * (radius + 1):
                continue
            suu, suv, svv = suu - su * su / n, suv - su * sv / n, svv - sv * sv / n
            suw, svw = suw - su * sw / n, svw - sv * sw / n
            per_u = (suw * svv - svw * suv) / (suu * svv - suv * suv)
            per_v = (svw * suu - suw * suv) / (suu * svv - suv * suv)
            nearness = (sw - per_u * su - per_v * sv) / n
            if abs(1 / nearness - centre) > 0.003 + 0.006 * centre * centre:
                continue
            nx, ny, nz = per_u * fx, per_v * fy, nearness - per_u * (x - cx) - per_v * (y - cy)
            length = -np.sqrt(nx * nx + ny * ny + nz * nz)
            z = (centre + 1 / nearness) / 2
            rows[count, 0], rows[count, 1], rows[count, 2] = (x - cx) / fx * z, (y - cy) / fy * z, z
            rows[count, 6], rows[count, 7], rows[count, 8] = nx / length, ny / length, nz / length
            count += 1
    return rows[:count]
