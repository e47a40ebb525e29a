"""The ONNX classifier that names a hand's shape and says whether its palm faces the camera."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from handspace.errors import InputError
from handspace.files import MODELS
from handspace.geometry import Array
from handspace.gestures.forms import Form, forms_from_json
from handspace.gestures.model_files import NEWER, read_card, refusing_damage
from handspace.hands.hand import FINGERS, MIDDLE, PALM, WRIST
from handspace.inference import open_session

SHIPPED_MODEL = MODELS / "hand_shapes.onnx"
FORMAT_VERSION = 1
METADATA_KEY = "handspace"
MIRROR = np.array([-1.0, 1.0])
FEATURE_COUNT = 1152
OUTLINE, WAY_UP = slice(-2), slice(-2, None)
"""The columns of `describe`."""

_NO_FEATURES = np.zeros((1, FEATURE_COUNT), np.float32)
_DOUBT = 0.04  # neither cue is ever so sure that the other cannot outvote it
_LINKS = np.array([(finger[i], finger[i + 1]) for finger in FINGERS for i in range(3)])
_PAIRS = np.array(
    [(a[3], b[3]) for i, a in enumerate(FINGERS) for b in FINGERS[:i]]
    + [(finger[3], joint) for finger in FINGERS for joint in (WRIST, finger[0])]
    + [(FINGERS[0][3], joint) for finger in FINGERS[1:] for joint in finger[:2]]
)


@dataclass(frozen=True)
class Posture:
    shapes: Mapping[str, float]
    """The chance of each shape."""
    palm: float
    """The chance that the palm side faces the camera, and not the back or an edge."""


def describe(pixels: Array) -> Array:
    """The classifier's input for right hands, N x 21 x 2: their form, then which way is up."""
    points = pixels[..., 0] + 1j * pixels[..., 1]
    points = points - points[:, PALM].mean(axis=1, keepdims=True)
    up = points[:, [MIDDLE[0]]] - points[:, [WRIST]] + 1e-6
    up /= np.abs(up)
    size = np.sqrt((np.abs(points[:, [*PALM, 1, 2]]) ** 2).mean(axis=1, keepdims=True)) + 1e-6
    points = points / (2 * size * up)
    links = 3 * (points[:, _LINKS[:, 1]] - points[:, _LINKS[:, 0]])
    gaps = np.abs(points[:, _PAIRS[:, 1]] - points[:, _PAIRS[:, 0]]) - 0.8
    parts = [points.real, points.imag, links.real, links.imag, gaps, up.real, up.imag]
    return np.hstack(parts).clip(-6, 6).astype(np.float32)


class ShapeClassifier:
    def __init__(self, path: Path | None = None) -> None:
        path = path or SHIPPED_MODEL
        with refusing_damage(path, "handspace train"):
            self._session = open_session(path.read_bytes())
            card = read_card(self._session, METADATA_KEY)
            if card["version"] > FORMAT_VERSION:
                raise InputError(path, NEWER)
            self.shape_names: list[str] = card["shapes"]
            self.forms: tuple[Form, ...] = forms_from_json(card["forms"])
            self.classify(np.zeros((21, 2)), looks_right=0.5, features=None)

    def classify(self, pixels: Array, looks_right: float, features: Array | None) -> Posture:
        """A palm and the other hand's back have one outline: the side and the skin decide."""
        inputs = {
            "hands": describe(np.stack([pixels, pixels * MIRROR])),
            "features": _NO_FEATURES if features is None else features[None],
        }
        shapes, palm, skin = self._session.run(None, inputs)
        right = min(max(looks_right, _DOUBT), 1 - _DOUBT)
        palm_skin = 0.5 if features is None else min(max(skin.item(), _DOUBT), 1 - _DOUBT)
        palm = palm.ravel()
        share = (right, 1 - right) * (palm * palm_skin + (1 - palm) * (1 - palm_skin))
        share /= share.sum()
        chances = dict(zip(self.shape_names, (share @ shapes).tolist(), strict=True))
        return Posture(chances, float(share @ palm))
