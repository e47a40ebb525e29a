"""Labelled skeleton recordings in any format, and the joint sets to take from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from handspace.geometry import Array

PALM, THUMB, INDEX, MIDDLE, RING, LITTLE = range(6)
ALL_JOINTS = "all"
JOINT_SETS = {
    "1(P)": (PALM,),
    "2(P+I)": (PALM, INDEX),
    "2(T+I)": (THUMB, INDEX),
    "2(I+M)": (INDEX, MIDDLE),
    "3(P+I+M)": (PALM, INDEX, MIDDLE),
    "3(T+I+M)": (THUMB, INDEX, MIDDLE),
    "5(AF)": (THUMB, INDEX, MIDDLE, RING, LITTLE),
    "6(P+AF)": (PALM, THUMB, INDEX, MIDDLE, RING, LITTLE),
}
PALM_AND_TIPS_OF_21 = (0, 4, 8, 12, 16, 20)
"""Both in MediaPipe's order, where the wrist stands for the palm, and in Jackknife-LM's."""


@dataclass(frozen=True, eq=False)
class Sample:
    name: str
    label: str
    person: str
    frames: Array
    """Frames x joints x 3. It may be empty or hold NaN: recognizers refuse such samples."""


@dataclass(frozen=True, eq=False)
class SkeletonSet:
    path: Path
    samples: Sequence[Sample]
    palm_and_tips: tuple[int, ...]
    """Their places among one hand's joints."""
    hands: int = 1
    test_person: str | None = None
    """Where the set prescribes whose samples are the candidates."""

    @property
    def labels(self) -> list[str]:
        return sorted({sample.label for sample in self.samples})

    @property
    def people(self) -> list[str]:
        return sorted({sample.person for sample in self.samples})

    def frames_of(self, joint_set: str) -> list[Array]:
        """Each sample's frames, with only that set's joints of each hand."""
        if joint_set == ALL_JOINTS:
            return [sample.frames for sample in self.samples]
        per_hand = self.samples[0].frames.shape[1] // self.hands
        joints = [
            hand * per_hand + self.palm_and_tips[part]
            for hand in range(self.hands)
            for part in JOINT_SETS[joint_set]
        ]
        return [sample.frames.take(joints, axis=1) for sample in self.samples]
