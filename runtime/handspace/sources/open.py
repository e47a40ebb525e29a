"""Opens whatever is at a path: a sequence, an archive, a video or a photo."""

from pathlib import Path

from handspace.dataset import layout
from handspace.dataset.labels import FrameLabel, LabelSpan, label_spans
from handspace.dataset.usage import StageUse
from handspace.errors import InputError
from handspace.frame import Source
from handspace.sources.options import SourceOptions
from handspace.sources.photo import PhotoSource, is_photo
from handspace.sources.sequence import SequenceSource

__all__ = [
    "SourceOptions",
    "is_photo",
    "open_source",
    "read_frame_labels",
    "read_label_spans",
    "read_stage_uses",
]


def open_source(path: Path | str, options: SourceOptions = SourceOptions()) -> Source:  # noqa: B008
    path = Path(path)
    if not (path.is_dir() or path.is_file()):
        raise InputError(path, "is not a plain file" if path.exists() else "no such file or folder")
    if path.is_dir() or layout.is_archive_name(path.name):
        return SequenceSource(path, options)
    if is_photo(path):
        return PhotoSource(path, options)
    if path.suffix.lower() in (".heic", ".heif", ".avif"):  # FFmpeg would show one tile of it
        raise InputError(path, "is in a photo format that is not supported; export it as JPEG")
    from handspace.sources.video import VideoSource  # loading FFmpeg takes a while

    return VideoSource(path, options)


def read_frame_labels(source: Source) -> list[FrameLabel]:
    if not isinstance(source, SequenceSource):
        raise InputError(source.info.name, f"has no labels; only a sequence has {layout.LABELS}")
    if (labels := source.stored.labels()) is None:
        raise InputError(
            source.stored.path, f"has no labels; add {layout.LABELS} with a row a frame"
        )
    return labels


def read_label_spans(source: Source) -> list[LabelSpan]:
    return label_spans(read_frame_labels(source))


def read_stage_uses(source: Source) -> list[StageUse]:
    uses = source.stored.usage(order_matters=True) if isinstance(source, SequenceSource) else None
    if uses is None:
        raise InputError(source.info.name, f"has no {layout.USAGE}: it was not made by `record`")
    return uses
