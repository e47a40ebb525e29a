import pickle

import numpy as np
import pytest

from handspace.hands.hand import INDEX, PALM, THUMB
from handspace.simulator.body import FREE_RADIUS_M, zed_mini
from handspace.simulator.puppet import Puppet

CAMERA = zed_mini()


class Driver:
    def __init__(self):
        self.puppet, self.time_s = Puppet(), 0.0

    def hold(self, *keys, seconds=1.0):
        """Returns the moments that pass."""
        for key in keys:
            self.puppet.press(key)
        times = self.time_s + np.arange(1, 30 * seconds + 1) / 30
        self.time_s = times[-1]
        moments = [self.puppet.at(time_s) for time_s in times]
        for key in keys:
            self.puppet.release(key)
        return moments


def right_hand(moment):
    return moment.hands[1].joints_in_camera_m(moment.world_from_camera)


def test_the_hand_stays_under_the_pointer_wherever_the_head_turns():
    driver = Driver()
    driver.puppet.point(0.3, 0.4)
    driver.puppet.scroll(4)
    driver.hold("Right", "Down", seconds=0.6)
    palm = right_hand(driver.hold()[-1])[list(PALM)].mean(axis=0)
    assert CAMERA.project(palm) == pytest.approx((0.3 * 640, 0.4 * 360), abs=35)
    assert palm[2] == pytest.approx(0.5, abs=0.06)


def test_walking_follows_the_heading_and_stops_at_the_furniture():
    driver = Driver()
    driver.hold("Right", seconds=1.8)
    position = driver.hold("w", seconds=5)[-1].world_from_camera[:3, 3]
    assert position == pytest.approx((FREE_RADIUS_M, 0, 0), abs=0.06)


def test_memory_stays_flat_while_the_wearer_is_driven():
    driver = Driver()
    driver.hold("Right", "w")
    sizes = []
    for _ in range(2):
        driver.hold("Right", "w", seconds=5)
        sizes.append(len(pickle.dumps(driver.puppet)))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.02)


def test_the_left_button_pinches():
    def gap_m(moment):
        return np.linalg.norm(right_hand(moment)[THUMB[3]] - right_hand(moment)[INDEX[3]])

    driver = Driver()
    assert gap_m(driver.hold("MouseLeft")[-1]) < 0.016
    assert gap_m(driver.hold()[-1]) > 0.03


def test_typed_gestures_are_performed_in_turn_and_the_mouse_gets_the_hand_back():
    driver = Driver()
    before = right_hand(driver.hold()[-1])
    moments = driver.hold("3", "3", "Enter", "9", "9", "Enter", "2", "Enter", seconds=9)
    assert [span.number for span in driver.puppet.spans] == [33, 2]
    assert {moment.label for moment in moments} == {0, 33, 2}
    assert np.abs(right_hand(moments[-1]) - before).max() < 0.04
    assert moments[-1].hands[0].share_in_view(CAMERA, moments[-1].world_from_camera) == 0
