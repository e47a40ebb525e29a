"""Draws the objects and their shadows into the camera's picture, touching few other pixels."""

import moderngl
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera, Pose, invert, transform, unit
from handspace.hands.hand import HandsInFrame
from handspace.interaction.scene import BOX_CORNERS, SceneObject
from handspace.interaction.view import View
from handspace.render.batches import Quads, set_uniforms
from handspace.render.meshes import DEPTH_UNIT, PICTURE_UNIT, Meshes
from handspace.render.projection import NEAR_M, clip_from_camera
from handspace.render.real_world import Occluders, RoomLight

_SAMPLES = 4
_TILE_PX = 8
_VOTE_RADIUS = 0.009  # of the picture's width: about how far depth edges stray
_TOWARD_LAMP_IN_ROOM = unit(np.array([-0.45, -0.8, -0.45]))
_HOVER_LIGHT = (0.1, 0.35, 0.45)
_SHADOW_DARKNESS = 0.5


class ObjectPass:
    def __init__(self, gl: moderngl.Context, camera: Camera, target: moderngl.Framebuffer) -> None:
        """`target` has one colour texture, which holds the camera's picture before each `draw`."""
        self._gl, self._camera, self._target = gl, camera, target
        self._meshes = Meshes(gl)
        self._occluders = Occluders(gl, camera)
        self._light = RoomLight()
        self._clip_from_camera = clip_from_camera(camera)
        self._layer_colour = gl.texture(target.size, 4, samples=_SAMPLES)
        self._layer = gl.framebuffer(
            self._layer_colour, gl.depth_renderbuffer(target.size, samples=_SAMPLES)
        )
        self._eraser = Quads(gl, camera, "rectangle.vert", "erase.frag", rectangle=4)
        self._resolver = Quads(gl, camera, "rectangle.vert", "resolve.frag", rectangle=4)
        self._shadows = Quads(
            gl, camera, "shadow.vert", "shadow.frag", centre=3, radius_a=3, radius_b=3, darkness=1
        )
        set_uniforms(self._shadows.program, clip_from_camera=self._clip_from_camera)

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
        names = np.array([shown.item.model for shown in view.objects])
        models = [self._meshes.model(name) for name in names]
        centres, sides = boxes[:, :3, 3], boxes[:, :3, :3]
        camera_from_model = sides / np.array([model.proportions for model in models])[:, None]
        radii_m = np.linalg.norm(camera_from_model, axis=1).max(axis=1) * [m.radius for m in models]
        bounds = _picture_bounds(camera, centres, sides, radii_m)
        inside = (bounds[:, :2] < self._target.size).all(axis=1) & (bounds[:, 2:] > -1).all(axis=1)
        regions = _covering_rectangles(camera, bounds[inside])
        shadows = _shadow_patches(view, centres, sides, camera_from_room[:, 1])
        room_light = self._light.update(frame)
        if not (inside.any() or len(shadows)):
            return

        occluded = self._occluders.update(frame, hands)
        self._occluders.texture.use(DEPTH_UNIT)
        self._target.color_attachments[0].use(PICTURE_UNIT)
        self._layer.use()
        gl.enable_only(moderngl.DEPTH_TEST)
        gl.depth_func = "1"
        self._eraser.draw(regions)
        gl.depth_func, gl.front_face = "<", "cw"
        highlights = np.outer([shown.hovered for shown in view.objects], _HOVER_LIGHT)
        rows = np.hstack([camera_from_model.swapaxes(1, 2).reshape(-1, 9), centres, highlights])
        self._meshes.draw(
            {name: rows[inside & (names == name)] for name in dict.fromkeys(names[inside])},
            occluded,
            clip_from_camera=self._clip_from_camera,
            picture_size=self._target.size,
            vote_radius_px=_VOTE_RADIUS * camera.width,
            room_light=room_light,
            up=-camera_from_room[:, 1],
            toward_lamp=camera_from_room @ _TOWARD_LAMP_IN_ROOM,
        )

        self._target.use()
        gl.enable_only(moderngl.BLEND)
        if frame.depth_m is not None:
            self._shadows.draw(shadows)
        self._layer_colour.use(0)
        self._resolver.draw(regions)


def _picture_bounds(camera: Camera, centres: Array, sides: Array, radii_m: Array) -> Array:
    """Left, top, right and bottom: what both box and sphere allow. NaN behind the camera."""
    corners = centres[:, None] + BOX_CORNERS @ sides.swapaxes(1, 2)
    depths_m = corners[..., 2]
    with np.errstate(all="ignore"):
        pixels = camera.project(corners)
        bearings = np.arctan2(centres[:, :2], centres[:, 2:])
        spreads = np.arcsin(radii_m[:, None] / np.hypot(centres[:, :2], centres[:, 2:]))
    edges = np.tan(np.stack([bearings - spreads, bearings + spreads]))
    edges = edges * (camera.fx, camera.fy) + (camera.cx, camera.cy)
    edges[:, centres[:, 2] <= radii_m] = np.nan
    bounds = np.hstack(
        [np.fmax(pixels.min(axis=1), edges[0]), np.fmin(pixels.max(axis=1), edges[1])]
    )
    bounds[depths_m.min(axis=1) < NEAR_M] = (-1, -1, camera.width, camera.height)
    bounds[depths_m.max(axis=1) < NEAR_M] = np.nan
    return bounds


def _covering_rectangles(camera: Camera, bounds: Array) -> Array:
    """Rectangles that cover all of `bounds` and never overlap, so that no pixel blends twice."""
    tiles = np.zeros((camera.height // _TILE_PX + 1, camera.width // _TILE_PX + 3), np.int8)
    limits = (camera.width - 1, camera.height - 1) * 2
    for left, top, right, bottom in (bounds + 0.5).clip(0, limits).astype(int) // _TILE_PX:
        tiles[top : bottom + 1, left + 1 : right + 2] = 1
    band_tops = np.flatnonzero(np.diff(tiles, axis=0, prepend=0).any(axis=1))
    band_bottoms = np.append(band_tops[1:], len(tiles))
    bands, columns = np.nonzero(np.diff(tiles[band_tops]))
    bands = bands[::2]
    runs = [columns[::2], band_tops[bands], columns[1::2], band_bottoms[bands]]
    return np.column_stack(runs) * _TILE_PX


def _shadow_patches(view: View, centres: Array, sides: Array, down: Array) -> Array:
    """The inputs of `shadow.vert`. A shadow widens and fades as its object rises."""
    gaps_m = np.array([shown.gap_m for shown in view.objects], dtype=float)
    # Seen from below, a surface shows no shadow.
    feet = centres + np.outer(np.abs(down @ sides).sum(axis=1) / 2 + gaps_m, down)
    cast = feet @ down > 0
    if not cast.any():
        return np.empty((0, 10))
    sides, gaps_m = sides[cast], gaps_m[cast].clip(0)[:, None]
    flattened = (np.eye(3) - np.outer(down, down)) @ sides
    directions, widths_m, _ = np.linalg.svd(flattened)
    tight_m = 0.7 * widths_m[:, :2] + 0.12 * np.abs(down @ sides).sum(axis=1, keepdims=True)
    radii_m = tight_m + 0.3 * gaps_m
    darkness = _SHADOW_DARKNESS * (tight_m / radii_m).prod(axis=1, keepdims=True)
    radii = (directions[..., :2] * radii_m[:, None]).swapaxes(1, 2).reshape(-1, 6)
    return np.hstack([feet[cast], radii, darkness])[darkness[:, 0] > 0.03]
