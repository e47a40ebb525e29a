"""Writes a VOEDH sequence, losslessly, so that it opens wherever the writing stops."""

import shutil
import tarfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Self

import numpy as np

from handspace.dataset import layout, trajectory
from handspace.dataset.associations import FrameFiles, association_row
from handspace.dataset.calibration import calibration_yaml
from handspace.dataset.labels import Box, FrameLabel, LabelSpan, label_row, relabelled
from handspace.dataset.layout import LabelOrigin, Manifest
from handspace.dataset.pictures import MILLIMETRES, depth_to_units
from handspace.dataset.png import encode_png
from handspace.dataset.storage import is_sequence
from handspace.errors import InputError
from handspace.files import refuse_overwrite, replacing
from handspace.frame import ZED_MINI_BASELINE_M, Frame
from handspace.geometry import Camera, unit


class SequenceWriter:
    """A path that ends in .tgz is written as the folder NAME.unpacked, and packed on closing.

    `force` replaces a sequence that is already there, and never anything else.
    """

    def __init__(
        self,
        path: Path,
        camera: Camera,
        fps: float,
        label_origin: LabelOrigin | None = None,
        *,
        baseline_m: float = ZED_MINI_BASELINE_M,
        depth_units_per_metre: float = MILLIMETRES,
        force: bool = False,
    ) -> None:
        self.path, self.name = path, layout.sequence_name(path.resolve().name)
        packed = layout.is_archive_name(path.name)
        self.folder = path.with_name(f"{self.name}.unpacked") if packed else path
        self.frames = 0
        self._camera, self._units = camera, depth_units_per_metre
        self._last_time_s = -np.inf
        self._tables: dict[str, BinaryIO] = {}
        self._force, self._closed = force, False
        _make_room({path, self.folder}, force)
        for pictures in ("rgb", "depth"):
            (self.folder / pictures).mkdir(parents=True)
        settings = calibration_yaml(camera, fps, depth_units_per_metre, baseline_m)
        (self.folder / layout.CALIBRATION).write_bytes(settings.encode())
        self._write_manifest(Manifest(label_origin, has_depth=False, complete=False))
        for name in (layout.ASSOCIATIONS, layout.LABELS):
            self.append(name, "")
        self.append(layout.POSES, trajectory.HEADER)

    def write(self, frame: Frame, gesture: int = 0, box: Box | None = None) -> None:
        """Adds a frame and its label, through the four steps below."""
        self.admit(frame)
        self.write_pictures(frame)
        self.list_frame(frame)
        self.write_label(FrameLabel(frame.time_s, box, gesture))

    def admit(self, frame: Frame) -> None:
        time_s = round(frame.time_s, 6)
        if time_s <= self._last_time_s or frame.camera != self._camera:
            raise ValueError("a sequence's frames have one camera, and times that rise")
        self._last_time_s = time_s
        self._note(frame)

    def write_pictures(self, frame: Frame) -> int:
        """The slow step, which several threads may take at once. Returns the bytes written."""
        if frame.depth_m is None:
            depth = np.zeros(frame.rgb.shape[:2], np.uint16)
        else:
            depth = depth_to_units(frame.depth_m, self._units)
        files = _files(frame)
        pictures = {files.colour: encode_png(frame.rgb), files.depth: encode_png(depth)}
        try:
            return sum((self.folder / str(name)).write_bytes(png) for name, png in pictures.items())
        except OSError:
            for name in pictures:
                (self.folder / str(name)).unlink(missing_ok=True)
            raise

    def list_frame(self, frame: Frame) -> None:
        """After its pictures, so that every listed frame is whole."""
        self.append(layout.POSES, trajectory.pose_row(frame.time_s, frame.world_from_camera))
        self.append(layout.ASSOCIATIONS, association_row(_files(frame)))
        self.frames += 1

    def write_label(self, label: FrameLabel) -> None:
        self.append(layout.LABELS, label_row(self.name, label))

    def relabel(self, span: LabelSpan) -> None:
        """Gives a class to frames whose labels are written: a gesture is known only afterwards."""
        path = self.folder / layout.LABELS
        rows = relabelled(path.read_bytes(), span)
        with replacing(path) as scratch:
            scratch.write_bytes(rows)
            if table := self._tables.pop(layout.LABELS, None):
                table.close()

    def append(self, name: str, rows: str) -> None:
        """Adds rows to a text file of the sequence: all of them or, on a full disk, none."""
        if name not in self._tables:
            self._tables[name] = (self.folder / name).open("ab", buffering=0)
        table, content, written = self._tables[name], rows.encode(errors="replace"), 0
        try:
            while written < len(content):
                written += table.write(content[written:])
        except OSError:
            table.truncate(table.tell() - written)
            raise

    def _note(self, frame: Frame) -> None:
        known = self._manifest
        up = known.up_in_world
        if up is None and frame.up_in_world is not None:
            up = tuple(unit(frame.up_in_world).tolist())
        has_depth = known.has_depth or frame.depth_m is not None
        manifest = replace(known, up_in_world=up, has_depth=has_depth, faces_user=frame.faces_user)
        if manifest != known:
            self._write_manifest(manifest)

    def _write_manifest(self, manifest: Manifest) -> None:
        with replacing(self.folder / layout.MANIFEST) as scratch:
            scratch.write_bytes(manifest.to_json().encode())
        self._manifest = manifest

    def close(self, pack: bool = True) -> None:
        """Finishes the sequence. If packing fails, the folder stays."""
        if self._closed:
            return
        self._closed = True
        for table in self._tables.values():
            table.close()
        if not self.frames:
            self._discard()
            return
        with suppress(OSError):  # on a full disk it stays marked incomplete, and opens
            self._write_manifest(replace(self._manifest, complete=True))
        if pack and self.folder != self.path:
            self._pack()

    def _discard(self) -> None:
        """A run that never got a frame should not use up its name."""
        for name in (*self._tables, layout.CALIBRATION, layout.MANIFEST):
            (self.folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in (self.folder / "rgb", self.folder / "depth", self.folder):
                folder.rmdir()

    def _pack(self) -> None:
        refuse_overwrite(self.path, self._force)
        with replacing(self.path) as scratch:
            plain = self.path.suffix.lower() == ".tar"
            # The pictures are compressed already, so gzip only stores them.
            level = {} if plain else {"compresslevel": 0}
            with tarfile.open(scratch, "w" if plain else "w:gz", **level) as archive:  # type: ignore[call-overload]
                archive.add(self.folder, self.name, filter=_anonymous)
        shutil.rmtree(self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _files(frame: Frame) -> FrameFiles:
    return FrameFiles(frame.time_s, f"rgb/{frame.time_s:.6f}.png", f"depth/{frame.time_s:.6f}.png")


def _anonymous(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid, entry.gid, entry.uname, entry.gname = 0, 0, "", ""
    return entry


def _make_room(paths: set[Path], force: bool) -> None:
    taken = [path for path in paths if path.is_file() or (path.is_dir() and any(path.iterdir()))]
    for path in taken:
        if not force or not is_sequence(path):
            raise InputError(path, "already exists; choose another name")
    for path in taken:
        if path.is_dir():
            for child in list(path.iterdir()):  # the folder may be a link, or the current one
                if child.is_dir() and not child.is_symlink():
                    shutil.rmtree(child)
                else:
                    child.unlink()
