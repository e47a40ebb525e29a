"""Pictures to and from bytes. Pillow decodes, since OpenCV's codecs print to standard error."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from handspace.errors import InputError
from handspace.geometry import Array

MAX_PIXELS = 80_000_000
MAX_SIDE = 16384
NO_DEPTH = 65535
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
    except (OSError, SyntaxError, ValueError, EOFError):
        raise InputError(path, "is cut short, damaged or not a PNG or JPEG picture") from None


def decode_colour(path: Path, content: bytes, upright: bool = False) -> Array:
    """Packed RGB. `upright` applies the EXIF rotation."""
    with _opened(path, content) as picture:
        if upright:
            ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I"):
            return cv2.cvtColor((np.asarray(picture) >> 8).astype(np.uint8), cv2.COLOR_GRAY2RGB)
        return np.array(picture if picture.mode == "RGB" else picture.convert("RGB"))


def decode_depth(path: Path, content: bytes) -> Array:
    """The stored values: uint16, uint8 or float32."""
    with _opened(path, content) as picture:
        if picture.mode.startswith("I"):
            return np.asarray(picture).astype(np.uint16)
        if picture.mode in ("L", "F"):
            return np.array(picture)
        channels = np.asarray(picture.convert("RGB"))
    if (channels != channels[..., :1]).any():
        raise InputError(path, "is in colour; depth must be a greyscale picture")
    return channels[..., 0].copy()


def depth_to_metres(stored: Array, units_per_metre: float) -> Array:
    if stored.dtype == np.float32:
        stored = np.nan_to_num(stored, posinf=0, neginf=0).clip(min=0)
    depth_m = np.divide(stored, np.float32(units_per_metre), dtype=np.float32)
    depth_m[stored == np.uint16(NO_DEPTH)] = 0
    return depth_m


def depth_to_units(depth_m: Array, units_per_metre: float) -> Array:
    """uint16, with 0 for whatever does not fit: nothing wraps or saturates."""
    with np.errstate(over="ignore", invalid="ignore"):
        units = depth_m * np.float32(units_per_metre) + np.float32(0.5)
        units[~((units > 0) & (units < NO_DEPTH))] = 0
    return units.astype(np.uint16)


def encode_png(picture: Array, compress: bool = True) -> bytes:
    """Lossless RGB or grey. Uncompressed is several times quicker and about twice as large."""
    if picture.ndim == 3:
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
    raw = [cv2.IMWRITE_PNG_COMPRESSION, 0, cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE]
    return cv2.imencode(".png", picture, [] if compress else raw)[1].tobytes()


def looks_like_depth(path: Path, content: bytes) -> bool:
    """Whether it has one channel of more than 8 bits. Only the header is read."""
    with _opened(path, content) as picture:
        return picture.mode.startswith(("I", "F"))
