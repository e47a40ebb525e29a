"""A look at a signer: a small grey picture and the hands in it, five times a second.

Whatever the camera's rate, size and colour, the model is shown the same thing.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from handspace.geometry import Array
from handspace.hands.crop import Crop
from handspace.hands.networks import HandNetworks
from handspace.hands.pictures import shrink
from handspace.hands.sighting import MAX_HANDS, separation
from handspace.hands.track import PRESENT

LOOK_EVERY_S = 0.2
_LONG_SIDE_PX = 456
_WEAK_PALM, _SECOND_PALM = 0.1, 0.4
_SAME_HAND = 0.4  # palm lengths
# The hand networks find more in grey that is brightened and tinted like skin.
_SKIN_TONES = (255 * np.linspace(0, 1, 256)[None, :, None] ** (0.49, 0.735, 0.945)).astype(np.uint8)


@dataclass(frozen=True, eq=False)
class SeenHand:
    landmarks: Array
    """21 x 3, in the grey picture's pixels."""
    presence: float
    features: Array
    """The landmark network's image features: a row as seen, and a row as in a mirror."""


@dataclass(frozen=True, eq=False)
class Look:
    grey: Array
    hands: tuple[SeenHand, ...]
    """The surest first."""


class Looker:
    def __init__(self, networks: HandNetworks) -> None:
        self._networks = networks
        self._last: tuple[SeenHand, ...] = ()

    def look(self, rgb: Array) -> Look:
        size = np.array(rgb.shape[1::-1]) * _LONG_SIDE_PX / max(rgb.shape[:2])
        small = shrink(rgb, *np.maximum(size.round(), 1).astype(int))
        grey = cv2.cvtColor(small, cv2.COLOR_RGB2GRAY)
        tinted = cv2.LUT(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), _SKIN_TONES)
        palms = self._networks.find_palms(tinted, _WEAK_PALM)[:MAX_HANDS]
        crops = [palm.crop for palm in palms if palm is palms[0] or palm.score > _SECOND_PALM]
        hands = [self._read(tinted, crop) for crop in crops]
        if all(hand.presence < PRESENT for hand in hands):
            hands += [
                self._read(tinted, Crop.around(hand.landmarks[:, :2]))
                for hand in self._last[:1]
                if hand.presence >= PRESENT
            ]
        hands.sort(key=lambda hand: -hand.presence)
        others = [h for h in hands[1:] if separation(h.landmarks, hands[0].landmarks) > _SAME_HAND]
        self._last = (*hands[:1], *others[:1])
        return Look(grey, self._last)

    def _read(self, picture: Array, crop: Crop) -> SeenHand:
        """Read both ways round, a left-handed sign is a right-handed one, and joints are surer."""
        cut = crop.cut(picture)
        plain = self._networks.read_cut(cut, crop)
        mirrored = self._networks.read_cut(cv2.flip(cut, 1), crop)
        across = np.array([-crop.up[1], crop.up[0], 0])
        offsets = (mirrored.landmarks - (*crop.centre_px, 0)) @ across
        turned_back = mirrored.landmarks - 2 * np.outer(offsets, across)
        weights = np.array([plain.presence, mirrored.presence]) + 1e-6
        return SeenHand(
            np.average([plain.landmarks, turned_back], axis=0, weights=weights),
            (plain.presence + mirrored.presence) / 2,
            np.array([plain.features, mirrored.features]),
        )
