"""A sequence's files, in a folder or an archive, found whatever their letter case."""

import posixpath
import shutil
import tarfile
import tempfile
import threading
import unicodedata
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from gzip import BadGzipFile
from lzma import LZMAError
from pathlib import Path

from tqdm import tqdm

from handspace.dataset import layout
from handspace.dataset.rows import TextFile
from handspace.errors import InputError

MAX_FILE_BYTES = 256 << 20
MAX_ARCHIVE_BYTES = 256 << 30
MAX_ARCHIVE_ENTRIES = 1_000_000
# Pictures are compressed already; only blank ones, stored raw, come anywhere near this.
MAX_ARCHIVE_RATIO = 100
_RATIO_FREE_BYTES = 512 << 20
_FREE_ENTRIES, _LEAST_ENTRY_BYTES = 50_000, 50
_MAX_TAR_HEADER_BYTES = 1 << 20
_FRAME_LISTS = (*layout.ASSOCIATION_NAMES, layout.TUM_COLOUR_LIST)
_NO_FRAME_LIST = f"is not a sequence: it has no {layout.ASSOCIATIONS} or {layout.TUM_COLOUR_LIST}"


def folded(name: str) -> str:
    """What two spellings of one name have in common across Linux, macOS and Windows."""
    return posixpath.normpath(unicodedata.normalize("NFC", name).casefold().replace("\\", "/"))


class Storage(ABC):
    path: Path
    """The folder, or the archive and its top folder."""

    @abstractmethod
    def size(self, name: str) -> int | None:
        """None where there is no such file."""

    @abstractmethod
    def _read(self, name: str) -> bytes: ...

    @abstractmethod
    def close(self) -> None: ...

    def read(self, name: str) -> bytes:
        if (size := self.size(name)) is None:
            raise InputError(self.path / name, "no such file")
        if size > MAX_FILE_BYTES:
            raise InputError(self.path / name, f"is over the limit of {MAX_FILE_BYTES >> 20} MB")
        try:
            return self._read(name)
        except OSError as error:
            raise InputError(self.path / name, f"cannot be read: {error.strerror}") from None

    def text(self, *names: str) -> TextFile | None:
        """The first of these files that exists."""
        for name in names:
            if self.size(name) is not None:
                return TextFile.decode(self.path / name, self.read(name))
        return None


class Folder(Storage):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._listings: dict[Path, dict[str, str]] = {}

    def find(self, name: str) -> Path | None:
        """The file or folder, however this system spells it."""
        relative = Path(name.replace("\\", "/"))
        try:
            if (exact := self.path / relative).exists():
                return exact
            place = self.path
            for part in relative.parts:
                if place not in self._listings:
                    self._listings[place] = {folded(e.name): e.name for e in place.iterdir()}
                place = place / self._listings[place][folded(part)]
        except (KeyError, OSError):
            return None
        return place

    def size(self, name: str) -> int | None:
        found = self.find(name)
        return found.stat().st_size if found and found.is_file() else None

    def _read(self, name: str) -> bytes:
        return (self.find(name) or self.path / name).read_bytes()

    def close(self) -> None:
        self._listings.clear()


