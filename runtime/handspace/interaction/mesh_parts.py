"""Turns one of trimesh's meshes into a `Part`."""

from typing import Any

import numpy as np
from trimesh.graph import connected_component_labels

from handspace.geometry import Array, transform, unit
from handspace.interaction.mesh import Material, Part

MAX_TEXTURE_PX = 2048
_CREASE_RAD = np.radians(40)


def make_part(mesh: Any, pose: Array, maps: dict[int, Array]) -> Part:
    """`maps` keeps the textures that are already decoded, as many parts may share one."""
    visual, count = mesh.visual, len(mesh.vertices)
    colours, uvs, material = np.ones((count, 4)), np.zeros((count, 2)), Material()
    if visual.kind == "texture":
        mapped = visual.uv is not None and len(visual.uv) == count
        uvs = np.nan_to_num(visual.uv[:, :2]) if mapped else uvs
        tint, material = _material(visual.material, maps if mapped else None)
        colours *= tint
        if (painted := visual.vertex_attributes.get("color")) is not None:
            full = np.iinfo(painted.dtype).max if painted.dtype.kind == "u" else 1
            colours[:, : painted.shape[1]] *= painted / full
    elif visual.kind is None:
        colours[:, :3] = 0.6
    else:
        colours = visual.vertex_colors / 255
    # trimesh keeps a file's own normals in its cache, and would otherwise round off every edge.
    if "vertex_normals" in mesh._cache:
        vertices, normals, triangles = np.arange(count), mesh.vertex_normals, mesh.faces
    else:
        vertices, normals, triangles = _with_creases(mesh)
    mirrored = np.linalg.det(pose) < 0
    return Part(
        positions=transform(pose, np.array(mesh.vertices)[vertices]),
        normals=unit(np.nan_to_num(normals) @ np.linalg.inv(pose[:3, :3])),
        colours=colours[vertices],
        uvs=np.array(uvs)[vertices],
        triangles=np.array(triangles[:, ::-1] if mirrored else triangles),
        material=material,
    )


def _with_creases(mesh: Any) -> tuple[Array, Array, Array]:
    """Splits each vertex among the smooth regions around it, and gives it their mean normals.

    Returns which vertex each new one was, their normals, and the triangles between them.
    """
    gentle = mesh.face_adjacency[mesh.face_adjacency_angles < _CREASE_RAD]
    regions = connected_component_labels(gentle, len(mesh.faces))
    keys = np.array(mesh.faces) * len(regions) + regions[:, None]
    split, fans = np.unique(keys.ravel(), return_inverse=True)
    sums = np.zeros((len(split), 3))
    np.add.at(sums, fans, (mesh.face_angles[..., None] * mesh.face_normals[:, None]).reshape(-1, 3))
    return split // len(regions), unit(sums), fans.reshape(-1, 3)


def _material(source: Any, maps: dict[int, Array] | None) -> tuple[Array, Material]:
    def picture(image: Any) -> Array | None:
        if image is None or maps is None:
            return None
        if id(image) not in maps:
            small = image.convert("RGBA")
            small.thumbnail((MAX_TEXTURE_PX, MAX_TEXTURE_PX))
            maps[id(image)] = np.ascontiguousarray(np.asarray(small)[::-1])
        return maps[id(image)]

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
