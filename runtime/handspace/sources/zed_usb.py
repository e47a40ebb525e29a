"""A ZED without its SDK: side-by-side USB video, rectified and matched here."""

from pathlib import Path

from handspace.errors import InputError
from handspace.frame import Frame, RightEye, SourceInfo
from handspace.geometry import Array
from handspace.sources.options import ZED_SIZES, CameraOptions
from handspace.sources.stereo import StereoDepth
from handspace.sources.usb import UsbCamera
from handspace.sources.zed_conf import SIDE_BY_SIDE_MODES, Rectifier, find_conf

LINUX_VIDEO_DEVICES = Path("/sys/class/video4linux")


def find_zed() -> int:
    """Only Linux lists its video devices by name; elsewhere this is the first one."""
    names = LINUX_VIDEO_DEVICES.glob("video*/name")
    numbers = [int(n.parent.name.removeprefix("video")) for n in names if b"ZED" in n.read_bytes()]
    return min(numbers, default=0)


class ZedUsbSource(UsbCamera):
    def __init__(self, device: int | Path, options: CameraOptions, conf: Path | None) -> None:
        width, height = ZED_SIZES[options.size]
        super().__init__(device, options, (2 * width, height), "YUYV")
        file, pictures = device if isinstance(device, Path) else None, self._pictures
        try:
            if (pictures.width, pictures.height) not in SIDE_BY_SIDE_MODES:
                sizes = ", ".join(f"{w}x{h}" for w, h in SIDE_BY_SIDE_MODES)
                raise InputError(
                    file or f"camera {device}",
                    f"is {pictures.width}x{pictures.height}, but a ZED's side-by-side picture is"
                    f" one of {sizes}; choose another with zed-usb:N or zed-usb:FILE",
                )
            self._rectifier = Rectifier(conf or find_conf(file), pictures.width, pictures.height)
        except BaseException:
            self.close()
            raise
        self._stereo = StereoDepth(options.right_eye) if options.stereo_depth else None
        self.info = SourceInfo(
            "zed-usb", self._rectifier.camera, pictures.fps, pictures.frame_count,
            has_depth=options.stereo_depth, has_poses=False, baseline_m=self._rectifier.baseline_m,
            is_live=file is None,
        )  # fmt: skip

    def _frame(self, index: int, time_s: float, rgb: Array) -> Frame:
        left, right = self._rectifier.split(rgb)
        right_eye = RightEye(self._rectifier.baseline_m, right)
        frame = Frame(index, time_s, self.info.camera, left, right_eye=right_eye)
        return self._stereo.add_depth(frame) if self._stereo else frame
