"""What the wearer is shown besides the objects: hands, selection, progress and status."""

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Pose, invert, transform, unit
from handspace.hands.hand import BONES, TIPS, HandsInFrame
from handspace.interaction.commands import label
from handspace.interaction.view import View
from handspace.render.overlay import AMBER, CYAN, GREY, WHITE, Overlay
from handspace.render.projection import NEAR_M

_RING = np.sin(np.linspace(0, 2 * np.pi, 17)[:, None] + (np.pi / 2, 0))
_INWARD = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1)])[:, None]


def _project(frame: Frame, world_from_camera: Pose, points_in_world: Array) -> Array:
    points = transform(invert(world_from_camera), points_in_world)
    return frame.camera.project(np.where(points[..., 2:] > NEAR_M, points, np.nan))


def draw_hands(overlay: Overlay, frame: Frame, pose: Pose | None, hands: HandsInFrame) -> None:
    for hand in hands.hands:
        pixels = hand.pixels
        if hands.time_s != frame.time_s and pose is not None:
            # A late result is put where it is in the world, or it would swing with the head.
            pixels = _project(frame, pose, hand.joints_in_world_m)
        radius_px = overlay.text_px / 16
        overlay.outlined(pixels[np.array(BONES)], radius_px, WHITE)
        overlay.lines(np.tile(pixels[list(TIPS)], 2), 2.6 * radius_px, CYAN)


def draw_selection(
    overlay: Overlay, frame: Frame, pose: Pose, outline: Array, locked: bool
) -> None:
    """Brackets around the selected object or, when it is out of view, an arrow toward it."""
    colour, radius_px = AMBER if locked else CYAN, overlay.text_px / 16
    pixels, size = _project(frame, pose, outline), np.array([overlay.width, overlay.height])
    margin_px = overlay.text_px / 3
    low, high = np.fmin.reduce(pixels) - margin_px, np.fmax.reduce(pixels) + margin_px
    if (high > 0).all() and (low < size).all():
        corners = np.where(_INWARD > 0, low, high)
        tips = corners + _INWARD * np.eye(2) * min(overlay.text_px * 0.7, (high - low).min() / 3)
        overlay.outlined(np.dstack(np.broadcast_arrays(corners, tips)), radius_px, colour)
        return
    way = unit(transform(invert(pose), outline.mean(axis=0))[:2] + 1e-6)
    tip = size / 2 + way * (size / 2 - (overlay.text_px, 3 * overlay.text_px))
    wings = tip - (way + np.outer((1, -1), (-way[1], way[0]))) * overlay.text_px * 0.5
    overlay.outlined([(*tip, *wing) for wing in wings], 1.5 * radius_px, colour)


def draw_cursors(overlay: Overlay, frame: Frame, pose: Pose, view: View) -> None:
    """A ring between the fingers, which closes as they do."""
    for cursor in view.cursors:
        radius_px = overlay.text_px * (0.9 - 0.55 * cursor.closure)
        ring = _project(frame, pose, cursor.point_in_world) + _RING * radius_px
        colour = CYAN if cursor.holding else WHITE
        overlay.outlined(np.hstack([ring[:-1], ring[1:]]), overlay.text_px / 12, colour)


def draw_status(overlay: Overlay, view: View, tracking: bool, caption: str | None) -> None:
    margin = overlay.text_px / 2
    middle, bottom = overlay.width / 2, overlay.height - margin
    state, colour = "No selection", GREY
    if view.selected is not None:
        state, colour = ("Locked", AMBER) if view.selected.locked else ("Unlocked", WHITE)
    box = overlay.text(f"Speed {view.speed}", WHITE, (margin, bottom), (0, 1))
    box = overlay.text(state, colour, (box[2] + margin / 2, bottom), (0, 1))
    state, colour = ("Tracking", GREY) if tracking else ("Tracking lost: objects are hidden", AMBER)
    overlay.text(state, colour, (overlay.width - margin, bottom), (1, 1))

    if view.message is not None:
        colour = AMBER if view.message.is_refusal else CYAN
        box = overlay.text(view.message.text, colour, (middle, box[1] - margin), (0.5, 1))
    if view.forming is not None:
        gesture, progress = view.forming
        text = label(view.config.command_for(gesture) or gesture.name)
        left, top, right, _ = overlay.text(text, WHITE, (middle, box[1] - margin), (0.5, 1))
        reached = left + (right - left) * np.clip(progress, 0, 1)
        overlay.outlined((left, top - margin, right, top - margin), margin / 3, GREY)
        overlay.lines((left, top - margin, reached, top - margin), margin / 3, CYAN)
    if caption:
        overlay.text(caption, WHITE, (middle, margin), (0.5, 0))
