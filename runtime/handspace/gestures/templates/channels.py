"""What the Handspace recognizer looks at in a trace, and how much each thing counts.

A channel is a few numbers, and two gestures differ in it by their Euclidean distance.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from handspace.geometry import Array
from handspace.gestures.templates.series import (
    added_to_each,
    centred,
    column_means,
    cross,
    eased,
    lengths,
    mean_point,
    middles_and_steps,
    rms,
    row_norms,
    slopes,
    spin,
)
from handspace.gestures.templates.trace import STEPS, Trace
from handspace.kernels import kernel

# A channel's weight in each manner of gesture: made on the spot, drawn as a wide stroke, and held
# still. The order is that of `_describe_hand`. docs/recognizers.md says how they were chosen.
STEP_WEIGHTS = {
    "palm heading": (1, 20, 0),
    "palm place": (2, 2, 0),
    "tips' heading": (10, 1, 0),
    "tips' axes of motion": (2, 4, 0),
    "tips' places": (1, 4, 0),
    "motion along an axis": (8, 1, 0),
    "bend": (1, 7, 0),
    "pace": (1, 4, 0),
    "spread about its mean": (10, 1, 0),
    "spread since the start": (2, 0.2, 0),
    "spin": (6, 0.5, 0),
    "thumb's side": (1.2, 0.1, 0),
    "gaps between tips": (15, 1, 0),
    "hands apart": (3, 2, 12),
}
SUMMARY_WEIGHTS = {
    "moving or still": (10, 10, 30),
    "duration": (3, 0.2, 0),
    "palm's box": (1.7, 1, 0),
    "swept area": (0.3, 2.5, 0),
    "path over extent": (0.6, 5, 0),
    "tremor": (2.4, 0.1, 0),
    "turning": (7, 0.5, 0),
    "straight sides": (2, 11, 0),
    "share of travel": (1, 0.1, 0),
    "share of extent": (1, 0.1, 0),
    "mean tips": (1.2, 0.1, 15),
    "mean reach": (2, 1, 60),
    "mean gaps": (1, 15, 50),
    "mean thumb's side": (0.9, 0.1, 5),
}
LIMITS = np.array([41.0, 28.0, 22.0])
"""By manner, the distance past which a sample is no longer like its template."""
WARP_COSTS = np.array([5.5, 1.5, 0])
"""By manner, for a step that one gesture takes alone."""

# In hand sizes. Floors keep the jitter of a still part from being scaled up into motion.
_STEP_FLOOR, _EXTENT_FLOOR = 0.03, 0.1
_STILL_EXTENT, _MOVING_EXTENT, _WIDE_EXTENT = 0.03, 0.08, 0.6


class Channels(NamedTuple):
    values: Array
    """A row a number, a column a step; a summary has one column."""
    ends: Array
    """The row after each channel's last."""


class Description(NamedTuple):
    steps: Channels
    summary: Channels
    manner: Array
    """How far the gesture is of each manner, summing to 1."""
    thumb_side: float
    """From -1 to 1: where the thumb lies along x, seen from the last finger."""
    loop: bool
    """The path goes round and ends near its start."""


def describe(trace: Trace, held_still: bool) -> Description:
    first = _describe_hand(trace, 0, held_still)
    if trace.poses.shape[1] == 1:
        return first
    second = _describe_hand(trace, 1, held_still)
    return Description(
        _joined(first.steps, second.steps),
        _joined(first.summary, second.summary),
        min(first.manner, second.manner, key=lambda manner: manner[-1]),  # the busier hand's
        thumb_side=0.0,
        loop=False,
    )


def weights_by_manner(table: Mapping[str, tuple[float, float, float]], hands: int) -> Array:
    """A row a manner, a column a channel."""
    return np.tile(np.transpose(list(table.values())), hands).astype(np.float64, order="C") / hands


def _joined(first: Channels, second: Channels) -> Channels:
    ends = np.concatenate([first.ends, second.ends + len(first.values)])
    return Channels(np.vstack([first.values, second.values]), ends)


