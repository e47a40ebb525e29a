"""A photo as a source of one frame."""

from collections.abc import Iterator
from pathlib import Path

from handspace.dataset.pictures import PICTURE_SUFFIXES, decode_colour
from handspace.dataset.storage import Folder
from handspace.frame import Frame, SourceInfo
from handspace.sources.lens import Lens
from handspace.sources.options import SourceOptions


def is_photo(path: Path | str) -> bool:
    return Path(path).suffix.lower() in PICTURE_SUFFIXES and not Path(path).is_dir()


class PhotoSource:
    skipped_frames = 0

    def __init__(self, path: Path, options: SourceOptions) -> None:
        rgb = decode_colour(path, Folder(path.parent).read(path.name), upright=True)
        lens = Lens.from_options(options, rgb.shape[1], rgb.shape[0])
        self._rgb = lens.colour(rgb)
        self.info = SourceInfo(path.stem, lens.camera, 30.0, 1, has_depth=False, has_poses=False)

    def __iter__(self) -> Iterator[Frame]:
        yield Frame(0, 0.0, self.info.camera, self._rgb.copy())

    def close(self) -> None:
        pass
