"""What a pose stage says about a frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from handspace.frame import Frame
from handspace.geometry import Array, Pose, transform

MapCorrection = Callable[[Array], Pose]
"""Gives `new_from_old` for things at an old position."""


@dataclass(frozen=True, eq=False)
class PoseEstimate:
    time_s: float
    world_from_camera: Pose | None
    """None while lost."""
    up_in_world: Array | None = None
    map_correction: MapCorrection | None = None
    """Set on a frame where the map moved."""


def in_turn(corrections: Sequence[MapCorrection]) -> MapCorrection | None:
    """One that does what they do, one after another."""

    def all_of_them(position: Array) -> Pose:
        new_from_old = corrections[0](position)
        for correction in corrections[1:]:
            new_from_old = correction(transform(new_from_old, position)) @ new_from_old
        return new_from_old

    return all_of_them if corrections else None


class PoseTracker(Protocol):
    def track(self, frame: Frame, ignore_mask: Array | None = None) -> PoseEstimate:
        """`ignore_mask` is uint8, nonzero on hands, and spans the picture at any resolution."""


class RecordedPoses:
    """Passes on the poses that came with the frames."""

    def track(self, frame: Frame, ignore_mask: Array | None = None) -> PoseEstimate:
        return PoseEstimate(frame.time_s, frame.world_from_camera, frame.up_in_world)
