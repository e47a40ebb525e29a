"""Builds one eye's finished picture in a texture."""

import cv2
import moderngl
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera
from handspace.hands.hand import HandsInFrame
from handspace.interaction.grab import GRACE_S
from handspace.interaction.models import OUR_MODELS
from handspace.interaction.scene import SceneObject
from handspace.interaction.view import ShownObject, View
from handspace.render import guidance
from handspace.render.batches import clamped_texture
from handspace.render.help import draw_help
from handspace.render.objects import ObjectPass
from handspace.render.overlay import Overlay
from handspace.tracking.estimate import PoseEstimate


def draw_panels(overlay: Overlay, view: View, tracking: bool, caption: str | None) -> None:
    draw_help(overlay, view)
    guidance.draw_status(overlay, view, tracking, caption)


class Compositor:
    """Use it with its context current. `texture` is sRGB-encoded, with the top row first."""

    def __init__(self, gl: moderngl.Context, camera: Camera) -> None:
        self._gl, self._camera = gl, camera
        self.texture = clamped_texture(gl, (camera.width, camera.height), 4, "f1")
        self._target = gl.framebuffer(self.texture)
        self._objects = ObjectPass(gl, camera, self._target)
        self._overlay = Overlay(gl, camera)
        self._rgba = np.empty((camera.height, camera.width, 4), np.uint8)
        self._warm_up()

    def _warm_up(self) -> None:
        """GL compiles each shader when it first draws, which would stall a live picture."""
        camera, long_ago_s = self._camera, -1e12
        depth_m = np.full((camera.height, camera.width), 0.5, np.float32)
        frame = Frame(0, long_ago_s, camera, np.zeros((*depth_m.shape, 3), np.uint8), depth_m)
        item = SceneObject(0, OUR_MODELS[0], (0.0, 0.05, 0.5), (0.02, 0.02, 0.02))
        view = View((ShownObject(item, selected=True, gap_m=0),))
        for _ in range(2):  # the second erases the first
            self.draw(frame, PoseEstimate(long_ago_s, np.eye(4)), view)
        self._gl.finish()

    def draw(
        self,
        frame: Frame,
        pose: PoseEstimate,
        view: View,
        hands: HandsInFrame | None = None,
        caption: str | None = None,
        guides: bool = True,
        panels: bool = True,
    ) -> None:
        """Without `guides`, only the objects and their shadows are added to the picture.

        Without `panels`, the help and the status are left for the caller to put elsewhere.
        """
        if frame.camera != self._camera:
            raise ValueError(f"the frame's {frame.camera} is not the renderer's {self._camera}")
        if hands is not None and frame.time_s - hands.time_s > GRACE_S:
            hands = None
        gl, overlay, world_from_camera = self._gl, self._overlay, pose.world_from_camera
        # The picture goes straight into the target: on software GL, a pass over it would cost
        # more than all the rest. Four channels are copied as they are, and three are not.
        self.texture.write(cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2RGBA, self._rgba))
        gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
        if world_from_camera is not None and view.objects:
            self._objects.draw(frame, world_from_camera, view, hands)
        if not guides:
            return

        self._target.use()
        gl.enable_only(moderngl.BLEND)
        if hands is not None:
            guidance.draw_hands(overlay, frame, world_from_camera, hands)
        if world_from_camera is not None:
            for item in (shown.item for shown in view.objects if shown.selected):
                outline = self._objects.outline_in_world(item)
                guidance.draw_selection(overlay, frame, world_from_camera, view, outline)
            guidance.draw_cursors(overlay, frame, world_from_camera, view)
        if panels:
            draw_panels(overlay, view, world_from_camera is not None, caption)
        overlay.flush()

    def read_rgba(self) -> Array:
        """Valid until the next call of any method."""
        self._target.read_into(self._rgba, components=4)
        return self._rgba
