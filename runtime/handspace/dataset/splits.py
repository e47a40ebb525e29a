"""The lists beside a data set's sequences that say which are for training and which for testing."""

import re
from pathlib import Path, PureWindowsPath
from typing import Literal

from handspace.dataset import layout
from handspace.dataset.rows import Row, TextFile, read_rows
from handspace.dataset.storage import Folder, is_sequence
from handspace.errors import InputError

Split = Literal["train", "test"]
_HEADING = re.compile(
    r"(seq(uence)?|file|folder|directory|recording|video)s?(_?(name|path|id))?|name|path", re.I
)


def split_file(data_set: Path, split: Split) -> Path:
    name = f"{split}_handgesture.txt"
    return Folder(data_set).find(name) or data_set / name


def read_split(path: Path, keep_missing: bool = False) -> list[Path]:
    """The sequences that a split file names, each once. A missing one is an error unless kept."""
    folder = Folder(path.parent)
    sequences: dict[Path, None] = {}
    missing: list[Row] = []
    for row in read_rows(TextFile.read(path)):
        if found := _find(folder, row):
            sequences[found] = None
        elif not sequences and _is_header(row):
            missing.clear()  # they were its title
        elif not row.is_summary:
            missing.append(row)
    for row in missing:
        if not keep_missing:
            raise row.error(f"there is no sequence {row.text(0, 1)!r} beside this file")
        sequences[path.parent / row.fields[0]] = None
    if not sequences:
        raise InputError(path, "lists no sequences; give one a row")
    return list(sequences)


def _is_header(row: Row) -> bool:
    """`sequence 1` is a name, and `sequence frames` is not."""
    return bool(_HEADING.fullmatch(row.fields[0])) and not re.search(r"\d", "".join(row.fields))


def _find(folder: Folder, row: Row) -> Path | None:
    """The name may have spaces, lack its archive suffix, or be a path on another machine."""
    for count in range(len(row.fields), 0, -1):
        name = " ".join(row.fields[:count])
        for place in (name, layout.sequence_name(PureWindowsPath(name).name)):
            for suffix in ("", *layout.ARCHIVE_SUFFIXES):
                if (found := folder.find(place + suffix)) and is_sequence(found):
                    return found
    return None


def add_to_split(sequence: Path, split: Split) -> None:
    """Lists a sequence in the split file beside it. It is never listed in both."""
    if '"' in sequence.name or not sequence.name.isprintable():
        raise InputError(sequence, "cannot be listed under this name; use a plainer one")
    entry = f'"{sequence.name}"' if re.search(r"[\s,;#]", sequence.name) else sequence.name
    path = split_file(sequence.parent, split)
    other = split_file(sequence.parent, "test" if split == "train" else "train")
    if _lists(other, sequence):
        raise InputError(other, f"already lists {sequence.name}; remove it there first")
    if not _lists(path, sequence):
        unfinished = path.exists() and path.read_bytes()[-1:] not in (b"", b"\n")
        with path.open("a", encoding="utf-8") as file:
            file.write("\n" * unfinished + entry + "\n")


def _lists(path: Path, sequence: Path) -> bool:
    rows = read_rows(TextFile.read(path)) if path.exists() else ()
    return any(_find(Folder(path.parent), row) == sequence for row in rows)
