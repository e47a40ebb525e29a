"""The help: every gesture with its command and key, made from the vocabulary."""

from functools import partial

from PIL import Image, ImageDraw

from handspace.gestures.vocabulary import GESTURES
from handspace.interaction.commands import label
from handspace.interaction.desk import KEYS
from handspace.interaction.view import View
from handspace.render.overlay import CYAN, GREY, PANEL, WHITE, Overlay, font

_ROWS = 20
_COLUMNS_EM = (0, 6.6, 10)  # command, key, gesture
_BLOCK_EM = 27
_PITCH_EM = 1.3
_KEY_OF = {command: key for key, command in reversed(KEYS.items())}


def _table(commands: tuple[str | None, ...], em_px: int) -> Image.Image:
    size = (em_px * (2 * _BLOCK_EM + 1), round(em_px * (_ROWS * _PITCH_EM + 1)))
    picture = Image.new("RGBA", size, (*PANEL[:3], 225))
    pen = ImageDraw.Draw(picture)
    for i, (gesture, command) in enumerate(zip(GESTURES, commands, strict=True)):
        block, row = divmod(i, _ROWS)
        cells = (label(command or "unbound"), _KEY_OF.get(command or "", ""), gesture.how)
        for cell, column_em, colour in zip(cells, _COLUMNS_EM, (WHITE, CYAN, GREY), strict=True):
            at = (em_px * (0.7 + block * _BLOCK_EM + column_em), em_px * (0.5 + row * _PITCH_EM))
            pen.text(at, cell, colour, font(em_px))
    return picture


def draw_help(overlay: Overlay, view: View, open_for_s: float) -> None:
    commands = tuple(view.config.command_for(gesture) for gesture in GESTURES)
    em_px = max(6, int(min(overlay.width / (2 * _BLOCK_EM + 2), overlay.height / 42)))
    at = (overlay.width / 2, overlay.text_px * 2.6)
    overlay.picture(commands, partial(_table, commands, em_px), at, (0.5, 0))
