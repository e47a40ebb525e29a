"""The figures in docs/recognizers.md: `python benchmarks/recognizers.py [DATA_FOLDER]`."""

import csv
import sys
from collections import defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from common import print_heading, print_row
from scipy.ndimage import gaussian_filter1d

from handspace.dataset.skeleton_set import PALM_AND_TIPS_OF_21, Sample, SkeletonSet
from handspace.dataset.skeletons import read_skeletons
from handspace.evaluation.comparison.draws import Draws, fixed_draws, seeded_draws
from handspace.evaluation.comparison.trials import OURS, Comparison, Condition
from handspace.gestures.templates import PUBLISHED, HandspaceRecognizer

ROOT = Path(__file__).parents[1]
POINTS = (16, 32)
STROKE_JOINTS, HAND_JOINTS = "2(T+I)", "6(P+AF)"
DESIGN_PEOPLE = [str(person) for person in range(1, 15, 2)]
HELD_OUT_PEOPLE = [str(person) for person in range(2, 15, 2)]


def six_against_reference(comparison: Comparison, reference_csv: Path) -> None:
    print_heading(
        "Recognizer",
        "Largest gap in rate, points",
        "Least speed-up where the reference takes over 0.02 ms",
        "ms at N=32, T=16",
        "Reference ms",
    )
    with reference_csv.open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["dataset"] == "shrec2019"]
    for name in PUBLISHED:
        pairs = [
            (comparison.run(Condition(name, row["A"], int(row["T"]), int(row["N"]))), row)
            for row in rows
            if row["recognizer"] == name
        ]
        gap = max(abs(result.rate - float(row["rate_pct"])) for result, row in pairs)
        times_ms = [(float(row["median_ms"]), result.median_ms) for result, row in pairs]
        speed_up = min(theirs / ours for theirs, ours in times_ms if theirs > 0.02)
        result, row = max(pairs, key=lambda pair: pair[0].condition)
        print_row(
            name, f"{gap:.1f}", f"{speed_up:.1f}x", f"{result.median_ms:.3f}", row["median_ms"]
        )


def ours_against_six(title: str, comparison: Comparison, joints: str, counts: list[int]) -> None:
    for count in counts:
        six = [
            Condition(name, joints, count, points) for name, points in product(PUBLISHED, POINTS)
        ]
        best = max(map(comparison.run, six), key=lambda result: result.rate)
        ours = comparison.run(Condition(OURS, joints, count, POINTS[0]))
        print_row(
            title,
            count,
            f"{best.rate:.1f} ({best.condition.recognizer}, N={best.condition.points})",
            "{:.1f} ({:.1f}-{:.1f})".format(ours.rate, *ours.interval),
            f"{(100 - ours.rate) / (100 - best.rate):.2f}" if best.rate < 100 else "-",
            f"{ours.median_ms:.3f}",
        )


def simulated_fingers() -> SkeletonSet:
    """People who took no part in the design. A third of them are left-handed."""
    sys.path.append(str(ROOT / "tests"))
    from templates.finger_motion import GESTURES, perform

    samples = [
        Sample(
            f"{person}/{name}/{take}",
            name,
            str(person),
            perform(name, person, take, person % 3 == 0),
        )
        for person, name, take in product(range(100, 120), GESTURES, range(2))
    ]
    return SkeletonSet(Path("simulated"), samples, PALM_AND_TIPS_OF_21)


def rejection(title: str, data: SkeletonSet, joints: str, draws: Draws) -> None:
    """With two templates a class, and one class left untaught in each trial."""
    frames, random = data.frames_of(joints), np.random.default_rng(0)
    distances = defaultdict(list)
    for number, trial in enumerate(draws[2]):
        untaught, recognizer = data.labels[number % len(data.labels)], HandspaceRecognizer()
        for index in trial.templates:
            if data.samples[index].label != untaught and np.ptp(frames[index], axis=0).any():
                recognizer.add(data.samples[index].label, frames[index])
        for index in trial.candidates:
            real = frames[index]
            kind = "untaught" if data.samples[index].label == untaught else "taught"
            resting = real[0] + random.normal(0, 0.001, real.shape)
            walk = gaussian_filter1d(random.normal(size=(len(real), 1, 3)).cumsum(0), 2, axis=0)
            walk *= np.ptp(real, axis=0).max() / np.ptp(walk, axis=0).max()
            noise = random.normal(0, 0.05, real.shape)
            for name, sample in (
                (kind, real),
                ("resting", resting),
                ("noise", noise),
                ("wandering", resting + walk),
            ):
                distances[name].append(recognizer.recognize(sample).distance)
    for limit in (1.0, 0.8, 0.7):
        kinds = ("taught", "resting", "noise", "wandering", "untaught")
        shares = [np.mean(np.greater(distances[kind], limit)) for kind in kinds]
        print_row(title, limit, *(f"{100 * share:.1f}" for share in shares))


def main(folder: Path) -> None:
    shrec2019 = read_skeletons(folder / "shrec2019.zip")
    shrec2017 = read_skeletons(folder / "shrec2017_part.npz")
    published_draws = fixed_draws(folder / "shrec2019_draws.json", shrec2019)
    held_out_draws = seeded_draws(shrec2017, [1, 2], people=HELD_OUT_PEOPLE)
    on_shrec2019 = Comparison(shrec2019, published_draws)
    six_against_reference(on_shrec2019, folder / "reference_results.csv")

    print_heading("Data", "T", "Best of the six, %", "handspace, %", "Errors against best", "ms")
    ours_against_six("SHREC2019", on_shrec2019, STROKE_JOINTS, [1, 2, 4, 16])
    fingers = simulated_fingers()
    for title, data, draws in (
        ("SHREC'17, held-out people", shrec2017, held_out_draws),
        (
            "SHREC'17, design people",
            shrec2017,
            seeded_draws(shrec2017, [1, 2], people=DESIGN_PEOPLE),
        ),
        ("SHREC'17, all people", shrec2017, seeded_draws(shrec2017, [1, 2])),
        ("SHREC'17, all people, 20 repetitions", shrec2017, seeded_draws(shrec2017, [16], 20)),
        ("Simulated finger motion", fingers, seeded_draws(fingers, [1, 2])),
    ):
        ours_against_six(title, Comparison(data, draws), HAND_JOINTS, list(draws))

    print_heading(
        "Rejected, %",
        "Limit",
        "Taught gesture",
        "Resting hand",
        "Noise",
        "Wandering hand",
        "Untaught gesture",
    )
    rejection("SHREC2019", shrec2019, STROKE_JOINTS, published_draws)
    rejection("SHREC'17, held-out people", shrec2017, HAND_JOINTS, held_out_draws)


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else ROOT.parent / "shared" / "data") / "skeletons")
