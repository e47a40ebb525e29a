"""Pick the hand finder that the user asked for."""

from functools import cache
from typing import Literal

from handspace.hands.follower import HandFollower
from handspace.hands.mediapipe_finder import MediaPipeFinder
from handspace.hands.networks import HandNetworks
from handspace.hands.sighting import HandFinder
from handspace.inference import Device

FinderName = Literal["handspace", "mediapipe"]
shared_networks = cache(HandNetworks)  # they hold no state, and are slow to open


def make_finder(name: FinderName = "handspace", device: Device = "auto") -> HandFinder:
    return MediaPipeFinder() if name == "mediapipe" else HandFollower(shared_networks(device))
