"""Translate MediaPipe's hand networks from TFLite into ONNX graphs that run fast on a CPU.

Feature maps are channels-first, and are only touched by operators that ONNX Runtime can run in
its blocked memory layout: leaving that layout between layers doubles the palm network's time.
The graphs take uint8 RGB of any size that their strides divide.
"""

from typing import Any

import numpy as np
import onnx
import tflite
from onnx import TensorProto, helper, numpy_helper

from handspace.geometry import Array

_CHANNELS_FIRST = (0, 3, 1, 2)


def translate(model_bytes: bytes, output_names: tuple[str, ...]) -> onnx.ModelProto:
    """The input is `rgb`. Pooled features, where the network has them, are the last output."""
    return _Translation(tflite.Model.GetRootAs(model_bytes)).run(output_names)


def _options(operator: Any, kind: type) -> Any:
    options, table = kind(), operator.BuiltinOptions()
    options.Init(table.Bytes, table.Pos)
    return options


class _Translation:
    def __init__(self, model: Any) -> None:
        self._model, self._graph = model, model.Subgraphs(0)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._names: dict[int, str] = {}
        self._half_precision_of: dict[int, int] = {}
        self._pooled: list[str] = []

    def run(self, output_names: tuple[str, ...]) -> onnx.ModelProto:
        planes = self._node("Transpose", "rgb", perm=_CHANNELS_FIRST)
        floats = self._node("Cast", planes, to=TensorProto.FLOAT)
        self._names[self._graph.Inputs(0)] = self._node("Mul", floats, np.float32(1 / 255))
        for i in range(self._graph.OperatorsLength()):
            operator = self._graph.Operators(i)
            kind = tflite.opcode2name(
                self._model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode()
            )
            inputs, output = operator.InputsAsNumpy().tolist(), operator.Outputs(0)
            if kind == "DEQUANTIZE":
                self._half_precision_of[output] = inputs[0]
            else:
                self._names[output] = self._operator(kind, operator, inputs, output)
        results = [self._names[i] for i in self._graph.OutputsAsNumpy()] + self._pooled
        for result, name in zip(results, output_names, strict=True):
            self._nodes.append(helper.make_node("Identity", [result], [name]))
        graph = helper.make_graph(
            self._nodes,
            "hands",
            [helper.make_tensor_value_info("rgb", TensorProto.UINT8, [1, "height", "width", 3])],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in output_names],
            self._constants,
        )
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)

    def _operator(self, kind: str, operator: Any, inputs: list[int], output: int) -> str:
        x = self._names[inputs[0]]
        match kind:
            case "CONV_2D" | "DEPTHWISE_CONV_2D":
                return self._convolution(kind == "DEPTHWISE_CONV_2D", operator, inputs)
            case "PRELU":
                slope = self._values(inputs[1]).ravel()
                positive = self._scaled(self._node("Relu", x), 1 - slope)
                return self._node("Add", self._scaled(x, slope), positive)
            case "ADD":
                return self._node("Add", x, self._names[inputs[1]])
            case "MAX_POOL_2D":
                return self._node("MaxPool", x, kernel_shape=(2, 2), strides=(2, 2))
            case "PAD":  # only ever appends channels of zeros
                widen = np.eye(self._shape(output)[3], self._shape(inputs[0])[3], dtype=np.float32)
                return self._node("Conv", x, widen[:, :, None, None])
            case "RESIZE_BILINEAR":
                return self._node(
                    "Resize", x, "", np.array([1, 1, 2, 2], np.float32), mode="linear"
                )
            case "RESHAPE":
                rows = np.array([1, -1, self._shape(output)[-1]], np.int64)
                return self._node("Reshape", self._node("Transpose", x, perm=(0, 2, 3, 1)), rows)
            case "CONCATENATION":
                return self._node("Concat", *(self._names[i] for i in inputs), axis=1)
            case "MEAN":
                self._pooled.append(self._node("Flatten", self._node("GlobalAveragePool", x)))
                return self._pooled[-1]
            case "FULLY_CONNECTED":
                return self._node("Gemm", x, *map(self._values, inputs[1:]), transB=1)
            case "LOGISTIC":
                return self._node("Sigmoid", x)
        raise ValueError(f"TFLite operator {kind} is not one that the hand networks use")

    def _convolution(self, depthwise: bool, operator: Any, inputs: list[int]) -> str:
        options = _options(
            operator, tflite.DepthwiseConv2DOptions if depthwise else tflite.Conv2DOptions
        )
        weights = self._values(inputs[1]).transpose((3, 0, 1, 2) if depthwise else _CHANNELS_FIRST)
        padding = max(weights.shape[2] - options.StrideH(), 0)
        result = self._node(
            "Conv",
            self._names[inputs[0]],
            weights,
            self._values(inputs[2]),
            group=len(weights) if depthwise else 1,
            strides=(options.StrideH(), options.StrideW()),
            pads=(padding // 2,) * 2 + (padding - padding // 2,) * 2,
        )
        if options.FusedActivationFunction() == tflite.ActivationFunctionType.RELU6:
            return self._node("Clip", result, np.float32(0), np.float32(6))
        return result

    def _scaled(self, x: str, factors: Array) -> str:
        return self._node("Conv", x, factors.reshape(-1, 1, 1, 1), group=len(factors))

    def _shape(self, tensor: int) -> list[int]:
        return self._graph.Tensors(tensor).ShapeAsNumpy().tolist()

    def _values(self, tensor: int) -> Array:
        stored = self._graph.Tensors(self._half_precision_of.get(tensor, tensor))
        dtype = np.float16 if stored.Type() == tflite.TensorType.FLOAT16 else np.float32
        values = self._model.Buffers(stored.Buffer()).DataAsNumpy().view(dtype)
        return values.reshape(self._shape(tensor)).astype(np.float32)

    def _node(self, kind: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        output = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, names, [output], name=output, **attributes))
        return output

    def _constant(self, values: Array) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(values), name))
        return name
