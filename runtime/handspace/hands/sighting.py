"""Hands in the picture, before they are lifted to 3D, and the identities that they keep."""

import math
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array
from handspace.hands.crop import direction
from handspace.hands.distance import measured_distance_m
from handspace.hands.forearm import forearm_direction
from handspace.hands.hand import MIDDLE, WRIST, Side, palm_size
from handspace.hands.networks import Reading

MAX_HANDS = 2
_REMEMBER_S = 0.5
_SIDE_EVIDENCE_LIMIT = 12.0


@dataclass(frozen=True, eq=False)
class Sighting:
    track_id: int
    side: Side
    looks_right: float
    reading: Reading
    forearm: Array
    """Unit vector in the picture from the wrist toward the elbow."""
    measured_m: float | None
    """The distance of the palm's centre, where depth gives a believable one."""


class HandFinder(Protocol):
    @property
    def device(self) -> str:
        """Where the networks really run."""

    def find(self, frame: Frame) -> tuple[Sighting, ...]: ...

    def close(self) -> None: ...


def separation(a: Array, b: Array) -> float:
    """How far apart two sets of landmarks lie, in palm lengths."""
    distance_px = float(np.linalg.norm(a[:, :2] - b[:, :2], axis=1).mean())
    return distance_px / max(palm_size(a), palm_size(b), 1e-6)


@dataclass
class _Identity:
    track_id: int
    reading: Reading
    seen_s: float
    forearm: Array = field(default_factory=lambda: np.array([0.0, 1.0]))
    measured_m: float | None = None
    rightness: float = 0.0
    """Summed log-odds, so that one wrong label changes nothing."""


class Identities:
    """Gives each reading the id and the side of the hand that was last seen there."""

    def __init__(self) -> None:
        self._known: list[_Identity] = []
        self._next_id = 1

    def assign(self, readings: list[Reading], frame: Frame) -> tuple[Sighting, ...]:
        self._known = [k for k in self._known if 0 <= frame.time_s - k.seen_s <= _REMEMBER_S]
        owners = self._match(readings, frame.time_s)
        for owner, reading in zip(owners, readings, strict=True):
            owner.measured_m = measured_distance_m(frame, reading)
            owner.forearm = forearm_direction(frame, reading, owner.measured_m)
            if reading.rightness != owner.reading.rightness or owner.rightness == 0:
                vote = math.log((reading.rightness + 0.05) / (1.05 - reading.rightness))
                if owner.rightness and not frame.faces_user:
                    vote += _lean_vote(reading, owner.forearm)
                owner.rightness = float(
                    np.clip(owner.rightness + vote, -_SIDE_EVIDENCE_LIMIT, _SIDE_EVIDENCE_LIMIT)
                )
            owner.reading, owner.seen_s = reading, frame.time_s
        owners.sort(key=lambda owner: owner.track_id)
        sightings = []
        for owner, chance in zip(owners, _chances_right(owners), strict=True):
            # A mirrored picture shows a right hand as a left one.
            side = Side.RIGHT if (chance >= 0.5) != frame.faces_user else Side.LEFT
            sightings.append(
                Sighting(
                    owner.track_id, side, chance, owner.reading, owner.forearm, owner.measured_m
                )
            )
        return tuple(sightings)

    def _match(self, readings: list[Reading], time_s: float) -> list[_Identity]:
        pairs = sorted(
            (separation(reading.landmarks, known.reading.landmarks), i, j)
            for i, reading in enumerate(readings)
            for j, known in enumerate(self._known)
        )
        matches: dict[int, int] = {}
        for distance, i, j in pairs:
            if distance < 2.0 and i not in matches and j not in matches.values():
                matches[i] = j
        for i, reading in enumerate(readings):
            if i not in matches:
                matches[i] = len(self._known)
                self._known.append(_Identity(self._next_id, reading, time_s))
                self._next_id += 1
        return [self._known[matches[i]] for i in range(len(readings))]


def _lean_vote(reading: Reading, forearm: Array) -> float:
    """A wearer's arm comes in from its own side. A silhouette has no other cue."""
    toward_wrist = direction(reading.pixels[WRIST] - reading.pixels[MIDDLE[0]])
    slant = np.sign(forearm[0]) * np.interp(abs(forearm[0]), (0.3, 0.5), (0, 3.5))
    return float(np.clip(3 * toward_wrist[0], -1.2, 1.2) + slant * (slant * toward_wrist[0] > 0))


def _chances_right(owners: list[_Identity]) -> list[float]:
    """Two hands are likely a left and a right, so each is evidence about the other."""
    evidence = np.array([owner.rightness for owner in owners])
    if len(owners) == MAX_HANDS:
        evidence -= 0.8 * evidence[::-1]
    # Successive readings of one hand are far from independent.
    return (1 / (1 + np.exp(-evidence / 2.5))).tolist()
