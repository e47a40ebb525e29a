"""Whether the help is shown, and which gesture its coach is acting out."""

from handspace.gestures.vocabulary import GESTURES, Gesture
from handspace.interaction.config import Config
from handspace.interaction.view import LESSON_S


class Lessons:
    def __init__(self, config: Config) -> None:
        self.shown = False
        self._commands = [config.command_for(gesture) for gesture in GESTURES]
        self._began_s = 0.0

    def toggle(self, time_s: float) -> None:
        self.shown, self._began_s = not self.shown, time_s

    def skip_to(self, command: str, time_s: float) -> None:
        if self.shown and command in self._commands:
            self._began_s = time_s - self._commands.index(command) * LESSON_S - 1e-3

    def at(self, time_s: float) -> tuple[Gesture, float] | None:
        """The gesture, and for how many seconds it has been shown."""
        lesson, elapsed_s = divmod(time_s - self._began_s, LESSON_S)
        return (GESTURES[int(lesson) % len(GESTURES)], elapsed_s) if self.shown else None
