"""Numbers that describe a look, and a few seconds of looks."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from handspace.geometry import Array
from handspace.gestures.classifier import MIRROR, describe
from handspace.gestures.emergency.looks import Look
from handspace.hands.hand import PALM, palm_size

SUMMARY_LENGTH = 4929
"""Of all groups of `summarise` together."""
_CELLS, _CELL_PX, _DIRECTIONS = 6, 10, 9
_PATCH_PALMS = 4.2
_LEAST_PRESENCE = 0.15


@dataclass(frozen=True, eq=False)
class Glance:
    """What is kept of a look. Each array has a row as seen, and a row as in a mirror."""

    appearance: Array
    """The landmark network's image features."""
    outline: Array
    """Edge directions around the hands, which show two that touch when landmarks show one."""
    posture: Array
    presence: float


def glance_at(look: Look) -> Glance | None:
    """None if it shows no hand."""
    if not look.hands or (first := look.hands[0]).presence < _LEAST_PRESENCE:
        return None
    weights = np.array([hand.presence for hand in look.hands])
    palm_px = max(palm_size(first.landmarks), 4.0)
    centres = [hand.landmarks[:, :2].mean(axis=0) for hand in look.hands]
    patch = _patch(look.grey, np.average(centres, axis=0, weights=weights), _PATCH_PALMS * palm_px)
    ways = np.array([first.landmarks[:, :2], first.landmarks[:, :2] * MIRROR])
    upright = (ways - ways[:, list(PALM)].mean(axis=1, keepdims=True)).reshape(2, -1) / palm_px
    apart = np.linalg.norm(centres[0] - centres[-1]) / palm_px / 2
    either_way = np.tile([*first.landmarks[:, 2] / palm_px, weights[1:].sum(), apart], (2, 1))
    return Glance(
        np.average([hand.features for hand in look.hands], axis=0, weights=weights),
        np.array([_edge_directions(patch), _edge_directions(patch[:, ::-1])]),
        np.hstack([describe(ways), upright, either_way]).clip(-4, 4),
        first.presence,
    )


def summarise(glances: Sequence[Glance]) -> list[Array]:
    """The mean, spread and trend of the appearance, then of the outline, then of the posture.

    Each is averaged over both ways round, so a mirror and a left-handed signer change nothing.
    """
    weights = np.array([glance.presence for glance in glances])
    weights /= weights.sum()
    ramp = np.linspace(-1, 1, len(glances))
    trend = weights * (ramp - weights @ ramp)
    groups = []
    for series in (
        np.array([glance.appearance for glance in glances]),
        np.array([glance.outline for glance in glances]),
        np.array([glance.posture for glance in glances]),
    ):
        mean = np.tensordot(weights, series, 1)
        spread = np.sqrt(np.tensordot(weights, (series - mean) ** 2, 1))
        groups += [mean, spread, np.tensordot(trend, series, 1)]
    return [group.mean(axis=0, dtype=np.float32) for group in groups]


def _patch(grey: Array, centre_px: Array, side_px: float) -> Array:
    side = round(min(side_px, 2 * max(grey.shape)))
    centre_px = centre_px.clip(0, np.array(grey.shape[::-1]) - 1)
    square = cv2.getRectSubPix(grey, (side, side), tuple(centre_px.tolist()))
    return cv2.resize(square, (_CELLS * _CELL_PX,) * 2, interpolation=cv2.INTER_AREA)


def _edge_directions(patch: Array) -> Array:
    """A histogram of oriented gradients, of unit length."""
    down, across = np.gradient(np.sqrt(patch, dtype=np.float32))
    bins = np.linspace(0, np.pi, _DIRECTIONS, endpoint=False, dtype=np.float32)[:, None, None]
    votes = np.hypot(down, across) * np.exp(4 * np.cos(2 * (np.arctan2(down, across) - bins)) - 4)
    tents = 1 - np.abs((np.arange(len(patch)) + 0.5) / _CELL_PX - 0.5 - np.arange(_CELLS)[:, None])
    cells = np.sqrt(tents.clip(0) @ votes @ tents.clip(0).T).ravel()
    return cells / (np.linalg.norm(cells) + 1e-6)
