"""Clearances: of the part from solid things and the table's edge, and of the tip."""

from math import floor, inf, sqrt
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.planning.edges import room_inside
from ungrasp.kernels.planning.layout import CELLS, Field, World

_CELL = 0.002
"""Metres. Within a cell a field is taken as linear, which errs on the safe side at a corner."""

inlined(room_inside)


@separate
def exact_distance(edges: Any, x: float, y: float) -> tuple[float, float, float]:
    """The distance to polygons, negative inside them, and its gradient."""
    least, gx, gy, inside = inf, 0.0, 0.0, False
    for i in range(len(edges)):
        dx, dy = x - edges[i, 0], y - edges[i, 1]
        ex, ey = edges[i, 2] - edges[i, 0], edges[i, 3] - edges[i, 1]
        if (edges[i, 1] > y) != (edges[i, 3] > y) and (ex * dy - ey * dx > 0.0) == (ey > 0.0):
            inside = not inside
        share = min(max((dx * ex + dy * ey) / (ex * ex + ey * ey + 1e-30), 0.0), 1.0)
        dx, dy = dx - share * ex, dy - share * ey
        if dx * dx + dy * dy < least:
            least, gx, gy = dx * dx + dy * dy, dx, dy
    signed = (sqrt(least) + 1e-12) * (-1.0 if inside else 1.0)
    return signed, gx / signed, gy / signed


@inlined
def distance(field: Field, x: float, y: float) -> float:
    if len(field.edges) == 0:
        return inf
    i, j = floor(x * (1 / _CELL)), floor(y * (1 / _CELL))
    cell = field.cells[(i & (CELLS - 1)) * CELLS + (j & (CELLS - 1))]
    tag = ((i // CELLS) & 0x7FFF) << 16 | ((j // CELLS) & 0x7FFF) << 1 | 1
    mx, my = (i + 0.5) * _CELL, (j + 0.5) * _CELL
    if cell.tag != tag:
        cell.distance, cell.gx, cell.gy = exact_distance(field.edges, mx, my)
        cell.tag = tag
    return float(cell.distance + cell.gx * (x - mx) + cell.gy * (y - my))


@inlined
def placed(x: float, y: float, c: float, s: float, px: float, py: float) -> tuple[float, float]:
    """A point of a part at (x, y), whose angle has the cosine c and the sine s."""
    return x + c * px - s * py, y + s * px + c * py


@separate
def wall_room(world: World, x: float, y: float, c: float, s: float, enough: float) -> float:
    """The part's distance from solid things. Past `enough`, it is only a lower bound."""
    setup = world.setup[0]
    mx, my = placed(x, y, c, s, setup.mid_x, setup.mid_y)
    least = distance(world.solid, mx, my) - setup.extent
    if least >= enough:
        return float(least)
    least, i, skip = enough, 0, 1.0 / setup.stride
    while i < len(world.outline):
        px, py = placed(x, y, c, s, world.outline[i, 0], world.outline[i, 1])
        here = distance(world.solid, px, py)
        least = min(least, here)
        i += 1 + int((here - least) * skip)
    return float(least)


@separate
def table_room(world: World, x: float, y: float, c: float, s: float, enough: float) -> float:
    """The support's distance from the table's edge. Past `enough`, it is only a lower bound."""
    setup = world.setup[0]
    mx, my = placed(x, y, c, s, setup.mid_x, setup.mid_y)
    least = min(mx - setup.x0, setup.x1 - mx, my - setup.y0, setup.y1 - my) - setup.extent
    if least >= enough:
        return float(least)
    return room_inside((setup.x0, setup.y0, setup.x1, setup.y1), world.support, x, y, c, s)
