"""Gestures, grabs, keys and the mouse go in; an undoable scene and a view of it come out."""

from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np

from handspace.frame import Frame
from handspace.geometry import Array, Pose, wearer_axes
from handspace.gestures.emergency.words import EMERGENCY_WORDS
from handspace.gestures.events import GestureEvent, Phase
from handspace.gestures.vocabulary import Gesture
from handspace.hands.hand import HandsInFrame
from handspace.interaction import commands, desk
from handspace.interaction.commands import Refusal
from handspace.interaction.config import Config
from handspace.interaction.easing import Easing, bounce_lift_m
from handspace.interaction.grab import Grabber
from handspace.interaction.history import History
from handspace.interaction.lessons import Lessons
from handspace.interaction.models import OUR_MODELS, Model, load_model
from handspace.interaction.placement import Placement
from handspace.interaction.scene import MAX_OBJECTS, Scene, SceneObject
from handspace.interaction.surfaces import Supports
from handspace.interaction.surroundings import Surroundings
from handspace.interaction.view import Message, ShownObject, View
from handspace.tracking.estimate import PoseEstimate

MESSAGE_S = 2.5
_LATE_EVENT_S = 0.1  # an event older than this would skip most of its glide
_GESTURE_SILENCE_S = 1.0


class Interaction:
    """Call `step` once for each displayed frame."""

    def __init__(
        self, config: Config | None = None, scene: Scene | None = None, models: Sequence[Model] = ()
    ) -> None:
        """With no `scene`, a first object appears at the first known pose.

        New objects take `models` in turn, or else ours.
        """
        self._config = config or Config()
        self._models = models
        self._history = History(scene or Scene())
        self._needs_first_object = scene is None
        self._easing = Easing()
        self._easing.follow(self.scene, 0, at_once=True)
        self._supports = Supports()
        self._grabber = Grabber(self._config.grab)
        self._around = Surroundings()
        self._lessons = Lessons(self._config)
        self._time_s = 0.0
        self._gesture_until_s: dict[int, float] = {}
        self._clicks = 0
        self._clicked_id: int | None = None
        self._message: Message | None = None
        self._message_s: float | None = None

    @property
    def scene(self) -> Scene:
        """As it will be once every glide has ended."""
        return self._history.scene

    @property
    def busy_hands(self) -> frozenset[int]:
        """The track ids of hands that hold an object or pinch at one: they make no gestures."""
        return self._grabber.busy_hands

    def step(
        self,
        frame: Frame,
        pose: PoseEstimate,
        hands: HandsInFrame | None = None,
        events: Sequence[GestureEvent] = (),
        inputs: Sequence[desk.DeskInput] = (),
        forming: tuple[Gesture, float] | None = None,
        fists: Collection[int] = (),
    ) -> View:
        """`hands` is the newest result, which may be a few frames old. `fists` take nothing."""
        earliest_s = min(self._time_s, frame.time_s) - _LATE_EVENT_S
        around, self._time_s = self._around, frame.time_s
        if pose.map_correction is not None:
            self._correct_map(pose.map_correction, frame.time_s)
        if (jump := around.jump_to(frame, pose)) is not None:
            self._grabber.shift_world(lambda _: jump, frame.time_s)
        around.see(frame, pose, hands.mask if hands else None)
        if around.pose is not None and self._needs_first_object:
            self._add_first_object()
        for event in events:
            self._on_gesture(event, float(np.clip(event.time_s, earliest_s, frame.time_s)))
        for desk_input in inputs:
            self._on_desk_input(desk_input, frame)
        self._on_hands(hands, frame, fists)
        if around.pose is not None and frame.depth_m is not None:
            self._supports.update(self.scene, around.up, frame.time_s, around.survey)
        return self._view(forming)

    def run(self, command: str) -> None:
        """Carry out one of `commands.COMMANDS`, as a key would."""
        if command not in commands.COMMANDS:
            raise ValueError(f"{command!r} is not one of {', '.join(commands.COMMANDS)}")
        if command != "toggle_help":
            self._lessons.skip_to(command, self._time_s)
        self._grabber.let_go()
        with self._refusals_shown():
            pose = self._around.known_pose() if command in commands.STEPS else np.eye(4)
            self._execute(command, wearer_axes(pose, self._around.gravity_up), self._time_s)

    def edit(self, scene: Scene) -> None:
        """Replace the scene, as one undo step."""
        self._grabber.let_go()
        self._commit(scene, self._time_s)

    def say(self, text: str, is_refusal: bool = False) -> None:
        self._message, self._message_s = Message(text, is_refusal), None

    @contextmanager
    def _refusals_shown(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self.say(str(refusal), is_refusal=True)

    def _commit(
        self, scene: Scene, time_s: float, step: Hashable = None, at_once: bool = False
    ) -> None:
        self._history.commit(scene, step)
        self._easing.follow(self.scene, time_s, at_once)

    def _correct_map(self, correction: Callable[[Array], Pose], time_s: float) -> None:
        @cache
        def corrected(item: SceneObject) -> SceneObject:
            return item.transformed(correction(np.array(item.position)))

        self._history.rewrite(lambda s: replace(s, objects=tuple(map(corrected, s.objects))))
        self._easing.rewrite(corrected)
        self._supports.correct(correction)
        self._grabber.shift_world(correction, time_s)

    def _placement(self) -> Placement:
        around, pose, scene = self._around, self._around.known_pose(), self.scene
        if len(scene.objects) >= MAX_OBJECTS:
            raise Refusal(f"A scene holds at most {MAX_OBJECTS} objects")
        if self._models:
            model = self._models[len(scene.objects) % len(self._models)]
        else:
            model = load_model(OUR_MODELS[len(scene.objects) % len(OUR_MODELS)])
        return Placement(model, scene, around.survey(), around.frame.camera, pose, around.up)

    def _add_first_object(self) -> None:
        self._needs_first_object = False
        item = self._placement().in_view()
        self._history.rewrite(lambda scene: scene.with_object(item))
        self._easing.follow(self.scene, self._time_s, at_once=True)

    def _on_gesture(self, event: GestureEvent, time_s: float) -> None:
        if event.phase is Phase.ENDED:
            self._gesture_until_s.pop(event.serial, None)
            return
        if event.gesture in EMERGENCY_WORDS:
            self.say(commands.label(event.gesture.name))
            return
        if self._grabber.held_id is not None:
            return
        self._gesture_until_s[event.serial] = self._time_s + _GESTURE_SILENCE_S
        if event.replaces:
            self._history.take_back({("gesture", serial) for serial in event.replaces})
            self._easing.follow(self.scene, time_s)
        command = self._config.command_for(event.gesture)
        with self._refusals_shown():
            if command not in commands.COMMANDS:
                raise Refusal(f"{commands.label(event.gesture.name)} is bound to nothing")
            if event.phase is Phase.FIRED or command in commands.STEPS:
                self._execute(command, event.world_from_wearer, time_s, ("gesture", event.serial))

    def _execute(
        self, command: str, world_from_wearer: Array, time_s: float, step: Hashable = None
    ) -> None:
        scene = self.scene
        if command == "toggle_help":
            self._lessons.toggle(time_s)
        elif command in ("undo", "redo"):
            if not (self._history.undo() if command == "undo" else self._history.redo()):
                raise Refusal(f"There is nothing to {command}")
            scene = self.scene
        elif command == "insert":
            scene = scene.with_object(self._placement().at_gaze())
        else:
            scene = commands.apply(command, scene, world_from_wearer)
        self._commit(scene, time_s, step)
        self.say(commands.label(command))

    def _on_desk_input(self, desk_input: desk.DeskInput, frame: Frame) -> None:
        if isinstance(desk_input, str):
            self.run(desk_input)
            return
        self._grabber.let_go()
        with self._refusals_shown():
            if isinstance(desk_input, desk.Click):
                item = desk.clicked(desk_input, self.scene, frame.camera, self._around.known_pose())
                self._clicks, self._clicked_id = self._clicks + 1, item.id if item else None
            elif (item := self.scene.find(self._clicked_id)) is not None:
                item = commands.unlocked(item)
                item = desk.dragged(desk_input, item, frame.camera, self._around.known_pose())
            if item is not None:
                step = ("click", self._clicks)
                self._commit(self.scene.with_object(item), frame.time_s, step, at_once=True)

    def _on_hands(self, hands: HandsInFrame | None, frame: Frame, fists: Collection[int]) -> None:
        time_s, grabber, pose = frame.time_s, self._grabber, self._around.pose
        eye = np.zeros(3) if pose is None else pose[:3, 3]
        grabber.see(None if pose is None else hands, time_s, eye, frame.faces_user, fists)
        self._gesture_until_s = {i: s for i, s in self._gesture_until_s.items() if s > time_s}
        may_start = pose is not None and not self._gesture_until_s
        if (item := grabber.step(self.scene, time_s, eye, self._around.up, may_start)) is not None:
            step = ("grab", grabber.serial)
            self._commit(self.scene.with_object(item), time_s, step, at_once=True)
            with self._refusals_shown():
                commands.unlocked(item)

    def _view(self, forming: tuple[Gesture, float] | None) -> View:
        if self._message_s is None:
            self._message_s = self._time_s
        view = View(
            speed=self.scene.speed,
            selected=self.scene.selected,
            message=self._message if self._time_s - self._message_s < MESSAGE_S else None,
            forming=forming,
            help_shown=self._lessons.shown,
            lesson=self._lessons.at(self._time_s),
            config=self._config,
        )
        if self._around.pose is None or self._around.world_from_room is None:
            return view
        return replace(
            view,
            objects=tuple(self._shown(*eased) for eased in self._easing.at(self._time_s)),
            world_from_room=self._around.world_from_room,
            heading=self._easing.heading(self.scene.selected_id, self._time_s),
            cursors=self._grabber.cursors,
        )

    def _shown(self, item: SceneObject, bounce: float) -> ShownObject:
        up = self._around.up
        gap_m = self._supports.gap_m(item, up)
        if bounce and item.id != self._grabber.held_id:
            lift_m = bounce * bounce_lift_m(self._time_s, 2 * item.reach_m(up), gap_m or 0)
            item, gap_m = item.moved(up * lift_m), None if gap_m is None else gap_m + lift_m
        hovered = any(cursor.target_id == item.id for cursor in self._grabber.cursors)
        return ShownObject(item, item.id == self.scene.selected_id, hovered, gap_m)
