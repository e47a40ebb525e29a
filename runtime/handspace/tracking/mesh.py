"""A dense coloured surface from the keyframes: signed distances, then a surface net."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from handspace.geometry import Array, invert, transform
from handspace.tracking.keyframe import Keyframe

VOXEL_M = 0.02
MAX_RANGE_M = 4.5
MIN_PIECE_VERTICES = 150
_BAND_M = 4 * VOXEL_M
_BLOCK = 4
_IN_BLOCK = np.indices((_BLOCK,) * 3).reshape(3, -1).T
_SPAN = 2**20
_STRIDES = np.array([_SPAN**2, _SPAN, 1])


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices_in_world: Array
    triangles: Array
    """Anticlockwise as seen from the open air."""
    rgb: Array


def reconstruct(keyframes: Sequence[Keyframe]) -> Mesh:
    """Only blocks of voxels near a measured surface are kept, so size follows the room's area."""
    near = [_blocks_near_surface(key) for key in keyframes]
    blocks = np.unique(np.concatenate(near))
    sums = np.zeros((len(blocks), len(_IN_BLOCK), 5), np.float32)
    for key, own in zip(keyframes, near, strict=True):
        sums[np.searchsorted(blocks, own)] += _measure(key, _voxels_of(own) * VOXEL_M)
    in_block, place = np.nonzero(sums[..., 0] > 0.06)  # more than one glimpse from afar
    voxels = _pack(_unpack(blocks)[in_block] * _BLOCK + _IN_BLOCK[place])
    order = np.argsort(voxels)
    known = sums[in_block[order], place[order]]
    mesh = _surface_net(voxels[order], known[:, 1] / known[:, 0], known[:, 2:] / known[:, :1])
    return _without_specks(mesh)


def _without_specks(mesh: Mesh) -> Mesh:
    """Stray depth pixels leave small pieces in mid-air."""
    ends = (mesh.triangles[:, :2].ravel(), mesh.triangles[:, 1:].ravel())
    graph = sparse.coo_array((np.ones(len(ends[0]), bool), ends), (len(mesh.rgb),) * 2)
    pieces = connected_components(graph, directed=False)[1]
    kept = np.bincount(pieces)[pieces] >= MIN_PIECE_VERTICES
    triangles = (np.cumsum(kept) - 1)[mesh.triangles[kept[mesh.triangles[:, 0]]]]
    return Mesh(mesh.vertices_in_world[kept], triangles, mesh.rgb[kept])


def _pack(cells: Array) -> Array:
    return (cells.astype(np.int64) + _SPAN // 2) @ _STRIDES


def _unpack(numbers: Array) -> Array:
    return numbers[:, None] // _STRIDES % _SPAN - _SPAN // 2


def _voxels_of(blocks: Array) -> Array:
    return _unpack(blocks)[:, None] * _BLOCK + _IN_BLOCK


def _blocks_near_surface(key: Keyframe) -> Array:
    y, x = np.nonzero((key.depth_m > 0) & (key.depth_m < MAX_RANGE_M))
    depths_m = key.depth_m[y, x] + np.array([[-0.7], [0], [0.7]]) * _BAND_M
    points = key.depth_camera.unproject(np.column_stack([x, y]), depths_m).reshape(-1, 3)
    voxels = np.rint(transform(key.world_from_camera, points) / VOXEL_M)
    return np.unique(_pack(voxels // _BLOCK))


def _measure(key: Keyframe, points_in_world: Array) -> Array:
    """For each point: a weight, and that times its distance before the surface and its colour."""
    camera = key.depth_camera
    points = transform(invert(key.world_from_camera), points_in_world)
    points[..., 2] = np.maximum(points[..., 2], 1e-3)
    pixels = np.rint(camera.project(points)).astype(int)
    inside = np.clip(pixels, 0, (camera.width - 1, camera.height - 1))
    x, y = inside[..., 0], inside[..., 1]
    before_m = key.depth_m[y, x] - points[..., 2]
    usable = (pixels == inside).all(axis=-1) & (key.depth_m[y, x] > 0) & (before_m > -_BAND_M)
    weight = usable / np.maximum(points[..., 2], 0.5) ** 2
    values = np.dstack([np.ones_like(weight), np.minimum(before_m, _BAND_M), key.rgb[y, x]])
    return values * weight[..., None]


def _surface_net(voxels: Array, before_m: Array, rgb: Array) -> Mesh:
    """A square across each edge between voxels that the surface cuts; `voxels` is sorted."""
    squares, cuts = [], []
    for axis in range(3):
        beyond = np.searchsorted(voxels, voxels + _STRIDES[axis]).clip(max=len(voxels) - 1)
        cut = (voxels[beyond] == voxels + _STRIDES[axis]) & (
            (before_m > 0) != (before_m[beyond] > 0)
        )
        # A leap from far behind to far before is the edge of a shadow, not a surface.
        cut &= np.abs(before_m - before_m[beyond]) < 1.2 * _BAND_M
        near, far = np.flatnonzero(cut), beyond[cut]
        share = (before_m[near] / (before_m[near] - before_m[far]))[:, None]
        points = (_unpack(voxels[near]) + share * np.eye(3)[axis]) * VOXEL_M
        cuts.append(np.hstack([points, rgb[near] + share * (rgb[far] - rgb[near])]))
        u, v = _STRIDES[(axis + 1) % 3], _STRIDES[(axis + 2) % 3]
        cells = voxels[near, None] - (0, u, u + v, v)
        squares.append(np.where(before_m[far, None] > 0, cells, cells[:, ::-1]))
    # Each cell's vertex is the mean of the cuts on its edges.
    _, corners, counts = np.unique(np.concatenate(squares), return_inverse=True, return_counts=True)
    corners = corners.reshape(-1, 4)
    means = np.column_stack(
        [np.bincount(corners.ravel(), c.repeat(4)) / counts for c in np.concatenate(cuts).T]
    )
    triangles = corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    return Mesh(means[:, :3], triangles, means[:, 3:].round().astype(np.uint8))
