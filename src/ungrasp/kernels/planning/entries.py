"""The route planner's entry points."""

from collections.abc import Callable
from math import cos, sin
from typing import Any, NamedTuple

import numba
import numpy as np
from numba import types

from ungrasp.kernels import compiling
from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning import layout
from ungrasp.kernels.planning.arcs import aim, along, contact, shifted
from ungrasp.kernels.planning.charting import draw_chart
from ungrasp.kernels.planning.fields import placed, table_room, wall_room
from ungrasp.kernels.planning.improving import improve, reprice, total_cost
from ungrasp.kernels.planning.layout import ARC, FOUL, Field, Scratch, World
from ungrasp.kernels.planning.searching import search


class Entries(NamedTuple):
    """Each takes a `World` first. See the functions in `_build`."""

    chart: Callable[..., None]
    find: Callable[..., None]
    polish: Callable[..., float]
    paths: Callable[..., None]
    rooms: Callable[..., None]


def _build(digest: int) -> Entries:
    def chart(world: World, toll: Any, heap: Any) -> None:
        """Fill `world.chart`."""
        if digest >= 0:  # see `compiling.sources_digest`
            draw_chart(world, toll, heap)

    def find(
        world: World, scratch: Scratch, routes: Records, costs: Any, patience: int, cell: float
    ) -> None:
        """Search for routes. Where none is found, its cost stays foul."""
        for slot in range(len(costs) if digest >= 0 else 0):
            costs[slot] = FOUL
        search(world, scratch, routes, costs, patience, cell)

    def polish(world: World, route: Records, spare: Records, tries: int, stale: bool) -> float:
        """Improve a route, and return its cost."""
        if stale and digest >= 0:
            reprice(world, route)
        improve(world, route, spare, tries)
        return total_cost(world, route)

    def paths(world: World, spare: Records, aims: Any, tips: Any, poses: Any) -> None:
        """From the pose and the site in `spare[0]`, follow `aims` (N, 3): shift, angle and way.

        Writes, at K even steps, the tip's centre and the normal (N, K, 4), and the pose (N, K, 3).
        A tip that sticks rolls along the face, so it starts to one side of the site.
        """
        setup, arc, steps = world.setup[0], spare[1], tips.shape[1]
        for row in range(len(aims) if digest >= 0 else 0):
            site = shifted(world.sites, spare[0].site, aims[row, 0])
            aim(world, site, aims[row, 1], aims[row, 2], arc)
            for step in range(steps):
                share = step / (steps - 1)
                x, y, theta = along(spare[0], arc, share)
                roll = (0.5 - share) * arc.turn * setup.radius / setup.spacing
                px, py, nx, ny, _ = contact(world.sites, shifted(world.sites, site, roll))
                c, s, out = cos(theta), sin(theta), tips[row, step]
                out[0], out[1] = placed(x, y, c, s, px - setup.radius * nx, py - setup.radius * ny)
                out[2], out[3] = placed(0.0, 0.0, c, s, nx, ny)
                poses[row, step, 0], poses[row, step, 1], poses[row, step, 2] = x, y, theta

    def rooms(world: World, poses: Any, enough: float, out: Any) -> None:
        """Write each pose's room (N, 2) from solid things and from the edge, up to `enough`."""
        for row in range(len(poses) if digest >= 0 else 0):
            x, y, theta = poses[row, 0], poses[row, 1], poses[row, 2]
            out[row, 0] = wall_room(world, x, y, cos(theta), sin(theta), enough)
            out[row, 1] = table_room(world, x, y, cos(theta), sin(theta), enough)

    def array(kind: Any, dimensions: int = 1) -> Any:
        return types.Array(numba.from_dtype(np.dtype(kind)), dimensions, "C")

    real, whole, grid, arcs = types.float64, types.int64, array(float, 2), array(ARC)
    field = types.NamedTuple([grid, array(layout.CELL)], Field)
    tables = [array(layout.SETUP), array(layout.SITE), array(np.int16, 2), grid, grid]
    world = types.NamedTuple([*tables, field, field, grid, grid, grid, array(float, 3)], World)
    scratch = types.NamedTuple([arcs, grid, grid, array(np.uint8), arcs], Scratch)
    signatures: dict[Any, Any] = {
        chart: types.void(world, grid, grid),
        find: types.void(world, scratch, array(ARC, 2), array(float), whole, real),
        polish: real(world, arcs, arcs, whole, types.boolean),
        paths: types.void(world, arcs, grid, array(float, 3), array(float, 3)),
        rooms: types.void(world, grid, real, grid),
    }
    return Entries(*(compiling.compile_entry(*each, "the planner") for each in signatures.items()))


entries = _build(compiling.sources_digest("planning", "footing"))
