"""Decides when a word has been signed. It says each once."""

from collections import deque

from handspace.gestures.emergency.features import Glance
from handspace.gestures.emergency.model import Guess, WordModel
from handspace.gestures.events import GestureEvent
from handspace.gestures.verdicts import Verdicts

FEWEST_LOOKS, MOST_LOOKS = 8, 12
_FEWEST_AT_THE_END = 5
_GONE_LOOKS = 3
_CLEAR_LEAD = 0.7
_PATIENCE_LOOKS = 5


class WordReader:
    """A clear word is said at once; a close call waits for more of the sign, or for its end."""

    def __init__(self, model: WordModel) -> None:
        self._model, self._verdicts = model, Verdicts()
        self._seen: deque[tuple[float, Glance]] = deque(maxlen=MOST_LOOKS)
        self._guess: Guess | None = None
        self._guesses = self._misses = 0

    def add(self, time_s: float, glance: Glance | None) -> list[GestureEvent]:
        """Takes each look, with or without a hand."""
        self._misses = 0 if glance else self._misses + 1
        if glance is None:
            return self.finish(time_s) if self._misses == _GONE_LOOKS else []
        self._seen.append((time_s, glance))
        if len(self._seen) < FEWEST_LOOKS:
            return []
        guess = self._guess = self._model.guess([glance for _, glance in self._seen])
        self._guesses = self._guesses + 1 if guess else 0
        if said := self._verdicts.gesture:
            return self._say(time_s) if guess and guess.word is said else self.finish(time_s)
        if guess and (guess.lead >= _CLEAR_LEAD or self._guesses >= _PATIENCE_LOOKS):
            return self._say(time_s)
        return []

    def finish(self, time_s: float) -> list[GestureEvent]:
        """The sign is over, and the next word starts from nothing."""
        if _FEWEST_AT_THE_END <= len(self._seen) < FEWEST_LOOKS:  # quick, or partly missed
            self._guess = self._model.guess([glance for _, glance in self._seen])
        events = [] if self._verdicts.gesture else self._say(time_s)
        self._seen.clear()
        self._guess, self._guesses = None, 0
        return events + self._verdicts.end(time_s)

    def _say(self, time_s: float) -> list[GestureEvent]:
        if self._guess is None:
            return []
        return self._verdicts.add(self._guess.word, time_s, self._seen[0][0], self._seen[-1][0])
