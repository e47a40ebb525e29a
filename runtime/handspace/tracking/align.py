"""Finds the pose at which keyframes' samples fit a view, in contrast and in depth at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from handspace.geometry import Array, Pose
from handspace.kernels import fast_kernel
from handspace.tracking.residuals import UNKNOWNS, edge_rows, surface_rows
from handspace.tracking.samples import Samples
from handspace.tracking.scalars import Lens, lens
from handspace.tracking.view import LEVELS, View

COARSE = range(LEVELS - 1, 1, -1)
FINE = range(1, -1, -1)
ALL_LEVELS = (*COARSE, *FINE)
MAX_STEPS = (3, 5, 8, 12)
TETHERS = (0.0, 0.0, 1e4, 1e4)
"""For each level, 1/m^2: a head's position is easier to predict than a small picture can tell."""
DEPTH_TWIST_RAD = np.radians(0.2)
"""How far depth is expected to be turned against colour, as they are not taken at one instant."""
# Residuals are not trusted to be smaller than these, in contrast and in units of depth noise.
_EDGE_SIGMA, _SURFACE_SIGMA = 0.15, 1.0


@dataclass(frozen=True, eq=False)
class Fit:
    camera_from_world: Pose
    covariance: Array
    """6x6, for a small move and then turn of the scene in the camera's axes."""
    readout_s: float
    """The readout time that would fit best."""
    readout_weight: float
    edge_count: int
    correlation: float
    """Between the contrast that the keyframes expect at their edges and what is there."""
    surface_count: int
    surface_share: float
    """Of the surface points that nothing hides, those that lie where depth was measured."""

    @property
    def position_sigma_m(self) -> float:
        return float(np.sqrt(np.trace(self.covariance[:3, :3])))

    @property
    def evidence(self) -> float:
        """For choosing between fits of one view."""
        return self.correlation * np.sqrt(self.edge_count)

    @property
    def is_unmistakable(self) -> bool:
        """Enough to trust a pose with nothing else to vouch for it."""
        distinct = self.edge_count >= 300 and self.position_sigma_m < 0.01
        return self.is_convincing and distinct and self.correlation > 0.6

    @property
    def is_convincing(self) -> bool:
        """Enough to trust a pose near where the camera was expected."""
        depth_agrees = self.surface_count < 30 or self.surface_share > 0.7
        return self.edge_count >= 120 and self.correlation > 0.5 and depth_agrees

    @property
    def is_plausible(self) -> bool:
        """Enough to trust a pose that was reached from the previous frame's."""
        by_colour = self.edge_count >= 60 and self.correlation > 0.35
        by_depth = self.surface_count >= 100 and self.surface_share > 0.85
        return (by_colour and self.position_sigma_m < 0.02) or (
            by_depth and self.position_sigma_m < 0.004
        )


def align(
    view: View,
    keyframes: Sequence[tuple[Samples, Pose]],
    camera_from_world: Pose,
    levels: Sequence[int],
) -> Fit:
    """`keyframes` pairs samples with their `world_from_camera`."""
    world_from_keys = np.array([pose for _, pose in keyframes])
    camera_from_world = camera_from_world.copy()
    twists, system, tally = np.zeros((len(keyframes), 3)), np.zeros((7, 8)), np.zeros(6)
    correlation = 0.0
    for level in levels:
        parts = []
        for samples, _ in keyframes:
            count = len(samples.surface) >> min(level, 2) if view.depth_is_fresh else 0
            parts += [samples.edges[level], samples.surface[:count]]
        _descend(
            view.contrast[level], view.depth_m, lens(view.camera), view.sweep, view.readout_s,
            level, np.concatenate(parts), np.cumsum([0, *map(len, parts)]),
            world_from_keys, camera_from_world, twists, system, tally,
        )  # fmt: skip
        edges, product, expected, found, surface, on_surface = tally.tolist()
        if level <= 1 or level == levels[-1]:
            # Blur, noise and small errors of the map spoil the finest level first.
            correlation = max(correlation, product / (expected * found + 1e-9) ** 0.5)
    camera_from_world[:3, :3] = _orthonormal(camera_from_world[:3, :3])
    covariance = np.linalg.inv(system[:, :-1] + np.eye(UNKNOWNS))
    return Fit(
        camera_from_world, np.linalg.inv(system[:6, :6] + np.eye(6)),
        view.readout_s - covariance[6] @ system[:, -1], 1 / covariance[6, 6],
        int(edges), correlation, int(surface), on_surface / max(surface, 1),
    )  # fmt: skip


def _orthonormal(rotation: Array) -> Array:
    """Rounding errors would otherwise double with each pose that is predicted from two others."""
    return 1.5 * rotation - 0.5 * rotation @ rotation.T @ rotation


