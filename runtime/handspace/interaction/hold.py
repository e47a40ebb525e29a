"""How a held object follows one or two pinches, always reckoned from the state at the grab."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from handspace.geometry import Array, Pose
from handspace.interaction.config import GrabSettings
from handspace.interaction.pinch import NEAR_MARGIN_M, Pinch, distance_to_box_m
from handspace.interaction.scene import SceneObject
from handspace.interaction.surfaces import across

_MAX_GAIN = 5.0
_MIN_SPAN_M = 0.02


@dataclass(frozen=True, eq=False)
class Hold:
    item: SceneObject
    pinches: dict[int, Pinch]
    """By track id, as they were at the grab."""
    gain: float | None
    """How much further than the hand a distant object moves; None for one in the fingers."""

    @classmethod
    def take(cls, item: SceneObject, pinches: dict[int, Pinch], eye: Array) -> "Hold":
        if any(distance_to_box_m(item, p.point) < NEAR_MARGIN_M for p in pinches.values()):
            return cls(item, pinches, None)
        # In this ratio the object stays behind the fingers as they cross the view.
        to_item_m, to_hand_m = np.linalg.norm([item.position - eye, _middle(pinches) - eye], axis=1)
        return cls(item, pinches, float(np.clip(to_item_m / max(to_hand_m, 0.1), 1, _MAX_GAIN)))

    def transformed(self, new_from_old: Pose) -> "Hold":
        pinches = {i: pinch.transformed(new_from_old) for i, pinch in self.pinches.items()}
        return replace(self, item=self.item.transformed(new_from_old), pinches=pinches)

    def carried(
        self, pinches: dict[int, Pinch], eye: Array, up: Array, settings: GrabSettings
    ) -> SceneObject:
        turn, factor = self._turn_and_stretch(pinches)
        turn = _allowed_turn(turn, up, settings.turn)
        item = self.item.turned(turn).scaled(factor if settings.scale else 1)
        shift_m = (_middle(pinches) - _middle(self.pinches)) * (self.gain or 1)
        if self.gain is None:
            lever_m = self.item.position - _middle(self.pinches)
            shift_m += turn.apply(lever_m) * item.scale[0] / self.item.scale[0] - lever_m
        item = item.moved(_allowed_shift(shift_m, up, settings.move))

        range_m = max(settings.range_m, float(np.linalg.norm(self.item.position - eye)))
        if (distance_m := np.linalg.norm(item.position - eye)) > range_m:
            shift_m = (item.position - eye) * (range_m / distance_m - 1)
            item = item.moved(_allowed_shift(shift_m, up, settings.move))
        return item

    def _turn_and_stretch(self, pinches: dict[int, Pinch]) -> tuple[Rotation, float]:
        then, now = list(self.pinches.values()), [pinches[i] for i in self.pinches]
        if len(then) == 1:
            return now[0].palm * then[0].palm.inv(), 1.0
        # Only the line between two pinches counts: wrists wobble.
        spans = np.array([now[1].point - now[0].point, then[1].point - then[0].point])
        lengths_m = np.linalg.norm(spans, axis=1)
        factor = float(np.divide(*lengths_m.clip(_MIN_SPAN_M)))
        if not lengths_m.all():
            return Rotation.identity(), factor
        return Rotation.align_vectors(spans[0], spans[1])[0], factor


def _middle(pinches: dict[int, Pinch]) -> Array:
    return np.mean([pinch.point for pinch in pinches.values()], axis=0)


def _allowed_turn(turn: Rotation, up: Array, freedom: str) -> Rotation:
    if freedom == "upright":
        quaternion = turn.as_quat()
        return Rotation.from_rotvec(up * 2 * np.arctan2(quaternion[:3] @ up, quaternion[3]))
    return turn if freedom == "free" else Rotation.identity()


def _allowed_shift(shift_m: Array, up: Array, freedom: str) -> Array:
    level = across(shift_m, up)
    parts = {"free": shift_m, "horizontal": level, "vertical": shift_m - level, "none": 0 * level}
    return parts[freedom]
