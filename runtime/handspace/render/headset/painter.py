"""Composes each lens's picture once, then paints it for an eye as often as the display asks."""

import moderngl
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera, Pose, invert, make_pose
from handspace.hands.hand import HandsInFrame
from handspace.interaction.view import View
from handspace.render.batches import clamped_texture, set_uniforms
from handspace.render.compositor import Compositor, draw_panels
from handspace.render.context import load_program
from handspace.render.headset.optics import LEFT, RIGHT, Eye, head_from_lens, screen_eyes
from handspace.render.headset.relief import relief_per_m, relief_size
from handspace.render.headset.rig import Rig
from handspace.render.headset.right_eye import right_frame, right_hands, right_pose
from handspace.render.overlay import Overlay
from handspace.tracking.estimate import PoseEstimate

_PANEL_PX = (960, 540)
_PANEL_CELLS = (16, 9)

Viewport = tuple[int, int, int, int]


class _Sheet:
    """A picture on a grid of triangles, which a relief lifts into space."""

    def __init__(
        self, program: moderngl.Program, picture: moderngl.Texture, cells: tuple[int, int]
    ) -> None:
        gl, (columns, rows) = program.ctx, cells
        self._program, self._picture = program, picture
        self._smooth = gl.sampler(repeat_x=False, repeat_y=False)
        self.relief = clamped_texture(gl, cells, 1, "f4", smooth=True)
        places = np.dstack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))
        top_lefts = np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)
        corners = top_lefts[..., None] + (0, 1, columns + 1, 1, columns + 2, columns + 1)
        self._grid = gl.vertex_array(
            program,
            [(gl.buffer(places.astype(np.float32)), "2f", "place")],
            gl.buffer(corners.astype(np.uint32)),
        )

    def draw(self, camera: Camera, eye_from_picture: Pose, zoom: float = 1) -> None:
        outer_corners = np.array([[0, 0], [camera.width, camera.height]]) - 0.5
        edges = camera.unproject(outer_corners, zoom)[:, :2].flatten()
        set_uniforms(self._program, eye_from_picture=eye_from_picture, picture_edges=edges)
        self._picture.use(0)
        self._smooth.use(0)
        self.relief.use(1)
        self._grid.render()
        self._smooth.clear(0)


class Painter:
    """Use it with its context current."""

    def __init__(self, gl: moderngl.Context, camera: Camera, rig: Rig) -> None:
        self._gl, self._camera, self.rig = gl, camera, rig
        self._program = program = load_program(gl, "headset_sheet.vert", "headset_sheet.frag")
        set_uniforms(program, relief_per_m=1)
        self._compositors = [Compositor(gl, camera) for _ in (LEFT, RIGHT)]
        self._sheets = [_Sheet(program, c.texture, relief_size(camera)) for c in self._compositors]
        self.left_picture = self._compositors[LEFT].texture
        self._baseline_m = 0.0
        self._head_from_lenses = [np.eye(4)] * 2

        panel = clamped_texture(gl, _PANEL_PX, 4, "f1")
        self._panel_target = gl.framebuffer(panel)
        self._panel_sheet = _Sheet(program, panel, _PANEL_CELLS)
        self._panel_overlay = Overlay(gl, Camera.from_fov(*_PANEL_PX, rig.panel_width_deg))
        self._panel_shown = False

    def compose(
        self,
        frame: Frame,
        pose: PoseEstimate,
        view: View,
        hands: HandsInFrame | None,
        caption: str | None,
        guides: bool,
    ) -> None:
        lenses, self._baseline_m = [(frame, pose, hands)], 0.0
        if (eye := frame.right_eye) is not None:
            self._baseline_m = eye.baseline_m
            hands = hands and right_hands(hands, frame.camera, eye.baseline_m)
            lenses.append((right_frame(frame, eye), right_pose(pose, eye.baseline_m), hands))
        self._head_from_lenses = [
            head_from_lens(self.rig, x * self._baseline_m) for x in (-0.5, 0.5)
        ]
        for side, (seen, where, its_hands) in enumerate(lenses):
            self._compositors[side].draw(seen, where, view, its_hands, guides=guides, panels=False)
            relief = relief_per_m(seen, where.world_from_camera, view, self.rig)
            self._sheets[side].relief.write(relief)
        self._panel_shown = guides
        if guides:
            self._compose_panel(view, pose.world_from_camera is not None, caption)

    @property
    def head_from_camera(self) -> Pose:
        return self._head_from_lenses[LEFT]

    def paint(
        self, eye: Eye, now_from_then: Array, target: moderngl.Framebuffer, viewport: Viewport
    ) -> None:
        """`now_from_then` is the head's rotation since exposure. `target` is clear, with depth."""
        gl, rig = self._gl, self.rig
        target.use()
        target.viewport = viewport
        set_uniforms(self._program, eye_edges=eye.edges, lens=eye.lens)
        eye_from_head = invert(eye.head_from_eye)
        lens = eye.side if self._baseline_m else LEFT
        eye_from_lens = eye_from_head @ make_pose(now_from_then) @ self._head_from_lenses[lens]
        gl.enable_only(moderngl.DEPTH_TEST)
        gl.depth_func = "<"
        self._sheets[lens].draw(self._camera, eye_from_lens, rig.zoom)
        if self._panel_shown:
            gl.enable_only(moderngl.BLEND)
            gl.blend_func = moderngl.ONE, moderngl.ONE_MINUS_SRC_ALPHA
            self._panel_sheet.draw(Camera.from_fov(*_PANEL_PX, rig.panel_width_deg), eye_from_head)

    def paint_side_by_side(
        self, now_from_then: Array, target: moderngl.Framebuffer, size: tuple[int, int]
    ) -> None:
        width, height = max(size[0] // 2, 1), max(size[1], 1)
        target.use()
        target.scissor = (0, 0, *size)
        target.clear(alpha=1)
        for eye in screen_eyes(self.rig, width, height):
            self.paint(eye, now_from_then, target, (eye.side * width, 0, width, height))

    def _compose_panel(self, view: View, tracking: bool, caption: str | None) -> None:
        """Text stays with the head, at one distance, where both eyes can read it."""
        self._panel_target.use()
        self._panel_target.clear()
        self._gl.enable_only(moderngl.BLEND)
        draw_panels(self._panel_overlay, view, tracking, caption)
        self._panel_overlay.flush()
        nearness = np.full(_PANEL_CELLS, 1 / self.rig.panel_distance_m, np.float32)
        self._panel_sheet.relief.write(nearness)
