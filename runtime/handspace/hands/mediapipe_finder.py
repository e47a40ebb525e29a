"""Google's own tracker, for `--hands mediapipe` and as the reference in tests."""

from typing import Any

import numpy as np

from handspace.errors import SetupError
from handspace.frame import Frame
from handspace.hands import weights
from handspace.hands.networks import Reading
from handspace.hands.sighting import MAX_HANDS, Identities, Sighting

_QUIET_RELEASE = "0.10.33"


class MediaPipeFinder:
    device = "cpu"

    def __init__(self) -> None:
        self._mediapipe = _import_mediapipe()
        weights.ensure_cached()
        tasks = self._mediapipe.tasks
        options = tasks.vision.HandLandmarkerOptions(
            tasks.BaseOptions(model_asset_buffer=weights.task_path().read_bytes()),
            tasks.vision.RunningMode.VIDEO,
            num_hands=MAX_HANDS,
        )
        self._landmarker = tasks.vision.HandLandmarker.create_from_options(options)
        self._identities = Identities()
        self._clock_ms = 0  # must rise strictly, whatever the frames' times do

    def find(self, frame: Frame) -> tuple[Sighting, ...]:
        self._clock_ms += 33
        packed = np.ascontiguousarray(frame.rgb)  # mp.Image ignores strides
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, packed)
        result = self._landmarker.detect_for_video(image, self._clock_ms)
        scale = (frame.camera.width, frame.camera.height, frame.camera.width)
        readings = [
            Reading(
                landmarks=np.array([(p.x, p.y, p.z) for p in points]) * scale - (0.5, 0.5, 0),
                presence=1.0,
                rightness=side.score if side.category_name == "Right" else 1 - side.score,
            )
            for points, (side,) in zip(result.hand_landmarks, result.handedness, strict=True)
        ]
        return self._identities.assign(readings, frame)

    def close(self) -> None:
        self._landmarker.close()


def _import_mediapipe() -> Any:
    remedy = f"install Handspace's `mediapipe` extra, which is mediapipe=={_QUIET_RELEASE}"
    try:
        import mediapipe
    except ImportError as error:
        raise SetupError(f"MediaPipe is not installed; {remedy}") from error
    if mediapipe.__version__ != _QUIET_RELEASE:
        raise SetupError(f"MediaPipe {mediapipe.__version__} may report usage to Google; {remedy}")
    return mediapipe
