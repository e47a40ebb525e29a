"""Handspace: move, turn, scale and lock virtual objects with hand gestures.

Each name is imported when it is first used, so that `import handspace` takes no time.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from handspace.errors import HandspaceError as HandspaceError
    from handspace.frame import Frame as Frame
    from handspace.frame import Source as Source
    from handspace.frame import SourceInfo as SourceInfo
    from handspace.geometry import Camera as Camera
    from handspace.gestures.events import GestureEvent as GestureEvent
    from handspace.hands.hand import Hand as Hand
    from handspace.interaction.scene import Scene as Scene
    from handspace.interaction.scene import SceneObject as SceneObject
    from handspace.pipeline.app import App as App
    from handspace.pipeline.settings import Outputs as Outputs
    from handspace.pipeline.settings import Recognition as Recognition
    from handspace.pipeline.update import Update as Update
    from handspace.sources.options import CameraOptions as CameraOptions
    from handspace.sources.options import SourceOptions as SourceOptions
else:  # so that a type checker still finds a misspelt name

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'handspace' has no attribute {name!r}")
        return getattr(import_module(f"handspace.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted(_HOMES)


_HOMES = {
    "App": "pipeline.app",
    "Camera": "geometry",
    "CameraOptions": "sources.options",
    "Frame": "frame",
    "GestureEvent": "gestures.events",
    "Hand": "hands.hand",
    "HandspaceError": "errors",
    "Outputs": "pipeline.settings",
    "Recognition": "pipeline.settings",
    "Scene": "interaction.scene",
    "SceneObject": "interaction.scene",
    "Source": "frame",
    "SourceInfo": "frame",
    "SourceOptions": "sources.options",
    "Update": "pipeline.update",
}
