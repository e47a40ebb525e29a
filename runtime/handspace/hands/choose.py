"""Pick the hand finder that the user asked for."""

import threading
from functools import cache
from typing import Literal

from handspace.hands.follower import HandFollower
from handspace.hands.mediapipe_finder import MediaPipeFinder
from handspace.hands.networks import HandNetworks
from handspace.hands.sighting import HandFinder
from handspace.inference import Device

FinderName = Literal["handspace", "mediapipe"]
_opened_networks, _opening = cache(HandNetworks), threading.Lock()


def shared_networks(device: Device) -> HandNetworks:
    """They hold no state, and are slow to fetch and to open."""
    with _opening:
        return _opened_networks(device)


def make_finder(name: FinderName = "handspace", device: Device = "auto") -> HandFinder:
    return MediaPipeFinder() if name == "mediapipe" else HandFollower(shared_networks(device))
