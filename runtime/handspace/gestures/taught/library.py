"""Taught gestures and their files: one JSON file a gesture, in a folder."""

import json
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from handspace.dataset.documents import MAX_DOCUMENT_KB, loads_json, read_document
from handspace.errors import HandspaceError, InputError
from handspace.files import replacing
from handspace.geometry import Array
from handspace.gestures.vocabulary import BY_NAME
from handspace.hands.hand import Side, palm_size

FORMAT, VERSION = "handspace taught gesture", 1
FPS = 30
JOINTS = 21
MAX_EXAMPLES, MAX_GESTURES = 3, 64
LONGEST_S = 12.0
LEAST_MOTION_M = 0.02
_SUFFIX = ".json"
_PALM_M = (0.01, 1.0)
_FURTHEST_M = 100.0


@dataclass(frozen=True, eq=False)
class Sample:
    """One performance."""

    frames: Array
    """Frames at `FPS` x joints x 3, in metres and the wearer's axes. A still pose has one."""
    sides: tuple[Side, ...]
    """Of each hand, from the wearer's left to their right."""

    @property
    def extent_m(self) -> float:
        """The diagonal of the box round the path of the joint that goes furthest."""
        return float(np.linalg.norm(np.ptp(self.frames, axis=0), axis=1).max())


@dataclass(frozen=True, eq=False)
class TaughtGesture:
    name: str
    command: str | None
    samples: tuple[Sample, ...]

    @property
    def examples(self) -> tuple[Array, ...]:
        return tuple(sample.frames for sample in self.samples)

    @property
    def hands(self) -> int:
        return len(self.samples[0].sides)

    @property
    def still(self) -> bool:
        return len(self.samples[0].frames) == 1

    @property
    def how(self) -> str:
        return f"{('one hand', 'two hands')[self.hands - 1]}, {'still' if self.still else 'moving'}"


def as_word(typed: object) -> str:
    """The name of a gesture or a command, in lower case and with underscores."""
    word = re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", str(typed)).strip().lower())
    if not (isinstance(typed, str) and re.fullmatch(r"\w{1,40}", word)):
        raise HandspaceError(f"{typed!r} will not do as a name; use up to 40 letters and digits")
    return word


def clean_name(typed: object) -> str:
    if (name := as_word(typed)) in BY_NAME:
        raise HandspaceError(f"{name} is the name of a built-in gesture; choose another")
    return name


def file_for(folder: Path, name: str) -> Path:
    """Where that gesture is, or else where it would go."""
    if named := [path for path in _files(folder) if _name_in(path) == name]:
        return named[0]
    if other := _name_in(path := folder / (name + _SUFFIX)):
        raise InputError(path, f"holds the gesture {other}; rename the file to {other}{_SUFFIX}")
    return path


def is_taught(path: Path) -> bool:
    """Whether this is a taught gesture's file, or a folder of them."""
    for file in _files(path)[:1]:
        with file.open("rb") as opened:  # a damaged one counts, so that its fault gets named
            return FORMAT.encode() in opened.read(1000 * MAX_DOCUMENT_KB["JSON"]).lower()
    return False


def read_taught(path: Path | None, but: Path | None = None) -> list[TaughtGesture]:
    """From a file or a folder, by name. A folder that does not exist holds none."""
    files = [file for file in _files(path) if file != but] if path else []
    if len(files) > MAX_GESTURES:
        raise InputError(str(path), f"holds over {MAX_GESTURES} gestures; remove some")
    gestures: dict[str, TaughtGesture] = {}
    for file in files:
        gesture = read_gesture(file)
        if gestures.setdefault(gesture.name, gesture) is not gesture:
            raise InputError(file, f"is a second gesture called {gesture.name}; remove one")
    return [gestures[name] for name in sorted(gestures)]


def read_gesture(path: Path) -> TaughtGesture:
    document = read_document(path, loads_json, "JSON")
    if not isinstance(document, dict) or str(document.get("format")).lower() != FORMAT:
        raise InputError(path, "is not a gesture from `handspace teach`; move it elsewhere")
    try:
        if int(document["version"]) > VERSION:
            raise InputError(path, "was made by a newer Handspace; upgrade to use it")
        return _gesture(document)
    except InputError:
        raise
    except (HandspaceError, KeyError, TypeError, ValueError, OverflowError) as error:
        problem = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(path, f"is damaged ({problem}); remove it, or teach it again") from error


def write_gesture(path: Path, gesture: TaughtGesture) -> None:
    document = {
        "format": FORMAT,
        "version": VERSION,
        "name": gesture.name,
        "command": gesture.command,
        "examples": [
            {"sides": sample.sides, "joints_m": sample.frames.astype(float).round(4).tolist()}
            for sample in gesture.samples
        ],
    }
    with replacing(path) as scratch:
        scratch.write_text(json.dumps(document, ensure_ascii=False) + "\n", encoding="utf-8")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.exists() else []
    return sorted(
        file
        for file in path.iterdir()
        if file.suffix.lower() == _SUFFIX and file.is_file() and not file.name.startswith(".")
    )


def _name_in(path: Path) -> str | None:
    try:
        return read_gesture(path).name
    except InputError:  # a damaged file must not stop anyone from removing or replacing it
        return None


def _gesture(document: dict[str, Any]) -> TaughtGesture:
    samples = tuple(map(_sample, document["examples"]))
    if not 1 <= len(samples) <= MAX_EXAMPLES:
        raise ValueError(f"it has {len(samples)} examples, not 1 to {MAX_EXAMPLES}")
    if len({(len(sample.sides), len(sample.frames) == 1) for sample in samples}) > 1:
        raise ValueError("its examples differ in their hands, or in whether they move")
    command = document.get("command")
    return TaughtGesture(
        clean_name(document["name"]), as_word(command) if command else None, samples
    )


def _sample(example: dict[str, Any]) -> Sample:
    sides = tuple(Side(str(side).lower()) for side in example["sides"])
    sample = Sample(np.array(example["joints_m"], float), sides)
    frames, hands = sample.frames, len(sample.sides)
    if not frames.size:
        raise ValueError("an example is empty")
    if hands not in (1, 2) or frames.shape[1:] != (JOINTS * hands, 3):
        raise ValueError(f"a frame is not {JOINTS} points for each of one or two hands")
    if len(frames) > (LONGEST_S + 1) * FPS:
        raise ValueError(f"an example is longer than {LONGEST_S:.0f} s")
    if not (np.abs(frames) < _FURTHEST_M).all():
        raise ValueError("a coordinate is NaN, infinite or absurdly large")
    if not all(_PALM_M[0] < palm_size(hand) < _PALM_M[1] for hand in np.split(frames[0], hands)):
        raise ValueError("its hand is not the size of one in metres")
    if len(frames) > 1 and sample.extent_m < LEAST_MOTION_M / 2:
        raise ValueError("a moving example is frozen")
    return sample
