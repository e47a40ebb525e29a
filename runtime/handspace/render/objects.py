"""Draws the objects in a layer, cuts out what real things hide, and lays it on the picture."""

from typing import cast

import moderngl
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera, Pose, invert, transform, unit
from handspace.hands.hand import HandsInFrame
from handspace.interaction.scene import SceneObject
from handspace.interaction.view import View
from handspace.render.batches import Quads, clamped_texture, set_uniforms
from handspace.render.meshes import Meshes
from handspace.render.projection import FAR_M, NEAR_M, clip_from_camera
from handspace.render.real_world import RoomLight, occluder_depth_m
from handspace.render.shadows import shadow_patches
from handspace.render.tiles import find_tiles, nearest_in_tiles

_VOTE_RADIUS = 0.011  # of the picture's width: about how far depth edges stray
_TOWARD_LAMP_IN_ROOM = unit(np.array([-0.45, -0.8, -0.45]))
_HOVER_LIGHT = (0.1, 0.35, 0.45)
SOFTWARE_GL = ("llvmpipe", "softpipe", "swiftshader", "software")


class ObjectPass:
    def __init__(self, gl: moderngl.Context, camera: Camera, target: moderngl.Framebuffer) -> None:
        """`target` has one colour texture, which holds the camera's picture before each `draw`."""
        # A GPU can afford four samples a pixel. Software GL takes one, and smooths along edges.
        software = any(name in gl.info["GL_RENDERER"].lower() for name in SOFTWARE_GL)
        supersampling = 1 if software else 2
        self._gl, self._camera, self._target = gl, camera, target
        self._meshes = Meshes(gl)
        self._light = RoomLight()
        self._clip_from_camera = clip_from_camera(camera)
        self._real_depth = clamped_texture(gl, target.size, 1, "f4")

        layer_size = (camera.width * supersampling, camera.height * supersampling)
        self._layer_colour = clamped_texture(gl, layer_size, 4, "f1", smooth=True)
        self._layer_depth = gl.depth_texture(layer_size)
        self._layer_depth.compare_func = ""
        self._layer = gl.framebuffer(self._layer_colour, self._layer_depth)
        self._layer.clear()
        self._layer_without_depth = gl.framebuffer(self._layer_colour)
        self._soiled = np.empty((0, 4))

        self._eraser, self._occluder, self._resolver = (
            Quads(gl, camera, "rectangle.vert", f"{name}.frag", rectangle=4)
            for name in ("erase", "occlusion", "resolve")
        )
        self._shadows = Quads(
            gl, camera, "shadow.vert", "shadow.frag", centre=3, radius_a=3, radius_b=3, darkness=1
        )
        set_uniforms(self._resolver.program, smoothing_px=0.85 if software else 0)
        set_uniforms(self._shadows.program, clip_from_camera=self._clip_from_camera)
        set_uniforms(
            self._occluder.program,
            real_picture=1,
            layer_depth=2,
            layer_size=layer_size,
            near_far_m=(NEAR_M, FAR_M),
            vote_radius=np.divide(_VOTE_RADIUS * camera.width, target.size),
        )

    def outline_in_world(self, item: SceneObject) -> Array:
        """A few points of the object's surface that stand out furthest."""
        model = self._meshes.model(item.model)
        return transform(item.world_from_box, model.extremes / model.proportions)

    def draw(
        self, frame: Frame, world_from_camera: Pose, view: View, hands: HandsInFrame | None
    ) -> None:
        gl, camera = self._gl, self._camera
        camera_from_world = invert(world_from_camera)
        camera_from_room = camera_from_world[:3, :3] @ view.world_from_room
        boxes = camera_from_world @ np.array([shown.item.world_from_box for shown in view.objects])
        names = np.array([shown.item.model for shown in view.objects], object)
        models = [self._meshes.model(name) for name in names]
        camera_from_model = boxes[:, :3, :3] / np.array([m.proportions for m in models])[:, None]
        radii_m = np.linalg.norm(camera_from_model, axis=1).max(axis=1) * [m.radius for m in models]
        depth_m, nearest_m = occluder_depth_m(frame, hands), None
        if depth_m is not None:
            self._real_depth.write(np.ascontiguousarray(depth_m, np.float32))
            nearest_m = nearest_in_tiles(depth_m, _VOTE_RADIUS * camera.width)
        in_view, covered, contested = find_tiles(camera, boxes, radii_m, nearest_m)

        self._layer.use()
        gl.enable_only(moderngl.DEPTH_TEST)
        gl.depth_func = "1"
        self._eraser.draw(self._soiled)
        self._soiled = covered
        gl.depth_func, gl.front_face = "<", "cw"
        highlights = np.outer([shown.hovered for shown in view.objects], _HOVER_LIGHT)
        rows = np.hstack(
            [camera_from_model.swapaxes(1, 2).reshape(-1, 9), boxes[:, :3, 3], highlights]
        )
        self._meshes.draw(
            {name: rows[in_view & (names == name)] for name in dict.fromkeys(names[in_view])},
            clip_from_camera=self._clip_from_camera,
            room_light=self._light.update(frame),
            up=-camera_from_room[:, 1],
            toward_lamp=camera_from_room @ _TOWARD_LAMP_IN_ROOM,
        )

        gl.enable_only(moderngl.BLEND)
        self._layer_without_depth.use()
        self._real_depth.use(0)
        cast(moderngl.Texture, self._target.color_attachments[0]).use(1)
        self._layer_depth.use(2)
        gl.blend_func = moderngl.ZERO, moderngl.ONE_MINUS_SRC_ALPHA
        self._occluder.draw(contested)

        self._target.use()
        gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        if frame.depth_m is not None:
            gaps_m = np.array([shown.gap_m for shown in view.objects], float)
            self._shadows.draw(shadow_patches(boxes, gaps_m, camera_from_room[:, 1]))
        self._layer_colour.use(0)
        self._resolver.draw(covered)
