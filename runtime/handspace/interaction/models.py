"""The models that objects show: ours from `assets/`, and users' own."""

import os
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from handspace.errors import InputError
from handspace.files import ASSETS
from handspace.geometry import Array
from handspace.interaction.mesh import Material, Part

OUR_MODELS = ("robot", "rocket", "teapot", "toadstool", "ball", "cube")
MAX_FILE_BYTES = 256_000_000
_SUFFIXES = (".glb", ".gltf", ".obj")
_THINNEST = 0.01
_DIRECTIONS = np.mgrid[-2:3, -2:3, -2:3].reshape(3, -1).T


@dataclass(frozen=True, eq=False)
class Model:
    """Centred, with a longest side of 1, in an object's own axes."""

    name: str
    parts: tuple[Part, ...]
    proportions: Array
    radius: float
    extremes: Array
    """Its furthest vertex in each of many directions."""


def model_named(typed: str, folder: Path) -> str:
    """The name for `load_model` of one of our models, or of a file that may lie in `folder`."""
    if (word := typed.strip().lower()) in OUR_MODELS:
        return word
    # Path.is_file would raise for a name that is too long.
    beside = not os.path.isfile(typed) and os.path.isfile(folder / typed)  # noqa: PTH113
    return str((folder / typed).resolve()) if beside else typed


def load_model(name_or_path: str | Path) -> Model:
    if isinstance(name_or_path, str) and (name := model_named(name_or_path, Path())) in OUR_MODELS:
        return _our_model(name)
    path = Path(name_or_path).expanduser()
    if not path.is_file():
        raise InputError(path, f"no such file; name one, or one of {', '.join(OUR_MODELS)}")
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(path, "is not .glb, .gltf or .obj; export it as one of those")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(path, f"is over {MAX_FILE_BYTES // 10**6} MB; simplify the model")
    return _users_model(path.resolve(), path.stat().st_mtime_ns)


@cache
def _our_model(name: str) -> Model:
    """Stored as plain arrays by `assets/make_models.py`, so that starting needs no mesh library."""
    parts = []
    with np.load(ASSETS / f"{name}.npz") as stored:
        for i, (*rgb, metallic, roughness, glow) in enumerate(stored["paints"].tolist()):
            positions, normals = stored[f"vertices_{i}"].astype(float)
            colours = np.tile([*rgb, 1], (len(positions), 1))
            material = Material(metallic, roughness, tuple(glow * c for c in rgb), two_sided=False)
            uvs = np.zeros((len(positions), 2))
            parts.append(Part(positions, normals, colours, uvs, stored[f"triangles_{i}"], material))
    return _normalised(name, parts)


@lru_cache(maxsize=32)
def _users_model(path: Path, _modified_ns: int) -> Model:
    from handspace.interaction.mesh_files import read_parts  # trimesh is slow to import

    return _normalised(str(path), read_parts(path, MAX_FILE_BYTES))


def _normalised(name: str, parts: list[Part]) -> Model:
    used = (part.positions[np.unique(part.triangles)] for part in parts)
    points = np.concatenate([np.empty((0, 3)), *used])
    if not (len(points) and np.isfinite(points).all() and np.ptp(points, axis=0).any()):
        raise InputError(name, "holds no usable triangles; export it again, uncompressed")
    sides, centre = np.ptp(points, axis=0), (points.min(axis=0) + points.max(axis=0)) / 2
    for part in parts:
        part.positions[:] = (part.positions - centre) / sides.max()
    radius = float(np.linalg.norm(points - centre, axis=1).max() / sides.max())
    extremes = np.unique(points[[(points @ way).argmax() for way in _DIRECTIONS]], axis=0)
    proportions = np.maximum(sides / sides.max(), _THINNEST)
    return Model(name, tuple(parts), proportions, radius, (extremes - centre) / sides.max())
