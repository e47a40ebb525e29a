"""What the wearer is shown besides the objects: hands, selection, progress and status."""

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Pose, invert, transform, unit
from handspace.hands.hand import BONES, TIPS, HandsInFrame
from handspace.interaction.commands import label
from handspace.interaction.view import View
from handspace.render.overlay import AMBER, CYAN, GREY, WHITE, Colour, Overlay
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


def draw_selection(overlay: Overlay, frame: Frame, pose: Pose, view: View, outline: Array) -> None:
    """Brackets around the selected object or, when it is out of view, an arrow toward it."""
    colour, em_px = AMBER if view.selected and view.selected.locked else CYAN, overlay.text_px
    pixels, size = _project(frame, pose, outline), np.array([overlay.width, overlay.height])
    low, high = np.fmin.reduce(pixels) - em_px / 3, np.fmax.reduce(pixels) + em_px / 3
    if not ((high > 0).all() and (low < size).all()):
        way = unit(transform(invert(pose), outline.mean(axis=0))[:2] + 1e-6)
        _draw_chevron(overlay, size / 2 + way * (size / 2 - (em_px, 3 * em_px)), way, colour)
        return
    corners = np.where(_INWARD > 0, low, high)
    tips = corners + _INWARD * np.eye(2) * min(em_px * 0.7, (high - low).min() / 3)
    overlay.outlined(np.dstack(np.broadcast_arrays(corners, tips)), em_px / 16, colour)
    if view.heading is not None:
        # A 2 cm step is easy to miss. Depth is drawn on the slant: away is up and to the right.
        way = unit(view.heading @ pose[:3, :3] @ [(1, 0), (0, 1), (0.5, -0.5)])
        rim = (low + high) / 2 + way * (high - low) / 2 / max(np.abs(way).max(), 1e-6)
        for step in (0.8, 1.5, 2.2):
            _draw_chevron(overlay, rim + way * step * em_px, way, colour)


def _draw_chevron(overlay: Overlay, tip: Array, way: Array, colour: Colour) -> None:
    wings = tip - (way + np.outer((1, -1), (-way[1], way[0]))) * overlay.text_px * 0.6
    overlay.outlined([(*tip, *wing) for wing in wings], overlay.text_px / 10, colour)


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