@fast_kernel
def _descend(
    contrast: Array, depth_m: Array, lens: Lens, sweep: Array, readout_s: float,
    level: int, samples: Array, starts: Array, world_from_keys: Array,
    camera_from_world: Pose, twists: Array, system: Array, tally: Array,
) -> None:  # fmt: skip
    """Gauss-Newton over the pose at one level. The last four arguments are updated in place."""
    rows = np.empty((UNKNOWNS + 2, len(samples)), np.float32)
    part, pose_system, pose = np.empty(system.shape), np.empty((6, 7)), np.empty((4, 4))
    twist_rows = np.empty((len(twists), 3, UNKNOWNS + 1))
    moved, tether = np.zeros(3), TETHERS[level]
    for _ in range(MAX_STEPS[level]):
        system.fill(0)
        tally.fill(0)
        for key in range(len(twists)):
            _multiply(camera_from_world, world_from_keys[key], pose)
            edges = samples[starts[2 * key] : starts[2 * key + 1]]
            count = edge_rows(
                contrast, depth_m, lens, level, edges, pose, sweep, readout_s, rows, tally
            )
            _normal_equations(rows, count, _EDGE_SIGMA, system)

            twist = twists[key]
            _move(pose, 0.0, 0.0, 0.0, twist[0], twist[1], twist[2])
            surface = samples[starts[2 * key + 1] : starts[2 * key + 2]]
            count = surface_rows(depth_m, lens, level, surface, pose, sweep, readout_s, rows, tally)
            part.fill(0)
            _normal_equations(rows, count, _SURFACE_SIGMA * 2.0**level, part)
            _eliminate_twist(part, twist, DEPTH_TWIST_RAD**-2, twist_rows[key], system)

        for i in range(6):
            for j in range(6):
                pose_system[i, j] = system[i, j]
            pose_system[i, i] += 1e3  # what nothing measures stays as predicted
            pose_system[i, -1] = system[i, -1]
        for axis in range(3):
            pose_system[axis, axis] += tether
            pose_system[axis, -1] += tether * moved[axis]
        _reduce(pose_system)
        step = pose_system[:, -1]
        _move(camera_from_world, -step[0], -step[1], -step[2], -step[3], -step[4], -step[5])
        size = 0.0
        for axis in range(3):
            moved[axis] -= step[axis]
            size += step[axis] ** 2 + step[3 + axis] ** 2
            for key in range(len(twists)):
                twists[key, axis] -= twist_rows[key, axis, -1]
                for i in range(6):
                    twists[key, axis] += twist_rows[key, axis, i] * step[i]
        if size < (5e-4 * 2.0**level) ** 2:
            break


@fast_kernel
def _normal_equations(rows: Array, count: int, min_sigma: float, out: Array) -> None:
    """Adds to `out`, with the weights of a Student's t whose scale fits the residuals."""
    residuals, weights = rows[UNKNOWNS], rows[UNKNOWNS + 1]
    variance = np.float32(4 * min_sigma**2)
    for _ in range(4):
        total = np.float32(0)
        for i in range(count):
            square = residuals[i] * residuals[i]
            total += square / (np.float32(3) * variance + square)
        variance = np.float32(max(min_sigma**2, float(4 * variance * total / (count + 1))))
    for i in range(count):
        weights[i] *= np.float32(4) / (np.float32(3) * variance + residuals[i] * residuals[i])
    for a in range(UNKNOWNS):
        for b in range(a, UNKNOWNS + 1):
            first, second = rows[a], rows[b]
            total = np.float32(0)
            for i in range(count):
                total += weights[i] * first[i] * second[i]
            out[a, b] += total
            if b < UNKNOWNS:
                out[b, a] = out[a, b]


@fast_kernel
def _eliminate_twist(
    depth_system: Array, twist: Array, stiffness: float, twist_rows: Array, system: Array
) -> None:
    """Adds the depth's equations to `system`, less what a twist of depth alone would explain."""
    block = np.empty((3, 3 + UNKNOWNS + 1))
    for i in range(3):
        for j in range(3):
            block[i, j] = depth_system[3 + i, 3 + j] + stiffness * (i == j)
        for j in range(UNKNOWNS + 1):
            block[i, 3 + j] = depth_system[3 + i, j]
        block[i, -1] += stiffness * twist[i]
    _reduce(block)
    for j in range(UNKNOWNS + 1):
        for axis in range(3):
            twist_rows[axis, j] = block[axis, 3 + j]
        for i in range(UNKNOWNS):
            system[i, j] += depth_system[i, j]
            for axis in range(3):
                system[i, j] -= depth_system[i, 3 + axis] * block[axis, 3 + j]


@fast_kernel
def _reduce(matrix: Array) -> None:
    """Solves a positive definite system in place: [A | B] becomes [I | A^-1 B]."""
    for pivot in range(len(matrix)):
        for column in range(matrix.shape[1] - 1, pivot - 1, -1):
            matrix[pivot, column] /= matrix[pivot, pivot]
            for row in range(len(matrix)):
                if row != pivot:
                    matrix[row, column] -= matrix[row, pivot] * matrix[pivot, column]


@fast_kernel
def _move(pose: Pose, x: float, y: float, z: float, rx: float, ry: float, rz: float) -> None:
    """Turns `pose` by a small rotation vector (Cayley's form), then shifts it."""
    gain = 1 / (1 + (rx * rx + ry * ry + rz * rz) / 4)
    for column in range(4):
        a, b, c = pose[0, column], pose[1, column], pose[2, column]
        da, db, dc = ry * c - rz * b, rz * a - rx * c, rx * b - ry * a
        pose[0, column] += gain * (da + (ry * dc - rz * db) / 2) + x * pose[3, column]
        pose[1, column] += gain * (db + (rz * da - rx * dc) / 2) + y * pose[3, column]
        pose[2, column] += gain * (dc + (rx * db - ry * da) / 2) + z * pose[3, column]


@fast_kernel
def _multiply(left: Pose, right: Pose, out: Pose) -> None:
    for i in range(4):
        for j in range(4):
            out[i, j] = 0
            for k in range(4):
                out[i, j] += left[i, k] * right[k, j]
