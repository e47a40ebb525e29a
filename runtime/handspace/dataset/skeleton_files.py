"""The files of a skeleton data set, from a folder or a zip alike."""

import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

from handspace.dataset.documents import loads_json, parse_document
from handspace.dataset.rows import TextFile, refuse_long_text
from handspace.dataset.zips import ZIP_ERRORS, refuse_oversize
from handspace.errors import InputError

MAX_SET_BYTES = 2 << 30


def read_members(path: Path, pattern: str) -> Iterator[TextFile]:
    """Files whose path ends like `pattern`, by name, without hidden ones and macOS's litter."""
    root = path.resolve().as_posix()

    def wanted(name: str) -> bool:
        hidden = any(part.startswith((".", "__MACOSX")) for part in PurePosixPath(name).parts)
        return not hidden and PurePosixPath(f"{root}/{name}".lower()).match(pattern)

    if path.is_dir():
        files = [file for file in path.rglob("*") if wanted(file.relative_to(path).as_posix())]
        if sum(file.stat().st_size for file in files) > MAX_SET_BYTES:
            raise InputError(path, f"is over the limit of {MAX_SET_BYTES >> 20:,} MB; use a part")
        yield from map(TextFile.read, sorted(files))
        return
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if wanted(member.filename)]
            refuse_oversize(path, members, MAX_SET_BYTES)
            for member in sorted(members, key=lambda member: PurePosixPath(member.filename)):
                refuse_long_text(path / member.filename, member.file_size)
                with archive.open(member) as stream:
                    yield TextFile.decode(path / member.filename, stream.read(member.file_size))
    except ZIP_ERRORS as error:
        raise InputError(path, f"cannot be read as a zip ({error}); get a whole copy") from error


def parse_json(file: TextFile) -> Any:
    return parse_document(file, loads_json, "JSON")
