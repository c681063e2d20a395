"""Pushing under the exact limit surface of a part's support."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from ungrasp.kernels.exact.layout import LEG, Footing
from ungrasp.kernels.layout import COORDINATE_LIMIT, INVALID, Batch
from ungrasp.mechanics.support import Feet
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.threads import abandoned
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput

_STRIDE, _SETTLED = 0.04, 1e-3
"""At the usual tolerance: the shortest step, over c; and as in `Footing.settled`."""


@dataclass(frozen=True)
class ExactEngine(Engine):
    """An `Engine` for a part on a `footing`. It takes only the friction from a row's model."""

    footing: Footing
    chunk: ClassVar[int] = 512

    def _push(self, poses: Array, paths: Array, *rest: Any) -> int:
        from ungrasp.kernels.exact.rounds import rounds

        # Until the first touch the limit surface plays no part, so the ellipsoid's status stands.
        batch, seen = Batch(poses, paths, *rest), super()._push(poses, paths, *rest)
        if seen & INVALID:
            return seen
        touched = np.flatnonzero(batch.status)
        legs, going = np.zeros(len(touched), LEG), len(touched)
        legs["row"] = touched
        fixed = tuple(self.track), self.step_error, tuple(self.footing), tuple(batch)
        while going > 0 and not abandoned():
            going = rounds(*fixed, legs[:going])
        if going < 0:
            raise InvalidInput(f"a push goes past {COORDINATE_LIMIT:g} m from the origin")
        return seen

    def _weigh(self, trace: Array, load: float) -> None:
        trace[..., 3:6] *= load  # its kernel gives wrenches already


def footing_of(feet: Feet, extent: float, looseness: float) -> Footing:
    """For a tip that touches within `extent` of their centre, at that many usual tolerances."""
    points = np.vstack([(feet.points - feet.centre).T, feet.loads])
    x, y = feet.centre.tolist()
    stride, settled = _STRIDE * feet.length * looseness**0.5, _SETTLED * looseness**0.5
    return Footing(np.ascontiguousarray(points), x, y, feet.length, extent, stride, settled)
