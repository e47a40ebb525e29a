"""The help: every gesture with its command and key, made from the vocabulary, beside the coach."""

from functools import partial

import numpy as np
from PIL import Image, ImageDraw

from handspace.gestures.vocabulary import GESTURES, Gesture
from handspace.interaction.commands import label
from handspace.interaction.desk import KEYS
from handspace.interaction.view import View
from handspace.render.coach import draw_coach
from handspace.render.overlay import CYAN, GREY, PANEL, WHITE, Overlay, font

_ROWS = 20
# Lengths in ems.
_COLUMNS = (0, 6.9, 9.1)  # command, key, gesture
_BLOCKS = (1.2, 29.8)
_TABLE = (55, 27)
_PITCH = 1.3
_COACH = 14
_KEY_OF = {command: key for key, command in reversed(KEYS.items())}


def _row_start(index: int) -> tuple[float, float]:
    block, row = divmod(index, _ROWS)
    return _BLOCKS[block], 0.5 + (row + 0.5) * _PITCH


def _table(commands: tuple[str | None, ...], em_px: int) -> Image.Image:
    picture = Image.new("RGBA", (em_px * _TABLE[0], em_px * _TABLE[1]), (*PANEL[:3], 230))
    pen = ImageDraw.Draw(picture)
    for index, (gesture, command) in enumerate(zip(GESTURES, commands, strict=True)):
        left, middle = _row_start(index)
        cells = (label(command or "unbound"), _KEY_OF.get(command or "", ""), gesture.how)
        for cell, column, colour in zip(cells, _COLUMNS, (WHITE, CYAN, GREY), strict=True):
            pen.text((em_px * (left + column), em_px * middle), cell, colour, font(em_px), "lm")
    return picture


def _coach_panel(title: str, em_px: int) -> Image.Image:
    picture = Image.new("RGBA", (em_px * _COACH, em_px * (_COACH + 3)), (*PANEL[:3], 230))
    at = (picture.width / 2, 1.5 * em_px)
    ImageDraw.Draw(picture).text(at, title, CYAN, font(round(1.5 * em_px)), "mm")
    return picture


def draw_help(overlay: Overlay, view: View) -> None:
    em_px = max(4, int(min(overlay.width / (_TABLE[0] + _COACH + 2), overlay.height / 37)))
    right, top = (overlay.width + em_px * (_TABLE[0] + _COACH + 1)) / 2, overlay.text_px * 2.6
    coached: Gesture | None = None
    if view.lesson is not None:
        coached, elapsed_s = view.lesson
        title = label(view.config.command_for(coached) or coached.name)
        box = overlay.picture(title, partial(_coach_panel, title, em_px), (right, top), (1, 0))
        draw_coach(overlay, coached, elapsed_s, box + np.array([0.5, 3, -0.5, -0.5]) * em_px)
    if view.help_shown:
        commands = tuple(view.config.command_for(gesture) for gesture in GESTURES)
        at = (right - em_px * (_COACH + 1), top)
        box = overlay.picture(commands, partial(_table, commands, em_px), at, (1, 0))
        if coached in GESTURES:
            dot = box[:2] + np.subtract(_row_start(GESTURES.index(coached)), (0.6, 0)) * em_px
            overlay.lines((dot, dot), em_px / 4, CYAN)
