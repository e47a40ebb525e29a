"""Draws rooms and hands with OpenGL, as layers for the camera to combine."""

from dataclasses import dataclass

import moderngl
import numpy as np

from handspace.geometry import Array, Camera, Pose, invert, transform, unit
from handspace.hands.hand import FINGERS, Side
from handspace.render.context import headless_context, load_program
from handspace.render.projection import clip_from_camera, gl_bytes
from handspace.simulator.anatomy import HandPose
from handspace.simulator.body import UP_IN_WORLD
from handspace.simulator.flesh import FOREARM_BONE, RADII_M, bone_poses, hand_mesh
from handspace.simulator.lighting import Lighting
from handspace.simulator.modelling import Model
from handspace.simulator.room import Room
from handspace.simulator.skin import SKIN_CORNER_M, SKIN_SPAN_M, Complexion, skin_texture

# What casts shadows on a hand: the finger bones, then the palm as two thick bones.
_CASTERS = np.array([(f[i], f[i + 1]) for f in FINGERS for i in range(3)] + [(0, 5), (0, 13)])
_CASTER_RADII_M = np.append(0.9 * RADII_M[:, 1:], [0.011, 0.011])
_FOREARM_M = np.outer(np.linspace(0, 0.45, 8), (0, -1, 0))
_BALL_RADII_M = np.array([0.03] * 21 + [0.05, 0.05] + [0.065] * 6)  # together they hold the arm


@dataclass(frozen=True, eq=False)
class HandLayer:
    window: tuple[slice, slice]
    """The rows and columns of the picture that it covers."""
    rgba: Array
    """Premultiplied."""
    depth_m: Array
    """0 beside the arm."""


