"""A mask of hands and forearms, for the tracker to ignore and the renderer to cut out."""

from collections.abc import Sequence

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.forearm import ARM_DEPTH_M
from handspace.hands.hand import BONES, PALM, THUMB, WRIST, palm_size
from handspace.hands.pictures import size_at_width
from handspace.hands.sighting import Sighting

MASK_WIDTH_PX = 320
_SUBPIXEL_BITS = 3
_FOREARM_PALMS = 3.5  # in the picture; a wearer's own arm comes toward the camera


def arm_mask(frame: Frame, sightings: Sequence[Sighting]) -> Array | None:
    if not sightings:
        return None
    size = size_at_width(frame.camera, min(MASK_WIDTH_PX, frame.camera.width))
    scale = size[0] / frame.camera.width
    mask = np.zeros(size[::-1], np.uint8)
    depth_m = frame.depth_m
    if depth_m is not None:
        depth_m = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
    for sighting in sightings:
        drawn = _draw_arm(size, scale, sighting, margin=0.0)
        if depth_m is not None and sighting.measured_m is not None:
            # Depth knows the true outline; the drawing only stands in where depth has holes.
            near = cv2.inRange(depth_m, np.array(1e-3), np.array(sighting.measured_m + ARM_DEPTH_M))
            drawn[depth_m > 0] = 0
            drawn |= near & _draw_arm(size, scale, sighting, margin=0.25)
        mask |= drawn
    return mask


def _draw_arm(size: tuple[int, int], scale: float, sighting: Sighting, margin: float) -> Array:
    """A mask of `size`, which is `scale` times the picture's. `margin` is in palm lengths."""
    pixels, forearm = (sighting.reading.pixels + 0.5) * scale - 0.5, sighting.forearm
    palm_px = palm_size(sighting.reading.landmarks) * scale

    def fixed(points: Array) -> Array:
        return np.rint(points.clip(-1e4, 1e4) * 2**_SUBPIXEL_BITS).astype(np.int32)

    def stroke(lines: Array, width_palms: float) -> None:
        thickness = int(np.clip((width_palms + 2 * margin) * palm_px, 1, 1000))
        cv2.polylines(mask, list(fixed(lines)), False, 255, thickness, shift=_SUBPIXEL_BITS)

    mask = np.zeros(size[::-1], np.uint8)
    across = np.array([-forearm[1], forearm[0]]) * palm_px
    wrist, elbow = pixels[WRIST], pixels[WRIST] + forearm * _FOREARM_PALMS * palm_px
    cuff = np.array([wrist - (0.33 + margin) * across, wrist + (0.33 + margin) * across])
    sleeve = np.array([elbow + (0.6 + 2 * margin) * across, elbow - (0.6 + 2 * margin) * across])
    palm = pixels[[*PALM, THUMB[0], THUMB[1]]]
    for patch in (np.vstack([cuff, sleeve]), np.vstack([cuff, palm])):
        cv2.fillConvexPoly(mask, cv2.convexHull(fixed(patch)), 255, shift=_SUBPIXEL_BITS)
    stroke(pixels[np.array(BONES)], 0.22)
    return mask
