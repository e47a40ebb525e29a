"""Recognizers that learn a gesture from a few examples, with no training run."""

from collections.abc import Callable

from handspace.gestures.templates.clouds import DollarF, DollarP3Plus, DollarP3PlusX
from handspace.gestures.templates.handspace import HandspaceRecognizer
from handspace.gestures.templates.jackknife import Jackknife
from handspace.gestures.templates.lockstep import PennyPincher3D, ThreeCent
from handspace.gestures.templates.recognizer import Match, Recognizer, Refusal, UnusableSampleError

PUBLISHED: dict[str, Callable[[int], Recognizer]] = {
    "$P3+": DollarP3Plus,
    "$P3+X": DollarP3PlusX,
    "$F": DollarF,
    "PennyPincher3D": PennyPincher3D,
    "3cent": ThreeCent,
    "Jackknife": Jackknife,
}
"""The six of Ousmer et al. (HCII 2022), each made from its point count."""

__all__ = [
    "PUBLISHED",
    "HandspaceRecognizer",
    "Match",
    "Recognizer",
    "Refusal",
    "UnusableSampleError",
]
