"""Reads users' glTF, GLB and OBJ files."""

from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.graph import connected_component_labels

from handspace.errors import InputError
from handspace.geometry import Array, transform, unit
from handspace.interaction.mesh import Material, Part

MAX_TRIANGLES = 500_000
MAX_TEXTURE_PX = 2048
_CREASE_RAD = np.radians(40)
_OURS_FROM_Y_UP = np.diag([1.0, -1.0, -1.0, 1.0])


def read_parts(path: Path) -> list[Part]:
    try:
        scene = trimesh.load_scene(path, process=False)
        nodes = [scene.graph[node] for node in scene.graph.nodes_geometry]
        placed = [(_OURS_FROM_Y_UP @ pose, scene.geometry[mesh]) for pose, mesh in nodes]
        placed = [(p, m) for p, m in placed if isinstance(m, trimesh.Trimesh) and len(m.faces)]
        if sum(len(mesh.faces) for _, mesh in placed) > MAX_TRIANGLES:
            raise InputError(path, f"has over {MAX_TRIANGLES:,} triangles; simplify the model")
        return [_part(mesh, pose) for pose, mesh in placed if np.linalg.det(pose)]
    except InputError:
        raise
    except Exception as error:  # a damaged file can raise anything in trimesh
        reason = " ".join(f"{type(error).__name__}: {error}".split())[:120]
        raise InputError(path, f"cannot be read ({reason}); export it again, as GLB") from error


def _part(mesh: Any, pose: Array) -> Part:
    # trimesh keeps a file's own normals in its cache, and would otherwise round off every edge.
    if "vertex_normals" not in mesh._cache:
        mesh = _with_creases(mesh)
    visual, count = mesh.visual, len(mesh.vertices)
    colours, uvs, material = np.ones((count, 4)), np.zeros((count, 2)), Material()
    if visual.kind == "texture":
        mapped = visual.uv is not None and len(visual.uv) == count
        uvs = np.nan_to_num(visual.uv[:, :2]) if mapped else uvs
        tint, material = _material(visual.material, mapped)
        colours *= tint
        if (painted := visual.vertex_attributes.get("color")) is not None:
            full = np.iinfo(painted.dtype).max if painted.dtype.kind == "u" else 1
            colours[:, : painted.shape[1]] *= painted / full
    elif visual.kind is None:
        colours[:, :3] = 0.6
    else:
        colours = visual.vertex_colors / 255
    mirrored = np.linalg.det(pose) < 0
    return Part(
        positions=transform(pose, np.array(mesh.vertices)),
        normals=unit(np.nan_to_num(mesh.vertex_normals) @ np.linalg.inv(pose[:3, :3])),
        colours=colours,
        uvs=np.array(uvs),
        triangles=np.array(mesh.faces[:, ::-1] if mirrored else mesh.faces),
        material=material,
    )


def _with_creases(mesh: Any) -> Any:
    """Give each corner of each face a normal: the mean over the smooth region that it lies in."""
    gentle = mesh.face_adjacency[mesh.face_adjacency_angles < _CREASE_RAD]
    regions = connected_component_labels(gentle, len(mesh.faces))
    _, fans = np.unique((mesh.faces * len(regions) + regions[:, None]).ravel(), return_inverse=True)
    sums = np.zeros((len(fans), 3))
    np.add.at(sums, fans, (mesh.face_angles[..., None] * mesh.face_normals[:, None]).reshape(-1, 3))
    mesh = mesh.copy()
    mesh.unmerge_vertices()
    mesh.vertex_normals = unit(sums[fans])
    return mesh


def _material(source: Any, mapped: bool) -> tuple[Array, Material]:
    def picture(image: Any) -> Array | None:
        if image is None or not mapped:
            return None
        image = image.convert("RGBA")
        image.thumbnail((MAX_TEXTURE_PX, MAX_TEXTURE_PX))
        return np.ascontiguousarray(np.asarray(image)[::-1])

    def given(value: Any, default: Any) -> Any:
        return default if value is None else value

    if hasattr(source, "diffuse"):  # an OBJ's material
        colour_map = picture(source.image)
        tint = source.diffuse / 255 if colour_map is None else np.ones(4)
        roughness = (2 / (max(source.glossiness, 0) + 2)) ** 0.25
        return tint, Material(roughness=roughness, colour_map=colour_map)
    cutoffs = {"MASK": given(source.alphaCutoff, 0.5), "BLEND": 0.05}
    return given(source.baseColorFactor, np.full(4, 255)) / 255, Material(
        metallic=given(source.metallicFactor, 1.0),
        roughness=given(source.roughnessFactor, 1.0),
        glow=tuple(given(source.emissiveFactor, (0.0, 0.0, 0.0))),
        alpha_cutoff=cutoffs.get(source.alphaMode, 0.0),
        two_sided=bool(source.doubleSided),
        colour_map=picture(source.baseColorTexture),
        surface_map=picture(source.metallicRoughnessTexture),
        glow_map=picture(source.emissiveTexture),
    )
