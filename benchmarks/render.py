"""The figures of docs/rendering.md and docs/interaction.md, as Markdown tables.

python benchmarks/render.py [cost] [occlusion] [holding]
"""

import os

os.environ.setdefault("LP_NUM_THREADS", "1")

import math
import sys
import tempfile
import time
from collections import defaultdict
from itertools import islice
from pathlib import Path

import cv2
import moderngl
import numpy as np
import trimesh
from common import table
from scipy.spatial.transform import Rotation
from trimesh.visual.material import PBRMaterial

from handspace.geometry import make_pose
from handspace.hands.choose import make_finder
from handspace.hands.hand import INDEX, THUMB, HandsInFrame, Side
from handspace.hands.lifting import Lifter
from handspace.hands.mask import arm_mask
from handspace.interaction.machine import Interaction
from handspace.interaction.models import OUR_MODELS, load_model
from handspace.interaction.scene import Scene, SceneObject, floats
from handspace.interaction.view import ShownObject, View
from handspace.render.context import headless_context, load_program
from handspace.render.renderer import Renderer
from handspace.simulator.anatomy import Build, HandPose
from handspace.simulator.body import zed_mini
from handspace.simulator.shapes import Chore, orient, sample_chore
from handspace.simulator.source import Setting, SimulatedSource
from handspace.simulator.wearer import Moment, Wearer
from handspace.tracking.estimate import RecordedPoses

MAGENTA = np.array([255, 0, 255], np.float32)


def with_hands(source):
    """Each frame and its truth, with what our own hand tracker makes of it."""
    finder, lifter = make_finder(), Lifter()
    for frame, truth in source.with_truth():
        sightings = finder.find(frame)
        hands = lifter.lift(frame, sightings, frame.world_from_camera)
        yield frame, truth, HandsInFrame(frame.time_s, hands, arm_mask(frame, sightings))


def median_ms(jobs, rounds=40):
    """The jobs take turns, so that a change in the machine's speed touches them all alike."""
    times = defaultdict(list)
    for _ in range(rounds):
        for name, job in jobs.items():
            job()  # warms the caches, as the previous frame would have
            start = time.process_time()
            job()
            times[name].append(time.process_time() - start)
    return {name: 1e3 * np.median(values) for name, values in times.items()}


def bare_pass(frame):
    """Upload the picture, draw it over the whole target, and read it back."""
    context, size = headless_context(), (frame.camera.width, frame.camera.height)
    with context.current() as gl:
        texture, target = gl.texture(size, 3), gl.simple_framebuffer(size)
        texture.filter = (moderngl.NEAREST,) * 2
        triangle = gl.vertex_array(load_program(gl, "window.vert", "window.frag"), [])
    result = np.empty_like(frame.rgb)

    def job():
        with context.current():
            texture.write(frame.rgb)
            texture.use()
            target.use()
            triangle.render(vertices=3)
            target.read_into(result)

    return job


def objects_on_a_table(world_from_camera, count, size_m):
    """In rows of five from 0.8 m away, each with a shadow."""
    shown = []
    for i in range(count):
        model = load_model(OUR_MODELS[i % len(OUR_MODELS)])
        row, column = divmod(i, 5)
        in_camera = np.array([0.2 * (column - 2) + 0.05 * row, 0.18 - 0.1 * row, 0.8 + 0.2 * row])
        item = SceneObject(i, model.name, floats(in_camera), floats(model.proportions * size_m))
        shown.append(ShownObject(item.transformed(world_from_camera), i == 0, gap_m=0.0))
    return View(tuple(shown), world_from_camera[:3, :3], selected=shown[0].item)


def cost():
    rows = []
    for size in ((640, 360), (1280, 720), (1920, 1080)):
        frame = next(iter(SimulatedSource.of(Wearer(1, "1"), size)))
        pose = RecordedPoses().track(frame)
        views = {
            (count, size_m): objects_on_a_table(frame.world_from_camera, count, size_m)
            for count, size_m in ((1, 0.1), (10, 0.1), (10, 0.18))
        }
        with Renderer(frame.camera) as renderer:

            def job(view, frame=frame, pose=pose, renderer=renderer):
                return lambda: (renderer.draw(frame, pose, view), renderer.picture())

            jobs = {"bare": bare_pass(frame), "none": job(View())}
            ms = median_ms(jobs | {key: job(view) for key, view in views.items()})
        cells = [f"{value:.1f} ({value / ms['bare']:.2f}x)" for value in list(ms.values())[1:]]
        rows.append(["{}x{}".format(*size), f"{ms['bare']:.1f}", *cells])
    print("CPU ms a frame, with the status line and reading back\n")
    table(["Size", "Bare pass", "No object", "One of 10 cm", "Ten of 10 cm", "Ten of 18 cm"], rows)


def write_card(path):
    """A square that only glows, so that its opacity can be read from the picture."""
    corners = [(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]
    material = PBRMaterial(baseColorFactor=[0, 0, 0, 255], emissiveFactor=MAGENTA / 255)
    visual = trimesh.visual.TextureVisuals(material=material)
    trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)], visual=visual).export(path)


