"""PNG at camera rate. libpng spends its time in zlib, and ISA-L does that work far quicker.

Only 8-bit RGB and 16-bit grey are handled here; `pictures` leaves the rest to Pillow.
"""

import struct
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from isal import isal_zlib

from handspace.geometry import Array

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_HEADER = struct.Struct(">IIBBBBB")
_RGB_8, _GREY_16 = (8, 2), (16, 0)
_FILTER_UP = 2


def encode_png(picture: Array) -> bytes:
    """`picture` is uint8 RGB or uint16 grey."""
    height, width = picture.shape[:2]
    kind, stored_type = (_RGB_8, "u1") if picture.ndim == 3 else (_GREY_16, ">u2")
    rows = picture.astype(stored_type, "C", "safe", copy=False).view(np.uint8).reshape(height, -1)
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0] = _FILTER_UP
    filtered[0, 1:] = rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    parts = [_SIGNATURE]
    for name, body in (
        (b"IHDR", _HEADER.pack(width, height, *kind, 0, 0, 0)),
        (b"IDAT", isal_zlib.compress(filtered.data, 1)),
        (b"IEND", b""),
    ):
        checksum = isal_zlib.crc32(body, isal_zlib.crc32(name))
        parts += [len(body).to_bytes(4), name, body, checksum.to_bytes(4)]
    return b"".join(parts)


def decode_simple_png(content: bytes) -> Array | None:
    """Decodes a PNG whose rows are all filtered as ours are; else None.

    The caller has checked the header. Damage to the pixels raises ValueError.
    """
    width, height, bits, colour, _, _, interlaced = _HEADER.unpack_from(content, 16)
    if (bits, colour) not in (_RGB_8, _GREY_16) or interlaced or content[12:16] != b"IHDR":
        return None
    pixel_bytes = 3 if colour else 2
    row_bytes = 1 + width * pixel_bytes
    packed = b"".join(_pixel_chunks(memoryview(content)))
    try:
        first_filters = isal_zlib.decompressobj().decompress(packed, 8 * row_bytes)[::row_bytes]
        if set(first_filters) != {_FILTER_UP}:
            return None
        inflater = isal_zlib.decompressobj()
        unpacked = inflater.decompress(packed, height * row_bytes + 1)
    except isal_zlib.error as error:  # type: ignore[misc]
        raise ValueError(error) from None
    if not inflater.eof:
        raise ValueError("the pixels are cut short")
    filtered = np.frombuffer(unpacked, np.uint8).reshape(height, row_bytes)
    if (filtered[:, 0] != _FILTER_UP).any():
        return None
    pixels = filtered[:, 1:].reshape(height, width, pixel_bytes).copy()
    for above, row in pairwise(pixels):  # cumsum would go by columns, several times slower
        row += above
    return pixels if colour else pixels.view(">u2")[..., 0].astype(np.uint16)


def _pixel_chunks(content: memoryview) -> Iterator[memoryview]:
    place = len(_SIGNATURE)
    while place + 8 <= len(content):
        size, name = struct.unpack_from(">I4s", content, place)
        if name == b"IDAT":
            yield content[place + 8 : place + 8 + size]
        place += size + 12
