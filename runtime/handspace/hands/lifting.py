"""From landmarks in the picture to smooth joints in the world, in metres."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Pose, invert, transform
from handspace.hands.distance import apparent_distance_m, relief
from handspace.hands.hand import PALM, Hand
from handspace.hands.sighting import Sighting
from handspace.hands.smoothing import OneEuro

_SIZE_MEMORY_FRAMES = 60


@dataclass
class _Memory:
    # Smoothing in the world leaves a still hand still while the head turns.
    joints: OneEuro = field(default_factory=lambda: OneEuro(0.8, 30.0))
    apparent_distance: OneEuro = field(default_factory=lambda: OneEuro(0.6, 3.0))
    hand_size: float = 1.0
    """Against the average. Learned from depth, so that a hole in the depth causes no jump."""
    measurements: int = 0


class Lifter:
    def __init__(self) -> None:
        self._memories: dict[int, _Memory] = {}

    def lift(
        self, frame: Frame, sightings: Sequence[Sighting], world_from_camera: Pose
    ) -> tuple[Hand, ...]:
        self._memories = {s.track_id: self._memories.get(s.track_id, _Memory()) for s in sightings}
        return tuple(self._lift(frame, sighting, world_from_camera) for sighting in sightings)

    def _lift(self, frame: Frame, sighting: Sighting, world_from_camera: Pose) -> Hand:
        reading, memory = sighting.reading, self._memories[sighting.track_id]
        apparent = np.array([apparent_distance_m(frame, reading)])
        apparent_m = memory.apparent_distance(apparent, frame.time_s).item()
        measured_m = sighting.measured_m
        if measured_m is not None:
            memory.measurements = min(memory.measurements + 1, _SIZE_MEMORY_FRAMES)
            memory.hand_size += (measured_m / apparent_m - memory.hand_size) / memory.measurements
        distance_m = measured_m or apparent_m * memory.hand_size
        depths_m = distance_m * np.maximum(1 + relief(reading) / frame.camera.fx, 0.2)
        # The network's relief runs along the line of sight, which off centre is not the z axis.
        rays = np.linalg.norm(frame.camera.unproject(reading.pixels, 1.0), axis=1)
        depths_m *= rays[list(PALM)].mean() / rays
        raw = transform(world_from_camera, frame.camera.unproject(reading.pixels, depths_m))
        in_world = memory.joints(raw, frame.time_s)
        in_camera = transform(invert(world_from_camera), in_world)
        return Hand(
            track_id=sighting.track_id,
            side=sighting.side,
            confidence=reading.presence,
            pixels=frame.camera.project(in_camera),
            joints_in_camera_m=in_camera,
            joints_in_world_m=in_world,
            distance_measured=measured_m is not None,
            landmarks=reading.landmarks,
            looks_right=sighting.looks_right,
            features=reading.features,
        )
