"""Ways of making a recording harder to track. Each takes frames and yields frames."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, make_pose
from handspace.gestures.vocabulary import NO_GESTURE, Shape
from handspace.hands.hand import Side
from handspace.simulator.anatomy import Build, HandPose
from handspace.simulator.body import outward
from handspace.simulator.lighting import Light
from handspace.simulator.motion import Wobble
from handspace.simulator.shapes import Facing, orient, sample_attitude, sample_shape
from handspace.simulator.source import Photographer, Setting
from handspace.simulator.wearer import Moment

SENSOR_NOISE_LEVELS = 3


def with_hands(frames: list[Frame], seed: int = 0) -> Iterator[tuple[Frame, Array]]:
    """Two open hands that wander before the camera and travel with it, and their true mask."""
    rng, build, camera = np.random.default_rng(seed), Build(size=1.0), frames[0].camera
    # As far away as makes them cover a third of this lens's picture.
    distance_m = 0.308 * camera.fx / np.sqrt(camera.width * camera.height)
    arms = [
        (
            side,
            sample_shape(Shape.OPEN, build, rng),
            sample_attitude(Facing.BACK, rng),
            Wobble(rng, [0.025, 0.015, 0.015], (0.2, 0.8)),
            Wobble(rng, [8.0] * 3, (0.2, 0.8)),
        )
        for side in Side
    ]
    setting, earlier = Setting.sample(seed, Light.DAY), None
    with closing(Photographer(camera, seed)) as photographer:
        for frame in frames:
            time_s, hands = frame.time_s - frames[0].time_s, []
            for side, angles, attitude, drift, rocking in arms:
                wrist = np.array([0.085, 0.075, distance_m - 0.02]) * outward(side)
                axes = orient(attitude + rocking.at(time_s), side)
                pose = make_pose(axes, wrist + drift.at(time_s))
                elbow = np.array([0.2, 0.35, 0.1]) * outward(side)
                hands.append(HandPose(side, build, angles, pose, elbow))
            moment = Moment(time_s, np.eye(4), tuple(hands), NO_GESTURE)
            shot, truth = photographer.shoot(moment, setting, frame.index, earlier, frame)
            yield replace(frame, rgb=shot.rgb, depth_m=shot.depth_m), truth.hand_mask
            earlier = moment


def with_noise(frames: Iterable[Frame], gain: float) -> Iterator[Frame]:
    """Scales the brightness, and adds independent noise to every channel of every pixel."""
    rng = np.random.default_rng(0)
    for frame in frames:
        noise = SENSOR_NOISE_LEVELS * rng.standard_normal(frame.rgb.shape, np.float32)
        rgb = np.rint(frame.rgb * np.float32(gain) + noise).clip(0, 255).astype(np.uint8)
        yield replace(frame, rgb=rgb)


def covered(frame: Frame) -> Frame:
    return replace(next(with_noise([frame], 0.0)), depth_m=np.zeros_like(frame.depth_m))


def with_repeated_depth(frames: list[Frame]) -> Iterator[Frame]:
    return (replace(frame, depth_m=frames[i - i % 2].depth_m) for i, frame in enumerate(frames))


def with_shifted_colour(frames: Iterable[Frame]) -> Iterator[Frame]:
    """Five pixels right and three down."""
    for frame in frames:
        yield replace(
            frame, rgb=np.pad(frame.rgb, ((3, 0), (5, 0), (0, 0)), "edge")[:-3, :-5].copy()
        )
