"""Single poses of one hand in front of a camera, for training and for checks."""

import numpy as np

from handspace.geometry import make_pose, transform
from handspace.gestures.vocabulary import NO_GESTURE, Direction, Shape
from handspace.hands.hand import Side
from handspace.simulator.anatomy import Build, HandPose, X, Y, turn
from handspace.simulator.body import outward
from handspace.simulator.shapes import (
    Facing,
    aim_thumb,
    orient,
    sample_attitude,
    sample_shape,
    toward_eyes,
)
from handspace.simulator.wearer import Moment


def sample_still(
    shape: Shape, facing: Facing, rng: np.random.Generator, thumb: Direction | None = None
) -> Moment:
    """A random person's hand, wholly in view. `thumb`, UP or DOWN, overrides `facing`."""
    build, side = Build.sample(rng), Side(rng.choice(list(Side)))
    angles = sample_shape(shape, build, rng, sloppiness=rng.random())
    if thumb is None:
        attitude = sample_attitude(facing, rng)
    else:
        attitude = aim_thumb(angles, build, thumb is Direction.UP, rng)
    centre = rng.uniform((-0.04, -0.02, 0.34), (0.1, 0.02, 0.52))
    attitude = attitude if thumb else toward_eyes(attitude, centre)
    axes = orient(attitude, side) * build.size
    joints = build.articulate(angles)[0] @ axes.T
    centre *= outward(side)
    camera_from_hand = make_pose(axes, centre - (joints.min(axis=0) + joints.max(axis=0)) / 2)
    pose = make_pose(turn(Y, rng.uniform(0, 360)) @ turn(X, -rng.uniform(0, 25)))
    elbow = transform(pose, np.array([0.2, 0.38, 0.18]) * outward(side))
    return Moment(
        0.0, pose, (HandPose(side, build, angles, pose @ camera_from_hand, elbow),), NO_GESTURE
    )
