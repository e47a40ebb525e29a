"""Reading what a run wrote, and keeping a camera from outrunning a busy test machine."""

import json
import time
from pathlib import Path

import av
import numpy as np

from handspace.pipeline.perception import Perception
from handspace.pipeline.run_folder import FILES

ROOT = Path(__file__).parents[2]
FPS = 15
GESTURES = {"move_right": 1, "two_thumbs": 40, "lock": 23}


def events(folder):
    return list(map(json.loads, Path(folder, "events.jsonl").read_text().splitlines()))


def names(folder):
    return [event["name"] for event in events(folder)]


def scene(folder):
    return json.loads(Path(folder, "scene.json").read_text())


def metrics(folder):
    return json.loads(Path(folder, "metrics.json").read_text())


def rows(path):
    return np.loadtxt(path, ndmin=2)


def pictures(video):
    with av.open(str(video)) as container:
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def assert_whole(folder, video):
    """Every file is there, and they agree on the pictures that were shown."""
    assert sorted(path.name for path in Path(folder).iterdir()) == sorted(FILES)
    shown = metrics(folder)["frames"] - metrics(folder)["dropped"]
    assert len(pictures(video)) >= shown == len(rows(Path(folder, "latency.txt"))) > 0
    assert scene(folder)["objects"]


def assert_same_scene(found, expected):
    assert found | {"objects": None} == expected | {"objects": None}
    for one, other in zip(found["objects"], expected["objects"], strict=True):
        for key, value in other.items():
            if isinstance(value, list):
                np.testing.assert_allclose(one[key], value, atol=1e-6)
            else:
                assert one[key] == value


def wait_until(condition, patience_s=60):
    deadline_s = time.monotonic() + patience_s
    while not condition():
        assert time.monotonic() < deadline_s, "it never happened"
        time.sleep(0.005)


class Progress:
    """Watches the real gesture stage."""

    def __init__(self, monkeypatch):
        self.time_s = -1.0
        recognise = Perception.recognise

        def watched(perception, frame, *rest):
            recognised = recognise(perception, frame, *rest)
            self.time_s = frame.time_s
            return recognised

        monkeypatch.setattr(Perception, "recognise", watched)

    def in_step(self, frames, ahead=1):
        """The frames, each once the stage has dealt with the one `ahead` places before it."""
        frames = list(frames)
        for index, frame in enumerate(frames):
            if index >= ahead:
                due_s = frames[index - ahead].time_s - frames[0].time_s - 1e-3
                wait_until(lambda due_s=due_s: self.time_s >= due_s)
            yield frame
