"""What a fit of the frames gives."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.frames import Frames


class Residuals(NamedTuple):
    """How far each point is from the fit.

    Attributes:
        labels: The rows that were used.
        points: (N, 3) Where they are: in the table's frame, or for the tip in the base's.
        vectors: (N, 3) Measured less fitted, in that frame.
    """

    labels: tuple[str, ...]
    points: Array
    vectors: Array

    @property
    def distances(self) -> Array:
        return np.asarray(np.linalg.norm(self.vectors, axis=1))

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(self.distances**2)))

    def as_dict(self) -> dict[str, Any]:
        rows = zip(self.labels, self.vectors.tolist(), self.distances.tolist(), strict=True)
        points = [dict(zip(("point", "vector", "distance"), row, strict=True)) for row in rows]
        return {"rms": self.rms, "max": float(self.distances.max()), "points": points}


@dataclass(frozen=True, eq=False)
class FramesFit:
    """Use it as `scene.replace(frames=fit.frames)`.

    Attributes:
        frames: Those that were fitted, and the scene's own for the rest.
        residuals: For each of "tip", "base" and "camera" that was fitted.
    """

    frames: Frames
    residuals: Mapping[str, Residuals]

    def as_dict(self) -> dict[str, Any]:
        report: dict[str, Any] = {"tip": self.frames.tip}
        for key in ("base", "camera"):
            each = getattr(self.frames, key)
            report[key] = each and dict(each.__repr_args__()) | {"matrix": each.matrix.tolist()}
        return report | {"residuals": {key: each.as_dict() for key, each in self.residuals.items()}}
