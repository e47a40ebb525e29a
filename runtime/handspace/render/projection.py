"""GL matrices from a pinhole camera. They multiply column vectors, as poses do.

We draw upside down in GL's terms: framebuffer row 0 is the picture's top row, so pictures go in
and come out without flipping. Front faces then wind clockwise: set `gl.front_face = "cw"`.
"""

import numpy as np
import pyrr

from handspace.geometry import Array, Camera

NEAR_M = 0.02
FAR_M = 100.0

_LOOK_DOWN_NEGATIVE_Z = np.diag([1.0, 1.0, -1.0, 1.0])


def clip_from_camera(camera: Camera, near_m: float = NEAR_M, far_m: float = FAR_M) -> Array:
    """Takes OpenCV camera axes, and puts a point on the pixel that `camera.project` names."""
    outer_corners = np.array([[0, 0], [camera.width, camera.height]]) - 0.5
    (left, top, _), (right, bottom, _) = camera.unproject(outer_corners, near_m)
    for_row_vectors = pyrr.matrix44.create_perspective_projection_from_bounds(
        left, right, top, bottom, near_m, far_m, dtype=np.float64
    )
    return for_row_vectors.T @ _LOOK_DOWN_NEGATIVE_Z


def gl_bytes(matrix: Array) -> bytes:
    """A matrix as a uniform takes it: `program["name"].write(gl_bytes(matrix))`."""
    return matrix.astype(np.float32).tobytes(order="F")
