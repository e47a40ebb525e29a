"""Following one hand from frame to frame, with the network on as few frames as will do."""

from dataclasses import replace

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.alignment import Alignment, HandTemplate
from handspace.hands.crop import Crop
from handspace.hands.networks import HandNetworks, Reading
from handspace.hands.sighting import separation

PRESENT = 0.5
_LOST_MISMATCH = 0.4
_COAST_S = 0.4
_COAST_MISMATCH = 0.3
# The worse the template fits, the sooner the network looks again: (finger mismatch, seconds).
_REREAD_AFTER = ((0.05, 0.10, 0.18, 0.28), (0.24, 0.125, 0.09, 0.05))
_BRIGHTEN = (255 * np.linspace(0, 1, 256) ** 0.55).astype(np.uint8)


def read_brightened(networks: HandNetworks, rgb: Array, crop: Crop) -> Reading:
    """Shows the network a backlit hand's shading."""
    return networks.read_cut(cv2.LUT(crop.cut(rgb), _BRIGHTEN), crop)


class Track:
    reading: Reading
    _template: HandTemplate
    _motion: Array

    def __init__(self, networks: HandNetworks, frame: Frame, reading: Reading) -> None:
        self._networks = networks
        self._velocity_px_s = np.zeros(2)
        self._time_s = frame.time_s
        self._brighten = False
        self._adopt(frame, reading)
        self._settled = False

    def advance(self, frame: Frame, patience: float) -> bool:
        """Moves `reading` to this frame; False when the hand is gone.

        `patience` stretches the time between two readings.
        """
        step_s, self._time_s = frame.time_s - self._time_s, frame.time_s
        before = self.reading.pixels.mean(axis=0)
        aligned = self._template.align(frame.rgb, self._motion, self._velocity_px_s * step_s)
        self._frames_unread += 1
        due = self._is_due(frame, aligned, patience)
        reading = self._read(frame, aligned, step_s) if due else None
        if reading is not None and reading.presence >= PRESENT:
            # A crop that was well off gives a rough reading, which the next frame should redo.
            self._settled = separation(reading.landmarks, aligned.landmarks) < 0.35
            self._adopt(frame, reading)
        elif reading is None or self._may_coast(frame, aligned):
            self.reading = replace(self.reading, landmarks=aligned.landmarks)
            self._motion = aligned.motion
        else:
            return False
        self._velocity_px_s = (self.reading.pixels.mean(axis=0) - before) / max(step_s, 1e-3)
        return True

    def _is_due(self, frame: Frame, aligned: Alignment, patience: float) -> bool:
        if aligned.mismatch > _LOST_MISMATCH or not self._settled:
            return True
        wait_s = patience * float(np.interp(aligned.finger_mismatch, *_REREAD_AFTER))
        return self._frames_unread > 1 and frame.time_s - self._tried_s >= wait_s

    def _read(self, frame: Frame, aligned: Alignment, step_s: float) -> Reading:
        self._tried_s, self._frames_unread, self._settled = frame.time_s, 0, True
        predicted = self.reading.pixels + 0.5 * step_s * self._velocity_px_s
        trusted = aligned.mismatch <= _LOST_MISMATCH
        crop = Crop.around(aligned.landmarks[:, :2] if trusted else predicted)
        first = self._read_crop(frame, crop, self._brighten)
        if first.presence >= PRESENT:
            return first
        # Try the other light, and the other guess of where the hand went.
        if not trusted:
            crop = Crop.around(first.pixels if first.presence > 0.05 else aligned.landmarks[:, :2])
        second = self._read_crop(frame, crop, not self._brighten)
        self._brighten ^= second.presence >= PRESENT and trusted
        return second

    def _read_crop(self, frame: Frame, crop: Crop, brighten: bool) -> Reading:
        if brighten:
            return read_brightened(self._networks, frame.rgb, crop)
        return self._networks.read(frame.rgb, crop)

    def _may_coast(self, frame: Frame, aligned: Alignment) -> bool:
        """The network blinks on blurred and half-seen hands that plainly are still there."""
        return aligned.mismatch < _COAST_MISMATCH and frame.time_s - self._read_s <= _COAST_S

    def _adopt(self, frame: Frame, reading: Reading) -> None:
        self.reading = reading
        self._template = HandTemplate(frame.rgb, reading.landmarks)
        self._motion = np.zeros(4)
        self._read_s = self._tried_s = frame.time_s
        self._frames_unread = 0
