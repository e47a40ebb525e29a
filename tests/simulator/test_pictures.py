from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np
import pytest

from handspace.geometry import invert, transform
from handspace.gestures.vocabulary import Shape
from handspace.hands.crop import Crop
from handspace.hands.networks import HandNetworks
from handspace.simulator.body import EYE_HEIGHT_M, zed_mini
from handspace.simulator.lighting import Light
from handspace.simulator.shapes import Facing
from handspace.simulator.source import Photographer, Setting
from handspace.simulator.stills import sample_still
from handspace.simulator.wearer import Wearer

CAMERA = zed_mini()


@pytest.fixture(scope="module")
def setting():
    return Setting.sample(1, Light.DAY, traffic=False)


@pytest.fixture(scope="module")
def photographer():
    with closing(Photographer(CAMERA)) as photographer:
        yield photographer


@pytest.fixture(scope="module")
def two_hands():
    wearer = Wearer(2, "35")
    return wearer.at(wearer.spans[0].start_s + 0.2)


def test_joints_lie_just_under_the_drawn_skin_and_inside_the_box(photographer, setting, two_hands):
    frame, truth = photographer.shoot(two_hands, setting)
    joints = np.vstack([h.joints_in_camera_m(frame.world_from_camera) for h in two_hands.hands])
    columns, rows = np.rint(CAMERA.project(joints)).astype(int).T
    assert truth.hand_mask[rows, columns].all()
    under_skin_m = joints[:, 2] - truth.depth_m[rows, columns]
    assert 0.002 < under_skin_m.min() < under_skin_m.max() < 0.04
    left, top, width, height = truth.box
    assert 5 < columns.min() - left < 20 and 5 < left + width - columns.max() < 20
    assert 0 < rows.min() - top < 20 and 0 < top + height - rows.max() < 20


def test_depth_has_a_stereo_cameras_noise_and_shadows(photographer, setting, two_hands):
    frame, truth = photographer.shoot(two_hands, setting)
    assert frame.depth_m.dtype == np.float32 and np.isfinite(frame.depth_m).all()
    assert truth.depth_m.all()
    known, hands = frame.depth_m > 0, truth.hand_mask > 0
    errors_m = np.abs(frame.depth_m - truth.depth_m)
    assert 0.0005 < np.median(errors_m[known & hands]) < 0.004
    assert 0.008 < np.median(errors_m[known & (truth.depth_m > 2.5)]) < 0.06
    assert known[hands].mean() > 0.8
    assert known[np.roll(hands, -25, axis=1) & ~hands].mean() < 0.2


def test_features_move_as_pose_and_depth_say(photographer, setting):
    wearer = Wearer(1, "idle", 5)
    first, second = (replace(wearer.at(time_s), hands=()) for time_s in (1.5, 1.7))
    (before, truth), (after, _) = (photographer.shoot(m, setting) for m in (first, second))
    greys = [cv2.cvtColor(frame.rgb, cv2.COLOR_RGB2GRAY) for frame in (before, after)]
    corners = cv2.goodFeaturesToTrack(greys[0], 300, 0.02, 8)
    followed = cv2.calcOpticalFlowPyrLK(*greys, corners, None)[0][:, 0]
    columns, rows = corners[:, 0].astype(int).T
    points = CAMERA.unproject(corners[:, 0], truth.depth_m[rows, columns])
    points = transform(before.world_from_camera, points)
    expected = CAMERA.project(transform(invert(after.world_from_camera), points))
    assert len(corners) > 150
    assert np.median(np.linalg.norm(followed - corners[:, 0], axis=1)) > 3
    assert np.median(np.linalg.norm(followed - expected, axis=1)) < 0.5
    assert points[:, 1].max() < EYE_HEIGHT_M + 0.005


def test_only_traffic_moves_and_dim_light_is_dark(photographer, setting):
    moment = replace(Wearer(1, "idle", 1).at(0), hands=())
    busy = Setting.sample(1, Light.DIM, traffic=True)

    def changed_share(setting):
        depths = [photographer.shoot(replace(moment, time_s=t), setting)[1].depth_m for t in (0, 9)]
        return np.mean(depths[0] != depths[1])

    assert changed_share(setting) == 0
    assert changed_share(busy) > 0.01
    day, dim = (photographer.shoot(moment, one)[0].rgb.mean() for one in (setting, busy))
    assert dim < 0.7 * day


def test_the_landmark_network_reads_the_drawn_hands(photographer, setting):
    networks, rng, errors_m = HandNetworks(), np.random.default_rng(0), []
    for facing in (Facing.PALM, Facing.BACK):
        for shape in Shape:
            frame, truth = photographer.shoot(sample_still(shape, facing, rng), setting)
            joints = truth.moment.hands[0].joints_in_camera_m(frame.world_from_camera)
            reading = networks.read(frame.rgb, Crop.around(CAMERA.project(joints)))
            seen = CAMERA.unproject(reading.pixels, joints[:, 2])
            assert reading.presence > 0.5
            errors_m.append(np.linalg.norm(seen - joints, axis=1).mean())
    assert np.median(errors_m) < 0.008
