"""Undo and redo, over whole scenes."""

from collections import deque
from collections.abc import Callable, Collection, Hashable

from handspace.interaction.scene import Scene

MAX_UNDO_STEPS = 1000
_RECENT_STEPS = 64


class History:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self._past: deque[Scene] = deque(maxlen=MAX_UNDO_STEPS)
        self._future: deque[Scene] = deque()
        self._open_step: Hashable = None
        self._recent: deque[tuple[Hashable, tuple[Scene, ...]]] = deque(maxlen=_RECENT_STEPS)
        """The newest steps, each with the redo steps that it cleared."""

    def commit(self, scene: Scene, step: Hashable = None) -> None:
        """Changes that follow each other under the same `step` are undone together."""
        if scene == self.scene:
            return
        if step is None or step != self._open_step:
            self._past.append(self.scene)
            self._recent.append((step, tuple(self._future)))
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
        recent = [(step, tuple(map(change, cleared))) for step, cleared in self._recent]
        self._recent = deque(recent, _RECENT_STEPS)

    def take_back(self, steps: Collection[Hashable]) -> None:
        """As if they had never been, as far as they are the newest."""
        while self._recent and self._recent[-1][0] in steps:
            self.scene, self._future = self._past.pop(), deque(self._recent.pop()[1])
            self._open_step = None

    def _travel(self, source: deque[Scene], destination: deque[Scene]) -> bool:
        if not source:
            return False
        destination.append(self.scene)
        self.scene, self._open_step = source.pop(), None
        self._recent.clear()
        return True
