"""The figures of docs/gestures.md. Real and simulated ones stand in tables of their own.

python benchmarks/gestures.py [photos] [clips] [simulated] [idle]
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
from common import DATA, table

from handspace.dataset.labels import LabelSpan
from handspace.evaluation.gesture_scores import Detection, score_sequence, summarise
from handspace.gestures.vocabulary import BY_NUMBER, Kind
from handspace.pipeline import detection
from handspace.pipeline.settings import Recognition
from handspace.simulator.body import Style
from handspace.simulator.lighting import Light
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import open_source

HAGRID = {
    "one": 26, "peace": 27, "two_up": 27, "three": 28, "three2": 28, "four": 29, "palm": 30,
    "stop": 30, "rock": 21, "like": 22, "fist": 23, "call": 24, "dislike": 25, "ok": 36,
}  # fmt: skip
# Seed, light, walking, frames a second. Neither train nor tune thresholds on these seeds.
WEARERS = (
    (125, Light.ARTIFICIAL, False, 60),
    (121, Light.DAY, False, 30),
    (122, Light.DIM, True, 30),
    (123, Light.ARTIFICIAL, True, 15),
    (124, Light.DIM, False, 15),
    (501, Light.ARTIFICIAL, False, 30),
    (502, Light.DAY, True, 30),
    (503, Light.DIM, False, 30),
    (504, Light.DAY, False, 15),
    (505, Light.DIM, True, 15),
)
IDLE_SEEDS, IDLE_S = range(131, 136), 120


def detect(source):
    with closing(source):
        return detection.detect(source, Recognition(taught=None))


def share(hits):
    return f"{sum(hits)} of {len(hits)} ({np.mean(hits):.1%})"


def photos():
    results = [(p.parent.name, detect(open_source(p))) for p in DATA.glob("photos/hagrid/*/*.jpg")]
    right = [(result.sign == HAGRID.get(name, 0), result) for name, result in results]
    idle = [r for name, r in results if name == "no_gesture" or name.endswith("inverted")]
    worn = [detect(open_source(path)) for path in DATA.glob("photos/first_person/*.jpg")]
    table(
        ["Real photos", "Result"],
        [
            ["Right, with a hand found", share([ok for ok, r in right if r.frames_with_hands])],
            ["Right, of all", share([ok for ok, _ in right])],
            ["Backs and idle hands that show a sign", share([r.sign > 0 for r in idle + worn])],
        ],
    )  # fmt: skip


def clips():
    right, stray, cpu_ms = [], [], Counter()
    for path in sorted(DATA.glob("videos/strokes/*.mp4")):
        way, number = path.stem.split("_")
        if way not in ("left", "right", "up", "down", "unclassified"):
            continue
        result = detect(open_source(path))
        cpu_ms.update({stage: ms * result.frames for stage, ms in result.cpu_ms.items()})
        fired = [BY_NUMBER[event["gesture"]] for event in result.events]
        if way != "unclassified":
            right.append([gesture.name for gesture in fired] == [f"move_{way}"])
        elif number in ("01", "03", "05", "17"):
            stray.append(bool(fired))
        else:
            stray.append(any(gesture.kind is not Kind.STROKE for gesture in fired))
    table(
        ["Real clips", "Result"],
        [
            ["Strokes that give their command once, and no other", share(right)],
            ["Random motion that fires what it must not", share(stray)],
            ["CPU time, against the hand stage's", f"{cpu_ms['gestures'] / cpu_ms['hands']:.0%}"],
        ],
    )  # fmt: skip


def perform(seed, light, walking, fps, script="all", seconds=None):
    wearer = Wearer(seed, script, seconds, replace(Style.sample(seed), walking=walking))
    result = detect(SimulatedSource.of(wearer, size=(640, 360), fps=fps, light=light))
    return wearer.spans, wearer.duration_s, [Detection.of(event) for event in result.events]


def perform_all(cases):
    with ProcessPoolExecutor(max_tasks_per_child=1) as pool:
        return list(pool.map(perform, *zip(*cases, strict=True)))


def simulated():
    rows, scores = [], []
    for (_, light, walking, fps), result in zip(WEARERS, perform_all(WEARERS), strict=True):
        spans, duration_s, found = result
        truth = [LabelSpan(span.number, span.start_s, span.end_s) for span in spans]
        scores.append(score_sequence(np.arange(0, duration_s, 1 / fps), truth, found))
        delays_ms = {True: [], False: []}
        for span in spans:
            gesture = BY_NUMBER[span.number]
            due_s = span.due_s + (gesture.hold_s if gesture.name == "erase_all" else 0)
            for one in found:
                if one.gesture == span.number and span.start_s <= one.fired_s < span.end_s + 0.5:
                    delays_ms[gesture.kind is Kind.SIGN].append(1e3 * (one.fired_s - due_s))
        name = f"{light}, {'walking' if walking else 'standing'}, {fps} fps"
        delays = [f"{np.median(d):.0f} / {max(d):.0f}" for d in (delays_ms[False], delays_ms[True])]
        rows.append([name, *figures(scores[-1:]), *delays])
    table(
        ["Simulated wearer", "Detected", "False", "Jaccard", "Stroke delay ms, median / worst",
         "Sign delay"],
        [*rows, ["All", *figures(scores), "", ""]],
    )  # fmt: skip
    missed = [c for c in summarise(scores)["classes"] if c["detected"] < c["gestures"]]
    table(
        ["Class with a miss", "Detected"],
        [[c["name"], f"{c['detection_rate']:.0%}"] for c in missed],
    )


def figures(scores):
    report = summarise(scores)
    detected = f"{report['detected']} of {report['gestures']}"
    return detected, report["false_commands"], f"{report['jaccard']:.3f}"


def idle():
    cases = [
        (seed, list(Light)[seed % 3], seed % 2 == 0, 15, "idle", IDLE_S) for seed in IDLE_SEEDS
    ]
    fired = [BY_NUMBER[one.gesture].name for *_, found in perform_all(cases) for one in found]
    table(
        ["Simulated idle minutes", "Commands"], [[len(IDLE_SEEDS) * IDLE_S / 60, fired or "none"]]
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (photos, clips, simulated, idle)}
    for name in sys.argv[1:] or parts:
        parts[name]()
