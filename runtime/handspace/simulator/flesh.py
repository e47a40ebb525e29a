"""The surface of a hand and forearm: sculpted from blended cones, meshed once, then skinned."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from handspace.geometry import Array, make_pose, unit
from handspace.hands.hand import FINGERS, THUMB
from handspace.simulator.anatomy import Build, X, Y, Z, turn
from handspace.simulator.cache import cached_arrays

PALM_BONE, FOREARM_BONE, BONE_COUNT = 15, 16, 17
"""Bones 0 to 14 are the fingers', three each from the thumb on."""
RADII_M = (
    np.array(
        [
            [15.0, 12.0, 10.8, 9.2],
            [11.3, 10.2, 8.8, 7.9],
            [11.4, 10.4, 9.0, 8.1],
            [10.7, 9.8, 8.5, 7.7],
            [9.9, 8.9, 7.8, 7.0],
        ]
    )
    / 1000
)
"""Of each finger, at each of its joints."""
FLAT_DEG = np.array([[48, 0, 0, 0], [12, 0, 0, 0], [0, 0, 0, 0], [-12, 0, 0, 0], [-27, 0, 0, 0]])
"""The pose in which the skin is painted."""
# Sculpting half bent halves the stretch of the skin at either extreme.
_SCULPTED_DEG = FLAT_DEG + np.array([[-8, 24, 12, 15], *[[0, 20, 35, 20]] * 4])
_CELL_M = 0.0035
_FOREARM_M = 0.45
_MOST_WRIST_BEND_DEG = 28
_STARTS = np.array(FINGERS)[:, :3].ravel()


@dataclass(frozen=True, eq=False)
class HandMesh:
    positions_m: Array
    normals: Array
    triangles: Array
    bones: Array
    """The three bones that move each vertex."""
    weights: Array
    flat: Array
    """Where a vertex is when the hand lies flat: x and y in metres, and its normal's z."""


def bone_poses(build: Build, angles_deg: Array, elbow_in_hand: Array) -> Array:
    """For each bone, the matrix that takes the sculpted mesh to this pose, in the hand's axes."""
    joints, rotations = build.articulate(angles_deg)
    stretch = np.full((5, 1, 1, 3), build.girth)
    stretch[:, 0, 0, Y] = build.finger_lengths
    poses = np.tile(np.eye(4), (BONE_COUNT, 1, 1))
    poses[:15, :3, :3] = (rotations * stretch).reshape(15, 3, 3)
    poses[:15, :3, 3] = joints[_STARTS]
    poses[:15] = poses[:15] @ _bone_from_sculpture()
    poses[PALM_BONE] = np.diag([build.width, 1, build.girth, 1])

    x, y, z = -unit(elbow_in_hand)
    sideways, forward = np.degrees([np.arctan2(-x, y), np.arctan2(z, np.hypot(x, y))])
    limit = _MOST_WRIST_BEND_DEG
    sideways, forward = 0.7 * limit * np.tanh(sideways / limit), limit * np.tanh(forward / limit)
    poses[FOREARM_BONE] = make_pose(turn(Z, sideways) @ turn(X, forward)) @ poses[PALM_BONE]
    return poses


@cache
def _bone_from_sculpture() -> Array:
    joints, rotations = Build().articulate(_SCULPTED_DEG)
    pairs = zip(rotations.reshape(15, 3, 3), joints[_STARTS], strict=True)
    return np.linalg.inv([make_pose(*pair) for pair in pairs])


def hand_mesh() -> HandMesh:
    return HandMesh(**cached_arrays("hand", lambda: vars(_build_mesh())))


def _build_mesh() -> HandMesh:
    xs, zs = np.arange(-0.085, 0.105, _CELL_M), np.arange(-0.046, 0.085, _CELL_M)
    # The forearm is nearly a tube, so its cells grow longer toward the elbow.
    down_arm = -0.012 - np.cumsum(_CELL_M * 1.17 ** np.arange(20))
    ys = np.concatenate([down_arm[::-1], np.arange(-0.012, 0.19, _CELL_M)])
    grid = np.stack(np.meshgrid(xs, ys, zs, indexing="ij"), axis=-1).astype(np.float32)
    positions, triangles = _surface_net(grid, _sculpt(grid)[0])
    for _ in range(2):
        normals = _normals(positions)
        distances, to_bones = _sculpt(positions)
        positions = positions - distances[:, None] * normals
    bones, weights = _bind(positions, normals, triangles, to_bones)
    flat = _flattened(positions, normals, bones, weights)
    return HandMesh(positions, normals, triangles, bones, weights, flat)


