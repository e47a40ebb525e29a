"""The emergency words: our model and both baselines on unseen people, silence, and cost.

About 9 minutes of one core. Name some of `handspace`, `wavelet-svm` and `cnn-bilstm` to run fewer.
"""

import sys
import time
from contextlib import closing

from common import DATA, table

from handspace.cli.evaluate_emergency import BACKBONE
from handspace.dataset.emergency import WORDS, read_takes
from handspace.gestures.emergency.model import SHIPPED_MODEL, WordModel
from handspace.pipeline.detection import detect
from handspace.pipeline.settings import Recognition
from handspace.sources.open import open_source
from handspace.training.emergency.folds import cross_validate, divide_people
from handspace.training.emergency.footage import watch
from handspace.training.emergency.ours import Learner, words_in

TAKES = read_takes(DATA / "videos" / "isl")
GROUPS = divide_people(TAKES, 3)
VIDEO = DATA / "videos" / "finger_motion_720p.mp4"
WORDLESS = [VIDEO, *(DATA / "photos" / name for name in ("asl_digits", "counts", "counts_phone"))]


def ours(learner):
    strokes = [watch(path) for path in sorted((DATA / "videos" / "strokes").glob("*.mp4"))]
    shipped, rows = WordModel(SHIPPED_MODEL), []
    rows.append(
        ["Shipped", f"{sum(bool(words_in(s, shipped)) for s in strokes)} of {len(strokes)}", ""]
    )
    for people in GROUPS:
        model = WordModel(learner.fit([take for take in TAKES if take.person not in people]))
        spoken = sum(bool(words_in(footage, model)) for footage in strokes)
        right = [
            words_in(footage, model) == [take.word]
            for take, footage in learner.redressed.items()
            if take.person in people
        ]
        name = f"Without people {people[0]}-{people[-1]}"
        rows.append([name, f"{spoken} of {len(strokes)}", f"{sum(right)} of {len(right)}"])
    table(["Model", "Stroke clips with a word", "Right on a replaced backdrop"], rows)


def cost():
    with closing(open_source(VIDEO)) as source:
        detect(open_source(TAKES[0].path), Recognition(vocabulary="emergency"))  # warms up
        started_s = time.process_time()
        found = detect(source, Recognition(vocabulary="emergency", device="cpu"))
        share = (time.process_time() - started_s) / (found.frames / source.info.fps)
    words = found.cpu_ms["gestures"] * source.info.fps / 1000
    table(
        [f"Share of one core, 720p at {source.info.fps:.0f} fps", ""],
        [["The words", f"{words:.0%}"], ["All of `detect`, with decoding", f"{share:.0%}"]],
    )


def main(names):
    methods = {}
    if "handspace" in names:
        methods["Ours"] = Learner(TAKES, WORDLESS)
        ours(methods["Ours"])
        cost()
    if "wavelet-svm" in names:
        from handspace.training.emergency.wavelet_svm import answer

        methods["Wavelets, SVM"] = answer
    if "cnn-bilstm" in names:
        from handspace.training.emergency.cnn_bilstm import CnnBiLstm

        methods["ResNet-18, BiLSTM"] = CnnBiLstm(BACKBONE)
    reports = [cross_validate(TAKES, GROUPS, method) for method in methods.values()]
    rows = [
        [word, *(" / ".join(f"{100 * v:.0f}" for v in r["words"][word].values()) for r in reports)]
        for word in WORDS
    ]
    rows.append(["Accuracy", *(f"{report['accuracy']:.1%}" for report in reports)])
    rows.append(
        ["Wrong, by fold", *(", ".join(str(f["wrong"]) for f in r["folds"]) for r in reports)]
    )
    table(["Precision / recall / F-score, %", *methods], rows)


if __name__ == "__main__":
    main(sys.argv[1:] or ["handspace", "wavelet-svm", "cnn-bilstm"])
