"""The simulator's camera: a `Source` of frames, with the truth kept beside them."""

import threading
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from handspace.frame import Frame, SourceInfo
from handspace.geometry import Array, Camera, invert, transform
from handspace.simulator.body import UP_IN_WORLD, zed_mini
from handspace.simulator.drawing import Studio
from handspace.simulator.lighting import Light, Lighting
from handspace.simulator.room import Room, build_room, cached_room
from handspace.simulator.sensor import Sensor, smear
from handspace.simulator.skin import Complexion
from handspace.simulator.wearer import Moment, Performer, Wearer, frame_count, frame_times

_FLESH_M = 0.011


@dataclass(frozen=True, eq=False)
class Setting:
    """Everything that is seen, apart from how the wearer moves."""

    seed: int
    lighting: Lighting
    complexion: Complexion
    table: bool
    traffic: bool
    caches_room: bool = False
    """For a setting that every run starts with. A room with traffic is always built."""

    @classmethod
    def sample(
        cls,
        seed: int,
        light: Light | None = None,
        tone: float | None = None,
        table: bool = True,
        traffic: bool | None = None,
    ) -> "Setting":
        """What is left as None follows from the seed. `traffic` is things that move about."""
        rng = np.random.default_rng([seed, 4])
        usual_light, busy = Light(rng.choice(list(Light), p=[0.4, 0.4, 0.2])), rng.random() < 0.5
        lighting = Lighting.sample(light or usual_light, rng)
        traffic = busy if traffic is None else traffic
        return cls(seed, lighting, Complexion.sample(rng, tone), table, traffic)

    @cached_property
    def room(self) -> Room:
        if self.caches_room and not self.traffic:
            return cached_room(self.seed, self.lighting, self.table)
        return build_room(self.seed, self.lighting, self.table, self.traffic)


@dataclass(frozen=True, eq=False)
class Truth:
    moment: Moment
    """The label, the camera's pose and the joints."""
    depth_m: Array
    """Without noise or holes."""
    hand_mask: Array
    """uint8, 255 on hands, forearms and sleeves."""
    box: tuple[int, int, int, int]
    """Left, top, width and height around both hands, without the forearms; zeros for none."""


class Photographer:
    """Takes the pictures. It stays on the thread that made it."""

    def __init__(self, camera: Camera, seed: int = 0) -> None:
        self.camera, self._seed = camera, seed
        self._studio = Studio(camera)
        self._sensor = Sensor(camera, np.random.default_rng([seed, 5]))

    def close(self) -> None:
        self._studio.close()

    def shoot(
        self,
        moment: Moment,
        setting: Setting,
        index: int = 0,
        earlier: Moment | None = None,
        background: Frame | None = None,
    ) -> tuple[Frame, Truth]:
        """Motion since `earlier` blurs the picture. `background` takes the place of the room."""
        rng, lighting = np.random.default_rng([self._seed, 6, index]), setting.lighting
        pose, earlier = moment.world_from_camera, earlier or moment
        exposed = lighting.exposure_s / max(moment.time_s - earlier.time_s, 1e-3)

        def motion_px(now_m: Array, before_m: Array) -> Array:
            now = transform(invert(pose), now_m)
            before = transform(invert(earlier.world_from_camera), before_m)
            return exposed * self.camera.fx * (now - before)[:2] / max(now[2], 0.1)

        if background is None:
            rgba, depth_m = self._studio.draw_room(setting.room, pose, moment.time_s)
            ahead_m = transform(pose, np.array([0, 0, 3.0]))
            rgb = smear(cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB), motion_px(ahead_m, ahead_m))
        else:
            rgb, depth_m = background.rgb.copy(), np.zeros(background.rgb.shape[:2], np.float32)

        mask = np.zeros(depth_m.shape, np.uint8)
        for hand, before in zip(moment.hands, earlier.hands, strict=True):
            layer = self._studio.draw_hand(hand, pose, setting.complexion, lighting)
            if layer is None:
                continue
            behind_m, hands = depth_m[layer.window], mask[layer.window]
            if hands.any():
                layer.rgba[(hands > 0) & (behind_m < layer.depth_m)] = 0
            alpha: Array = cv2.extractChannel(layer.rgba, 3)
            np.copyto(behind_m, layer.depth_m, where=alpha > 0)
            hands |= alpha
            centres_m = (one.joints_in_world_m.mean(axis=0) for one in (hand, before))
            _lay_over(rgb[layer.window], smear(layer.rgba, motion_px(*centres_m)))

        noisy_rgb = self._sensor.colour(rgb, lighting.noise_levels, rng)
        noisy_m = self._sensor.depth(depth_m, lighting.noise_levels, rng)
        if background is not None:
            # The recording has noise of its own.
            noisy_rgb = np.where(mask[..., None], noisy_rgb, rgb)
            real_m = 0 if background.depth_m is None else background.depth_m
            noisy_m, depth_m = np.where(mask, noisy_m, real_m), np.where(mask, depth_m, real_m)
        frame = Frame(
            index,
            moment.time_s,
            self.camera,
            noisy_rgb,
            noisy_m,
            world_from_camera=pose,
            up_in_world=UP_IN_WORLD,
        )
        return frame, Truth(moment, depth_m, mask, hand_box(moment, self.camera))


