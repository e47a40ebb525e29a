"""Zip files, NumPy's .npz among them, whose size is checked before anything is unpacked."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from handspace.errors import InputError
from handspace.geometry import Array

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)
ARRAY_ERRORS = (LookupError, TypeError, ValueError, OverflowError, MemoryError, *ZIP_ERRORS)


def refuse_oversize(path: Path, members: Sequence[zipfile.ZipInfo], limit_bytes: int) -> None:
    for member in members:
        # zipfile holds only these methods to the size that the directory states.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError(path, "is packed by an unusual method; unpack it, or zip it again")
    if sum(member.file_size for member in members) > limit_bytes:
        raise InputError(path, f"unpacks to over the limit of {limit_bytes >> 20:,} MB")


@contextmanager
def open_arrays(path: Path, limit_bytes: int) -> Iterator[Mapping[str, Array]]:
    """Plain arrays only, never pickles. A damaged file raises one of ARRAY_ERRORS."""
    if not path.is_file():
        raise InputError(path, "is not a file" if path.exists() else "no such file")
    with zipfile.ZipFile(path) as archive:
        refuse_oversize(path, archive.infolist(), limit_bytes)
    with np.load(path, allow_pickle=False) as arrays:
        yield arrays
