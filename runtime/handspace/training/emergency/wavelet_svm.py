"""The first baseline: key frames by entropy and density clustering, 3D wavelets and an SVM."""

from contextlib import closing
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from scipy.stats import entropy

from handspace.dataset.emergency import Take
from handspace.errors import SetupError
from handspace.geometry import Array
from handspace.sources.open import open_source
from handspace.training.emergency.folds import Answer

try:
    import pywt
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC
except ImportError as error:
    raise SetupError("this baseline needs Handspace's `train` extra; install it") from error

KEY_FRAMES = 5
_SIDE_PX, _BLOCKS = 96, 12
_NEIGHBOURHOOD = 0.2  # of the clip's length, and of its range of entropy


def key_frames(greys: Array, count: int = KEY_FRAMES) -> Array:
    """Indices, in order: the density peaks (Rodriguez and Laio) among the entropy's extremes."""
    entropies = np.array([entropy(np.bincount(grey.ravel())) for grey in greys])
    slopes = np.sign(np.diff(entropies))
    chosen = np.flatnonzero(slopes[:-1] != slopes[1:]) + 1
    if len(chosen) < count:  # a short clip has too few extremes
        chosen = np.arange(len(greys))
    places = chosen / len(greys) + 1j * entropies[chosen] / (np.ptp(entropies) + 1e-9)
    distances = np.abs(places[:, None] - places)
    density = np.exp(-np.square(distances / _NEIGHBOURHOOD)).sum(axis=1)
    to_denser = np.where(density > density[:, None], distances, distances.max()).min(axis=1)
    return np.sort(np.resize(chosen[np.argsort(-density * to_denser, kind="stable")], count))


@cache
def wavelet_features(path: Path) -> Array:
    """The mean size of each sub-band's coefficients in each block of the picture."""
    with closing(open_source(path)) as source:
        small = [cv2.resize(f.rgb, (_SIDE_PX,) * 2, interpolation=cv2.INTER_AREA) for f in source]
    greys = np.array([cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in small])
    volume = greys[key_frames(greys)].astype(float)
    bands = np.abs(list(pywt.dwtn(volume / (volume.std() + 1e-6), "haar").values()))
    blocks = bands.reshape(*bands.shape[:2], _BLOCKS, -1, _BLOCKS, _SIDE_PX // 2 // _BLOCKS)
    return np.sqrt(blocks.mean(axis=(1, 3, 5))).ravel()


def answer(training: list[Take], testing: list[Take]) -> list[Answer]:
    svm = make_pipeline(StandardScaler(), SVC(kernel="linear"))
    svm.fit([wavelet_features(take.path) for take in training], [take.word for take in training])
    return [[str(word)] for word in svm.predict([wavelet_features(take.path) for take in testing])]
