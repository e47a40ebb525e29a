"""Where the picture goes: a window, a headset or nowhere."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from handspace.frame import Frame, RightEye, SourceInfo
from handspace.interaction.machine import Interaction
from handspace.interaction.models import OUR_MODELS, load_model
from handspace.pipeline.settings import Outputs
from handspace.render.renderer import Renderer
from handspace.tracking.estimate import PoseEstimate

if TYPE_CHECKING:
    from handspace.render.headset.renderer import HeadsetRenderer

    Screen = Renderer | HeadsetRenderer


def open_screen(info: SourceInfo, outputs: Outputs) -> "Screen":
    if outputs.display == "window":
        return Renderer(info.camera, bool(outputs.window))
    from handspace.render.headset.renderer import HeadsetRenderer

    return HeadsetRenderer(info.camera, outputs.display, bool(outputs.window), rig=outputs.rig)


def warm_up(screen: "Screen", info: SourceInfo, objects: Sequence[str]) -> None:
    """Draws a made-up scene, so that no real frame waits for a model or a shader."""
    models = [load_model(name) for name in objects or OUR_MODELS]
    size = info.camera.height, info.camera.width
    depth_m = np.full(size, 2, np.float32) if info.has_depth else None
    rgb = np.full((*size, 3), 24, np.uint8)
    right_eye = RightEye(info.baseline_m, rgb, depth_m) if info.baseline_m else None
    # Long before the first real frame, or the step to its pose would pass for a turn of the head.
    frame = Frame(0, -10.0, info.camera, rgb, depth_m, right_eye=right_eye)
    pose = PoseEstimate(frame.time_s, np.eye(4))
    screen.draw(frame, pose, Interaction(models=models).step(frame, pose), None, "Starting")
