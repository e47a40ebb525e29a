"""Turns a real lens's pictures into those of a pinhole with the same intrinsics."""

import cv2
import numpy as np

from handspace.dataset.calibration import Calibration, read_calibration
from handspace.geometry import Array, Camera
from handspace.sources.options import SourceOptions


class Lens:
    def __init__(self, camera: Camera, calibration: Calibration | None = None) -> None:
        self.camera = camera
        self._size = camera.width, camera.height
        self._maps: tuple[Array, Array] | None = None
        if calibration and calibration.distortion:
            model = cv2.fisheye if calibration.fisheye else cv2
            x, y = model.initUndistortRectifyMap(
                camera.matrix, np.array(calibration.distortion), np.eye(3), camera.matrix,
                self._size, cv2.CV_32FC1,
            )  # fmt: skip
            self._maps = x, y
            # Quicker to apply, and good to 1/32 pixel.
            self._fixed_maps: tuple[Array, Array] = cv2.convertMaps(x, y, cv2.CV_16SC2)

    @classmethod
    def calibrated(cls, calibration: Calibration, width: int, height: int) -> "Lens":
        return cls(calibration.camera(width, height), calibration)

    @classmethod
    def from_options(cls, options: SourceOptions, width: int, height: int) -> "Lens":
        if options.calibration:
            return cls.calibrated(read_calibration(options.calibration), width, height)
        return cls(Camera.from_fov(width, height, options.fov_deg))

    def colour(self, rgb: Array) -> Array:
        if self._maps is None:
            return rgb
        # A black rim would give the tracker corners that move with the camera.
        return cv2.remap(rgb, *self._fixed_maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def depth(self, depth: Array) -> Array:
        """At the colour picture's size. Never blended: that would invent surfaces at edges."""
        if depth.shape[::-1] != self._size:
            depth = cv2.resize(depth, self._size, interpolation=cv2.INTER_NEAREST_EXACT)
        return depth if self._maps is None else cv2.remap(depth, *self._maps, cv2.INTER_NEAREST)
