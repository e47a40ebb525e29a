"""Fit small networks with scikit-learn, and save them as one ONNX shape classifier."""

import json
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from handspace.errors import SetupError
from handspace.files import replacing
from handspace.geometry import Array
from handspace.gestures.classifier import FEATURE_COUNT, FORMAT_VERSION, METADATA_KEY
from handspace.gestures.forms import Form, forms_to_json

try:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier
except ImportError as error:
    raise SetupError("training needs scikit-learn; install Handspace's `train` extra") from error

Layers = list[tuple[Array, Array]]
"""Weights and biases, with a rectifier between each two."""


def fit(inputs: Array, labels: Array, layers: tuple[int, ...], epochs: int, seed: int) -> Any:
    network = MLPClassifier(
        layers, alpha=0.01, batch_size=min(256, len(inputs)), max_iter=epochs, random_state=seed,
        learning_rate_init=0.002, n_iter_no_change=epochs, warm_start=True,
    )  # fmt: skip
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(inputs, labels)
        # A slow last stretch settles the weights, so that seeds differ little.
        network.set_params(learning_rate_init=0.0002, max_iter=max(epochs // 3, 1))
        return network.fit(inputs, labels)


def fit_linear(inputs: Array, labels: Array) -> Layers:
    model = LogisticRegression(C=0.03, max_iter=500, class_weight="balanced").fit(inputs, labels)
    return [(model.coef_.T, model.intercept_)]


def layers_of(network: Any) -> Layers:
    return list(zip(network.coefs_, network.intercepts_, strict=True))


def save(path: Path, shape_network: Any, palm: Layers, skin: Layers, forms: Iterable[Form]) -> None:
    """`palm` reads the landmarks, and `skin` the image features; each gives a palm's log-odds."""
    width = shape_network.n_features_in_
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def add(name: str, x: str, layers: Layers, last: str) -> None:
        for i, layer in enumerate(layers):
            names = [f"{name}_{part}{i}" for part in ("weights", "biases")]
            values = [part.astype(np.float32) for part in layer]
            constants.extend(map(numpy_helper.from_array, values, names))
            nodes.append(helper.make_node("Gemm", [x, *names], [f"{name}_sum{i}"]))
            kind, x = (last, name) if i == len(layers) - 1 else ("Relu", f"{name}{i}")
            nodes.append(helper.make_node(kind, [f"{name}_sum{i}"], [x]))

    shapes = layers_of(shape_network)
    if len(shape_network.classes_) == 2:  # scikit-learn keeps one logit for two classes
        shapes[-1] = shapes[-1][0] * (0, 1), shapes[-1][1] * (0, 1)
    add("shapes", "hands", shapes, "Softmax")
    add("palm", "hands", palm, "Sigmoid")
    add("skin", "features", skin, "Sigmoid")

    def rows(name: str, columns: int) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, columns])

    outputs = [rows("shapes", len(shape_network.classes_)), rows("palm", 1), rows("skin", 1)]
    inputs = [rows("hands", width), rows("features", FEATURE_COUNT)]
    graph = helper.make_graph(nodes, "hand_shapes", inputs, outputs, constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    card = {
        "version": FORMAT_VERSION,
        "shapes": shape_network.classes_.tolist(),
        "forms": forms_to_json(forms),
    }
    helper.set_model_props(model, {METADATA_KEY: json.dumps(card)})
    with replacing(path) as scratch:
        scratch.write_bytes(model.SerializeToString())
