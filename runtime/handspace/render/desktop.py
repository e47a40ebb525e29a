"""What others need to know about windows, without loading GLFW."""

import os
import sys
from typing import Protocol


class Controls(Protocol):
    """Takes the raw input. Keys are lower-case characters, or names such as Up and MouseLeft."""

    def press(self, key: str) -> None: ...

    def release(self, key: str) -> None: ...

    def point(self, across: float, down: float) -> None:
        """From 0 to 1 over the picture."""

    def scroll(self, notches: float) -> None: ...


def display_available() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
