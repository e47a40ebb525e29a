"""Triangles and their materials, in an object's own axes."""

from dataclasses import dataclass

from handspace.geometry import Array


@dataclass(frozen=True, eq=False)
class Material:
    """As glTF has it. Colours are linear; maps are RGBA, with the row of v = 0 first."""

    metallic: float = 0.0
    roughness: float = 0.6
    glow: tuple[float, ...] = (0.0, 0.0, 0.0)
    alpha_cutoff: float = 0.0
    two_sided: bool = True
    colour_map: Array | None = None
    surface_map: Array | None = None
    glow_map: Array | None = None


@dataclass(frozen=True, eq=False)
class Part:
    positions: Array
    normals: Array
    colours: Array
    uvs: Array
    triangles: Array
    material: Material
