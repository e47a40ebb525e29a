"""What a video model's file says about itself. Importing this is cheap."""

import json
from dataclasses import asdict, dataclass

from handspace.gestures.vocabulary import BY_NUMBER, NO_GESTURE

ARCHITECTURES = ("vgg16-lstm", "c3d-sttm", "resnext101", "c3d-lstm-rsttm")
CLIP_FRAMES = 16
CROP_PX_RANGE = (32, 256)
METADATA_KEY = "handspace.clips"
VERSION = 1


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
        count, rows = len(card.classes), card.transitions
        if not (
            card.classes[:1] == [NO_GESTURE]
            and set(card.classes[1:]) <= set(BY_NUMBER)
            and 0 < card.fps <= 1000
            and card.stride in range(1, CLIP_FRAMES + 1)
            and (rows is None or [len(row) * (min(row) > 0) for row in rows] == [count] * count)
        ):
            raise ValueError("its settings are out of range")
        return card
