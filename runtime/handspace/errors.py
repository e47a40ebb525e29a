"""The one exception family that users see."""

from pathlib import Path


class HandspaceError(Exception):
    """A problem that the user can mend. The message is one line and names the remedy."""


class InputError(HandspaceError):
    """A file is missing, damaged, ambiguous or past a limit."""

    def __init__(self, path: Path | str, problem: str, line: int | None = None) -> None:
        super().__init__(path, problem, line)
        self.path, self.problem, self.line = path, problem, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.problem}"


class SetupError(HandspaceError):
    """The machine lacks something: GL, a network, a camera, an extra."""
