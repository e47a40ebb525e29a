from dataclasses import replace

import numpy as np
import pytest

from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.events import Phase
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.taught.collisions import warnings_about
from handspace.gestures.taught.lesson import sample_of, spot
from handspace.gestures.taught.library import TaughtGesture
from handspace.gestures.taught.spotter import FIRST_NUMBER, TaughtSpotter
from handspace.gestures.vocabulary import BY_NAME
from handspace.hands.hand import Side
from handspace.interaction.machine import Interaction
from handspace.simulator.shapes import Facing
from handspace.simulator.wearer import Wearer
from taught.acted import ACTS, Actor, glimpses, standing, take, taught


@pytest.fixture(scope="module")
def classifier():
    return ShapeClassifier()


@pytest.fixture(scope="module")
def everything():
    return [taught(name) for name in ACTS]


def names(events):
    return [event.gesture.name for event in standing(events)]


def test_each_kind_of_gesture_is_spotted_once_in_one_stream_by_the_other_hand(
    classifier, everything
):
    actor = Actor(5, Side.LEFT)
    for act in ACTS.values():
        act(actor)
    events = spot(TaughtSpotter(classifier, everything), glimpses(actor))
    assert names(events) == list(ACTS)
    phases = {}
    for event in events:
        phases.setdefault(event.serial, []).append(event.phase)
    assert all(each == [Phase.FIRED, Phase.ENDED] for each in phases.values())


@pytest.mark.parametrize("fps", [15, 60])
def test_one_example_will_do_at_any_frame_rate_and_on_the_move(classifier, fps):
    footage = glimpses(Actor(6, walking=True).draw("zigzag").hold("MR"), fps)
    gestures = [taught(name, seeds=[0]) for name in ("zigzag", "middle_two")]
    assert names(spot(TaughtSpotter(classifier, gestures), footage)) == ["zigzag", "middle_two"]


def test_a_pause_at_a_corner_does_not_fire_the_gesture_that_it_begins_with(classifier):
    footage = glimpses(Actor(3).draw("square", corner_pause_s=0.4))
    spotter = TaughtSpotter(classifier, [taught("corner"), taught("square")])
    assert names(spot(spotter, footage)) == ["square"]


def test_the_same_path_with_other_fingers_is_not_the_gesture(classifier):
    footage = glimpses(Actor(3).draw("caret", "TIMRL"))
    assert "caret" not in names(spot(TaughtSpotter(classifier, [taught("caret")]), footage))


def test_a_hand_that_is_lost_for_a_moment_carries_on_under_its_new_id(classifier):
    footage = []
    for frame, pose, hands in take("square", 3):
        renamed = tuple(replace(hand, track_id=hand.track_id + 1000) for hand in hands)
        time_s = frame.time_s
        footage.append((frame, pose, hands if time_s < 2.5 else renamed * (time_s > 2.7)))
    assert names(spot(TaughtSpotter(classifier, [taught("square")]), footage)) == ["square"]


def test_nothing_is_spotted_in_a_busy_hand_or_with_no_pose(classifier):
    footage, gestures = take("caret", 3), [taught("caret")]
    busy = [(*glimpse, [hand.track_id for hand in glimpse[2]]) for glimpse in footage]
    lost = [(frame, replace(pose, world_from_camera=None), hands) for frame, pose, hands in footage]
    assert names(spot(TaughtSpotter(classifier, gestures), footage)) == ["caret"]
    assert not names(spot(TaughtSpotter(classifier, gestures), busy))
    assert not names(spot(TaughtSpotter(classifier, gestures), lost))


def test_built_in_gestures_and_idle_hands_are_as_they_were(classifier, everything):
    footage = glimpses(Wearer(8, [1, 4, 0, 8, 13, 22, 0, 30, 33, 0]), fps=15)
    events = spot(TaughtSpotter(classifier, everything), footage)
    alone = spot(GestureSpotter(classifier), footage)
    assert len(standing(alone)) >= 6
    assert [(e.gesture, e.phase, e.time_s) for e in events] == [
        (e.gesture, e.phase, e.time_s) for e in alone
    ]


def test_a_taught_pose_outranks_the_sign_that_it_looks_like(classifier):
    horns = TaughtGesture("horns", None, (sample_of(glimpses(Actor(0).hold("IL")), "horns"),))
    footage = glimpses(Actor(0).hold("IL", seconds=3))
    assert names(spot(GestureSpotter(classifier), footage)) == ["bounce"]
    events = spot(TaughtSpotter(classifier, [horns]), footage)
    assert [event.gesture.number for event in events] == [FIRST_NUMBER] * 2
    back = glimpses(Actor(0).hold("IL", Facing.BACK))
    assert not names(spot(TaughtSpotter(classifier, [horns]), back))


@pytest.mark.parametrize("command", ["scale_up", "undo", "redo"])
def test_the_wearer_ends_up_with_the_taught_commands_effect_alone(classifier, command):
    footage = take("square", 3)

    def prepared():
        interaction = Interaction()
        interaction.step(*footage[0][:2])
        for step in ("roll_cw", "move_away", "undo"):
            interaction.run(step)
        return interaction

    drawn, typed = prepared(), prepared()
    spotter, moved = TaughtSpotter(classifier, [taught("square", command)]), False
    for frame, pose, hands in footage:
        drawn.step(frame, pose, None, spotter.step(frame, pose, hands))
        moved |= drawn.scene.selected.position[0] > typed.scene.selected.position[0] + 0.01
    assert moved  # the first side was a stroke
    for step in (command, "undo", "undo"):
        typed.run(step)
        for part in ("position", "rotation", "scale"):
            ours, theirs = (getattr(each.scene.selected, part) for each in (drawn, typed))
            assert np.allclose(ours, theirs)
        drawn.run("undo")


def test_collisions_are_named(everything):
    def about(gesture, *fired):
        return " ".join(warnings_about(gesture, everything, [BY_NAME[name] for name in fired]))

    assert about(taught("no_ring")) == ""
    assert "collides with caret" in about(replace(taught("caret", seeds=[3]), name="peak"))
    assert "is how square begins" in about(taught("corner"))
    assert "begins like corner" in about(taught("square"))
    assert "built-in bounce" in about(taught("no_ring"), "bounce")
    assert "built-in move_right" in about(taught("swipe"), "move_right")
    assert "taken back" in about(taught("zigzag"), "move_right")
    mixed = TaughtGesture("mixed", None, (taught("caret").samples[0], taught("circle").samples[0]))
    assert "not alike" in about(mixed)


def test_a_taught_pose_gives_way_to_two_hands_and_to_a_motion_that_it_begins(classifier):
    stop = TaughtGesture("stop", None, (sample_of(glimpses(Actor(0).hold("TIMRL")), "stop"),))
    actor = Actor(0).hold("TIMRL").hold("TIMRL", both=True)
    spotter = TaughtSpotter(classifier, [stop, taught("squeeze")])
    assert names(spot(spotter, glimpses(ACTS["squeeze"](actor)))) == ["stop", "speed_10", "squeeze"]
