"""A map on disk. It holds pictures, poses and links, from which all the rest is made again."""

from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

import numpy as np

from handspace.dataset.zips import ARRAY_ERRORS, open_arrays
from handspace.errors import InputError
from handspace.files import replacing
from handspace.geometry import Array, Camera
from handspace.tracking.keyframe import Keyframe, Link
from handspace.tracking.room_map import RoomMap, hops_from
from handspace.tracking.view import IGNORED, View, contrast_pyramid

VERSION = 1
MAX_BYTES = 400 * 2**20
_MAX_KEYFRAME_PIXELS = 1 << 20
_IGNORED_MM = 65535


def save_map(room: RoomMap, path: Path) -> None:
    keys = room.keyframes
    index = {key: i for i, key in enumerate(keys)}
    links = [link for key in keys for link in key.links.values() if link.newer is key]
    arrays: dict[str, Array] = {
        "handspace_map_version": np.array(VERSION),
        "cameras": np.reshape([astuple(key.camera) for key in keys], (-1, 6)),
        "world_from_camera": np.reshape([key.world_from_camera for key in keys], (-1, 4, 4)),
        "sweeps": np.reshape([key.sweep for key in keys], (-1, 6)),
        "link_ends": np.array([(index[k.newer], index[k.older]) for k in links], int).reshape(
            -1, 2
        ),
        "link_poses": np.reshape([link.newer_from_older for link in links], (-1, 4, 4)),
        "link_information": np.reshape([link.information for link in links], (-1, 6, 6)),
    }
    for i, key in enumerate(keys):
        depth_mm = np.where(key.depth_m < 0, _IGNORED_MM, np.rint(key.depth_m * 1000))
        arrays[f"depth_mm_{i}"] = depth_mm.astype(np.uint16)
        arrays[f"grey_{i}"], arrays[f"rgb_{i}"] = key.grey, key.rgb
    with replacing(path) as scratch, scratch.open("wb") as file:
        # Not compressed: a live run saves its map again and again, and zlib would take a core.
        np.savez(file, allow_pickle=False, **arrays)


def load_map(path: Path) -> RoomMap:
    try:
        with open_arrays(path, MAX_BYTES) as arrays:
            if (version := int(arrays["handspace_map_version"])) > VERSION:
                raise InputError(path, f"is a map of version {version}; upgrade Handspace")
            return _read(arrays)
    except ARRAY_ERRORS as error:
        problem = "is damaged or is not a map; make one with `handspace track --map NEW_FILE`"
        raise InputError(path, problem) from error


def _read(arrays: Mapping[str, Array]) -> RoomMap:
    keys = []
    cameras = _numbers(arrays["cameras"], 6)
    poses, sweeps = _poses(arrays["world_from_camera"]), _numbers(arrays["sweeps"], 6)
    for i, (values, pose, sweep) in enumerate(zip(cameras, poses, sweeps, strict=True)):
        camera = Camera(int(values[0]), int(values[1]), *values[2:].tolist())
        grey, depth_mm, rgb = (arrays[f"{name}_{i}"] for name in ("grey", "depth_mm", "rgb"))
        half = (camera.height // 2, camera.width // 2)
        _require(grey.size <= _MAX_KEYFRAME_PIXELS)
        _require(min(half) >= 16 and half[0] % 4 == half[1] % 4 == 0 and values[2:4].min() > 1)
        _require(
            (grey.shape, depth_mm.shape, rgb.shape)
            == ((2 * half[0], 2 * half[1]), half, (*half, 3))
        )
        _require((grey.dtype, depth_mm.dtype, rgb.dtype) == (np.uint8, np.uint16, np.uint8))
        depth_m = np.where(depth_mm == _IGNORED_MM, IGNORED, depth_mm / 1000).astype(np.float32)
        view = View(camera, grey, depth_m, contrast_pyramid(grey), sweep=sweep)
        keys.append(Keyframe(view, rgb, pose))
    for (newer, older), pose, information in zip(
        arrays["link_ends"],
        _poses(arrays["link_poses"]),
        _numbers(arrays["link_information"], 6, 6),
        strict=True,
    ):
        np.linalg.cholesky(information)  # raises unless it is positive definite
        Link(keys[newer], keys[older], pose, information).attach()
    _require(not keys or len(hops_from(keys[0])) == len(keys))
    room = RoomMap(keys)
    room.index_features()
    return room


def _numbers(array: Array, *shape: int) -> Array:
    _require(array.shape[1:] == shape and bool(np.isfinite(array).all()))
    return np.ascontiguousarray(array, float)


def _poses(array: Array) -> Array:
    poses = _numbers(array, 4, 4)
    _require(np.allclose(poses[:, :3, :3] @ poses[:, :3, :3].swapaxes(1, 2), np.eye(3), atol=1e-4))
    return poses


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError("inconsistent map")
