"""Handspace's own hand finder: search now and then, and follow what has been found."""

from handspace.frame import Frame
from handspace.hands import alignment
from handspace.hands.distance import apparent_distance_m
from handspace.hands.networks import HandNetworks, Reading
from handspace.hands.search import Search
from handspace.hands.sighting import MAX_HANDS, Identities, Sighting, separation
from handspace.hands.track import Track

_SAME_HAND = 0.4  # palm lengths
_BYSTANDER_M = 1.0
_SHARED_PATIENCE = 1.35  # two hands share the landmark network's time


class HandFollower:
    def __init__(self, networks: HandNetworks) -> None:
        self._networks = networks
        self.device: str = networks.device
        self._identities = Identities()
        self._search = Search(networks)
        self._tracks: list[Track] = []
        self._time_s = -float("inf")
        alignment.warm_up()

    def find(self, frame: Frame) -> tuple[Sighting, ...]:
        if frame.time_s < self._time_s:  # a loop or a seek
            self._search, self._tracks = Search(self._networks), []
        self._time_s = frame.time_s
        followed = len(self._tracks)
        patience = _SHARED_PATIENCE if followed > 1 else 1.0
        self._tracks = _distinct([t for t in self._tracks if t.advance(frame, patience)])
        if len(self._tracks) < followed:
            self._search.hurry()
        readings = [track.reading for track in self._tracks]
        # A bystander's hand must not keep one of the wearer's out.
        if sum(_is_near(reading, frame) for reading in readings) < MAX_HANDS:
            found = self._search.step(frame, readings)
            tracks = _distinct(self._tracks + [Track(self._networks, frame, r) for r in found])
            tracks.sort(key=lambda track: not _is_near(track.reading, frame))
            self._tracks = tracks[:MAX_HANDS]
        return self._identities.assign([track.reading for track in self._tracks], frame)

    def close(self) -> None:
        self._tracks = []


def _is_near(reading: Reading, frame: Frame) -> bool:
    return apparent_distance_m(frame, reading) < _BYSTANDER_M


def _distinct(tracks: list[Track]) -> list[Track]:
    """Of tracks that have slid onto one hand, the oldest stays."""
    kept: list[Track] = []
    for track in tracks:
        if all(separation(track.reading.landmarks, k.reading.landmarks) > _SAME_HAND for k in kept):
            kept.append(track)
    return kept
