"""What the hands must look like for each gesture, in the terms of one classifier's shapes.

The shipped classifier's forms come from the vocabulary. One trained on a user's sequences brings
its own, since those may use other shapes.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any

from handspace.gestures.vocabulary import BY_NUMBER, GESTURES, Direction, Gesture, Kind, Shape

_HAND_COUNTS = {Kind.STROKE: (1,), Kind.APART: (2,), Kind.TOGETHER: (2,), Kind.SIGN: (1, 2)}


class View(StrEnum):
    """The side of the hand that the camera must see."""

    PALM = auto()
    NOT_PALM = auto()
    ANY = auto()


@dataclass(frozen=True)
class Form:
    gesture: Gesture
    hands: tuple[tuple[str, ...], ...]
    """For each hand, the shapes that will do."""
    view: View
    thumb: Direction | None = None

    def __post_init__(self) -> None:
        if len(self.hands) not in _HAND_COUNTS[self.gesture.kind]:
            raise ValueError(f"{self.gesture.name} cannot be made with {len(self.hands)} hands")


def _form(gesture: Gesture) -> Form:
    if gesture.kind is Kind.SIGN:
        view = View.ANY if gesture.any_side else View.PALM
        return Form(gesture, tuple((shape,) for shape in gesture.shapes), view, gesture.direction)
    # From behind, a thumb is often hidden or guessed.
    also = {Shape.ONE: (Shape.L,), Shape.OPEN: (Shape.FOUR,)}
    hands = tuple((shape, *also.get(shape, ())) for shape in gesture.shapes)
    return Form(gesture, hands, View.NOT_PALM)


STANDARD_FORMS = tuple(map(_form, GESTURES))


def forms_to_json(forms: Iterable[Form]) -> list[dict[str, Any]]:
    return [
        {
            "gesture": form.gesture.number,
            "kind": form.gesture.kind,
            "direction": form.gesture.direction and form.gesture.direction.name,
            "hands": form.hands,
            "view": form.view,
            "thumb": form.thumb and form.thumb.name,
        }
        for form in forms
    ]


def forms_from_json(rows: Iterable[dict[str, Any]]) -> tuple[Form, ...]:
    return tuple(
        Form(
            replace(
                BY_NUMBER[row["gesture"]],
                kind=Kind(row["kind"]),
                direction=row["direction"] and Direction[row["direction"]],
            ),
            tuple(tuple(map(str, shapes)) for shapes in row["hands"]),
            View(row["view"]),
            row["thumb"] and Direction[row["thumb"]],
        )
        for row in rows
    )
