"""Glances at signers, and at hands that sign no word."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from handspace.dataset.storage import is_sequence
from handspace.errors import InputError
from handspace.frame import Source
from handspace.gestures.emergency.features import Glance
from handspace.gestures.emergency.looks import LOOK_EVERY_S
from handspace.gestures.emergency.reader import MOST_LOOKS
from handspace.gestures.emergency.spotter import Glancer
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import is_photo, open_source
from handspace.training.emergency.backdrops import Backdrop

Footage = list[Glance | None]
_PHOTOS_A_FOLDER = 80
_SCRIPTS = (("all", None), ("1,2,3,4,5,6,7,8", None), ("1,2,3,4,9,10,11,12", None), ("idle", 20))


def watch(source: Path | Source, backdrop: Backdrop | None = None) -> Footage:
    cv2.setNumThreads(1)  # the pictures are too small to gain from threads
    glancer, footage = Glancer(), []
    opened = open_source(source) if isinstance(source, Path) else source
    with closing(opened), threadpool_limits(1):
        for frame in opened:
            rgb = backdrop.behind(frame.rgb) if backdrop else frame.rgb
            footage += glancer.step(frame.time_s, rgb)
    return footage


def wordless(paths: Sequence[Path], rng: np.random.Generator) -> Iterator[Footage]:
    """From videos, sequences and folders of photos, and then from simulated wearers."""
    for path in paths:
        if path.is_dir() and not is_sequence(path):
            yield from _slide_shows(path, rng)
        else:
            yield watch(path)
    scripts = tqdm(_SCRIPTS, "simulating", disable=None, leave=False)
    for seed, (script, seconds) in enumerate(scripts, start=1):
        yield watch(SimulatedSource.of(Wearer(seed, script, seconds), (456, 256), 1 / LOOK_EVERY_S))


def _slide_shows(folder: Path, rng: np.random.Generator) -> Iterator[Footage]:
    """One photo and then another, as of a hand that changes its shape."""
    if not (photos := sorted(filter(is_photo, folder.rglob("*")))):
        raise InputError(folder, "holds no photo; name a folder of photos, a video or a sequence")
    chosen = photos[:: max(len(photos) // _PHOTOS_A_FOLDER, 1)]
    glances = [glance for photo in chosen for glance in watch(photo) if glance]
    for place, glance in enumerate(glances):
        other, held = glances[(place + rng.integers(-8, 9)) % len(glances)], rng.integers(3, 9)
        yield [glance if look < held else other for look in range(MOST_LOOKS - 1)]
