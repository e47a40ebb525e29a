import itertools
from dataclasses import replace

import numpy as np

from handspace.interaction.view import ShownObject, View
from handspace.tracking.estimate import PoseEstimate

_times_s = itertools.count(100, 100)


def drawn(renderer, frame, *items, head=None, hands=None, gap_m=None):
    """Only the objects, long enough after any other frame for the light to have settled."""
    frame = replace(frame, time_s=next(_times_s))
    pose = PoseEstimate(frame.time_s, np.eye(4) if head is None else head)
    view = View(tuple(ShownObject(item, gap_m=gap_m) for item in items))
    renderer.draw(frame, pose, view, hands and replace(hands, time_s=frame.time_s), guides=False)
    return renderer.picture()


def opacity(picture):
    """Of the red box over a grey frame."""
    return 1 - picture[..., 1] / 128


def centroid(weights):
    rows, columns = np.indices(weights.shape)
    return np.average([columns.ravel(), rows.ravel()], axis=1, weights=weights.ravel())
