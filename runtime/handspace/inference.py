"""ONNX Runtime sessions that stay quiet, use one core and know where they really run."""

import contextlib
import ctypes.util
import os
import sys
from importlib import metadata
from pathlib import Path
from typing import Literal, TypeAlias

from handspace.errors import SetupError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import; the API's switch comes too late

import onnxruntime
from onnxruntime.capi import onnxruntime_pybind11_state as _state

Device = Literal["auto", "cpu", "cuda"]
Session: TypeAlias = onnxruntime.InferenceSession
MODEL_ERRORS = (_state.InvalidProtobuf, _state.InvalidGraph, _state.InvalidArgument, _state.Fail)
"""What opening a damaged model raises."""

_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_FATAL_ONLY = 4


def open_session(model: Path | bytes, device: Device = "cpu") -> Session:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = None if device == "cpu" else _cuda_session(model, options)
    if session is None and device == "cuda":
        raise SetupError(f"CUDA did not load; {_cuda_remedy()}, or use --device cpu")
    return session or Session(model, options, providers=[_CPU])


def device_of(session: Session) -> Device:
    return "cuda" if _CUDA in session.get_providers() else "cpu"


def _cuda_session(model: Path | bytes, options: onnxruntime.SessionOptions) -> Session | None:
    driver = ctypes.util.find_library("nvcuda" if os.name == "nt" else "cuda")
    if driver is None or _CUDA not in onnxruntime.get_available_providers():
        return None
    # Both calls print their complaints, and standard output is for results.
    with contextlib.redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()
        cuda = (_CUDA, {"cudnn_conv_algo_search": "HEURISTIC"})
        session = Session(model, options, providers=[cuda, _CPU])
    return session if device_of(session) == "cuda" else None


def _cuda_remedy() -> str:
    wheels = metadata.packages_distributions().get("onnxruntime", [])
    if len(set(wheels)) > 1:
        return (
            "onnxruntime and onnxruntime-gpu are both installed and overwrite each other: "
            "uninstall both and install onnxruntime-gpu alone"
        )
    return "install NVIDIA's driver and Handspace's `cuda` extra"
