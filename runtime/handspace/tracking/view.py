"""A frame reduced to what alignment reads: local contrast at four scales, and depth."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from handspace.geometry import Array, Camera
from handspace.kernels import fast_kernel
from handspace.tracking.images import resize_mask, shrink_to_grey, working_camera

PIXEL_COUNT = 320 * 240
LEVELS = 4
IGNORED = -1.0
"""The depth of a pixel whose colour is not to be used either."""
MIN_DEPTH_M, MAX_DEPTH_M = 0.1, 10.0
REACH_M = 0.65
_CONTRAST_WINDOW = (9, 9)


@dataclass(frozen=True, eq=False)
class View:
    camera: Camera
    grey: Array
    depth_m: Array
    """Half the size of `grey`; 0 where unknown, and IGNORED on things that move."""
    contrast: tuple[Array, ...]
    """Pixel (x, y) of level n lies at (x, y) * 2**n in `grey`."""
    depth_is_fresh: bool = True
    sweep: Array = field(default_factory=lambda: np.zeros(6))
    """The scene's velocity and angular velocity, times fy over the picture's height."""
    readout_s: float = 0.0
    """A rolling shutter's time from the first row to the last. A point at y/z is seen after the
    scene has moved by `y/z * readout_s * sweep`."""

    @cached_property
    def depth_camera(self) -> Camera:
        return self.camera.resized(self.camera.width // 2, self.camera.height // 2)


def make_view(full_camera: Camera, rgb: Array, depth_m: Array, ignore_mask: Array | None) -> View:
    camera = working_camera(full_camera, PIXEL_COUNT)
    if rgb.shape[1] > 4 * camera.width:
        grey = _sample_grey(np.ascontiguousarray(rgb), camera.height, camera.width)
    else:
        grey = shrink_to_grey(rgb, camera)
    small_m = _shrink_depth(np.ascontiguousarray(depth_m, np.float32), *grey.shape)
    ignored = _within_reach(small_m)
    if ignore_mask is not None:
        ignored |= resize_mask(ignore_mask, small_m.shape)
    if cv2.countNonZero(ignored):
        ignored = cv2.dilate(ignored, np.ones((3, 3), np.uint8))
        grey = _paint_out(grey, ignored)
        small_m[ignored > 0] = IGNORED
    return View(camera, grey, small_m, contrast_pyramid(grey))


def _within_reach(depth_m: Array) -> Array:
    """A mask of what is close by and far before the rest: arms, and whatever they carry."""
    depths_m = np.sort(depth_m[::6, ::6], axis=None)
    depths_m = depths_m[depths_m > 0]
    room_m = depths_m[int(0.75 * len(depths_m))] if len(depths_m) else 0.0
    return cv2.inRange(depth_m, np.array(MIN_DEPTH_M), np.array(min(REACH_M, 0.45 * float(room_m))))


def _paint_out(grey: Array, ignored: Array) -> Array:
    """Fills the mask smoothly from around it, so that an arm's outline adds no contrast."""
    touched = cv2.resize(ignored, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    clear = (touched == 0).astype(np.float32)
    small = cv2.resize(grey, clear.shape[::-1], interpolation=cv2.INTER_AREA) * clear
    near, far = (
        cv2.GaussianBlur(cv2.merge([small, clear]), (0, 0), sigma_px) for sigma_px in (0.8, 4)
    )
    total, weight = cv2.split(near + 0.05 * far)
    fill = cv2.resize((total / (weight + 1e-9)).astype(np.uint8), grey.shape[::-1])
    return cv2.copyTo(fill, resize_mask(ignored, grey.shape), grey)


def contrast_pyramid(grey: Array) -> tuple[Array, ...]:
    """Each pixel against its surroundings, so that exposure, shading and blur matter little."""
    sharp = grey.astype(np.float32)
    image = cv2.GaussianBlur(sharp, (3, 3), 0)
    noise = 1.85 * _median(np.abs(sharp[::7, ::7] - image[::7, ::7]))
    faintest = 0.01 * cv2.mean(grey)[0] + 0.1
    levels = []
    for level in range(LEVELS):
        if level:
            image = cv2.pyrDown(image)
        detail = image - cv2.blur(image, _CONTRAST_WINDOW)
        energy: Array = cv2.blur(detail * detail, _CONTRAST_WINDOW)
        energy += faintest**2 + (noise / 1.7**level) ** 2
        levels.append(detail / np.sqrt(energy))
    return tuple(levels)


def _median(values: Array) -> float:
    return float(np.partition(values.ravel(), values.size // 2)[values.size // 2])


@fast_kernel
def _shrink_depth(depth_m: Array, rows: int, columns: int) -> Array:
    """Samples `rows` x `columns` pixels, and averages the nearest surface in each 2x2 of them."""
    small = np.empty((rows // 2, columns // 2), np.float32)
    step_y, step_x = depth_m.shape[0] / rows, depth_m.shape[1] / columns
    for y in range(rows // 2):
        # Rounding toward the middle of the four keeps their centre on the small pixel's.
        top, bottom = int((2 * y + 0.51) * step_y), int((2 * y + 1.49) * step_y)
        for x in range(columns // 2):
            left, right = int((2 * x + 0.51) * step_x), int((2 * x + 1.49) * step_x)
            four = (
                depth_m[top, left], depth_m[top, right],
                depth_m[bottom, left], depth_m[bottom, right],
            )  # fmt: skip
            nearest = MAX_DEPTH_M
            for z in four:
                nearest = min(nearest, z if z > MIN_DEPTH_M else MAX_DEPTH_M)
            total, count = 0.0, 1e-9
            for z in four:
                same = (z >= nearest) & (z < 1.05 * nearest)
                total += z * same
                count += same
            small[y, x] = total / count
    return small


@fast_kernel
def _sample_grey(rgb: Array, rows: int, columns: int) -> Array:
    """Averages four well-spread pixels for each one, which is all that a large picture needs."""
    grey = np.empty((rows, columns), np.uint8)
    step_y, step_x = rgb.shape[0] / rows, rgb.shape[1] / columns
    for y in range(rows):
        top, bottom = rgb[int((y + 0.25) * step_y)], rgb[int((y + 0.75) * step_y)]
        for x in range(columns):
            total = 512
            for at in (np.uint32((x + 0.25) * step_x), np.uint32((x + 0.75) * step_x)):
                total += 77 * (np.int32(top[at, 0]) + bottom[at, 0])
                total += 150 * (np.int32(top[at, 1]) + bottom[at, 1])
                total += 29 * (np.int32(top[at, 2]) + bottom[at, 2])
            grey[y, x] = total >> 10
    return grey
