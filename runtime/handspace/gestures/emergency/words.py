"""The words as gestures. Their classes lie beyond those of the 40 and of taught gestures."""

from handspace.dataset.emergency import WORDS
from handspace.gestures.vocabulary import Gesture, Kind

EMERGENCY_WORDS = tuple(
    Gesture(number, word, Kind.SIGN, (), None, None, f"the Indian Sign Language word {word}")
    for number, word in enumerate(WORDS, start=201)
)
