"""Colour and depth pictures from bytes. Pillow decodes, as OpenCV prints to standard error."""

import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from handspace.dataset.png import decode_png
from handspace.errors import InputError
from handspace.geometry import Array

MAX_PIXELS = 80_000_000
MAX_SIDE = 16384
NO_DEPTH = 65535
MILLIMETRES = 1000.0
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".pgm", ".ppm", ".bmp", ".tif", ".tiff", ".webp")
_FORMATS = ("PNG", "JPEG", "BMP", "PPM", "TIFF", "WEBP")

# `check_size` refuses these with a clearer message, and damaged metadata is no fault of a frame.
warnings.filterwarnings("ignore", module=r"PIL\.")


def check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise _too_large(path)


def _too_large(path: Path) -> InputError:
    limit = f"{MAX_PIXELS // 10**6} megapixels or {MAX_SIDE} pixels a side"
    return InputError(path, f"is over the limit of {limit}; scale it down")


@contextmanager
def _opened(path: Path, content: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            check_size(path, *picture.size)
            yield picture
    except Image.DecompressionBombError:
        raise _too_large(path) from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError, struct.error):
        raise InputError(path, "is cut short, damaged or not a PNG or JPEG picture") from None


def _shortcut(picture: Image.Image, content: bytes) -> Array | None:
    return decode_png(content) if picture.format == "PNG" else None


def decode_colour(path: Path, content: bytes, upright: bool = False) -> Array:
    """Packed RGB. `upright` applies the EXIF rotation."""
    with _opened(path, content) as picture:
        if upright:
            ImageOps.exif_transpose(picture, in_place=True)
        elif picture.mode == "RGB" and (rgb := _shortcut(picture, content)) is not None:
            return rgb
        if picture.mode.startswith("I"):
            return cv2.cvtColor((np.asarray(picture) >> 8).astype(np.uint8), cv2.COLOR_GRAY2RGB)
        return np.array(picture if picture.mode == "RGB" else picture.convert("RGB"))


def _as_uint16(values: Array) -> Array:
    return values if values.dtype == np.uint16 else values.clip(0, NO_DEPTH).astype(np.uint16)


def decode_depth(path: Path, content: bytes) -> Array:
    """The stored values: uint16, uint8 or float32."""
    with _opened(path, content) as picture:
        if picture.mode.startswith("I"):
            depth = _shortcut(picture, content)
            return _as_uint16(np.array(picture)) if depth is None else depth
        if picture.mode in ("L", "F"):
            return np.array(picture)
        channels = np.asarray(picture.convert("RGB"))
    if (channels != channels[..., :1]).any():
        raise InputError(path, "is in colour; depth must be a greyscale picture")
    return channels[..., 0].copy()


def depth_to_metres(stored: Array, units_per_metre: float) -> Array:
    if stored.dtype == np.float32:
        stored = np.nan_to_num(stored, posinf=0, neginf=0).clip(min=0)
    elif stored.dtype == np.uint16:
        stored = _without_no_depth(stored)
    return np.divide(stored, np.float32(units_per_metre), dtype=np.float32)


def depth_to_units(depth_m: Array, units_per_metre: float) -> Array:
    """uint16, with 0 for whatever is not finite or does not fit: nothing wraps or saturates."""
    return _without_no_depth(
        cv2.addWeighted(depth_m, units_per_metre, depth_m, 0, 0, dtype=cv2.CV_16U)
    )


def _without_no_depth(stored: Array) -> Array:
    return cv2.threshold(stored, NO_DEPTH - 1, 0, cv2.THRESH_TOZERO_INV)[1]


def looks_like_depth(path: Path, content: bytes) -> bool:
    """Whether it has one channel of more than 8 bits. Only the header is read."""
    with _opened(path, content) as picture:
        return picture.mode.startswith(("I", "F"))
