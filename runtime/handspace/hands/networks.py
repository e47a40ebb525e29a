"""MediaPipe's palm and landmark networks, each as one call on a picture."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from handspace.errors import InputError
from handspace.geometry import Array
from handspace.hands import weights
from handspace.hands.crop import CROP_PX, Crop, direction
from handspace.hands.pictures import shrink
from handspace.inference import MODEL_ERRORS, Device, Session, device_of, open_session

PALM_PX = 192
_PALM_STRIDE_PX = 32
_MAX_PALMS = 4


@dataclass(frozen=True, eq=False)
class Palm:
    score: float
    centre_px: Array
    crop: Crop


@dataclass(frozen=True, eq=False)
class Reading:
    """What the landmark network makes of one crop."""

    landmarks: Array
    """21 x 3: the picture's x and y, and depth from the wrist at the same scale."""
    presence: float
    rightness: float
    """The chance that this looks like a right hand."""
    features: Array | None = None

    @property
    def pixels(self) -> Array:
        return self.landmarks[:, :2]


class HandNetworks:
    def __init__(self, device: Device = "auto") -> None:
        weights.ensure_cached()
        self._palm = _open(weights.PALM, device)
        self._landmark = _open(weights.LANDMARK, device)
        self.device = device_of(self._landmark)
        self._warm_shapes: set[tuple[int, int]] = set()
        self._landmark.run(None, {"rgb": np.zeros((1, CROP_PX, CROP_PX, 3), np.uint8)})

    def warm_up(self, rgb: Array, long_side_px: int) -> None:
        """A GPU stalls at each new input shape, which must not be when a hand appears."""
        width, height = -(-_shrunk_size(rgb, long_side_px) // _PALM_STRIDE_PX) * _PALM_STRIDE_PX
        if (height, width) not in self._warm_shapes:
            self._warm_shapes.add((height, width))
            self._palm.run(None, {"rgb": np.zeros((1, height, width, 3), np.uint8)})

    def read(self, rgb: Array, crop: Crop) -> Reading:
        return self.read_cut(crop.cut(rgb), crop)

    def read_cut(self, cut: Array, crop: Crop) -> Reading:
        points, presence, rightness, _, features = self._landmark.run(None, {"rgb": cut[None]})
        affine, scale = crop.picture_from_crop, crop.size_px / CROP_PX
        turn = np.eye(3)
        turn[:2, :2] = affine[:, :2] / scale
        landmarks = (points.reshape(21, 3) - (0.5, 0.5, 0)) @ turn.T * scale
        landmarks[:, :2] += affine[:, 2]
        return Reading(landmarks, presence.item(), rightness.item(), features[0])

    def find_palms(self, rgb: Array, min_score: float, long_side_px: int = PALM_PX) -> list[Palm]:
        """Best first. The picture is shrunk to `long_side_px` and padded only as strides need."""
        scale, size = long_side_px / max(rgb.shape[:2]), _shrunk_size(rgb, long_side_px)
        spare = -size % _PALM_STRIDE_PX
        (left, top), (right, bottom) = spare // 2, spare - spare // 2
        small = cv2.copyMakeBorder(
            shrink(rgb, *size), top, bottom, left, right, cv2.BORDER_CONSTANT
        )
        boxes, logits = self._palm.run(None, {"rgb": small[None]})
        chosen = np.flatnonzero(logits.ravel() > np.log(min_score / (1 - min_score)))
        scores = 1 / (1 + np.exp(-logits.ravel()[chosen]))
        boxes = boxes[0, chosen].reshape(-1, 9, 2)  # centre, size, then seven key points
        points = boxes[:, [0, 2, 4]] + _anchors(*small.shape[:2])[chosen, None] - (left, top)
        return _merge(scores, points / scale - 0.5, boxes[:, 1].max(axis=1) / scale)


def _shrunk_size(rgb: Array, long_side_px: int) -> Array:
    size = np.array(rgb.shape[1::-1])
    return np.maximum(np.rint(size * (long_side_px / size.max())), 1).astype(int)


def _open(network: weights.Network, device: Device) -> Session:
    path = weights.onnx_path(network)
    try:
        return open_session(path, device)
    except MODEL_ERRORS as error:
        raise InputError(path, "is damaged; delete it, and it is fetched again") from error


@cache
def _anchors(height: int, width: int) -> Array:
    def grid(stride: int, per_cell: int) -> Array:
        rows, columns = np.mgrid[stride / 2 : height : stride, stride / 2 : width : stride]
        return np.column_stack([columns.ravel(), rows.ravel()]).repeat(per_cell, axis=0)

    return np.vstack([grid(8, 2), grid(16, 6)])


def _merge(scores: Array, points: Array, sizes: Array) -> list[Palm]:
    """Average the many anchors that fire on each palm."""
    palms: list[Palm] = []
    while len(scores) and len(palms) < _MAX_PALMS:
        best = scores.argmax()
        near = np.linalg.norm(points[:, 0] - points[best, 0], axis=1) <= 0.5 * abs(sizes[best])
        share = scores[near] / scores[near].sum()
        centre, wrist, knuckle = np.tensordot(share, points[near], 1)
        size, up = max(float(share @ sizes[near]), 4.0), direction(knuckle - wrist)
        palms.append(
            Palm(float(scores[best]), centre, Crop(centre + size * up / 2, 2.6 * size, up))
        )
        scores, points, sizes = scores[~near], points[~near], sizes[~near]
    return palms
