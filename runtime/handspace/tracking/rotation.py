"""The camera's rotation alone, for pictures that come without depth."""

from collections import deque
from dataclasses import dataclass

import cv2
import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Camera, make_pose, unit
from handspace.tracking.estimate import PoseEstimate
from handspace.tracking.images import (
    resize_mask,
    shrink_to_grey,
    strongest_per_cell,
    working_camera,
)

PIXEL_COUNT = 160 * 120
CELL_PX = 15
WINDOW_PX = 11
MIN_CORNER_STRENGTH = 4e-5  # a slope of about 0.8 grey levels a pixel in the weaker direction
MIN_CORRELATION = 0.6
INLIER_PX = 1.0
MIN_INLIERS = 10
MIN_REGIONS = 13  # of 25: more than a hand, a forearm and their shadow reach
PARALLAX_SHARE = 0.25  # of the turn between two frames, allowed for the head's travel
KEYFRAME_REACH_RAD = np.radians(12)
MAX_KEYFRAMES = 64
STILL_RAD = np.radians(0.1)
_PATCH = np.mgrid[-3:4, -3:4].reshape(2, -1).T.astype(np.float32)
_SHADING = unit(np.vstack([np.ones(len(_PATCH), np.float32), _PATCH.T])).T
_FLOW_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)


@dataclass(frozen=True, eq=False)
class _View:
    grey: Array
    usable: Array
    world_from_camera: Array


@dataclass(frozen=True, eq=False)
class _Keyframe:
    view: _View
    rays_in_world: Array


class RotationTracker:
    """Follows corners of the background from the nearest keyframe.

    The camera counts as still unless corners across much of the picture agree that it turned, so
    a hand before a blank wall turns nothing. The position stays at the origin.
    """

    def __init__(self) -> None:
        self._keyframes: deque[_Keyframe] = deque(maxlen=MAX_KEYFRAMES)
        self._previous: _View | None = None
        self._last_turn: Array = np.eye(3)
        self._reported: Array = np.eye(3)

    def track(self, frame: Frame, ignore_mask: Array | None = None) -> PoseEstimate:
        camera = working_camera(frame.camera, PIXEL_COUNT)
        grey = shrink_to_grey(frame.rgb, camera)
        usable = np.ones(grey.shape, bool)
        if ignore_mask is not None:
            window = np.ones((WINDOW_PX, WINDOW_PX), np.uint8)
            usable = cv2.dilate(resize_mask(ignore_mask, grey.shape), window) == 0
        previous = self._previous
        if previous is None:
            rotation = np.eye(3)
        else:
            predicted = _View(grey, usable, previous.world_from_camera @ self._last_turn)
            rotation = self._locate(camera, predicted, previous)
            self._last_turn = previous.world_from_camera.T @ rotation
        self._previous = _View(grey, usable, rotation)
        if _angle_rad(self._reported, rotation) > STILL_RAD:
            self._reported = rotation
        return PoseEstimate(frame.time_s, make_pose(self._reported))

    def _locate(self, camera: Camera, predicted: _View, previous: _View) -> Array:
        if self._keyframes:
            rotations = np.array([key.view.world_from_camera for key in self._keyframes])
            angles = _angle_rad(rotations, predicted.world_from_camera)
            nearest = self._keyframes[angles.argmin()]
            if angles.min() < KEYFRAME_REACH_RAD:
                self._keyframes.remove(nearest)
                rotation = _match(camera, nearest, predicted, min_share=0.45, parallax=0)
                if rotation is not None:
                    self._keyframes.append(nearest)
                    return rotation
        keyframe = _make_keyframe(camera, previous)
        rotation = _match(camera, keyframe, predicted, min_share=0.3, parallax=PARALLAX_SHARE)
        if rotation is None:
            return previous.world_from_camera
        self._keyframes.append(keyframe)
        return rotation


def _angle_rad(first: Array, second: Array) -> Array:
    return np.arccos(np.clip(((first * second).sum(axis=(-2, -1)) - 1) / 2, -1, 1))


def _make_keyframe(camera: Camera, view: _View) -> _Keyframe:
    strength = cv2.cornerMinEigenVal(view.grey, 5) * view.usable
    x, y = strongest_per_cell(strength, CELL_PX, MIN_CORNER_STRENGTH)
    rays = unit(camera.unproject(np.column_stack([x, y]), 1.0))
    return _Keyframe(view, rays @ view.world_from_camera.T)


