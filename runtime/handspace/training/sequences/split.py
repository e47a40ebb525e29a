"""Which sequences are trained on, and which are kept for the score."""

from collections.abc import Sequence
from pathlib import Path

from handspace.dataset import layout
from handspace.dataset.splits import Split, read_split, split_file
from handspace.dataset.storage import is_sequence
from handspace.errors import InputError

_FOLDERS_ABOVE = 3
"""A split file may name sequences in the folders below it."""


def divide(paths: Sequence[Path], tests: Sequence[Path] = ()) -> tuple[list[Path], list[Path]]:
    """A sequence that a test split names is for testing, however it was given."""
    given = {sequence.resolve(): sequence for path in paths for sequence in _sequences(path)}
    scored = [sequence for path in tests for sequence in _sequences(path)]
    scored += [sequence for path in paths for sequence in _tests_of_whole_set(path)]
    reserved = set(map(_identity, [*scored, *_tests_around(list(given.values()))]))
    training = [sequence for sequence in given.values() if _identity(sequence) not in reserved]
    if not training:
        raise InputError(paths[0], "gives no sequence to train on; test sequences never are")
    testing: dict[Path, Path] = {}
    for sequence in [*scored, *(each for each in given.values() if each not in training)]:
        testing.setdefault(_identity(sequence), sequence)
    return training, list(testing.values())


def _identity(sequence: Path) -> Path:
    """An archive, the folder unpacked from it and a link to either are one recording."""
    place = sequence.resolve()
    return place.parent / layout.sequence_name(place.name)


def _sequences(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(path, "no such file or folder")
    if path.suffix.lower() == ".txt":
        return read_split(path)
    if not _is_data_set(path):
        return [path]
    return _split(path, "train") or sorted(filter(is_sequence, path.iterdir()))


def _tests_of_whole_set(path: Path) -> list[Path]:
    if _is_data_set(path):
        return _split(path, "test")
    return _split(path.parent, "test") if path == split_file(path.parent, "train") else []


def _tests_around(sequences: Sequence[Path]) -> list[Path]:
    """What the test splits name that lie beside these sequences, or above them."""
    places = [place for each in sequences for place in (each.absolute(), each.resolve())]
    beside = {place.parent for place in places}
    above = {folder for place in places for folder in place.parents[1:_FOLDERS_ABOVE]}
    # A slip in a file beside them could hide a test sequence; one above may be another set's.
    return [
        sequence
        for folder in sorted(beside | above)
        for sequence in _split(folder, "test", keep_missing=folder not in beside)
    ]


def _is_data_set(path: Path) -> bool:
    return path.is_dir() and not is_sequence(path)


def _split(folder: Path, split: Split, keep_missing: bool = False) -> list[Path]:
    path = split_file(folder, split)
    return read_split(path, keep_missing) if path.exists() else []
