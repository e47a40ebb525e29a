"""Models in GL's memory, each drawn for all of its objects at once."""

import logging
from dataclasses import dataclass
from functools import cache

import moderngl
import numpy as np
from numpy.typing import ArrayLike

from handspace.errors import InputError
from handspace.geometry import Array
from handspace.interaction.mesh import Material, Part
from handspace.interaction.models import Model, load_model
from handspace.render.batches import fill, set_uniforms
from handspace.render.context import load_program

log = logging.getLogger(__name__)

_MAP_UNITS = {"colour_map": 0, "surface_map": 1, "glow_map": 2}
_GL_SRGB8_ALPHA8 = 0x8C43


@dataclass(frozen=True)
class _LoadedPart:
    material: Material
    maps: dict[str, moderngl.Texture]
    array: moderngl.VertexArray


class Meshes:
    def __init__(self, gl: moderngl.Context) -> None:
        self._gl = gl
        self._instances = gl.buffer(reserve=4, dynamic=True)
        self._programs: dict[tuple[str, ...], moderngl.Program] = {}
        self.model = cache(self._model_or_stand_in)
        self._parts = cache(self._load_parts)

    def draw(self, instances: dict[str, Array], **uniforms: ArrayLike) -> None:
        """By model, a row an object: the per-instance inputs of `object.vert`."""
        parts = {name: self._parts(name) for name in instances}
        for program in {part.array.program for p in parts.values() for part in p}:
            set_uniforms(program, **uniforms)
        for name, rows in instances.items():
            count = fill(self._instances, rows)
            for part in parts[name]:
                array, material = part.array, part.material
                finish = (material.metallic, material.roughness, material.alpha_cutoff)
                array.program["finish"], array.program["glow"] = finish, material.glow
                for map_name, texture in part.maps.items():
                    texture.use(_MAP_UNITS[map_name])
                culling = 0 if material.two_sided else moderngl.CULL_FACE
                self._gl.enable_only(moderngl.DEPTH_TEST | culling)
                array.render(instances=count)

    @staticmethod
    def _model_or_stand_in(name: str) -> Model:
        try:
            return load_model(name)
        except InputError as error:
            log.warning("%s (a cube stands in for it)", error)
            return load_model("cube")

    def _load_parts(self, name: str) -> list[_LoadedPart]:
        textures: dict[tuple[str, int], moderngl.Texture] = {}  # parts often share one picture
        return [self._load_part(part, textures) for part in self.model(name).parts]

    def _load_part(
        self, part: Part, textures: dict[tuple[str, int], moderngl.Texture]
    ) -> _LoadedPart:
        gl, material = self._gl, part.material
        maps = {}
        for name in _MAP_UNITS:
            if (rgba := getattr(material, name)) is not None:
                if (key := (name, id(rgba))) not in textures:
                    textures[key] = self._texture(name, rgba)
                maps[name] = textures[key]
        flags = (*map(str.upper, maps), *(["CUTOUT"] if material.alpha_cutoff else []))
        columns = [part.positions, part.normals, part.colours, *([part.uvs] if maps else [])]
        vertices = gl.buffer(np.hstack(columns).astype(np.float32))
        layout = ["3f 3f 4f 2f" if maps else "3f 3f 4f", "position", "normal", "paint", "uv"]
        content = [
            (vertices, *layout[: 1 + len(columns)]),
            (self._instances, "9f 3f 3f/i", "camera_from_model", "centre", "highlight"),
        ]
        triangles = gl.buffer(np.ascontiguousarray(part.triangles, np.uint32))
        array = gl.vertex_array(self._program(*flags), content, triangles)
        return _LoadedPart(material, maps, array)

    def _texture(self, name: str, rgba: Array) -> moderngl.Texture:
        encoding = None if name == "surface_map" else _GL_SRGB8_ALPHA8
        texture = self._gl.texture(rgba.shape[1::-1], 4, rgba, internal_format=encoding)
        texture.build_mipmaps()
        return texture

    def _program(self, *flags: str) -> moderngl.Program:
        if flags not in self._programs:
            program = load_program(self._gl, "object.vert", "object.frag", *flags)
            set_uniforms(program, **_MAP_UNITS)
            self._programs[flags] = program
        return self._programs[flags]
