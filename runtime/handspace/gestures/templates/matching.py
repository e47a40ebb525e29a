"""Distances between descriptions: a quick outline for every template, then warping for a few."""

from typing import NamedTuple

import numpy as np
from numpy import uintp

from handspace.geometry import Array
from handspace.gestures.templates.channels import Channels, Description
from handspace.gestures.templates.recognizer import vector_kernel
from handspace.gestures.templates.trace import STEPS

LANES = 12
"""So many templates are warped at once."""
_BAND = 7
_OUTLINE_PARTS = 4


class Weights(NamedTuple):
    steps: Array
    summary: Array
    warp: float
    """The cost of a step that one gesture takes alone."""


@vector_kernel
def outlines(steps: Array, summary: Array, starts: Array) -> Array:
    """A short vector for each step at which the gesture may start."""
    part_length = STEPS // _OUTLINE_PARTS
    rows = np.empty((len(starts), len(summary) + len(steps) * _OUTLINE_PARTS), np.float32)
    for row, start in enumerate(starts):
        for k in range(len(summary)):
            rows[row, k] = summary[k, 0]
        for k in range(len(steps)):
            for part in range(_OUTLINE_PARTS):
                total = 0.0
                for i in range(part_length):
                    total += steps[k, (start + part * part_length + i) % STEPS]
                rows[row, len(summary) + k * _OUTLINE_PARTS + part] = total / part_length
    return rows


@vector_kernel
def outline_distances(ours: Description, weights: Weights, theirs: Array, rows: Array) -> Array:
    """Sums of absolute differences, scaled to come near the true distance without warping."""
    outline = outlines(ours.steps.values, ours.summary.values, np.zeros(1, np.int64))[0]
    scales = np.empty_like(outline)
    offset = 0
    for ends, each, parts in (
        (ours.summary.ends, weights.summary, 1),
        (ours.steps.ends, weights.steps, _OUTLINE_PARTS),
    ):
        for channel in range(len(ends)):
            width = ends[channel] - (ends[channel - 1] if channel else 0)
            scales[offset : offset + width * parts] = each[channel] / (np.sqrt(width) * parts)
            offset += width * parts
    found = np.empty(len(rows))
    for place, row in enumerate(rows):
        total = np.float32(0)
        for k in range(len(outline)):
            total += scales[k] * abs(outline[k] - theirs[row, k])
        found[place] = total
    return found


@vector_kernel
def distances(
    ours: Description, weights: Weights, steps: Array, summaries: Array, rows: Array, starts: Array
) -> Array:
    """To some `rows` of stored steps and summaries, each begun at one of its steps."""
    total = _summary_distances(ours.summary, weights.summary, summaries, rows)
    for first in range(0, len(rows), LANES):
        batch = slice(first, first + LANES)
        total[batch] += _warped_distances(
            ours.steps, weights.steps, steps, rows[batch], starts[batch], weights.warp
        )
    return total


@vector_kernel
def _summary_distances(summary: Channels, weights: Array, theirs: Array, rows: Array) -> Array:
    found = np.zeros(len(rows))
    for place, row in enumerate(rows):
        start = 0
        for channel, end in enumerate(summary.ends):
            squared = 0.0
            for k in range(start, end):
                squared += (summary.values[k, 0] - theirs[row, k, 0]) ** 2
            found[place] += weights[channel] * np.sqrt(squared)
            start = end
    return found


@vector_kernel
def _warped_distances(
    steps: Channels, weights: Array, theirs: Array, rows: Array, starts: Array, warp_cost: float
) -> Array:
    """The mean cost of a step, along the cheapest way of pairing our steps with each one's.

    All of `rows` are warped at once, side by side in memory, so that the vector units stay full.
    """
    lanes = len(rows)
    packed = _side_by_side(theirs, rows, starts)
    far, warp = np.float32(1e30), np.float32(warp_cost)
    cost, squared = np.empty_like(packed[0]), np.zeros_like(packed[0])
    above, row = np.full((STEPS + 1) * lanes, far), np.full((STEPS + 1) * lanes, far)
    above[:lanes] = 0
    for i in range(STEPS):
        low, high = max(0, i - _BAND), min(STEPS, i + _BAND + 1)
        _write_costs(steps, weights, i, packed, low * lanes, high * lanes, squared, cost)
        row.fill(far)
        for j in range(low, high):
            for lane in range(lanes):
                cell, following = uintp(j * lanes + lane), uintp((j + 1) * lanes + lane)
                alone = min(above[following], row[cell]) + warp
                row[following] = cost[cell] + min(above[cell] + cost[cell], alone)
        above, row = row, above
    return above[STEPS * lanes :].astype(np.float64) / (2 * STEPS)


@vector_kernel
def _side_by_side(theirs: Array, rows: Array, starts: Array) -> Array:
    lanes = len(rows)
    packed = np.empty((theirs.shape[1], STEPS * lanes), np.float32)
    places = np.empty(STEPS, uintp)
    for lane in range(lanes):
        for j in range(STEPS):
            places[j] = (j + STEPS - starts[lane]) % STEPS * lanes + lane
        row = uintp(rows[lane])
        for k in range(len(packed)):
            for j in range(STEPS):
                packed[k, places[j]] = theirs[row, k, j]
    return packed


@vector_kernel
def _write_costs(
    steps: Channels,
    weights: Array,
    step: int,
    packed: Array,
    low: int,
    high: int,
    squared: Array,
    cost: Array,
) -> None:
    """From one of our steps to cells `low` to `high`. `squared` comes and is left as zeros."""
    # Unsigned indices spare the test for negative ones, which would stop vectorisation.
    ours, cells = steps.values, range(uintp(low), uintp(high))
    for cell in cells:
        cost[cell] = 0
    k = uintp(0)
    for channel in range(len(steps.ends)):
        end, weight = uintp(steps.ends[channel]), np.float32(weights[channel])
        while k + uintp(3) <= end:  # three rows a pass take a third of the stores
            k1, k2 = k + uintp(1), k + uintp(2)
            x, y, z = ours[k, step], ours[k1, step], ours[k2, step]
            for cell in cells:
                dx, dy, dz = x - packed[k, cell], y - packed[k1, cell], z - packed[k2, cell]
                squared[cell] += dx * dx + dy * dy + dz * dz
            k += uintp(3)
        while k < end:
            x = ours[k, step]
            for cell in cells:
                squared[cell] += (x - packed[k, cell]) * (x - packed[k, cell])
            k += uintp(1)
        for cell in cells:
            cost[cell] += weight * np.sqrt(squared[cell])
            squared[cell] = 0
