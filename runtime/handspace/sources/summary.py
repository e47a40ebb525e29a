"""What a source holds, found by reading all of it."""

from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
from tqdm import tqdm

from handspace.dataset.labels import label_spans
from handspace.dataset.pictures import MILLIMETRES, NO_DEPTH, depth_to_units
from handspace.dataset.usage import DROPPED
from handspace.frame import Source
from handspace.sources.sequence import SequenceSource

_DEPTH_STRIDE = 4


def summarise(source: Source) -> dict[str, Any]:
    """Values are plain JSON, and None where they do not apply."""
    info = source.info
    # Text first: a fault in it should not wait for all the pictures.
    stored = _sequence_facts(source) if isinstance(source, SequenceSource) else {}
    times_s, posed = [], 0
    depth_counts = np.zeros(NO_DEPTH + 1, np.int64)
    for frame in tqdm(source, total=info.frame_count, unit="frame", leave=False, disable=None):
        times_s.append(frame.time_s)
        posed += frame.world_from_camera is not None
        if frame.depth_m is not None:
            samples = frame.depth_m[::_DEPTH_STRIDE, ::_DEPTH_STRIDE]
            counts = np.bincount(depth_to_units(samples, MILLIMETRES).ravel())
            depth_counts[: len(counts)] += counts
    known = depth_counts[1:].cumsum()
    median_mm = 1 + int(np.searchsorted(known, known[-1] / 2))
    return {
        "name": info.name,
        "frames": len(times_s),
        "skipped_frames": source.skipped_frames,
        "seconds": round(times_s[-1] - times_s[0], 3) if times_s else 0,
        "fps": info.fps,
        "longest_gap_s": round(float(np.diff(times_s).max(initial=0)), 3),
        **{key: round(value, 6) for key, value in asdict(info.camera).items()},
        "median_depth_m": median_mm / MILLIMETRES if known[-1] else None,
        "depth_coverage": round(known[-1] / depth_counts.sum(), 3) if info.has_depth else None,
        "frames_with_pose": posed,
        **stored,
    }


def _sequence_facts(source: SequenceSource) -> dict[str, Any]:
    manifest, labels, uses = source.stored.manifest, source.stored.labels(), source.stored.usage()
    gestures = Counter(span.gesture for span in label_spans(labels or []))
    return {
        "depth_units_per_metre": source.depth_units_per_metre,
        "gestures": None if labels is None else dict(sorted(gestures.items())),
        "label_origin": manifest and manifest.label_origin,
        "dropped_when_recorded": None if uses is None else sum(u.stage == DROPPED for u in uses),
        "complete": manifest and manifest.complete,
    }
