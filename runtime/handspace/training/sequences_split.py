"""Which sequences are trained on, and which are kept for the score."""

from collections.abc import Sequence
from pathlib import Path

from handspace.dataset.splits import Split, read_split, split_file
from handspace.dataset.storage import is_sequence
from handspace.errors import InputError


def divide(paths: Sequence[Path], tests: Sequence[Path] = ()) -> tuple[list[Path], list[Path]]:
    """A sequence that the test split beside it names is for testing, however it was given."""
    given = {sequence.resolve(): sequence for path in paths for sequence in _sequences(path)}
    testing = {sequence.resolve(): sequence for path in tests for sequence in _sequences(path)}
    folders = {path if path.is_dir() and not is_sequence(path) else path.parent for path in paths}
    for folder in sorted(folders | {sequence.parent for sequence in given.values()}):
        named = _split(folder, "test")
        whole = any(path == folder or path == split_file(folder, "train") for path in paths)
        testing |= {s.resolve(): s for s in named if whole or s.resolve() in given}
    training = [sequence for place, sequence in given.items() if place not in testing]
    if not training:
        raise InputError(paths[0], "gives no sequence to train on; test sequences never are")
    return training, list(testing.values())


def _split(folder: Path, split: Split) -> list[Path]:
    path = split_file(folder, split)
    return read_split(path) if path.exists() else []


def _sequences(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(path, "no such file or folder")
    if path.suffix.lower() == ".txt":
        return read_split(path)
    if not path.is_dir() or is_sequence(path):
        return [path]
    return _split(path, "train") or sorted(filter(is_sequence, path.iterdir()))