@kernel
def _describe_hand(trace: Trace, hand: int, held_still: bool) -> Description:
    poses = trace.poses[:, hand]
    fingers = poses.shape[1] - 1
    each = 1 / np.sqrt(fingers)  # so that weights suit any number of fingers
    palm, palm_step = middles_and_steps(poses[:, 0].copy())
    reach, reach_step = middles_and_steps(poses[:, 1:].copy().reshape(STEPS + 1, -1))
    tips, tips_step = centred(added_to_each(reach, palm)), added_to_each(reach_step, palm_step)
    place, centre, centre_step = centred(palm), mean_point(tips), mean_point(tips_step)

    palm_extent, tips_extent = rms(place), rms(tips) * each
    finger_extent = rms(centred(reach)) * each
    palm_speed, finger_speed = rms(palm_step), rms(reach_step) * each
    widest = np.sqrt(column_means(lengths(tips) ** 2).max())
    moving = min(max((widest - _STILL_EXTENT) / (_MOVING_EXTENT - _STILL_EXTENT), 0.0), 1.0)
    moving = 0.0 if held_still else moving
    # The more the whole hand travels, the less its fingers' motion is likely to be meant.
    detail = 1 / np.hypot(np.hypot(finger_extent, 0.5 * palm_extent), _STEP_FLOOR)

    palm_heading = eased(palm_step, np.hypot(np.hypot(palm_speed, 0.3 * finger_speed), _STEP_FLOOR))
    tips_heading = eased(tips_step, np.hypot(rms(tips_step), _STEP_FLOOR / each))
    heading = eased(centre_step, _STEP_FLOOR)
    spread = row_norms(added_to_each(reach, -mean_point(reach)))
    gaps = lengths(reach[:, 3:] - reach[:, :-3])
    across = reach[:, :3] - reach[:, -3:] if fingers > 1 else -reach
    across = eased(across, 0.2)
    area = column_means(cross(place, palm_step))
    palm_pace = row_norms(palm_step).mean() + 1e-9
    pace = row_norms(centre_step)
    pace /= pace.mean() + 1e-9
    along_axes = (heading * heading) ** 2  # high on a square's sides, lower on arcs
    apart = np.empty((STEPS, 0))
    if trace.poses.shape[1] == 2:
        apart = middles_and_steps(poses[:, 0] - trace.poses[:, 1 - hand, 0])[0]
    tips_path = row_norms(tips_step).sum() * each

    # Each channel is a scale and its values.
    steps = (
        (moving, palm_heading),
        (moving / np.hypot(np.hypot(palm_extent, 0.5 * finger_extent), _STEP_FLOOR), place),
        (moving, tips_heading),
        (moving, np.abs(tips_heading)),
        (moving * each / np.hypot(tips_extent, _EXTENT_FLOOR), tips),
        (moving, along_axes),
        (moving, slopes(heading)),
        (moving, pace),
        (moving * each * detail, centred(spread)),
        (moving * each * detail, spread - spread[0, 0]),
        (moving / np.hypot(np.hypot(palm_speed, finger_speed), 0.01), spin(reach, reach_step)),
        (1.0, across),
        (each, gaps),
        (1.0, apart),
    )
    summary = (
        (moving, _single(1.0)),
        (moving, _single(np.log(trace.active_frames + 1))),
        (moving, np.log(1 + np.sqrt(column_means(place * place)) / _EXTENT_FLOOR)),
        (moving / (palm_pace * np.hypot(palm_extent, _EXTENT_FLOOR)), area),
        (moving, _single(np.log((tips_path + _EXTENT_FLOOR) / (tips_extent + _EXTENT_FLOOR / 4)))),
        (moving, _single(np.log(1 + 100 * trace.tremor / (palm_extent + 0.02)))),
        (moving, column_means(row_norms(palm_heading[1:] - palm_heading[:-1]))),
        (moving, _single(np.sum(along_axes.sum(axis=1) * pace[:, 0]) / STEPS)),
        (moving, eased(column_means(np.abs(tips_step)), 1e-9)),
        (moving, eased(np.sqrt(column_means(tips * tips)), 1e-9)),
        (each, column_means(reach)),
        (each, column_means(lengths(reach))),
        (each, column_means(gaps)),
        (1.0, column_means(across)),
    )
    on_the_spot = 1 / (1 + (palm_extent / _WIDE_EXTENT) ** 2)
    manner = np.array([moving * on_the_spot, moving * (1 - on_the_spot), 1 - moving])
    loop = moving > 0 and _is_loop(centre, centre_step)
    return Description(_packed(steps), _packed(summary), manner, across[:, 0].mean(), loop)


@kernel
def _is_loop(path: Array, steps: Array) -> bool:
    swept = row_norms(column_means(cross(path, steps)))[0, 0]
    most = np.mean(row_norms(path) * row_norms(steps))
    gap = row_norms(path[-1:] - path[:1])[0, 0]
    return bool(swept > 0.65 * most and gap < 1.6 * rms(path))


@kernel
def _packed(channels: tuple[tuple[float, Array], ...]) -> Channels:
    ends = np.cumsum(np.array([values.shape[1] for _, values in channels]))
    packed = np.empty((ends[-1], len(channels[0][1])), np.float32)
    row = 0
    for scale, values in channels:
        for k in range(values.shape[1]):
            for i in range(len(values)):
                packed[row, i] = scale * values[i, k]
            row += 1
    return Channels(packed, ends)


@kernel
def _single(value: float) -> Array:
    return np.full((1, 1), value)
