"""How well `teach` and `train` work: python benchmarks/teaching.py real CLIPS | idle | train"""

import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from common import print_heading, print_row

from handspace.dataset.layout import LabelOrigin
from handspace.dataset.splits import add_to_split, split_file
from handspace.dataset.writer import SequenceWriter
from handspace.gestures.classifier import ShapeClassifier
from handspace.gestures.spotter import GestureSpotter
from handspace.gestures.taught.lesson import sample_of, spot
from handspace.gestures.taught.library import TaughtGesture
from handspace.gestures.taught.spotter import FIRST_NUMBER, TaughtSpotter
from handspace.hands.hand import Side
from handspace.pipeline.settings import Recognition
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import open_source
from handspace.training.footage import glimpses

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from taught import acted

SHAPES = ("carret", "circlecc", "del", "square", "star", "tick")
DIRECTIONS = ("left", "right", "up", "down")
# What the simulated wearer does, and the class that it is given in its place.
RELABELLED = {1: 7, 2: 8, 7: 1, 8: 2, 11: 15, 19: 13, 21: 23, 23: 37, 37: 21, 32: 40}


def taught_events(events):
    return [e for e in acted.standing(events) if e.gesture.number >= FIRST_NUMBER]


def footage_of(folder):
    clips = {}
    for path in sorted(folder.glob("*.mp4")):
        with closing(open_source(path)) as source:
            clips[path.stem] = list(glimpses(source, Recognition()))
    return clips


def in_one_stream(spotter, clips):
    """The events of each clip. A second with no hand parts them, so none begins the stream."""
    events, start_s = {}, 0.0
    for name, clip in clips.items():
        frame, pose, _ = clip[0]
        gap = [(replace(frame, time_s=i / 10), pose, ()) for i in range(1, 11)]
        events[name] = []
        for part in (gap, clip, gap):
            for frame, pose, hands in part:
                moved = replace(frame, time_s=start_s + frame.time_s)
                events[name] += spotter.step(moved, pose, hands)
            start_s = moved.time_s + 0.1
    return events


def real(clips):
    classifier = ShapeClassifier()
    samples = {name: sample_of(clips[name], name) for name in clips if name.startswith(SHAPES)}
    numbers = sorted({name[-2:] for name in samples})
    print_heading(
        "Examples", "Clips given", "Right, and alone", "`unclassified`", "Straight strokes"
    )
    pairs, singles = (list(combinations(numbers, count)) for count in (2, 1))
    for draws, streamed in ((pairs, False), (pairs[::4], True), (singles, True)):
        right, fired = [], []
        for draw in draws:
            taught = [
                TaughtGesture(shape, None, tuple(samples[f"{shape}_{n}"] for n in draw))
                for shape in SHAPES
            ]
            rest = {k: v for k, v in clips.items() if not (k in samples and k[-2:] in draw)}
            if streamed:
                events = in_one_stream(TaughtSpotter(classifier, taught), rest)
            else:
                rest = {k: v for k, v in rest.items() if not k.startswith(DIRECTIONS)}
                events = {k: spot(TaughtSpotter(classifier, taught), v) for k, v in rest.items()}
            names = {k: [e.gesture.name for e in acted.standing(v)] for k, v in events.items()}
            right.append(np.mean([names[k] == [k[:-3]] for k in rest if k in samples]))
            fired.append(Counter(k[:-3] for k in rest if taught_events(events[k])))
        unclassified = [count["unclassified"] for count in fired]
        straight = [sum(count[way] for way in DIRECTIONS) for count in fired]
        print_row(
            f"{len(draws[0])}, {len(draws)} draws",
            "in one stream" if streamed else "singly",
            f"{np.mean(right):.1%} (worst {min(right):.1%})",
            f"{np.mean(unclassified):.1f} (worst {max(unclassified)})",
            f"{np.mean(straight):.1f} (worst {max(straight)})" if streamed else "",
        )


def idle():
    classifier, acts = ShapeClassifier(), acted.ACTS
    taught = [acted.taught(name) for name in acts]
    right, delays_s = 0, []
    for seed in range(20, 26):
        spotter = TaughtSpotter(classifier, taught)
        actor = acted.Actor(seed, list(Side)[seed % 2], walking=seed % 3 == 0)
        for act in acts.values():
            act(actor)
        events = acted.standing(spot(spotter, acted.glimpses(actor)))
        right += sum(
            count == 1 for count in Counter(e.gesture.name for e in taught_events(events)).values()
        )
        delays_s += [e.time_s - e.end_s for e in taught_events(events) if e.end_s < e.time_s]
    print_heading("Figure", "Value")
    print_row("Spotted once", f"{right} of {6 * len(acts)}")
    print_row("Median delay after a moving gesture", f"{np.median(delays_s):.2f} s")
    for title, wearers in (
        ("10 minutes of idle hands", [Wearer(seed, "idle", 120) for seed in range(20, 25)]),
        ("120 built-in gestures", [Wearer(seed) for seed in range(20, 23)]),
    ):
        footage = [acted.glimpses(wearer) for wearer in wearers]
        spotters = [TaughtSpotter(classifier, taught) for _ in footage]
        times_s = [time.process_time()]
        false = Counter(
            e.gesture.name for pair in zip(spotters, footage, strict=True)
            for e in taught_events(spot(*pair))
        )  # fmt: skip
        times_s.append(time.process_time())
        for each in footage:
            spot(GestureSpotter(classifier), each)
        both_s, alone_s = np.diff([*times_s, time.process_time()])
        added_ms = 1000 * (both_s - alone_s) / sum(map(len, footage))
        print_row(f"Fired in {title}", f"{false.total()} {dict(false) or ''}")
        print_row("CPU added to a frame there", f"{added_ms:.2f} ms")


def train(folder):
    for seed in range(30, 37):
        script = np.random.default_rng(seed).permutation(list(RELABELLED)).tolist()
        source, path = SimulatedSource.of(Wearer(seed, script), fps=12), folder / f"wearer{seed}"
        with SequenceWriter(path, source.info.camera, 12, LabelOrigin.SIMULATED) as writer:
            for frame, truth in source.with_truth():
                writer.write(frame, RELABELLED.get(truth.moment.label, 0), truth.box)
        add_to_split(path, "train" if seed < 34 else "test")
    handspace = [sys.executable, Path(__file__).parents[1] / "app.py"]
    subprocess.run([*handspace, "train", folder, "--out", folder / "own.onnx"], check=True)
    print("\nThe shipped model, on the same test sequences", flush=True)
    test = split_file(folder, "test")
    subprocess.run([*handspace, "evaluate", "gestures", test, "--only", "depth"], check=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["real", folder]:
            real(footage_of(Path(folder)))
        case ["idle"]:
            idle()
        case ["train"]:
            with tempfile.TemporaryDirectory() as scratch:
                train(Path(scratch))
        case _:
            sys.exit(__doc__)