class Studio:
    """Owns a GL context, so it stays on the thread that made it."""

    def __init__(self, camera: Camera) -> None:
        self.camera, self._context = camera, headless_context()
        self._clip_from_camera = clip_from_camera(camera)
        self._room: Room | None = None
        self._room_objects: list[moderngl.Buffer | moderngl.VertexArray | moderngl.Texture] = []
        self._models: dict[Model, moderngl.VertexArray] = {}
        with self._context.current() as gl:
            size = (camera.width, camera.height)
            layers = [gl.renderbuffer(size, 4), gl.renderbuffer(size, 1, dtype="f4")]
            self._target = gl.framebuffer(layers, gl.depth_renderbuffer(size))
            self._target.use()
            gl.enable(gl.DEPTH_TEST | gl.CULL_FACE)
            self._room_program = load_program(gl, "sim_room.vert", "sim_room.frag")
            self._room_program["atlas"] = 1
            self._hand_program = load_program(gl, "sim_hand.vert", "sim_hand.frag")
            self._hand_program["skin_square"] = (*SKIN_CORNER_M, SKIN_SPAN_M)
            _texture(gl, skin_texture()).use(0)
            mesh = hand_mesh()
            table = np.hstack([mesh.positions_m, mesh.normals, mesh.bones, mesh.weights, mesh.flat])
            names = ("position", "normal", "bone", "weight", "flattened")
            self._hand = gl.vertex_array(
                self._hand_program,
                [(gl.buffer(table.astype(np.float32)), "3f 3f 3f 3f 3f", *names)],
                gl.buffer(mesh.triangles.astype(np.int32, order="C")),
            )

    def close(self) -> None:
        self._context.close()

    def draw_room(self, room: Room, world_from_camera: Pose, time_s: float) -> tuple[Array, Array]:
        """RGBA and depth."""
        clip_from_world = self._clip_from_camera @ invert(world_from_camera)
        placed = [(model, clip_from_world @ moved(time_s)) for model, moved in room.movers]
        placed += [(model, clip_from_world) for model in room.fixtures]
        with self._context.current() as gl:
            if room is not self._room:
                self._load(gl, room)
            gl.front_face = "cw"
            self._target.clear()
            for model, clip_from_model in placed:
                if not _is_beside_view(model, clip_from_model):
                    _write(self._room_program, "clip_from_model", gl_bytes(clip_from_model))
                    self._models[model].render()
            return self._read((0, 0, self.camera.width, self.camera.height))

    def draw_hand(
        self, hand: HandPose, world_from_camera: Pose, complexion: Complexion, lighting: Lighting
    ) -> HandLayer | None:
        """None when it is out of view. It is lit in its own axes, so both hands share a mesh."""
        camera_from_hand = invert(world_from_camera) @ hand.world_from_hand
        hand_from_world: Array = np.linalg.inv(hand.world_from_hand)
        joints = transform(hand_from_world, hand.joints_in_world_m)
        elbow = transform(hand_from_world, hand.elbow_in_world_m)
        bones = bone_poses(hand.build, hand.angles_deg, elbow)
        forearm = transform(camera_from_hand @ bones[FOREARM_BONE], _FOREARM_M)
        balls = np.vstack([transform(camera_from_hand, joints), forearm])
        if (window := self._window(balls, _BALL_RADII_M)) is None:
            return None
        left, top, right, bottom = window

        starts, axes = joints[_CASTERS[:, 0]], joints[_CASTERS[:, 1]] - joints[_CASTERS[:, 0]]
        casters = np.column_stack([starts, _CASTER_RADII_M, axes, 1 / (axes**2).sum(axis=1)])
        uniforms = {
            "clip_from_hand": (self._clip_from_camera @ camera_from_hand).T,
            "bones": bones[:, :3],
            "casters": casters,
            "eye": transform(hand_from_world, world_from_camera[:3, 3]),
            "up": unit(hand_from_world[:3, :3] @ UP_IN_WORLD),
            "to_lamp": unit(transform(hand_from_world, lighting.lamp_in_world_m)),
            "ambient": lighting.ambient,
            "key": lighting.key,
            "back_colour": complexion.back,
            "palm_colour": complexion.palm,
            "sleeve_colour": complexion.sleeve,
            "cuff": np.array(complexion.cuff_m),
        }
        viewport = (left, top, right - left, bottom - top)
        with self._context.current() as gl:
            for name, value in uniforms.items():
                _write(self._hand_program, name, value.astype(np.float32).tobytes())
            gl.front_face = "cw" if hand.side is Side.RIGHT else "ccw"
            self._target.clear()
            self._hand.render()
            return HandLayer((slice(top, bottom), slice(left, right)), *self._read(viewport))

    def _window(self, centres_m: Array, radii_m: Array) -> list[int] | None:
        """Left, top, right and bottom of the pixels that the balls may touch."""
        ahead = centres_m[:, 2] > radii_m
        centres_m, radii_m = centres_m[ahead], radii_m[ahead]
        pixels = self.camera.project(centres_m)
        margin = 1.25 * self.camera.fx * (radii_m / centres_m[:, 2])[:, None]
        size = (self.camera.width, self.camera.height)
        low, high = np.clip([pixels - margin, pixels + margin], 0, size).astype(int)
        seen = (high > low).all(axis=1)
        if not seen.any():
            return None
        return low[seen].min(axis=0).tolist() + high[seen].max(axis=0).tolist()

    def _read(self, viewport: tuple[int, int, int, int]) -> tuple[Array, Array]:
        shape = (viewport[3], viewport[2])
        rgba, depth_m = np.empty((*shape, 4), np.uint8), np.empty(shape, np.float32)
        self._target.read_into(rgba, viewport, 4)
        self._target.read_into(depth_m, viewport, 1, attachment=1, dtype="f4")
        return rgba, depth_m

    def _load(self, gl: moderngl.Context, room: Room) -> None:
        for stale in self._room_objects:
            stale.release()
        atlas = _texture(gl, room.atlas)
        atlas.use(1)
        self._room_program["atlas_size"] = atlas.size
        self._room, self._room_objects, self._models = room, [atlas], {}
        for model in room.fixtures + [model for model, _ in room.movers]:
            vertices, triangles = gl.buffer(model.vertices), gl.buffer(model.triangles.astype("i4"))
            layout = [(vertices, "3f 2f 3f", "position", "atlas_pixel", "light")]
            self._models[model] = gl.vertex_array(self._room_program, layout, triangles)
            self._room_objects += [vertices, triangles, self._models[model]]


def _is_beside_view(model: Model, clip_from_model: Array) -> bool:
    corners = model.bounds_m @ clip_from_model[:, :3].T + clip_from_model[:, 3]
    xy, w = corners[:, :2], corners[:, 3:]
    return bool((xy > w).all(axis=0).any() or (xy < -w).all(axis=0).any())


def _write(program: moderngl.Program, name: str, data: bytes) -> None:
    uniform = program[name]
    assert isinstance(uniform, moderngl.Uniform)
    uniform.write(data)


def _texture(gl: moderngl.Context, rgba: Array) -> moderngl.Texture:
    texture = gl.texture((rgba.shape[1], rgba.shape[0]), 4, rgba)
    texture.build_mipmaps(max_level=3)
    texture.filter = (gl.LINEAR_MIPMAP_NEAREST, gl.LINEAR)
    texture.repeat_x = texture.repeat_y = False
    return texture
