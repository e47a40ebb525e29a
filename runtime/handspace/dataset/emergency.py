"""Adithya and Rajesh's videos of eight emergency words in Indian Sign Language."""

import re
from dataclasses import dataclass
from pathlib import Path

from handspace.errors import InputError

WORDS = ("accident", "call", "doctor", "help", "hot", "lose", "pain", "thief")
_NAME = re.compile(r"([a-z]+)(_crop)?_?(\d{1,9})_(\d{1,9})\.(avi|mp4)", re.I | re.A)
_FORM = "<word>_<person>_<take>.avi"


@dataclass(frozen=True, order=True)
class Take:
    word: str
    person: int
    number: int
    path: Path


def read_takes(folder: Path) -> list[Take]:
    """The raw videos if there are any, or else the cropped ones: both show the same takes."""
    if not folder.is_dir():
        raise InputError(folder, "is no folder; name the one that holds Raw_Data or Cropped_Data")
    raw: list[Take] = []
    cropped: list[Take] = []
    for path in (path for pattern in ("*", "*/*", "*/*/*") for path in folder.glob(pattern)):
        if path.suffix.lower() not in (".avi", ".mp4") or path.name.startswith("."):
            continue
        if not (name := _NAME.fullmatch(path.name)):
            raise InputError(path, f"is not named {_FORM}; rename it, or move it away")
        if (word := name[1].lower()) not in WORDS:
            raise InputError(path, f"{word!r} is none of {', '.join(WORDS)}; rename the file")
        (cropped if name[2] else raw).append(Take(word, int(name[3]), int(name[4]), path))
    if not (takes := sorted(raw or cropped)):
        raise InputError(folder, f"holds no video named Raw_Data/<word>_Raw/{_FORM}")
    return takes