def _lay_over(rgb: Array, premultiplied: Array) -> None:
    clear = cv2.cvtColor(255 - cv2.extractChannel(premultiplied, 3), cv2.COLOR_GRAY2RGB)
    colour = cv2.cvtColor(premultiplied, cv2.COLOR_RGBA2RGB)
    rgb[:] = cv2.add(cv2.multiply(rgb, clear, scale=1 / 255), colour)


def hand_box(moment: Moment, camera: Camera) -> tuple[int, int, int, int]:
    pose = moment.world_from_camera
    seen = [hand for hand in moment.hands if hand.share_in_view(camera, pose)]
    if not seen:
        return (0, 0, 0, 0)
    joints = np.concatenate([hand.joints_in_camera_m(pose) for hand in seen])
    joints = joints[joints[:, 2] > _FLESH_M]
    pixels, margin = camera.project(joints), _FLESH_M * camera.fx / joints[:, 2:]
    corners = [(pixels - margin).min(axis=0), (pixels + margin).max(axis=0) + 1]
    (left, top), (right, bottom) = np.clip(corners, 0, (camera.width, camera.height)).astype(int)
    return int(left), int(top), int(right - left), int(bottom - top)


class SimulatedSource:
    """GL starts on the thread that iterates, and ends with the iteration."""

    skipped_frames = 0

    def __init__(
        self,
        performer: Performer,
        setting: Setting,
        size: tuple[int, int] = (640, 360),
        fps: float = 30.0,
    ) -> None:
        self.performer, self.setting = performer, setting
        count = frame_count(performer.duration_s, fps)
        self.info = SourceInfo("simulator", zed_mini(*size), fps, count, True, True)

    @staticmethod
    def of(
        wearer: Wearer,
        size: tuple[int, int] = (640, 360),
        fps: float = 30.0,
        light: Light | None = None,
    ) -> "SimulatedSource":
        """In the room that goes with the wearer's seed."""
        setting = Setting.sample(wearer.seed, light, table=not wearer.style.walking)
        return SimulatedSource(wearer, setting, size, fps)

    def __iter__(self) -> Iterator[Frame]:
        return (frame for frame, _ in self.with_truth())

    def with_truth(self) -> Generator[tuple[Frame, Truth], None, None]:
        photographer, earlier = Photographer(self.info.camera, self.setting.seed), None
        owner = threading.current_thread()
        try:
            for index, time_s in enumerate(frame_times(self.performer.duration_s, self.info.fps)):
                moment = self.performer.at(time_s)
                yield self._shoot(photographer, index, moment, earlier)
                earlier = moment
        finally:
            # An abandoned iteration may be collected on another thread, which cannot close GL.
            if threading.current_thread() is owner:
                photographer.close()

    def _shoot(
        self, photographer: Photographer, index: int, moment: Moment, earlier: Moment | None
    ) -> tuple[Frame, Truth]:
        return photographer.shoot(moment, self.setting, index, earlier)

    def close(self) -> None:
        """Nothing is held between iterations."""
