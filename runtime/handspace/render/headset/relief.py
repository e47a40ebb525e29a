"""How near each part of a composed picture is, coarsely, so that it can be seen from the eye."""

from itertools import product

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera, Pose, invert, transform
from handspace.hands.pictures import size_at_width
from handspace.interaction.view import View
from handspace.render.headset.rig import Rig

_COLUMNS = 64
_SAMPLES = 3  # across a cell
_NEAREST_M = 0.2  # Nearer things would tear the picture more than they gain.
_HOLE_CELLS = (15, 15)
_BOX_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))


def relief_size(camera: Camera) -> tuple[int, int]:
    return size_at_width(camera, _COLUMNS)


def relief_per_m(frame: Frame, world_from_camera: Pose | None, view: View, rig: Rig) -> Array:
    """One over the depth of each cell, real or virtual.

    Near things are grown a little, so that they keep their shape and the background bends.
    """
    columns, rows = relief_size(frame.camera)
    sheet = 1 / rig.sheet_distance_m
    relief: Array = np.full((rows, columns), sheet, np.float32)
    if rig.follow_depth == 0:
        return relief
    if (depth_m := frame.occluding_depth_m) is not None:
        relief = _real_relief(depth_m, columns, rows, sheet)
    if world_from_camera is not None and view.objects:
        cells = frame.camera.resized(columns, rows)
        relief = np.maximum(relief, _virtual_relief(cells, invert(world_from_camera), view))
    relief = cv2.blur(cv2.dilate(relief, np.ones((5, 5), np.uint8)), (3, 3))
    return sheet + np.float32(rig.follow_depth) * (relief - sheet)


def _real_relief(depth_m: Array, columns: int, rows: int, sheet: float) -> Array:
    size = (columns * _SAMPLES, rows * _SAMPLES)
    samples_m = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    samples = np.where(samples_m > 0, 1 / np.maximum(samples_m, _NEAREST_M), 0).astype(np.float32)
    relief = cv2.medianBlur(samples, _SAMPLES)[1::_SAMPLES, 1::_SAMPLES].copy()
    known = (relief > 0).astype(np.float32)
    # A hole takes the mean of what is around it, and fades to the sheet where nothing is.
    around = (cv2.blur(relief, _HOLE_CELLS) + 0.01 * sheet) / (cv2.blur(known, _HOLE_CELLS) + 0.01)
    return np.where(relief > 0, relief, around)


def _virtual_relief(cells: Camera, camera_from_world: Pose, view: View) -> Array:
    relief = np.zeros((cells.height, cells.width), np.float32)
    boxes = [camera_from_world @ shown.item.world_from_box for shown in view.objects]
    for box in sorted(boxes, key=lambda box: -box[2, 3]):
        if box[2, 3] > 0:
            corners = transform(box, _BOX_CORNERS)
            corners[:, 2] = np.maximum(corners[:, 2], _NEAREST_M / 2)
            outline = cv2.convexHull(
                cells.project(corners).round().clip(-1e4, 1e4).astype(np.int32)
            )
            cv2.fillConvexPoly(relief, outline, [1 / max(box[2, 3], _NEAREST_M)])
    return relief