def _match(
    camera: Camera, keyframe: _Keyframe, view: _View, min_share: float, parallax: float
) -> Array | None:
    """The view's rotation, if `min_share` of the keyframe's visible corners agree on one."""
    size = (camera.width, camera.height)
    pixels = camera.project(keyframe.rays_in_world @ view.world_from_camera).astype(np.float32)
    visible: Array = np.asarray(((pixels >= 2) & (pixels < np.subtract(size, 3))).all(axis=1))
    x, y = pixels[visible].astype(int).T
    visible[visible] = view.usable[y, x]
    needed = max(MIN_INLIERS, min_share * visible.sum())
    if visible.sum() < needed:
        return None

    # Optical flow knows neither roll nor exposure, so both are taken out of the keyframe first.
    view_from_key = view.world_from_camera.T @ keyframe.view.world_from_camera
    homography = camera.matrix @ view_from_key @ np.linalg.inv(camera.matrix)
    expected = cv2.warpPerspective(
        keyframe.view.grey, homography, size, view.grey.copy(), borderMode=cv2.BORDER_TRANSPARENT
    )
    gain = np.median((view.grey[::8, ::8] + 1.0) / (expected[::8, ::8] + 1.0))
    expected = cv2.convertScaleAbs(expected, alpha=float(gain))
    start = pixels[visible]
    end, found, _ = cv2.calcOpticalFlowPyrLK(
        expected, view.grey, start, start.copy(),
        winSize=(WINDOW_PX, WINDOW_PX), maxLevel=3, criteria=_FLOW_STOP,
    )  # fmt: skip
    correlation = (_patches(expected, start) * _patches(view.grey, end)).sum(axis=1)
    found = (found.ravel() > 0) & (correlation > MIN_CORRELATION)
    if found.sum() < needed:
        return None

    end, in_world = end[found], keyframe.rays_in_world[visible][found]
    in_camera = unit(camera.unproject(end, 1.0))
    moved = np.linalg.norm(in_camera @ keyframe.view.world_from_camera.T - in_world, axis=1)
    tolerance_rad = max(INLIER_PX / camera.fx, parallax * np.sort(moved)[len(moved) // 4])
    rotation, inliers = _consensus(in_world, in_camera, tolerance_rad)
    # Scale to a 5x5 grid over the picture, and count the regions that hold an agreeing corner.
    regions = len(np.unique((start[found][inliers] * 5 / size).astype(int) @ (1, 5)))
    needed_regions = MIN_REGIONS * view.usable.mean()
    return rotation if inliers.sum() >= needed and regions >= needed_regions else None


def _patches(grey: Array, pixels: Array) -> Array:
    """A row for each pixel: its surroundings without their brightness, slope or contrast."""
    places = pixels[:, None] + _PATCH
    values = cv2.remap(grey, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    # A lens darkens the corners of a blank wall, and that shading travels with the camera.
    return unit(values - values @ _SHADING @ _SHADING.T)


def _consensus(in_world: Array, in_camera: Array, tolerance_rad: float) -> tuple[Array, Array]:
    """The rotation that most pairs of rays agree on, and which those are."""
    # The corners come in rows, so each is tried with one from the other half of the picture.
    first = np.arange(0, len(in_world), 2)
    second = (first + len(in_world) // 2) % len(in_world)
    rays = np.stack([in_world, in_camera])
    middle, apart = unit(rays[:, first] + rays[:, second]), unit(rays[:, first] - rays[:, second])
    axes = np.stack([middle, apart, np.cross(middle, apart)], axis=-1)
    candidates = axes[0] @ axes[1].swapaxes(1, 2)
    errors = np.square(in_camera @ candidates.swapaxes(1, 2) - in_world).sum(axis=2)
    error = errors[np.minimum(errors, tolerance_rad**2).sum(axis=1).argmin()]
    for _ in range(3):
        weights = (error < tolerance_rad**2) / (error + (tolerance_rad / 4) ** 2)
        u, _, vt = np.linalg.svd((in_world.T * weights) @ in_camera)
        rotation = (u * (1, 1, np.linalg.det(u @ vt))) @ vt
        error = np.square(in_camera @ rotation.T - in_world).sum(axis=1)
    return rotation, error < tolerance_rad**2