def card_opacity(renderer, card, frame, hands, depth_m):
    item = SceneObject(1, str(card), (0, 0, depth_m), (3 * depth_m, 3 * depth_m, 1e-3))
    view = View((ShownObject(item.transformed(frame.world_from_camera)),))
    renderer.draw(frame, RecordedPoses().track(frame), view, hands, guides=False)
    way = MAGENTA - frame.rgb
    gone = renderer.picture().astype(np.float32) - frame.rgb
    return ((gone * way).sum(axis=2) / (way * way).sum(axis=2).clip(1)).clip(0, 1)


def occlusion_shots(seeds):
    for seed in seeds:
        source = SimulatedSource.of(Wearer(seed, "1,29,13", seconds=6), fps=15)
        yield from islice(with_hands(source), 10, None, 8)


def wrong_pixels(shots):
    """By card and method. A pixel counts as shown when the card is over half opaque there."""
    wrong = defaultdict(lambda: defaultdict(float))
    with tempfile.TemporaryDirectory() as folder, Renderer(zed_mini()) as renderer:
        write_card(card := Path(folder, "card.glb"))
        for frame, truth, hands in shots:
            room_m = float(np.quantile(truth.depth_m[truth.hand_mask == 0], 0.4))
            for name, depth_m in (
                ("0.7 m away, behind the hands", 0.7),
                ("Through the room", room_m),
            ):
                shown = (truth.depth_m > depth_m) | (truth.depth_m == 0)
                guesses = {
                    "plain": (frame.depth_m > depth_m) | (frame.depth_m == 0),
                    "depth": card_opacity(renderer, card, frame, None, depth_m),
                    "hands": card_opacity(renderer, card, frame, hands, depth_m),
                }
                for method, opacity in guesses.items():
                    wrong[name][method] += ((opacity > 0.5) != shown).sum()
                wrong[name]["frames"] += 1
    return wrong


def occlusion():
    rows = []
    for name, sums in wrong_pixels(occlusion_shots(range(1, 7))).items():
        ours = [
            f"{sums[m] / sums['frames']:.0f} ({sums[m] / sums['plain']:.2f}x)"
            for m in ("depth", "hands")
        ]
        rows.append([name, f"{sums['plain'] / sums['frames']:.0f}", *ours])
    print("Wrongly hidden or shown pixels a frame; six simulated rooms at 640x360\n")
    table(["Card that fills the view", "Plain depth test", "Ours, depth alone", "Ours"], rows)


class Pincher:
    """Pinches at one spot in the world. From `TURNS_S` on, the head swings from side to side."""

    duration_s, STILL_S, TURNS_S = 4.0, 1.0, 2.4
    SPOT = np.array([0.0, 0.0, 0.42])

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        build = Build.sample(rng)
        angles = sample_chore(Chore.PINCHING, build, rng)
        axes = orient(np.array([25.0, 25.0, 80.0]), Side.RIGHT) * build.size
        tips = build.articulate(angles)[0][[THUMB[-1], INDEX[-1]]] @ axes.T
        pose = make_pose(axes, self.SPOT - tips.mean(axis=0))
        self.hand = HandPose(Side.RIGHT, build, angles, pose, np.array([0.25, 0.35, 0.2]))

    def at(self, time_s):
        swept_deg = 90 * max(time_s - self.TURNS_S, 0)
        yaw_deg = 18 * 2 / math.pi * math.asin(math.sin(swept_deg / 18 * math.pi / 2))
        head = make_pose(Rotation.from_euler("y", yaw_deg, degrees=True).as_matrix())
        return Moment(time_s, head, (self.hand,), 0)


def holding():
    rows = []
    for seed in range(1, 5):
        source = SimulatedSource(Pincher(seed), Setting.sample(seed, traffic=False))
        shots = list(with_hands(source))
        ball = SceneObject(1, "ball", floats(Pincher.SPOT), (0.08,) * 3)
        interaction, positions, held = Interaction(scene=Scene((ball,))), [], []
        for (frame, _, _), (_, _, late_hands) in zip(shots[3:], shots, strict=False):
            view = interaction.step(frame, RecordedPoses().track(frame), late_hands)
            positions.append(view.objects[0].item.position)
            held.append(any(cursor.holding for cursor in view.cursors))
        times_s = np.array([frame.time_s for frame, _, _ in shots[3:]])
        still = np.array(positions)[(times_s > Pincher.STILL_S) & (times_s < Pincher.TURNS_S)]
        strayed = np.linalg.norm(np.array(positions)[times_s > Pincher.TURNS_S] - still[-1], axis=1)
        jitter_mm = 1e3 * np.sqrt(still.var(axis=0).sum())
        share = np.mean(np.array(held)[times_s > Pincher.STILL_S])
        rows.append([seed, f"{share:.0%}", f"{jitter_mm:.2f}", f"{1e3 * strayed.max():.1f}"])
    print(
        "A simulated hand holds a ball, through our hand tracker, whose results are 3 frames late\n"
    )
    table(["Wearer", "Frames held", "Still: jitter, mm RMS", "Head at 90°/s: worst slip, mm"], rows)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    sections = {section.__name__: section for section in (cost, occlusion, holding)}
    for name in sys.argv[1:] or sections:
        sections[name]()
