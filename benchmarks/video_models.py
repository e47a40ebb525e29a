"""Trains the four video models at a sixteenth of their width, and tests them on other wearers.

All of it is simulated. About 5 minutes of one core; name architectures to run fewer.
"""

import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import torch
from common import table

from handspace.dataset.writer import SequenceWriter
from handspace.evaluation.gesture_scores import summarise
from handspace.evaluation.gestures import checked_labels, score_source
from handspace.gestures.clips.card import ARCHITECTURES
from handspace.pipeline.settings import Recognition
from handspace.simulator.source import SimulatedSource
from handspace.simulator.wearer import Wearer
from handspace.sources.open import SourceOptions, open_source
from handspace.training.video.sequences import Recipe, train

SCRIPT, FPS = "1,2,3,4,13,30", 15
TRAINING_WEARERS, TEST_WEARERS = 7, 2


def simulate(path, seed):
    if not path.exists():
        source = SimulatedSource.of(Wearer(seed, SCRIPT), (320, 180), FPS)
        with closing(source), SequenceWriter(path, source.info.camera, FPS) as writer:
            for frame, truth in source.with_truth():
                writer.write(frame, truth.moment.label, truth.box)
    return path


def spotted(path, model):
    with closing(open_source(path)) as source:
        return score_source(source, checked_labels(source), Recognition(model=model), True)


def main(folder, architectures):
    torch.set_num_threads(1)
    paths = [simulate(folder / str(seed), seed) for seed in range(TRAINING_WEARERS + TEST_WEARERS)]
    training, testing, rows = paths[:TRAINING_WEARERS], paths[TRAINING_WEARERS:], []
    for name in architectures:
        model, started_s = folder / f"{name}.onnx", time.process_time()
        recipe = Recipe(width=1 / 16, epochs=8, device="cpu")
        trained = train(training, testing, model, name, True, 32, 3, recipe, SourceOptions())
        cpu_s = time.process_time() - started_s
        stream = summarise([spotted(path, model) for path in testing])
        rows.append([
            f"`{name}`", f"{trained.test_recall:.0%}", f"{stream['jaccard']:.2f}",
            f"{stream['detected']} of {stream['gestures']}", stream["false_commands"],
            f"{trained.export_gap:.0e}", f"{cpu_s:.0f}",
        ])  # fmt: skip
        print(rows[-1], file=sys.stderr)
    header = "Architecture", "Clips right", "Jaccard", "Detected", "False", "Export's gap", "CPU s"
    table(header, rows)
    print(f"{trained.clips} training clips; chance is {1 / trained.test_classes:.0%}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:] or ARCHITECTURES)
