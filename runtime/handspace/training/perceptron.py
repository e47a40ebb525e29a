"""Fit small networks with scikit-learn, and save them as one ONNX shape classifier."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from handspace.errors import SetupError
from handspace.files import replacing
from handspace.geometry import Array
from handspace.gestures.classifier import FORMAT_VERSION, METADATA_KEY
from handspace.gestures.forms import Form, forms_to_json
from handspace.training.onnx_graphs import DenseGraph, Layers

try:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier
except ImportError as error:
    raise SetupError("training needs scikit-learn; install Handspace's `train` extra") from error


def fit(inputs: Array, labels: Array, layers: tuple[int, ...], epochs: int, seed: int) -> Any:
    network = MLPClassifier(
        layers,
        alpha=0.01,
        batch_size=min(256, len(inputs)),
        max_iter=epochs,
        random_state=seed,
        learning_rate_init=0.002,
        n_iter_no_change=epochs,
        warm_start=True,
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs, labels)
        # A slow last stretch settles the weights, so that seeds differ little.
        network.set_params(learning_rate_init=0.0002, max_iter=max(epochs // 3, 1))
        return network.fit(inputs, labels)


def fit_linear(inputs: Array, labels: Array) -> Layers:
    model = LogisticRegression(max_iter=500, class_weight="balanced")
    # Light examples make a strong penalty, whose own parameter differs between releases.
    model.fit(inputs, labels, sample_weight=np.full(len(labels), 0.03))
    return [(model.coef_.T, model.intercept_)]


def layers_of(network: Any) -> Layers:
    return list(zip(network.coefs_, network.intercepts_, strict=True))


def save(path: Path, shape_network: Any, palm: Layers, skin: Layers, forms: Iterable[Form]) -> None:
    """`palm` reads the landmarks, and `skin` the image features; each gives a palm's log-odds."""
    shapes = layers_of(shape_network)
    if len(shape_network.classes_) == 2:  # scikit-learn keeps one logit for two classes
        shapes[-1] = shapes[-1][0] * (0, 1), shapes[-1][1] * (0, 1)
    graph = DenseGraph("hand_shapes")
    graph.add("hands", "shapes", shapes, "Softmax")
    graph.add("hands", "palm", palm, "Sigmoid")
    graph.add("features", "skin", skin, "Sigmoid")
    card = {
        "version": FORMAT_VERSION,
        "shapes": shape_network.classes_.tolist(),
        "forms": forms_to_json(forms),
    }
    with replacing(path) as scratch:
        scratch.write_bytes(graph.to_bytes(METADATA_KEY, card))
