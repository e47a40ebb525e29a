"""Detection in many files, side by side."""

import threading
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError, Future
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from tqdm import tqdm

from handspace.ahead import MAX_THREADS, started_ahead
from handspace.pipeline.detection import Detection, detect
from handspace.pipeline.settings import Recognition
from handspace.sources.open import open_source
from handspace.sources.options import SourceOptions


def start_detections(
    paths: Iterable[Path], settings: Recognition, options: SourceOptions
) -> Generator[Future[Detection], None, None]:
    """One for each path, in order. Closing this ends those that are under way."""
    unwanted = threading.Event()
    options = replace(options, read_poses=settings.pose != "track")
    jobs = (partial(_detect_in, path, settings, options, unwanted) for path in paths)
    # MediaPipe works on threads of its own, whose time could not be told apart by file.
    threads = 1 if settings.hands == "mediapipe" else MAX_THREADS
    with closing(started_ahead(jobs, "detect", threads)) as started:
        try:
            for detection in started:  # noqa: UP028 - `yield from` would wait for them first
                yield detection
        finally:
            unwanted.set()


def _detect_in(
    path: Path, settings: Recognition, options: SourceOptions, unwanted: threading.Event
) -> Detection:
    def on_frame() -> None:
        if unwanted.is_set():
            raise CancelledError
        bar.update()

    with (
        closing(open_source(path, options)) as source,
        tqdm(
            total=source.info.frame_count, unit=" frames", disable=None, leave=False, delay=1
        ) as bar,
    ):
        return detect(source, settings, on_frame)
