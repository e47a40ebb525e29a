"""A view that the map keeps, and what is known about its place among the others."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from handspace.geometry import Array, Pose
from handspace.tracking.features import Features, find_features
from handspace.tracking.samples import Samples, take_samples
from handspace.tracking.view import IGNORED, View


@dataclass(frozen=True, eq=False)
class Link:
    """A measured pose between two keyframes."""

    newer: "Keyframe"
    older: "Keyframe"
    newer_from_older: Pose
    information: Array
    """6x6, for a small move and then turn in the newer camera's axes."""

    def attach(self) -> None:
        self.newer.links[self.older] = self.older.links[self.newer] = self


class Keyframe:
    def __init__(self, view: View, rgb: Array, world_from_camera: Pose) -> None:
        self.camera, self.depth_camera = view.camera, view.depth_camera
        self.grey, self.depth_m, self.sweep = view.grey, view.depth_m, view.sweep
        self.rgb = cv2.resize(rgb, self.depth_m.shape[::-1])
        self.world_from_camera = world_from_camera
        self.samples = take_samples(view)
        self.links: dict[Keyframe, Link] = {}

    @cached_property
    def features(self) -> Features:
        return find_features(self.camera, self.grey, self.depth_m)

    @property
    def has_features(self) -> bool:
        return "features" in vars(self)

    def forget(self, moving: Array) -> None:
        """Drops what lies under a boolean mask of the depth's size."""
        self.depth_m = np.where(moving, np.float32(IGNORED), self.depth_m)

        def still(rows: Array) -> Array:
            x, y = np.rint(self.depth_camera.project(rows[:, :3])).astype(int).T
            return rows[~moving[y, x]]

        self.samples = Samples(tuple(map(still, self.samples.edges)), still(self.samples.surface))
