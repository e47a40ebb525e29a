"""Makes demo.webp, the README's animation: a few gestures through the real pipeline.

usage: python assets/make_demo.py
"""

import io
import json
import tempfile
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

import av
from PIL import Image, ImageChops, ImageFilter

from handspace import App, Outputs, Recognition
from handspace.interaction.config import Config
from handspace.simulator.showcase import Showcase
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer

SCRIPT = ["move_left", "yaw_cw", "scale_y_up", "insert", "bounce"]
SIZE, FPS = (960, 540), 24
SHOWN_SIZE, SHOWN_EVERY = (640, 360), 2
MAX_BYTES = 1_450_000


def film(folder: Path) -> list[Image.Image]:
    showcase = Showcase()
    style = replace(showcase.wearer.style, head_motion=0, gaze_down_deg=22)
    wearer = Wearer(showcase.wearer.seed, ",".join(SCRIPT), style=style)
    showcase.wearer, video = wearer, folder / "demo.mp4"
    app = App(
        SimulatedSource(wearer, showcase.source.setting, SIZE, FPS),
        config=Config().without_grabbing(),
        recognition=Recognition(taught=None),
        outputs=Outputs(window=False, video=video, folder=folder),
    )
    app.do("speed_7")
    app.on_frame(lambda update: setattr(app, "caption", showcase.caption_at(update.frame.time_s)))
    app.run()
    fired = [
        json.loads(line)["name"] for line in (folder / "events.jsonl").read_text().splitlines()
    ]
    if fired != SCRIPT:
        raise SystemExit(f"the wearer did {SCRIPT}, but {fired} was recognised")
    with av.open(str(video)) as container:
        frames = list(container.decode(video=0))[1::SHOWN_EVERY]
    return [frame.to_image().resize(SHOWN_SIZE, Image.Resampling.LANCZOS) for frame in frames]


def without_noise(before: Image.Image, picture: Image.Image) -> Image.Image:
    """What has hardly changed stays exactly as it was, and so takes no bytes."""
    red, green, blue = ImageChops.difference(before, picture).filter(ImageFilter.BoxBlur(1)).split()
    change = ImageChops.lighter(ImageChops.lighter(red, green), blue)
    changed = change.point(lambda level: 255 * (level > 7)).filter(ImageFilter.MaxFilter(7))
    return Image.composite(picture, before, changed)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        first, *rest = accumulate(film(Path(folder)), without_noise)
    for quality in range(80, 0, -15):
        first.save(
            content := io.BytesIO(), "webp", save_all=True, append_images=rest, loop=0,
            duration=round(1000 * SHOWN_EVERY / FPS), quality=quality, method=3, kmax=0,
        )  # fmt: skip
        if content.tell() <= MAX_BYTES:
            Path(__file__).with_name("demo.webp").write_bytes(content.getvalue())
            print(f"{1 + len(rest)} frames at quality {quality}: {content.tell()} bytes")
            return
    raise SystemExit("it does not fit; shorten the script")


if __name__ == "__main__":
    main()
