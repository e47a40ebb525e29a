"""What the camera's frame tells the shaders: what is in front, and how the room is lit."""

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.hand import HandsInFrame

_IN_FRONT_OF_ALL_M = 0.01
_BEHIND_ALL_M = 1000.0
_MASK_RIM = 0.0125  # of its width
_LIGHT_SETTLES_S = 0.4
_USUAL_LUMINANCE = 0.2
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
_LINEAR_FROM_SRGB = np.array(
    [v / 12.92 if v <= 0.04045 else ((v + 0.055) / 1.055) ** 2.4 for v in np.linspace(0, 1, 256)]
)


def occluder_depth_m(frame: Frame, hands: HandsInFrame | None) -> Array | None:
    """The depth of real things: the frame's own, and the hands' where the frame misses them."""
    depth_m = frame.occluding_depth_m
    if hands is None or hands.mask is None:
        return depth_m
    mask, hand_m = hands.mask, _IN_FRONT_OF_ALL_M
    # A hand too near to measure has no depth, or the depth of what is behind it.
    measured = bool(hands.hands) and all(hand.distance_measured for hand in hands.hands)
    if measured:
        # The mask only has to fill holes, and its rim is no match for the measured outline.
        span = 2 * round(_MASK_RIM * mask.shape[1]) + 1
        mask = cv2.erode(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (span, span)))
        hand_m = min(float(np.median(hand.joints_in_camera_m[:, 2])) for hand in hands.hands)
    on_hand = cv2.resize(mask, (frame.camera.width, frame.camera.height))
    depth_m = np.full(on_hand.shape, _BEHIND_ALL_M, "f4") if depth_m is None else depth_m.copy()
    left, top, width, height = cv2.boundingRect(on_hand)
    region = np.s_[top : top + height, left : left + width]
    unknown = on_hand[region] > 127
    if measured and frame.depth_m is not None:
        unknown &= depth_m[region] == 0
    np.copyto(depth_m[region], hand_m, where=unknown)
    return depth_m


class RoomLight:
    """The colour of a white surface in this picture, from the picture's mean."""

    def __init__(self) -> None:
        self._mean = np.zeros(3)
        self._time_s = -np.inf

    def update(self, frame: Frame) -> Array:
        step = max(frame.camera.width // 32, 1)
        mean = _LINEAR_FROM_SRGB[frame.rgb[::step, ::step]].mean(axis=(0, 1)) + 1e-3
        self._mean += (mean - self._mean) * -np.expm1(
            -abs(frame.time_s - self._time_s) / _LIGHT_SETTLES_S
        )
        self._time_s = frame.time_s
        luminance = self._mean @ _LUMINANCE
        # The mean is partly the light and partly the furniture, so it is followed only part way.
        tint = np.clip(self._mean / luminance, 0.5, 2) ** 0.5
        return tint * np.clip(0.9 * (luminance / _USUAL_LUMINANCE) ** 0.6, 0.08, 1.15)
