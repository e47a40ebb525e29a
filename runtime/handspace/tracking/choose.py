"""Which pose stage a source gets."""

from typing import Literal

from handspace.errors import InputError
from handspace.frame import SourceInfo
from handspace.tracking.estimate import PoseTracker, RecordedPoses
from handspace.tracking.rotation import RotationTracker

PoseMode = Literal["recorded", "track"]


def make_tracker(info: SourceInfo, mode: PoseMode | None = None) -> PoseTracker:
    """With no mode, the source's own poses are used if it has any."""
    if mode == "recorded" and not info.has_poses:
        raise InputError(info.name, "has no recorded poses; use --pose track")
    if mode != "track" and info.has_poses:
        return RecordedPoses()
    if not info.has_depth:
        return RotationTracker()
    from handspace.tracking.slam import SlamTracker  # loading Numba takes a while

    return SlamTracker()
