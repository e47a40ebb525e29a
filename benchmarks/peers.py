"""Runs MediaPipe and ORB-SLAM3, each in a process of its own, on frames decoded beforehand."""

import json
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import cv2
from common import PEERS

from handspace.dataset.trajectory import read_trajectory
from handspace.hands import weights

_scratch = tempfile.TemporaryDirectory()


def write_video(path, pictures, fps):
    """Lossless, so that MediaPipe sees the very pixels that we do."""
    size = pictures[0].shape[1::-1]
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"FFV1"), fps, size)
    for rgb in pictures:
        video.write(cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR))
    video.release()
    return path


@cache
def _wheel():
    return weights.download_wheel(Path(_scratch.name))


def mediapipe(video):
    """Each frame's landmarks, and the CPU milliseconds a frame."""
    command = [sys.executable, PEERS / "hands_peer.py", _wheel(), video]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return result["hands"], result["cpu_ms"]


def orbslam3(sequence):
    """The live trajectory, and the CPU milliseconds a frame."""
    uv = shutil.which("uv") or shutil.which("uv", path=Path(sys.executable).parent)
    if uv is None:
        sys.exit("the peer runs in an environment of its own, which needs uv: pip install uv")
    out = Path(_scratch.name, "poses.txt")
    packages = ("pyorbslam3", "opencv-python-headless", "scipy")
    command = [uv, "run", "--no-project", *(f"--with={package}" for package in packages)]
    command += [PEERS / "track_peer.py", "orbslam3", sequence, out]
    result = subprocess.run(command, cwd=_scratch.name, capture_output=True, text=True)
    reports = [line for line in result.stdout.splitlines() if line.startswith('{"peer"')]
    if not reports:
        sys.exit(f"ORB-SLAM3 failed:\n{result.stderr[-2000:]}")
    return read_trajectory(out), json.loads(reports[-1])["cpu_ms"]
