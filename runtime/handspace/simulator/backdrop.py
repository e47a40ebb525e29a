"""Simulated hands in front of a real recording."""

from dataclasses import replace

import cv2

from handspace.frame import Frame
from handspace.geometry import invert, transform
from handspace.simulator.source import Photographer, Setting, SimulatedSource, Truth
from handspace.simulator.wearer import Moment, Performer
from handspace.sources.sequence import SequenceSource


class BackdropSource(SimulatedSource):
    """The frames have the recording's lens, rate and poses, and the hands ride with its camera.

    A recording that is too short plays back and forth, so that its poses never jump.
    """

    def __init__(
        self,
        performer: Performer,
        setting: Setting,
        recording: SequenceSource,
        size: tuple[int, int] | None = None,
    ) -> None:
        super().__init__(performer, setting, fps=recording.info.fps)
        self._recording = recording
        camera = recording.info.camera.resized(*size) if size else recording.info.camera
        self.info = replace(self.info, camera=camera, has_poses=recording.info.has_poses)

    def _shoot(
        self, photographer: Photographer, index: int, moment: Moment, earlier: Moment | None
    ) -> tuple[Frame, Truth]:
        real = self._real_frame(index)
        frame, truth = photographer.shoot(moment, self.setting, index, earlier, background=real)
        pose = real.world_from_camera
        if pose is not None:
            shift = pose @ invert(moment.world_from_camera)
            hands = tuple(
                replace(
                    hand,
                    world_from_hand=shift @ hand.world_from_hand,
                    elbow_in_world_m=transform(shift, hand.elbow_in_world_m),
                )
                for hand in moment.hands
            )
            truth = replace(truth, moment=replace(moment, world_from_camera=pose, hands=hands))
        return replace(frame, world_from_camera=pose, up_in_world=real.up_in_world), truth

    def _real_frame(self, index: int) -> Frame:
        last = len(self._recording.stored.frames) - 1
        place = index % max(2 * last, 1)  # on the way there and back
        frame = self._recording.read(min(place, 2 * last - place))
        size = (self.info.camera.width, self.info.camera.height)
        depth_m = frame.depth_m
        if depth_m is not None:
            depth_m = cv2.resize(depth_m, size, interpolation=cv2.INTER_NEAREST_EXACT)
        rgb = cv2.resize(frame.rgb, size, interpolation=cv2.INTER_AREA)
        return replace(frame, rgb=rgb, depth_m=depth_m)
