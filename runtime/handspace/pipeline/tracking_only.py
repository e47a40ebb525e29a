"""The camera's poses in a whole source, with no gestures and no picture."""

import logging
from contextlib import closing
from pathlib import Path
from typing import Any

from tqdm import tqdm

from handspace.ahead import ahead
from handspace.dataset.trajectory import TrajectoryWriter
from handspace.files import replacing
from handspace.frame import Frame, Source
from handspace.geometry import Array
from handspace.hands.choose import make_finder
from handspace.hands.mask import arm_mask
from handspace.pipeline.costs import Costs
from handspace.pipeline.threads import keep_libraries_to_one_thread
from handspace.tracking.estimate import PoseTracker

_log = logging.getLogger(__name__)


def track_to_file(
    source: Source, tracker: PoseTracker, out: Path, find_hands: bool
) -> dict[str, Any]:
    """Ctrl-C keeps the poses so far."""
    keep_libraries_to_one_thread()
    finder, costs = make_finder() if find_hands else None, Costs()
    frames = tracked = 0
    interrupted = was_lost = False

    def hand_mask(frame: Frame) -> Array | None:
        with costs.of("hands"):
            return arm_mask(frame, finder.find(frame)) if finder else None

    with (
        replacing(out) as scratch,
        TrajectoryWriter(scratch) as writer,
        closing(ahead(((frame, hand_mask(frame)) for frame in source), "hands")) as masked,
    ):
        try:
            for frame, mask in tqdm(
                masked, total=source.info.frame_count, unit="frame", disable=None
            ):
                with costs.of("tracking"):
                    pose = tracker.track(frame, mask).world_from_camera
                writer.write(frame.time_s, pose)
                frames, tracked = frames + 1, tracked + (pose is not None)
                if was_lost != (pose is None):
                    was_lost = pose is None
                    _log.info("frame %d: %s", frame.index, "lost" if was_lost else "found")
        except KeyboardInterrupt:
            interrupted = True
    cpu_ms = costs.cpu_ms(frames, "tracking", "hands")
    return {
        "frames": frames,
        "tracked": tracked,
        "cpu_ms": round(cpu_ms["tracking"], 2),
        "hands_cpu_ms": round(cpu_ms["hands"], 2),
        "skipped_frames": source.skipped_frames,
        "interrupted": interrupted,
    }
