"""Loading the ZED SDK, and what its codes mean."""

import importlib
import logging
import re
from typing import Any

from handspace.errors import SetupError

OLDEST_SDK = (5, 0, 5)
_REPLUG = "unplug the camera and plug it straight into a USB 3 port, turning the USB-C plug over"
_NO_GPU = "the ZED SDK needs an NVIDIA GPU; use zed-usb, which does not"
_REMEDIES = {
    "CAMERA_NOT_DETECTED": _REPLUG,
    "CAMERA_DETECTION_ISSUE": _REPLUG,
    "CAMERA_REBOOTING": _REPLUG,
    "CAMERA_FAILED_TO_SETUP": _REPLUG,
    "LOW_USB_BANDWIDTH": _REPLUG,
    "CAMERA_EXCEEDS_BANDWIDTH": "choose a smaller size or a lower rate",
    "SENSORS_NOT_AVAILABLE": _REPLUG,
    "CANNOT_START_CAMERA_STREAM": "close the program that is using the camera",
    "NO_GPU_COMPATIBLE": _NO_GPU,
    "NO_GPU_DETECTED": _NO_GPU,
    "NOT_ENOUGH_GPU_MEMORY": "close other programs that use the GPU, or choose a smaller size",
    "NVIDIA_DRIVER_OUT_OF_DATE": "update the NVIDIA driver",
    "CALIBRATION_FILE_NOT_AVAILABLE": "run ZED Explorer once while online, to fetch it",
    "INVALID_SVO_FILE": "the file is damaged or not an SVO; copy it again",
}
_log = logging.getLogger(__name__)


def import_sdk() -> Any:
    """`pyzed.sl`, or a SetupError that says how to get it."""
    try:
        sl = importlib.import_module("pyzed.sl")
    except (ImportError, ValueError, OSError) as error:  # ValueError: built for another NumPy
        raise SetupError(
            f"the ZED SDK's Python API does not load ({' '.join(str(error).split())}); install the"
            " SDK and run its get_python_api.py in this environment (pyzed from pip is something"
            " else), or use zed-usb"
        ) from None
    version = sl.Camera.get_sdk_version()
    if tuple(map(int, re.findall(r"\d+", version)[:3])) < OLDEST_SDK:
        oldest = ".".join(map(str, OLDEST_SDK))
        raise SetupError(f"ZED SDK {version} is too old; install {oldest} or later")
    return sl


def explained(code: Any) -> str:
    return f"{code.name}; {_REMEDIES.get(code.name, 'run the ZED Diagnostic tool of the SDK')}"


class Reports:
    """A code above 0 is an error, and one below 0 a warning."""

    def __init__(self, camera_name: str) -> None:
        self._name = camera_name
        self._warned: set[str] = set()

    def check(self, code: Any) -> None:
        if code.value > 0:
            raise SetupError(f"{self._name}: {explained(code)}")
        if code.value < 0:
            self.warn_once(code.name)

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            _log.warning("%s: the ZED SDK reports %s", self._name, message)