def _bind(
    positions: Array, normals: Array, triangles: Array, to_bones: Array
) -> tuple[Array, Array]:
    """Each vertex's three bones and their weights, which are smoothed most where it is fleshy."""
    edges = triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).T
    neighbours = sparse.csr_array((np.ones(edges.shape[1]), tuple(edges)))
    weights = np.exp((to_bones.min(axis=0) - to_bones).T / 0.0011)
    weights /= weights.sum(axis=1, keepdims=True)
    to_arm = np.clip(0.45 - positions[:, Y] / 0.04, 0, 1)[:, None]
    weights = weights * (1 - to_arm) + to_arm * np.eye(BONE_COUNT)[FOREARM_BONE]
    fleshy = np.clip((0.125 - positions[:, Y:Z]) / 0.02, 0, 1) * (normals[:, Z:] * 0.4 + 0.6)
    for sweep in range(14):
        smoothed = neighbours @ weights / neighbours.sum(axis=1)[:, None]
        weights += (smoothed - weights) * (1 if sweep < 2 else fleshy)
    bones = np.argsort(-weights, axis=1)[:, :3]
    weights = np.take_along_axis(weights, bones, axis=1)
    return bones, weights / weights.sum(axis=1, keepdims=True)


def _flattened(positions: Array, normals: Array, bones: Array, weights: Array) -> Array:
    flatten = bone_poses(Build(), FLAT_DEG, np.array([0, -1, 0]))
    # The thumb rests rolled toward the fingers; roll it back so that its nail lies flat too.
    joints, rotations = Build().articulate(FLAT_DEG)
    from_thumb = make_pose(rotations[0, 0], joints[THUMB[0]])
    flatten[1:3] = from_thumb @ make_pose(turn(Y, 48)) @ np.linalg.inv(from_thumb) @ flatten[1:3]
    blend = np.einsum("vb,vbij->vij", weights, flatten[bones])
    flat = np.einsum("vij,vj->vi", blend[:, :3, :3], positions) + blend[:, :3, 3]
    flat[:, Z] = unit(np.einsum("vij,vj->vi", blend[:, :3, :3], normals))[:, Z]
    return flat


def _cone(points: Array, a: Array, b: Array, radius_a: float, radius_b: float) -> Array:
    """About the distance to a cone with round ends."""
    offsets, axis = points - a.astype(points.dtype), (b - a).astype(points.dtype)
    along = np.clip(offsets @ axis / (axis @ axis), 0, 1)
    offsets -= along[..., None] * axis
    radius = float(radius_a) + along * float(radius_b - radius_a)
    return np.sqrt(np.einsum("...i,...i", offsets, offsets)) - radius


def _blend(a: Array, b: Array, reach_m: float) -> Array:
    overlap = np.maximum(reach_m - np.abs(a - b), 0)
    return np.minimum(a, b) - overlap * overlap / (4 * reach_m)


