"""Taught gestures, loaded only where there are some."""

from pathlib import Path
from typing import Any

MAX_GESTURES = 64


def read_taught(path: Path | None) -> list[Any]:
    if not (path and path.exists() and (path.is_file() or any(path.iterdir()))):
        return []
    from handspace.gestures.taught import library

    return library.read_taught(path)


def write_gesture(path: Path, gesture: Any) -> None:
    from handspace.gestures.taught import library

    library.write_gesture(path, gesture)
