"""What a video model's file says about itself. Importing this is cheap."""

import json
from dataclasses import asdict, dataclass

from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE

ARCHITECTURES = ("vgg16-lstm", "c3d-sttm", "resnext101", "c3d-lstm-rsttm")
CLIP_FRAMES = 16
CROP_PX_RANGE = (32, 256)
METADATA_KEY = "handspace.clips"
VERSION = 1
_MOST_FPS = 1000


@dataclass(frozen=True)
class Card:
    architecture: str
    classes: list[int]
    """The class of each score. The first is NO_GESTURE."""
    with_depth: bool
    crop_px: int
    fps: float
    """A clip's frames are taken at this rate, whatever the camera's."""
    stride: int
    """From one clip to the next, in those frames."""
    transitions: list[list[float]] | None = None
    """The STTM: for each class, the chances of the next clip's."""

    @property
    def clip_shape(self) -> tuple[int, int, int, int]:
        return CLIP_FRAMES, self.crop_px, self.crop_px, 3 + self.with_depth

    def to_json(self) -> str:
        return json.dumps({"version": VERSION, **asdict(self)})

    @classmethod
    def from_json(cls, text: str) -> "Card":
        fields = dict(json.loads(text))
        if fields.pop("version") > VERSION:
            raise ValueError("it needs a newer Handspace")
        card = cls(**fields)
        if not card._is_in_range():
            raise ValueError("its settings are out of range")
        return card

    def _is_in_range(self) -> bool:
        count, rows = len(self.classes), self.transitions
        return (
            self.classes[:1] == [NO_GESTURE]
            and set(self.classes[1:]) <= set(BY_NUMBER)
            and CROP_PX_RANGE[0] <= self.crop_px <= CROP_PX_RANGE[1]
            and 0 < self.fps <= _MOST_FPS
            and 1 <= self.stride <= CLIP_FRAMES
            and (rows is None or [len(row) for row in rows] == [count] * count)
            and all(0 < chance <= 1 for row in rows or () for chance in row)
        )