def _sculpt(points: Array) -> tuple[Array, Array]:
    """Signed distance to the skin, and to the flesh of each bone."""
    joints, rotations = Build().articulate(_SCULPTED_DEG)
    fingers = joints[np.array(FINGERS)]

    def pad(a: Array | tuple[int, ...], b: Array | tuple[int, ...], *radii_mm: float) -> Array:
        return _cone(points, np.array(a) / 1000, np.array(b) / 1000, *np.array(radii_mm) / 1000)

    knuckles = fingers[1:, 0] * 1000
    palm = pad((-21, 16, 8), (-34, 62, 8), 14, 11)  # the heel, under the little finger
    for knuckle, x, radius in zip(knuckles, (13, 3, -6, -14), RADII_M[1:, 0] * 1000, strict=True):
        palm = _blend(palm, pad((x, 9, -1), knuckle, 12.5, radius), 0.007)
    for a, b in pairwise(knuckles):  # the pads and webs at the fingers
        palm = _blend(palm, pad(a + np.array([0, 4, 7]), b + np.array([0, 4, 7]), 7.5, 7.5), 0.005)
    girth = np.interp(-points[..., Y], (0, 0.025, 0.08, 0.2, _FOREARM_M), (19, 17.5, 22, 33, 36))
    across = np.maximum(np.abs(points[..., X]) - 0.0095, 0)
    beyond = np.maximum(points[..., Y] - 0.002, 0)
    arm = np.sqrt(across**2 + beyond**2 + (points[..., Z] - 0.002) ** 2) - girth / 1000
    palm = _blend(palm, arm, 0.008)

    to_bones = []
    for finger, radii, axes in zip(fingers, RADII_M, rotations, strict=True):
        for bone in range(3):
            a, b = finger[bone], finger[bone + 1] - (bone == 2) * 0.003 * axes[2, :, Y]
            shaft = _cone(points, a, b, radii[bone] * 0.96, radii[bone + 1] * 0.96)
            forward = axes[bone, :, Z] * 0.0022
            ends = a + 0.42 * (b - a) + forward, a + 0.72 * (b - a) + forward
            pulp = _cone(points, *ends, *[0.42 * (radii[bone] + radii[bone + 1])] * 2)
            to_bones.append(_blend(shaft, pulp, 0.0015))
    thumb_mm = fingers[0] * 1000
    ball = pad((11, 16, 11), 0.7 * thumb_mm[1] + 0.3 * np.array([15, 50, 18]), 14, 13)
    to_bones[0] = _blend(to_bones[0], ball, 0.006)
    web = pad(thumb_mm[1], (22, 60, 2), 8, 9.5)
    body = _blend(_blend(palm, to_bones[0], 0.012), web, 0.009)
    # Each finger blends into the palm, and none into its neighbour.
    digits = [np.min(to_bones[i : i + 3], axis=0) for i in range(3, 15, 3)]
    digits.append(np.minimum(to_bones[1], to_bones[2]))
    skin = _blend(body, np.min(digits, axis=0), 0.004)
    return skin, np.array([*to_bones, palm, palm + 1])


def _normals(points: Array) -> Array:
    corners = np.array([[1, -1, -1], [-1, -1, 1], [-1, 1, -1], [1, 1, 1]])
    return unit(_sculpt(points[:, None] + 0.0012 * corners)[0] @ corners)


def _surface_net(grid: Array, distances: Array) -> tuple[Array, Array]:
    """A vertex in each cell that the surface crosses, and two triangles on each crossed edge."""
    shape = np.array(distances.shape)
    quads, crossings = [], []
    for axis in range(3):
        along, u, v = np.roll(np.eye(3, dtype=int), -axis, axis=0)
        low = np.argwhere(np.diff(distances < 0, axis=axis))
        low = low[((low >= u + v) & (low < shape - 1)).all(axis=1)]
        a, b = tuple(low.T), tuple((low + along).T)
        share = distances[a] / (distances[a] - distances[b])
        crossings.append(grid[a] + share[:, None] * (grid[b] - grid[a]))
        cells = np.stack([low - u - v, low - v, low, low - u], axis=1)
        quad = np.ravel_multi_index(tuple(np.moveaxis(cells, -1, 0)), distances.shape)
        quads.append(np.where(distances[a][:, None] < 0, quad, quad[:, ::-1]))
    _, corners = np.unique(np.concatenate(quads), return_inverse=True)
    positions = np.zeros((corners.max() + 1, 3))
    np.add.at(positions, corners, np.concatenate(crossings)[:, None])
    positions /= np.bincount(corners.ravel())[:, None]
    # With neighbours close together in both lists, GL shades each vertex little more than once.
    order = KDTree(positions, leafsize=8).indices
    corners = np.argsort(order)[corners]
    corners = corners[np.argsort(corners.min(axis=1), kind="stable")]
    return positions[order], corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
