"""Warnings about a new gesture that is too like one that exists."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from handspace.gestures.taught.library import TaughtGesture
from handspace.gestures.taught.matcher import Matcher, is_straight
from handspace.gestures.vocabulary import Gesture, Kind


def warnings_about(
    new: TaughtGesture, taught: Sequence[TaughtGesture], built_in: Sequence[Gesture] = ()
) -> list[str]:
    """`built_in` are the gestures that fired while its examples were being shown."""
    others = [g for g in taught if g.name != new.name and g.how == new.how]
    lines = [*_with_itself(new), *_with_taught(new, others), *_with_built_in(new, built_in)]
    return list(dict.fromkeys(f"{new.name} {line}" for line in lines))


def _with_itself(new: TaughtGesture) -> Iterator[str]:
    if len(new.samples) == 1:
        return
    for i, sample in enumerate(new.samples):
        rest = replace(new, samples=new.samples[:i] + new.samples[i + 1 :])
        if Matcher([rest]).find(sample) is None:
            yield "has examples that are not alike; if that is a slip, teach it again with --force"


def _with_taught(new: TaughtGesture, others: Sequence[TaughtGesture]) -> Iterator[str]:
    ours = Matcher([new])
    for other in others:
        theirs = Matcher([other])
        if any(map(theirs.find, new.samples)) or any(map(ours.find, other.samples)):
            yield f"collides with {other.name}: either may fire for the other"
        elif not new.still and all(map(theirs.find_begun, new.samples)):
            yield f"is how {other.name} begins, so it fires only after a short wait"
        elif not new.still and all(map(ours.find_begun, other.samples)):
            yield f"begins like {other.name}, which will now fire only after a short wait"


def _with_built_in(new: TaughtGesture, fired: Sequence[Gesture]) -> Iterator[str]:
    signs = [gesture.name for gesture in fired if gesture.kind is Kind.SIGN]
    strokes = [gesture.name for gesture in fired if gesture.kind is not Kind.SIGN]
    straight = is_straight(new.samples[0])
    if new.still:
        wholes, parts = signs, []
    elif straight:
        wholes, parts = strokes[:1], signs
    else:
        wholes, parts = [], signs + strokes
    for name in wholes:
        yield f"collides with the built-in {name}, and fires in its place"
    if names := ", ".join(dict.fromkeys(parts)):
        yield f"collides in part with {names}: these fire first, and are taken back"
    if straight and not strokes:
        yield "is one straight movement, which hands at work often make; a corner would be safer"
