"""Which sequences of a data set are evaluated, and what their results depend on."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from typing import Any, Literal

from handspace.dataset.splits import Split, read_split, split_file
from handspace.dataset.storage import is_sequence
from handspace.errors import InputError
from handspace.files import MODELS
from handspace.pipeline.settings import Recognition
from handspace.sources.options import SourceOptions

_SPLITS: tuple[Split, ...] = ("train", "test")
_MAX_FOLDER_DEPTH = 3


@dataclass(frozen=True)
class Settings:
    recognition: Recognition
    reading: SourceOptions

    def anywhere(self) -> "Settings":
        """For a worker with another working folder, and another user's taught gestures."""
        model, calibration = self.recognition.model, self.reading.calibration
        return Settings(
            replace(self.recognition, model=model and model.resolve(), taught=None),
            replace(self.reading, calibration=calibration and calibration.resolve()),
        )

    def stamp(self) -> dict[str, Any]:
        """Results may share a report only if these agree."""
        recognition, calibration = self.recognition, self.reading.calibration
        return {
            "handspace": metadata.version("handspace"),
            "pose": recognition.pose or "recorded",
            "hands": recognition.hands,
            "model": _digest(recognition.model or MODELS / "hand_shapes.onnx"),
            "calibration": calibration and _digest(calibration),
            "depth_scale": self.reading.depth_scale,
        }


@dataclass(frozen=True)
class Job:
    name: str
    """The sequence's path within the data set."""
    path: Path
    split: str
    """Those whose files list it; empty if none does."""
    size_bytes: int
    state: str
    """Changes whenever one of its files does."""


def plan(folder: Path, split: Split | Literal["all"] | None) -> tuple[str, list[Job]]:
    """The split that is used, by default the test split if there is one, and its jobs by name."""
    if not folder.is_dir():
        raise InputError(folder, "is no folder; name the one that holds the sequences")
    if is_sequence(folder):
        raise InputError(folder, "is one sequence; name the folder that holds the sequences")
    folder = folder.resolve()
    files = {name: split_file(folder, name) for name in _SPLITS}
    listed = {
        name: read_split(file, keep_missing=True) for name, file in files.items() if file.exists()
    }
    split = split or ("test" if "test" in listed else "all")
    if split == "all":
        paths = {*_search(folder), *(path for each in listed.values() for path in each)}
    elif split in listed:
        paths = set(listed[split])
    else:
        raise InputError(files[split], "no such file; write it, or use --split all")
    if not paths:
        raise InputError(folder, "holds no sequence, as a folder or a .tgz; name another folder")
    jobs = []
    for path in paths:
        name = Path(os.path.relpath(path, folder)).as_posix()
        splits = "+".join(each for each in listed if path in listed[each])
        jobs.append(Job(name, path, splits, *_survey(path)))
    return split, sorted(jobs, key=lambda job: job.name)


def _search(folder: Path, depth: int = _MAX_FOLDER_DEPTH) -> Iterator[Path]:
    for path in folder.iterdir():
        if path.name.startswith("."):
            continue
        try:
            # Pictures without their frame list are a broken sequence, which must be reported.
            if is_sequence(path) or (path / "rgb").is_dir():
                yield path
            elif path.is_dir() and depth > 1:
                yield from _search(path, depth - 1)
        except PermissionError:
            yield path


def _survey(path: Path) -> tuple[int, str]:
    files = [path]
    with suppress(OSError):  # the worker says what is wrong with it
        if is_sequence(path):
            files += [Path(top, name) for top, _, names in os.walk(path) for name in names]
    total, digest = 0, hashlib.sha256()
    for file in sorted(filter(os.path.isfile, files)):
        status = file.stat()
        total += status.st_size
        digest.update(ascii((file.name, status.st_size, status.st_mtime_ns)).encode())
    return total, digest.hexdigest()[:16]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
