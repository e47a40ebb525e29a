"""How far an estimated trajectory is from the true one."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.dataset import layout
from handspace.dataset.sequence import StoredSequence
from handspace.dataset.trajectory import Trajectory, read_trajectory
from handspace.errors import HandspaceError, InputError
from handspace.geometry import Array

MAX_GAP_S = 0.01
DRIFT_SPAN_S = 1.0


@dataclass(frozen=True, eq=False)
class Comparison:
    """The poses that pair by time, with the estimate brought onto the truth."""

    times_s: Array
    estimated: Array
    true: Array
    scale: float
    coverage: float

    @property
    def errors_m(self) -> Array:
        return np.linalg.norm(self.estimated[:, :3, 3] - self.true[:, :3, 3], axis=1)

    def paths_m(self) -> tuple[Array, Array, Array]:
        """The two axes along which the truth moves most, and the true and estimated path there."""
        true, estimated = self.true[:, :3, 3], self.estimated[:, :3, 3]
        axes = np.sort(np.argsort(true.std(axis=0))[1:])
        return axes, true[:, axes], estimated[:, axes]

    def figures(self) -> dict[str, float | None]:
        """Root mean squares. Drift is the error of the motion over a second, where there is one."""
        start, end = _nearest(self.times_s + DRIFT_SPAN_S, self.times_s, 0.05 * DRIFT_SPAN_S)
        moves = [np.linalg.inv(poses[start]) @ poses[end] for poses in (self.true, self.estimated)]
        drifts = np.linalg.inv(moves[0]) @ moves[1]
        drift_m = drift_deg = None
        if len(drifts):
            drift_m = _rms(np.linalg.norm(drifts[:, :3, 3], axis=1))
            drift_deg = _rms(np.degrees(Rotation.from_matrix(drifts[:, :3, :3]).magnitude()))
        return {
            "pairs": len(self.times_s),
            "coverage": self.coverage,
            "ate_m": _rms(self.errors_m),
            "max_error_m": float(self.errors_m.max()),
            "drift_m": drift_m,
            "drift_deg": drift_deg,
            "scale": self.scale,
        }


def read_truth(path: Path) -> tuple[Trajectory, Array | None]:
    """From a trajectory file, or from a sequence, whose frames' times are then known too."""
    if not (path.is_dir() or layout.is_archive_name(path.name)):
        return read_trajectory(path), None
    with closing(StoredSequence(path)) as sequence:
        if (truth := sequence.trajectory()) is None:
            raise InputError(path, f"has no poses to compare with; add {layout.POSES} to it")
        return truth, np.array([frame.time_s for frame in sequence.frames])


def compare(
    estimate: Trajectory,
    truth: Trajectory,
    frame_times_s: Array | None = None,
    fit_scale: bool = False,
    max_gap_s: float = MAX_GAP_S,
) -> Comparison:
    """Coverage is the share of frames with a pose; without frames, that of the truth's times."""
    # Each pose of the sparser trajectory takes the nearest of the denser one.
    if len(estimate) <= len(truth):
        in_estimate, in_truth = _nearest(estimate.times_s, truth.times_s, max_gap_s)
    else:
        in_truth, in_estimate = _nearest(truth.times_s, estimate.times_s, max_gap_s)
    if len(in_truth) < 3:
        raise HandspaceError(
            f"only {len(in_truth)} poses pair within {max_gap_s:g} s, and 3 are needed: the"
            f" estimate {_span(estimate)} and the truth {_span(truth)}; check their clocks, or"
            " raise --max-gap"
        )
    estimated, true = estimate.poses[in_estimate], truth.poses[in_truth]
    scale = _bring_onto(estimated, true, fit_scale)
    if frame_times_s is None:
        wanted_s, reach_s = truth.times_s, float(np.median(np.diff(estimate.times_s)))
    else:
        wanted_s, reach_s = frame_times_s, max_gap_s
    coverage = len(_nearest(wanted_s, estimate.times_s, reach_s)[0]) / len(wanted_s)
    return Comparison(estimate.times_s[in_estimate], estimated, true, scale, coverage)


def _nearest(times_s: Array, rising_s: Array, max_gap_s: float) -> tuple[Array, Array]:
    """Indices into both, for each of `times_s` that has a partner."""
    if not len(rising_s):
        return np.empty(0, int), np.empty(0, int)
    nearest = np.searchsorted((rising_s[:-1] + rising_s[1:]) / 2, times_s)
    paired = np.flatnonzero(np.abs(rising_s[nearest] - times_s) <= max_gap_s)
    return paired, nearest[paired]


def _bring_onto(poses: Array, true: Array, fit_scale: bool) -> float:
    """Umeyama's least-squares alignment of positions, in place. Returns the scale."""
    centre = true[:, :3, 3].mean(axis=0)
    offsets = poses[:, :3, 3] - poses[:, :3, 3].mean(axis=0)
    u, spreads, vt = np.linalg.svd((true[:, :3, 3] - centre).T @ offsets)
    signs = np.array([1, 1, np.linalg.det(u @ vt)])
    rotation, extent = (u * signs) @ vt, np.square(offsets).sum()
    scale = float(spreads @ signs / extent) if fit_scale and extent > 0 else 1.0
    poses[:, :3, :3] = rotation @ poses[:, :3, :3]
    poses[:, :3, 3] = scale * offsets @ rotation.T + centre
    return scale


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(np.square(values))))


def _span(trajectory: Trajectory) -> str:
    if not len(trajectory):
        return "is empty"
    return f"runs from {trajectory.times_s[0]:.2f} to {trajectory.times_s[-1]:.2f} s"
