"""PNG at camera rate. libpng spends its time in zlib, and ISA-L does that work far quicker.

Only 8-bit RGB and 16-bit grey are handled here; `pictures` leaves the rest to Pillow.
"""

import struct
from collections.abc import Iterator

import numpy as np
from isal import igzip_lib, isal_zlib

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


def decode_png(content: bytes) -> Array | None:
    """None for any other kind of PNG. The caller has checked the size. Damage is a ValueError."""
    from handspace.dataset.png_filters import unfilter  # loading Numba takes a while

    width, height, bits, colour, _, _, interlaced = _HEADER.unpack_from(content, 16)
    if (bits, colour) not in (_RGB_8, _GREY_16) or interlaced or content[12:16] != b"IHDR":
        return None
    pixel_bytes = 3 if colour else 2
    chunks = list(_pixel_chunks(memoryview(content)))
    packed = chunks[0] if len(chunks) == 1 else b"".join(chunks)
    inflater = igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_ZLIB)
    try:
        unpacked = inflater.decompress(packed, height * (1 + width * pixel_bytes) + 1)
    except igzip_lib.IsalError as error:  # type: ignore[misc]
        raise ValueError(error) from None
    if not inflater.eof:
        raise ValueError("the pixels are cut short")
    filtered = np.frombuffer(unpacked, np.uint8).reshape(height, 1 + width * pixel_bytes)
    pixels = unfilter(filtered, pixel_bytes).reshape(height, width, pixel_bytes)
    return pixels if colour else pixels.view(">u2")[..., 0].astype(np.uint16)


def _pixel_chunks(content: memoryview) -> Iterator[memoryview]:
    place = len(_SIGNATURE)
    while place + 8 <= len(content):
        size, name = struct.unpack_from(">I4s", content, place)
        if name == b"IDAT":
            yield content[place + 8 : place + 8 + size]
        place += size + 12
