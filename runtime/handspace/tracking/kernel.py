"""How the tracker's inner loops are compiled, and what they share."""

from numba import njit

from handspace.geometry import Camera, Pose

kernel = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")

Lens = tuple[float, float, float, float]
Vector = tuple[float, float, float]


def lens(camera: Camera) -> Lens:
    return float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy)


@kernel
def rotate(pose: Pose, x: float, y: float, z: float) -> Vector:
    return (
        pose[0, 0] * x + pose[0, 1] * y + pose[0, 2] * z,
        pose[1, 0] * x + pose[1, 1] * y + pose[1, 2] * z,
        pose[2, 0] * x + pose[2, 1] * y + pose[2, 2] * z,
    )
