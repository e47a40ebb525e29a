"""Slides over a stream and cuts clips of the hands. Training and spotting share it."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.gestures.clips.card import CLIP_FRAMES, Card
from handspace.gestures.ticks import Ticks
from handspace.hands.pictures import shrink

_KEPT_CROPS = 3  # how many crops high a kept picture is
_MARGIN = 1.2
_FAR_M = 1.5


@dataclass(frozen=True, eq=False)
class Clip:
    middle_s: float
    pictures: Array | None
    """uint8, of the card's `clip_shape`. None when no frame shows a hand."""


class ClipWindow:
    """One square holds the hands through a whole clip, so that their motion shows within it."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self._ticks = Ticks(1 / card.fps)
        self._kept: deque[tuple[float, Array, Array]] = deque(maxlen=CLIP_FRAMES)
        self._since_clip = 0

    def add(self, frame: Frame, hand_pixels: Array) -> Clip | None:
        """`hand_pixels` is N x 2: any points that span the hands, or none."""
        if not (due := min(self._ticks.due(frame.time_s), CLIP_FRAMES)):
            return None
        picture = self._picture(frame)
        entry = frame.time_s, picture, hand_pixels * len(picture) / len(frame.rgb)
        # The first frame stands for the time before it.
        self._kept.extend([entry] * (due if self._kept else CLIP_FRAMES))
        self._since_clip += due
        if self._since_clip < self._card.stride:
            return None
        self._since_clip = 0
        times_s, pictures, points = zip(*self._kept, strict=True)
        middle_s, spanned = times_s[CLIP_FRAMES // 2], np.vstack(points)
        if not len(spanned):
            return Clip(middle_s, None)
        low, high = spanned.min(axis=0), spanned.max(axis=0)
        side = int(np.clip(_MARGIN * (high - low).max(), 8, 2 * len(picture)))
        shift = np.column_stack([np.eye(2), ((side - low - high) / 2).round()])
        size = (self._card.crop_px,) * 2
        crops = [shrink(cv2.warpAffine(each, shift, (side, side)), *size) for each in pictures]
        return Clip(middle_s, np.array(crops))

    def _picture(self, frame: Frame) -> Array:
        height = min(_KEPT_CROPS * self._card.crop_px, frame.camera.height)
        size = max(round(height * frame.camera.width / frame.camera.height), 1), height
        rgb = shrink(frame.rgb, *size)
        if not self._card.with_depth:
            return rgb
        if (depth_m := frame.occluding_depth_m) is not None:
            depth_m = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST)
            nearness = np.where(depth_m > 0, 255 * np.maximum(1 - depth_m / _FAR_M, 0), 0)
        elif frame.relative_depth is not None:
            nearness = cv2.resize(frame.relative_depth, size, interpolation=cv2.INTER_NEAREST)
        else:
            nearness = np.zeros(rgb.shape[:2])
        return np.dstack([rgb, nearness.astype(np.uint8)])
