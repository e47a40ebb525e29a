"""Labelled clips from sequences, kept in a temporary file so that memory does not limit them."""

import tempfile
from collections.abc import Callable

import numpy as np

from handspace.dataset.labels import Box, FrameLabel
from handspace.frame import Source
from handspace.geometry import Array
from handspace.gestures.clips.card import Card
from handspace.gestures.clips.window import ClipWindow


class Clips:
    """The labels' boxes place the crops, and a clip has the class of its middle frame."""

    def __init__(self, card: Card) -> None:
        self._card = card
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.states: list[int] = []
        """Each stored clip's place in the card's classes."""
        self.sequences: list[list[int]] = []
        """The same for all clips of each sequence, those without hands too."""

    def add(self, source: Source, labels: list[FrameLabel], on_frame: Callable[[], object]) -> None:
        window, times_s = ClipWindow(self._card), np.array([label.time_s for label in labels])
        borders_s = (times_s[:-1] + times_s[1:]) / 2
        self.sequences.append([])
        for frame in source:
            on_frame()
            box = labels[np.searchsorted(borders_s, frame.time_s)].box
            if (clip := window.add(frame, _corners(box))) is None:
                continue
            gesture = labels[np.searchsorted(borders_s, clip.middle_s)].gesture
            if gesture not in self._card.classes:  # a class that only the test sequences have
                continue
            self.sequences[-1].append(self._card.classes.index(gesture))
            if clip.pictures is not None:
                self._file.write(clip.pictures.tobytes())
                self.states.append(self.sequences[-1][-1])

    def pictures(self) -> Array:
        self._file.flush()
        return np.memmap(
            self._file, np.uint8, "r", shape=(len(self.states), *self._card.clip_shape)
        )

    def close(self) -> None:
        self._file.close()


def _corners(box: Box | None) -> Array:
    if box is None:
        return np.empty((0, 2))
    left, top, width, height = box
    return np.array([(left, top), (left + width, top + height)])
