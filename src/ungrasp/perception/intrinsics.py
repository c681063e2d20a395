"""A pinhole camera."""

from typing import Annotated, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import PlainValidator

from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.section import Section
from ungrasp.world.values import Number

_Focal = Annotated[float, PlainValidator(Number("", 20, 1e5))]
_Centre = Annotated[float, PlainValidator(Number("", 0, 1e5))]


class Intrinsics(Section):
    """Of a rectified image, in pixels. The centre of the top left pixel is (0, 0).

    Attributes:
        fx, fy: The focal lengths.
        cx, cy: The column and the row at which the optical axis meets the image.
    """

    fx: _Focal
    fy: _Focal
    cx: _Centre
    cy: _Centre

    @classmethod
    def from_matrix(cls, matrix: ArrayLike) -> Self:
        """From OpenCV's camera matrix (3, 3), or the nine numbers of a ROS `CameraInfo.k`."""
        k = finite("matrix", matrix).ravel()
        if k.shape != (9,) or not np.allclose(k[[1, 3, 6, 7, 8]], (0, 0, 0, 0, 1)):
            raise BadValue("matrix", matrix, "must be [[fx, 0, cx], [0, fy, cy], [0, 0, 1]]")
        return cls(fx=k[0], fy=k[4], cx=k[2], cy=k[5])

    def rays(self, shape: tuple[int, ...]) -> Array:
        """(rows, columns, 3) Each pixel's point at a depth of 1, in the camera's frame."""
        rows, columns = shape
        if not (0.25 < self.cx / columns < 0.75 and 0.25 < self.cy / rows < 0.75):
            raise InvalidInput(
                f"the image is {columns} x {rows}, and the intrinsics put its middle at"
                f" ({self.cx:g}, {self.cy:g}). Are they for another size? For a cropped image, set"
                " the pixels that are not wanted to zero instead"
            )
        x, y = (np.arange(columns) - self.cx) / self.fx, (np.arange(rows) - self.cy) / self.fy
        return np.stack(np.broadcast_arrays(x, y[:, None], 1.0), axis=-1)
