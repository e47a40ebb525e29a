"""After a deliberate change, run with HANDSPACE_UPDATE_REFERENCES=1 and look at the pictures."""

import os
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from handspace.geometry import Camera
from handspace.gestures.vocabulary import BY_NAME, GESTURES
from handspace.hands.hand import HandsInFrame
from handspace.interaction.models import OUR_MODELS, load_model
from handspace.interaction.scene import SceneObject, floats
from handspace.interaction.view import Cursor, Message, ShownObject, View
from handspace.render.renderer import Renderer
from handspace.tracking.estimate import PoseEstimate
from interaction.staging import BOX, grey_frame, pinching, table_depth_m, turned

CAMERA = Camera.from_fov(640, 360, 69)
HEAD = turned("x", -20)


def standing(index, name):
    size_m = load_model(name).proportions * 0.14
    position = (0.15 * index - 0.375, 0.3 - size_m[1] / 2, 0.7 + 0.12 * (index % 2))
    item = SceneObject(index, name, position, floats(size_m))
    return ShownObject(item, selected=index == 2, hovered=index == 4, gap_m=0.0)


def models():
    shown = tuple(standing(*numbered) for numbered in enumerate(OUR_MODELS))
    view = View(
        shown,
        speed=3,
        heading=np.array([1.0, 0, 0]),
        selected=shown[2].item,
        message=Message("The object is locked", is_refusal=True),
        forming=(BY_NAME["erase_all"], 0.6),
        cursors=(Cursor(np.array([0.15, 0.12, 0.4]), 4, 0.5, False),),
    )
    return HEAD, view, HandsInFrame(-0.1, (pinching((0.15, 0.12, 0.4), 0.04),)), "A caption"


def help_while_lost():
    view = View((ShownObject(BOX),), help_shown=True, lesson=(BY_NAME["speed_7"], 2.0))
    return None, view, None, None


@pytest.mark.parametrize("staged", [models, help_while_lost])
def test_reference_picture(staged):
    head, view, hands, caption = staged()
    frame = grey_frame(table_depth_m(HEAD, 0.3, CAMERA), CAMERA, colour=(150, 140, 125))
    frame.rgb[:, 165:185], frame.depth_m[:, 165:185] = (60, 80, 70), 0.4
    with Renderer(CAMERA) as renderer:
        renderer.draw(frame, PoseEstimate(0, head), view, hands, caption)
        picture = renderer.picture()
    path = Path(__file__).with_name("reference") / f"{staged.__name__}.png"
    if os.environ.get("HANDSPACE_UPDATE_REFERENCES"):
        Image.fromarray(picture).save(path, optimize=True)
    # Blurred, to pass over how one GL driver or font library differs from the next.
    difference = cv2.GaussianBlur(picture - np.float32(Image.open(path)), (0, 0), 3)
    assert np.abs(difference).max() < 16


def test_the_coach_acts_out_every_gesture_differently(renderer):
    pictures = set()
    for gesture in GESTURES:
        for elapsed_s in (0, 2):
            renderer.draw(grey_frame(), PoseEstimate(0, None), View(lesson=(gesture, elapsed_s)))
            pictures.add(renderer.picture().tobytes())
    assert len(pictures) == 2 * len(GESTURES)
