"""Looking for hands that are not yet followed, a little on each of a few frames a second."""

import math

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands import proposals
from handspace.hands.crop import Crop
from handspace.hands.distance import apparent_distance_m, depth_contradicts, is_beyond
from handspace.hands.hand import PALM, PALM_LENGTH_M, palm_size
from handspace.hands.networks import PALM_PX, HandNetworks, Palm, Reading
from handspace.hands.pictures import shrink
from handspace.hands.sighting import separation
from handspace.hands.track import PRESENT, read_brightened

SEARCH_EVERY_S = 0.125
COARSE_PALM_PX = 128
_UNCHANGED_EVERY_S = 0.5
# Guessing tires: (seconds since a hand was last seen, seconds between guesses).
_GUESS_EVERY = ((0.5, 1.0, 3.0, 4.0), (0.06, 0.2, 0.25, 0.5))
# Where there is depth the camera is a wearer's, and further hands are someone else's.
_NEAR_M, _ROUGHLY_NEAR_M = 1.0, 1.25
_CROP_M = 2.3 * PALM_LENGTH_M
_THUMBNAIL = (32, 24)
_WEAK_PALM, _GOOD_PALM = 0.3, 0.4
_SURE = 0.9


class Search:
    def __init__(self, networks: HandNetworks) -> None:
        self._networks = networks
        self._palms_s = self._guess_s = self._hand_s = -math.inf
        self._palm_turn = self._guess_turn = 0
        self._thumbnail: Array = np.zeros((*_THUMBNAIL[::-1], 3), np.uint8)
        self._followed_cells: Array = np.zeros(_THUMBNAIL[::-1], np.uint8)

    def hurry(self) -> None:
        """A hand has just been lost, and is probably still in view."""
        self._palms_s = -math.inf

    def step(self, frame: Frame, followed: list[Reading]) -> list[Reading]:
        return [r for r in self._look(frame, followed) if not is_beyond(frame, r, _NEAR_M)]

    def _look(self, frame: Frame, followed: list[Reading]) -> list[Reading]:
        if followed or self._palm_turn == 0:
            self._hand_s = frame.time_s
        if frame.time_s - self._palms_s >= SEARCH_EVERY_S and self._worth_a_look(frame, followed):
            if first := self._palm_turn == 0:
                self._networks.warm_up(frame.rgb, PALM_PX)
                self._networks.warm_up(frame.rgb, COARSE_PALM_PX)
            self._palms_s = frame.time_s
            self._palm_turn += 1
            found = self._from_palms(frame, followed, self._palm_resolution(frame, followed))
            return found or (self._thoroughly(frame) if first else [])
        # Guesses take the frames between the palm network's, which evens out the load.
        wait_s = np.interp(frame.time_s - self._hand_s, *_GUESS_EVERY)
        if not followed and frame.time_s - self._guess_s >= wait_s:
            self._guess_s = frame.time_s
            self._guess_turn += 1
            ends = proposals.arm_ends(frame) if self._guess_turn % 2 else []
            crop = ends[0] if ends else proposals.tile(frame, self._guess_turn // 2)
            return self._from_guess(frame, crop)
        return []

    def _from_palms(self, frame: Frame, followed: list[Reading], resolution: int) -> list[Reading]:
        found: list[Reading] = []
        for palm in self._networks.find_palms(frame.rgb, _WEAK_PALM, resolution):
            if any(_covers(hand, palm) for hand in followed + found):
                continue
            if (
                frame.depth_m is not None
                and frame.camera.fx * _CROP_M > _ROUGHLY_NEAR_M * palm.crop.size_px
            ):
                continue
            if palm.score < _GOOD_PALM:
                return found or self._from_guess(frame, palm.crop)
            reading = self._networks.read(frame.rgb, palm.crop)
            if reading.presence >= 0.1:
                reading = self._networks.read(frame.rgb, Crop.around(reading.pixels))
            plausible = (
                not depth_contradicts(frame, reading) or min(palm.score, reading.presence) > 0.8
            )
            if reading.presence >= max(PRESENT, 1.35 - palm.score) and plausible:
                found.append(reading)
        return found

    def _thoroughly(self, frame: Frame) -> list[Reading]:
        """For a photo, or a stream's first frame, whose hand no later frame can make up for."""
        for crop in [*proposals.arm_ends(frame)[:1], proposals.tile(frame, 0)]:
            if found := self._from_guess(frame, crop):
                return found
        return []

    def _from_guess(self, frame: Frame, crop: Crop) -> list[Reading]:
        """With no palm to vouch for it, a hand must be read surely, and the same way twice."""
        reading = read_brightened(self._networks, frame.rgb, crop)
        for needed in (0.004, 0.05, 0.4, 0.7):
            if reading.presence < needed:
                break
            before = reading
            reading = self._networks.read(frame.rgb, Crop.around(before.pixels))
            agreed = separation(before.landmarks, reading.landmarks) < 0.15
            if agreed and reading.presence > _SURE and before.presence > PRESENT:
                far = apparent_distance_m(frame, reading) > _NEAR_M
                return [] if far or depth_contradicts(frame, reading) else [reading]
        return []

    def _worth_a_look(self, frame: Frame, followed: list[Reading]) -> bool:
        """No hand can have come in while the picture, away from known arms, stayed the same."""
        thumbnail = cv2.resize(shrink(frame.rgb, 128, 96), _THUMBNAIL, interpolation=cv2.INTER_AREA)
        cells = np.zeros_like(self._followed_cells)
        for hand in followed:
            points = hand.pixels * _THUMBNAIL / (frame.camera.width, frame.camera.height)
            cv2.fillConvexPoly(cells, cv2.convexHull(points.astype(np.int32)), 1)
        changed = cv2.absdiff(thumbnail, self._thumbnail).max(axis=2) > 12
        near_hands = cv2.dilate(np.maximum(cells, self._followed_cells), np.ones((3, 3), np.uint8))
        changed &= near_hands == 0
        if changed.sum() < 2 and frame.time_s - self._palms_s < _UNCHANGED_EVERY_S:
            return False
        self._thumbnail, self._followed_cells = thumbnail, cells
        return True

    def _palm_resolution(self, frame: Frame, followed: list[Reading]) -> int:
        """A second hand is about as large as the first, and a large one shows in few pixels."""
        long_side_px = max(frame.camera.width, frame.camera.height)
        large = bool(followed) and palm_size(followed[0].landmarks) > long_side_px / 9
        if frame.depth_m is not None and not large:  # one that is too near to measure is large too
            depths_m = frame.depth_m[::8, ::8]
            large = bool(np.mean((depths_m > 0) & (depths_m < _NEAR_M)) < 0.003)
        return COARSE_PALM_PX if large and self._palm_turn % 4 else PALM_PX


def _covers(hand: Reading, palm: Palm) -> bool:
    offset = palm.centre_px - hand.pixels[list(PALM)].mean(axis=0)
    return math.hypot(*offset) < 0.7 * palm_size(hand.landmarks)
