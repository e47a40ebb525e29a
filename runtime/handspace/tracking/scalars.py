"""Lenses and points as plain numbers, which the tracker's inner loops keep in registers."""

from handspace.geometry import Camera, Pose
from handspace.kernels import fast_kernel

Lens = tuple[float, float, float, float]
Vector = tuple[float, float, float]


def lens(camera: Camera) -> Lens:
    return float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy)


@fast_kernel
def rotate(pose: Pose, x: float, y: float, z: float) -> Vector:
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z,
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z,
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z,
    )
