"""How the tracker's inner loops are compiled."""

from numba import njit

from handspace.geometry import Camera

kernel = njit(nogil=True, cache=True, fastmath=True, error_model="numpy")

Lens = tuple[float, float, float, float]


def lens(camera: Camera) -> Lens:
    return float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy)
