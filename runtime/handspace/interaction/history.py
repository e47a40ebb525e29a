"""Undo and redo, over whole scenes."""

from collections import deque
from collections.abc import Callable, Hashable

from handspace.interaction.scene import Scene

MAX_UNDO_STEPS = 1000


class History:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._past: deque[Scene] = deque(maxlen=MAX_UNDO_STEPS)
        self._future: deque[Scene] = deque()
        self._open_step: Hashable = None

    def commit(self, scene: Scene, step: Hashable = None) -> None:
        """Changes that follow each other under the same `step` are undone together."""
        if scene == self.scene:
            return
        if step is None or step != self._open_step:
            self._past.append(self.scene)
        self._future.clear()
        self.scene, self._open_step = scene, step

    def undo(self) -> bool:
        return self._travel(self._past, self._future)

    def redo(self) -> bool:
        return self._travel(self._future, self._past)

    def rewrite(self, change: Callable[[Scene], Scene]) -> None:
        """Change every version of the scene, with no undo step."""
        self.scene = change(self.scene)
        self._past = deque(map(change, self._past), MAX_UNDO_STEPS)
        self._future = deque(map(change, self._future))

    def _travel(self, source: deque[Scene], destination: deque[Scene]) -> bool:
        if not source:
            return False
        destination.append(self.scene)
        self.scene, self._open_step = source.pop(), None
        return True
