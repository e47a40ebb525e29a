"""The files of a skeleton data set, from a folder or a zip alike."""

import json
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from handspace.dataset.rows import MAX_TEXT_BYTES, TextFile
from handspace.errors import InputError

MAX_SET_BYTES = 2 << 30
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


def read_members(path: Path, pattern: str) -> Iterator[TextFile]:
    """Files whose path ends like `pattern`, by name, without hidden ones and macOS's litter."""

    def wanted(name: str) -> bool:
        hidden = any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
        return not hidden and (path.resolve() / name.lower()).match(pattern)

    if path.is_dir():
        files = [file for file in path.rglob("*") if wanted(file.relative_to(path).as_posix())]
        refuse_oversize(path, [file.stat().st_size for file in files])
        yield from map(TextFile.read, sorted(files))
        return
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if wanted(member.filename)]
            refuse_oversize(path, [member.file_size for member in members])
            for member in sorted(members, key=lambda member: PurePosixPath(member.filename)):
                with archive.open(member) as stream:
                    content = stream.read(MAX_TEXT_BYTES + 1)
                yield TextFile.decode(path / member.filename, content)
    except ZIP_ERRORS as error:
        raise InputError(path, f"cannot be read as a zip ({error}); get a whole copy") from error


def refuse_oversize(path: Path, sizes: list[int]) -> None:
    if sum(sizes) > MAX_SET_BYTES:
        raise InputError(path, f"holds over {MAX_SET_BYTES >> 30} GB of samples; use a part of it")


def parse_json(file: TextFile) -> Any:
    try:
        return json.loads(file.text)
    except json.JSONDecodeError as error:
        raise InputError(file.path, f"is not valid JSON: {error.msg}", error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise InputError(file.path, "has JSON too deep, or a number too long, to read") from error
