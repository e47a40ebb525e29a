"""Has the simulator perform the vocabulary, for the coach and for the chart in the docs."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from handspace.frame import Frame
from handspace.gestures.vocabulary import GESTURES, Kind
from handspace.hands.hand import PALM, Side
from handspace.interaction.commands import label
from handspace.render.coach import COACH_FILE, COACH_VERSION
from handspace.render.overlay import font
from handspace.simulator.body import Style, zed_mini
from handspace.simulator.lighting import Light
from handspace.simulator.source import Photographer, Setting
from handspace.simulator.wearer import Wearer

CHART = Path(__file__).parents[1] / "docs" / "gesture-chart.jpg"
CAMERA = zed_mini(960, 720)
POSES = 14
TILE_PX, PICTURE_PX, COLUMNS = (300, 250), (290, 190), 5
PAPER, INK, ARROW = (232, 236, 241), (25, 30, 40), (0, 110, 220)


def hands_in_use(moment):
    return [h for h in moment.hands if h.share_in_view(CAMERA, moment.world_from_camera) > 0.9]


def performer(gesture):
    """A tidy wearer, who uses the right hand where one is enough."""
    for seed in range(100):
        wearer = Wearer(seed, [gesture.number], style=Style(head_motion=0, sloppiness=0))
        sides = [hand.side for hand in hands_in_use(wearer.at(wearer.spans[0].start_s))]
        if len(sides) == len(gesture.shapes) and Side.RIGHT in sides:
            return wearer
    raise LookupError(f"no simulated wearer makes {gesture.name} in full view")


def coach_poses(gesture, wearer):
    """Poses x 2 hands x 21 joints x 3, in the camera's axes; NaN for a hand that is not used."""
    span = wearer.spans[0]
    used = [hand.side for hand in hands_in_use(wearer.at(span.start_s))]
    times_s = (span.start_s, span.end_s)
    if gesture.kind is Kind.SIGN:
        times_s = (span.start_s - 0.25, span.start_s + 0.25)
    unused = np.full((21, 3), np.nan)
    return [
        [h.joints_in_camera_m(m.world_from_camera) if h.side in used else unused for h in m.hands]
        for m in map(wearer.at, np.linspace(*times_s, POSES))
    ]


def draw_arrow(pen, start, end):
    if (length := np.linalg.norm(end - start)) > 12:
        along = (end - start) / length
        barb = np.array([-along[1], along[0]]) * 8
        pen.line([*start, *(end - along * 12)], ARROW, 5)
        pen.polygon([*end, *(end - along * 16 + barb), *(end - along * 16 - barb)], ARROW)


def chart_tile(gesture, wearer, photographer, setting):
    span = wearer.spans[0]
    times_s = [span.start_s + 0.2] if gesture.kind is Kind.SIGN else [span.start_s, span.end_s]
    paper = Frame(0, 0, CAMERA, np.full((CAMERA.height, CAMERA.width, 3), PAPER, np.uint8))
    used = [hand.side for hand in hands_in_use(wearer.at(times_s[0]))]
    picture, pixels = paper.rgb, []
    for moment in map(wearer.at, times_s):
        faded = (0.3 * picture + 0.7 * paper.rgb).astype(np.uint8)
        picture = photographer.shoot(moment, setting, background=Frame(0, 0, CAMERA, faded))[0].rgb
        pose = moment.world_from_camera
        pixels.append(
            [CAMERA.project(h.joints_in_camera_m(pose)) for h in moment.hands if h.side in used]
        )

    pixels = np.array(pixels)
    low, high = pixels.min(axis=(0, 1, 2)) - 35, pixels.max(axis=(0, 1, 2)) + 35
    zoom = (PICTURE_PX / (high - low)).min()
    corner = (low + high - PICTURE_PX / zoom) / 2
    size = np.round(PICTURE_PX / zoom).astype(int).tolist()
    cut = Image.new("RGB", size, PAPER)
    cut.paste(Image.fromarray(picture), np.round(-corner).astype(int).tolist())
    tile = Image.new("RGB", TILE_PX, "white")
    tile.paste(cut.resize(PICTURE_PX, Image.Resampling.LANCZOS), (5, 5))
    pen = ImageDraw.Draw(tile)
    paths = ((pixels[:, :, list(PALM)].mean(axis=2) - corner) * zoom + 5).swapaxes(0, 1)
    growths = np.diff(pixels.std(axis=2).sum(axis=2)[[0, -1]], axis=0)[0]
    for path, growth in zip(paths, growths, strict=True):
        if gesture.direction is not None and gesture.direction.value[2]:
            # Depth is drawn on the slant: away is up and to the right.
            path = path[-1] + np.outer((-1, 1), (-24, 18)) * np.sign(growth)
        draw_arrow(pen, path[0], path[-1])
    pen.text((8, 200), f"{gesture.number}  {label(gesture.command or 'unbound')}", INK, font(19))
    pen.text((8, 224), gesture.how, INK, font(15))
    return tile


if __name__ == "__main__":
    wearers = {gesture: performer(gesture) for gesture in GESTURES}
    poses = {gesture.name: np.float16(coach_poses(gesture, w)) for gesture, w in wearers.items()}
    np.savez_compressed(COACH_FILE, version=COACH_VERSION, **poses)

    photographer, setting = Photographer(CAMERA), Setting.sample(3, Light.DAY, tone=0.35)
    chart = Image.new("RGB", (TILE_PX[0] * COLUMNS, TILE_PX[1] * len(GESTURES) // COLUMNS))
    for i, (gesture, wearer) in enumerate(wearers.items()):
        row, column = divmod(i, COLUMNS)
        tile = chart_tile(gesture, wearer, photographer, setting)
        chart.paste(tile, (column * TILE_PX[0], row * TILE_PX[1]))
    chart.save(CHART, quality=82, optimize=True)
