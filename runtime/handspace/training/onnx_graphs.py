"""Small networks of dense layers, written as ONNX models."""

import json
from collections.abc import Mapping

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from handspace.geometry import Array

OPSET = 17
_IR_VERSION = 8

Layers = list[tuple[Array, Array]]
"""Weights and biases, with a rectifier between each two."""


class DenseGraph:
    """Holds any number of networks, which may share an input."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._input_widths: dict[str, int] = {}
        self._output_widths: dict[str, int] = {}

    def add(self, source: str, output: str, layers: Layers, last_operator: str) -> None:
        self._input_widths[source] = len(layers[0][0])
        self._output_widths[output] = len(layers[-1][1])
        for i, layer in enumerate(layers):
            names, total = [f"{output}_weights{i}", f"{output}_biases{i}"], f"{output}_sum{i}"
            for name, values in zip(names, layer, strict=True):
                self._constants.append(numpy_helper.from_array(values.astype(np.float32), name))
            self._nodes.append(helper.make_node("Gemm", [source, *names], [total]))
            is_last = i == len(layers) - 1
            operator, source = (last_operator, output) if is_last else ("Relu", f"{output}{i}")
            self._nodes.append(helper.make_node(operator, [total], [source]))

    def to_bytes(self, metadata_key: str, card: Mapping[str, object]) -> bytes:
        inputs, outputs = _ports(self._input_widths), _ports(self._output_widths)
        graph = helper.make_graph(self._nodes, self._name, inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", OPSET)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        helper.set_model_props(model, {metadata_key: json.dumps(card)})
        return model.SerializeToString()


def _ports(widths: Mapping[str, int]) -> list[ValueInfoProto]:
    return [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, width])
        for name, width in widths.items()
    ]
