"""Keeps slow builds in the cache folder, so that only the first run waits for them."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import cv2
import numpy as np

from handspace.files import cache_folder, replacing

Arrays = dict[str, Any]


def cached_arrays(name: str, build: Callable[[], Arrays], inputs: str = "") -> Arrays:
    """What `build` gives. A file that is damaged, or from other `inputs` or code, is made anew."""
    path, recipe = cache_folder() / "simulator" / f"{name}.npz", _recipe(inputs)
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), np.load(path) as stored:
        if stored["recipe"] == recipe:
            return {key: stored[key] for key in stored if key != "recipe"}
    arrays = build()
    with suppress(OSError), replacing(path) as scratch:  # a read-only cache only costs time
        np.savez(scratch, recipe=recipe, **arrays)
    return arrays


def _recipe(inputs: str) -> str:
    digest = hashlib.sha256(f"{inputs} {np.__version__} {cv2.__version__}".encode())
    for module in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(module.read_bytes())
    return digest.hexdigest()
