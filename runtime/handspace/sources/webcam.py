"""A camera that faces the user, shown like a mirror."""

from dataclasses import replace
from pathlib import Path

import cv2

from handspace.frame import Frame, SourceInfo
from handspace.geometry import Array
from handspace.sources.lens import Lens
from handspace.sources.options import ZED_SIZES, CameraOptions, SourceOptions
from handspace.sources.usb import UsbCamera


class WebcamSource(UsbCamera):
    def __init__(self, device: int | Path, options: CameraOptions, source: SourceOptions) -> None:
        # Uncompressed 720p reaches only 10 fps on most webcams.
        super().__init__(device, options, ZED_SIZES[options.size], "MJPG")
        pictures = self._pictures
        try:
            self._lens = Lens.from_options(source, pictures.width, pictures.height)
        except BaseException:
            self.close()
            raise
        camera = self._lens.camera
        self.info = SourceInfo(
            "webcam", replace(camera, cx=camera.width - 1 - camera.cx), pictures.fps,
            pictures.frame_count, has_depth=False, has_poses=False, is_live=isinstance(device, int),
        )  # fmt: skip

    def _frame(self, index: int, time_s: float, rgb: Array) -> Frame:
        mirrored = cv2.flip(self._lens.colour(rgb), 1)
        return Frame(index, time_s, self.info.camera, mirrored, faces_user=True)
