"""`scene.json`: versioned, checked on the way in, and replaced whole or not at all."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from handspace.dataset.documents import comments_in, loads_json, read_document
from handspace.dataset.rows import TextFile
from handspace.errors import InputError
from handspace.files import replacing
from handspace.interaction.models import model_named
from handspace.interaction.scene import (
    MAX_OBJECTS,
    MAX_SCALE,
    MAX_SPEED,
    MIN_SCALE,
    MIN_SPEED,
    Floats,
    Scene,
    SceneObject,
    floats,
)

SCENE_VERSION = 1
AUTOSAVE_EVERY_S = 1.0
_MAX_COORDINATE_M = 1e7  # room for poses in map-grid coordinates


def write_scene(path: Path, scene: Scene, comments: Sequence[str] = ()) -> None:
    document = {
        "version": SCENE_VERSION,
        "speed": scene.speed,
        "selected": scene.selected_id,
        "objects": [asdict(item) for item in scene.objects],
    }
    # Resolved, so that a link to the scene stays a link.
    with replacing(path.resolve()) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write("\n".join([*comments, json.dumps(document, indent=2, allow_nan=False), ""]))
        file.flush()
        os.fsync(file.fileno())


def read_scene(path: Path) -> Scene:
    document = read_document(path, loads_json, "JSON")
    if not isinstance(document, dict) or not {"version", "objects"} <= document.keys():
        raise InputError(path, 'is no scene: it lacks "version" or "objects"; name another file')
    if document["version"] not in (SCENE_VERSION, str(SCENE_VERSION)):
        problem = f"has version {document['version']!r}, and this release reads {SCENE_VERSION}"
        raise InputError(path, f"{problem}; upgrade Handspace")
    try:
        return _scene(document, path.parent)
    except ValueError as error:
        raise InputError(path, f"{error}; mend it, or name another file") from error


class Autosave:
    """Keeps a file up to date with the scene, so that a crash loses little."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._comments = comments_in(TextFile.read(path).text) if path.exists() else []
        self._saved: Scene | None = None
        self._saved_at_s = -math.inf

    def update(self, scene: Scene, time_s: float) -> None:
        due = abs(time_s - self._saved_at_s) >= AUTOSAVE_EVERY_S and scene != self._saved
        if due and self.save(scene):
            self._saved_at_s = time_s

    def save(self, scene: Scene) -> bool:
        if not scene.objects and not self._path.exists():
            return False  # A new scene is still waiting for its first object.
        write_scene(self._path, scene, self._comments)
        self._saved = scene
        return True


def _scene(document: dict[str, Any], folder: Path) -> Scene:
    entries = document["objects"]
    if not isinstance(entries, list) or len(entries) > MAX_OBJECTS:
        raise ValueError(f'"objects" must be a list of at most {MAX_OBJECTS}')
    objects = []
    for number, entry in enumerate(entries, start=1):
        try:
            objects.append(_object(entry, number, folder))
        except ValueError as error:
            raise ValueError(f"object {number}: {error}") from error
    ids = [item.id for item in objects]
    if len(set(ids)) < len(ids):
        raise ValueError('two objects have the same "id"')
    selected_id = document.get("selected", ids[0] if ids else None)
    speed = _whole("speed", document.get("speed", MIN_SPEED), MIN_SPEED, MAX_SPEED)
    return Scene(tuple(objects), int(selected_id) if selected_id in ids else None, speed)


def _object(entry: Any, number: int, folder: Path) -> SceneObject:
    if not isinstance(entry, dict):
        raise ValueError("must be in braces")
    entry = {
        "id": number, "model": "cube", "size_m": [0.1] * 3, "rotation": [0, 0, 0, 1],
        "scale": [1] * 3, "locked": False, "bouncing": False,
    } | entry  # fmt: skip
    if not isinstance(entry["model"], str):
        raise ValueError('"model" must be a name or a path, in quotes')
    for key in ("locked", "bouncing"):
        if not isinstance(entry[key], bool):
            raise ValueError(f'"{key}" must be true or false')
    rotation = _numbers(entry, "rotation", 4, -1.01, 1.01)
    if abs(math.hypot(*rotation) - 1) > 0.02:
        raise ValueError('"rotation" must be a quaternion x, y, z, w of length 1')
    return SceneObject(
        id=_whole("id", entry["id"], 0, 2**53),
        model=model_named(entry["model"], folder),
        position=_numbers(entry, "position", 3, -_MAX_COORDINATE_M, _MAX_COORDINATE_M),
        size_m=_numbers(entry, "size_m", 3, 1e-4, 100),
        rotation=rotation,
        scale=_numbers(entry, "scale", 3, MIN_SCALE, MAX_SCALE),
        locked=entry["locked"],
        bouncing=entry["bouncing"],
    )


def _within(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low <= value <= high


def _whole(key: str, value: Any, low: int, high: int) -> int:
    if not _within(value, low, high) or value % 1:
        raise ValueError(f'"{key}" must be a whole number from {low} to {high}')
    return int(value)


def _numbers(entry: dict[str, Any], key: str, count: int, low: float, high: float) -> Floats:
    values = entry.get(key)
    if not isinstance(values, list) or [_within(v, low, high) for v in values] != [True] * count:
        raise ValueError(f'"{key}" must be {count} numbers from {low:g} to {high:g}, unquoted')
    return floats(values)
