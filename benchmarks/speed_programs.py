"""Small programs on the documented API, for speed.py to time. Each imports only what it uses."""

import sys
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path


def frames(path):
    from handspace.sources.open import open_source

    with closing(open_source(path)) as source:
        yield from source


def simulate(seed, script, size, seconds):
    from handspace.simulator.source import SimulatedSource
    from handspace.simulator.wearer import Wearer

    wearer = Wearer(int(seed), script, float(seconds))
    print(sum(1 for _ in SimulatedSource.of(wearer, tuple(map(int, size.split("x"))))))


def read(path):
    print(sum(1 for _ in frames(path)))


def track(path):
    from handspace.tracking.slam import SlamTracker

    tracker = SlamTracker()
    print(sum(tracker.track(frame).world_from_camera is not None for frame in frames(path)))


def render(path):
    from handspace.interaction.machine import Interaction
    from handspace.render.renderer import Renderer
    from handspace.tracking.estimate import RecordedPoses

    interaction = Interaction()
    with Renderer(next(frames(path)).camera) as renderer:
        for frame in frames(path):
            pose = RecordedPoses().track(frame)
            renderer.draw(frame, pose, interaction.step(frame, pose))


def app(path):
    import handspace

    print(handspace.App(path, recognition=handspace.Recognition(pose="track")).run())


def recognise(path, count):
    from handspace.dataset.skeletons import read_skeletons
    from handspace.gestures.templates import HandspaceRecognizer

    samples, recognizer = read_skeletons(Path(path)).samples, HandspaceRecognizer()
    for sample in samples[::10]:
        recognizer.add(sample.label, sample.frames)
    print(
        len([recognizer.recognize(sample.frames) for sample in islice(cycle(samples), int(count))])
    )


if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    programs = simulate, read, track, render, app, recognise
    {program.__name__: program for program in programs}[name](*arguments)