class Archive(Storage):
    """Unpacks into one nameless scratch file, since gzip cannot seek.

    No entry's name ever reaches the file system, and the scratch file goes with the process.
    """

    def __init__(self, path: Path) -> None:
        self._scratch = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = threading.Lock()
        self._places: dict[str, tuple[int, int]] = {}
        try:
            self._unpack(path)
            self._top = _top_folder(path, self._places)
        except BaseException:
            self.close()
            raise
        self.path = path / self._top

    def _unpack(self, path: Path) -> None:
        try:
            with tarfile.open(path, tarinfo=_BoundedHeader) as archive:
                self._copy_entries(path, archive)
                # gzip checks its checksum only at the very end, past tar's padding.
                archive.fileobj.read(_MAX_TAR_HEADER_BYTES)
        except (tarfile.TarError, BadGzipFile, LZMAError, zlib.error, EOFError, ValueError):
            raise InputError(
                path, "is cut short, damaged or not a tar archive; copy or pack it again"
            ) from None

    def _copy_entries(self, path: Path, archive: tarfile.TarFile) -> None:
        packed_bytes = path.stat().st_size
        limit = min(MAX_ARCHIVE_BYTES, max(_RATIO_FREE_BYTES, MAX_ARCHIVE_RATIO * packed_bytes))
        entries = min(MAX_ARCHIVE_ENTRIES, max(_FREE_ENTRIES, packed_bytes // _LEAST_ENTRY_BYTES))
        room = shutil.disk_usage(tempfile.gettempdir()).free
        with tqdm(
            desc="unpacking", total=packed_bytes, unit="B", unit_scale=True, delay=1, leave=False,
            disable=None,
        ) as progress:  # fmt: skip
            for count, entry in enumerate(iter(archive.next, None)):
                end = max(entry.offset_data, self._scratch.tell()) + entry.size
                if count >= entries or end > limit:
                    raise InputError(
                        path,
                        f"unpacks past the limit of {limit >> 20} MB or {entries:,} files for its"
                        " size; if you trust it, unpack it and open the folder",
                    )
                if end > room:
                    raise InputError(path, "is too large for the temporary folder; set TMPDIR")
                self._keep(archive, entry)
                archive.members.clear()  # type: ignore[attr-defined]
                progress.update(entry.size)

    def _keep(self, archive: tarfile.TarFile, entry: tarfile.TarInfo) -> None:
        name = folded(entry.name)
        if entry.isfile() and (content := archive.extractfile(entry)):
            self._places[name] = self._scratch.tell(), entry.size
            shutil.copyfileobj(content, self._scratch, 1 << 20)
        elif entry.islnk() and folded(entry.linkname) in self._places:
            self._places[name] = self._places[folded(entry.linkname)]

    def _place(self, name: str) -> tuple[int, int] | None:
        return self._places.get(folded(posixpath.join(self._top, name)))

    def size(self, name: str) -> int | None:
        return place[1] if (place := self._place(name)) else None

    def _read(self, name: str) -> bytes:
        offset, size = self._place(name) or (0, 0)
        with self._lock:
            self._scratch.seek(offset)
            return self._scratch.read(size)

    def close(self) -> None:
        self._scratch.close()


class _BoundedHeader(tarfile.TarInfo):
    """tarfile reads a long name or extended header into memory, whatever size it claims."""

    def _proc_member(self, archive: tarfile.TarFile) -> tarfile.TarInfo:
        if self.size < 0 or (not self.isfile() and self.size > _MAX_TAR_HEADER_BYTES):
            raise tarfile.TarError("oversized header")
        return super()._proc_member(archive)  # type: ignore[misc]


def _top_folder(path: Path, names: Iterable[str]) -> str:
    tops = {top for top, name in map(posixpath.split, names) if name in _FRAME_LISTS}
    if not tops:
        raise InputError(path, _NO_FRAME_LIST)
    if len(tops) > 1 and "" not in tops:
        raise InputError(path, f"holds {len(tops)} sequences; unpack it and name one of them")
    return min(tops)


def is_sequence(path: Path) -> bool:
    """Whether this is a sequence's folder, or is named like an archive."""
    if path.is_dir():
        folder = Folder(path)
        return any(folder.size(name) is not None for name in _FRAME_LISTS)
    return path.is_file() and layout.is_archive_name(path.name)


def open_storage(path: Path) -> Storage:
    if not path.is_dir():
        return Archive(path)
    if not is_sequence(path):
        inside = next((child for child in sorted(path.iterdir()) if is_sequence(child)), None)
        raise InputError(path, _NO_FRAME_LIST + (f"; name one, such as {inside}" if inside else ""))
    return Folder(path)
