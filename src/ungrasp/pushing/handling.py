"""How the tool is held along each path, checked against what it can do."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.layout import ANGLE_LIMIT
from ungrasp.pushing.batch import Rows
from ungrasp.world.arrays import Array, finite, require
from ungrasp.world.cell import Pusher
from ungrasp.world.errors import InvalidInput
from ungrasp.world.stroke import facing


class Handling(NamedTuple):
    """The tool's angles (N, K), press (N,) and suction (N,), for N rows."""

    angles: Array
    press: Array
    suction: Array


def handle(
    pusher: Pusher, rows: Rows, angles: ArrayLike | None, press: ArrayLike, suction: ArrayLike
) -> tuple[Rows, Handling]:
    """Broadcast users' arguments against the rows, which come back filled and checked."""
    rows.check_values()
    most_press = pusher.tool.max_press if pusher.tool.holds else 0.0
    efforts = [
        _effort("press", press, most_press, pusher),
        _effort("suction", suction, pusher.max_suction, pusher),
    ]
    poses, paths, shape = rows.filled()
    paths = paths.reshape(shape + paths.shape[1:])
    turns = facing(paths) if angles is None else np.atleast_1d(finite("angles", angles))
    require("angles", turns, np.abs(turns) <= ANGLE_LIMIT, f"must be within {ANGLE_LIMIT:g} rad")
    try:
        wide = np.broadcast_shapes(shape, turns.shape[:-1], *(each.shape for each in efforts))
        turns = np.broadcast_to(turns, (*wide, paths.shape[-2]))
    except ValueError:
        raise InvalidInput(
            f"angles has shape {turns.shape}, press {efforts[0].shape} and suction"
            f" {efforts[1].shape}: they must broadcast to {paths.shape[:-1]}, {shape} and {shape}"
        ) from None
    if wide != shape:
        objects = 1 if poses.ndim == 2 else poses.shape[1]
        paths = np.broadcast_to(paths, wide + paths.shape[-2:])
        rows = Rows.of(poses.reshape(shape + poses.shape[1:]), paths, objects)
    press, suction = (np.broadcast_to(each, wide).ravel() for each in efforts)
    return rows.filled(), Handling(turns.reshape(-1, turns.shape[-1]), press, suction)


def _effort(name: str, value: ArrayLike, most: float, pusher: Pusher) -> Array:
    force = finite(name, value)
    allowed = f"must be from 0 to {most:g} N, which is the tool's max_{name}"
    if not most:
        allowed = f"must be 0, since pusher.tool is a {pusher.tool.kind!r}"
    require(name, force, (force >= 0) & (force <= most * (1 + 1e-9)), allowed)
    return force
