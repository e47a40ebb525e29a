"""Everything besides its frames that decides what a run does, and how a recording keeps it."""

import json
import shutil
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import tomlkit

from handspace.dataset.documents import loads_json, read_document
from handspace.dataset.sequence import StoredSequence
from handspace.errors import InputError
from handspace.gestures.taught.library import MAX_GESTURES, read_taught, write_gesture
from handspace.interaction.config import CONFIG_VERSION, UNBOUND, Config, load_config
from handspace.interaction.machine import Interaction
from handspace.interaction.models import load_model
from handspace.interaction.scene import Scene
from handspace.interaction.scene_file import read_scene, write_scene
from handspace.pipeline.settings import Recognition

VERSION = 1
_FOLDER, _TAUGHT = "start", "taught"
_RUN, _CONFIG, _SCENE, _MAP = _NAMES = ("run.json", "config.toml", "scene.json", "scene.json.map")
_CHOICES = {
    "pose": ("recorded", "track"),
    "hands": ("handspace", "mediapipe"),
    "gestures": ("detect", "labels", "off"),
    "keeps_room": (False, True),
    "matches_stereo": (False, True),
    "was_live": (False, True),
}


@dataclass(frozen=True)
class Start:
    recognition: Recognition
    config: Config
    objects: tuple[str, ...] = ()
    scene: Scene | None = None
    room_map: Path | None = None
    """Of the room that `scene` stands in."""
    keeps_room: bool = False
    matches_stereo: bool = False
    """Depth is worked out beside capture, and a picture may be shown with an earlier frame's."""
    was_live: bool = False

    def interaction(self) -> Interaction:
        return Interaction(self.config, self.scene, [load_model(name) for name in self.objects])


def write_start(start: Start, sequence_folder: Path) -> None:
    folder = sequence_folder / _FOLDER
    folder.mkdir()
    settings = asdict(start.recognition) | vars(start)
    run = {"version": VERSION} | {key: settings[key] for key in _CHOICES}
    run["model"] = start.recognition.model and str(start.recognition.model.resolve())
    run["objects"] = [load_model(name).name for name in start.objects]
    taught = read_taught(start.recognition.taught)
    run["taught"] = [gesture.name for gesture in taught]
    for gesture in taught:
        write_gesture(folder / _TAUGHT / f"{gesture.name}.json", gesture)
    (folder / _RUN).write_text(json.dumps(run, indent=2) + "\n", encoding="utf-8")
    bindings = {name: command or UNBOUND for name, command in start.config.bindings.items()}
    config = {"version": CONFIG_VERSION, "gestures": bindings, "grab": asdict(start.config.grab)}
    (folder / _CONFIG).write_text(tomlkit.dumps(config), encoding="utf-8")
    if start.scene is not None:
        write_scene(folder / _SCENE, start.scene)
    if start.room_map:
        shutil.copyfile(start.room_map, folder / _MAP)


def read_start(stored: StoredSequence, scratch: Path, given: Recognition) -> Start:
    """The files are unpacked into `scratch`. Of `given`, the device and a model still count."""
    for name in _NAMES:
        if (content := stored.extra(f"{_FOLDER}/{name}")) is not None:
            (scratch / name).write_bytes(content)
    if not (scratch / _RUN).exists():
        raise InputError(stored.path, "was not made by `handspace record`; leave out --as-recorded")
    try:
        return _read(stored, scratch, given)
    except InputError as error:
        path = stored.path / _FOLDER / Path(error.path).name
        raise InputError(path, error.problem, error.line) from None


def _read(stored: StoredSequence, folder: Path, given: Recognition) -> Start:
    run: dict[str, Any] = read_document(folder / _RUN, loads_json, "JSON")
    if not isinstance(run, dict) or run.get("version") != VERSION:
        raise InputError(_RUN, f"is not of version {VERSION}; upgrade Handspace")
    for key, choices in _CHOICES.items():
        if run.get(key) not in choices:
            raise InputError(_RUN, f'"{key}" must be one of {json.dumps(choices)}')
    objects, taught, model = run.get("objects"), run.get("taught"), run.get("model") or ""
    for key, names in (("objects", objects), ("taught", taught), ("model", [model])):
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise InputError(_RUN, f'"{key}" must hold names or paths, in quotes')
    (folder / _TAUGHT).mkdir()
    for number, name in enumerate(run["taught"][:MAX_GESTURES]):
        if (content := stored.extra(f"{_FOLDER}/{_TAUGHT}/{name}.json")) is None:
            raise InputError(_RUN, f"names the taught gesture {name!r}, whose file is missing")
        (folder / _TAUGHT / f"{number}.json").write_bytes(content)
    recognition = replace(
        given, pose=run["pose"], hands=run["hands"], gestures=run["gestures"],
        model=given.model or (Path(model) if model else None), taught=folder / _TAUGHT,
    )  # fmt: skip
    scene, room_map = folder / _SCENE, folder / _MAP
    return Start(
        recognition, load_config(folder / _CONFIG), tuple(run["objects"]),
        read_scene(scene) if scene.exists() else None, room_map if room_map.exists() else None,
        run["keeps_room"], run["matches_stereo"], run["was_live"],
    )  # fmt: skip
