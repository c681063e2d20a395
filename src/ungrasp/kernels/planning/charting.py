"""The way to the goal for the middle of a part, which leads the search out of dead ends."""

from math import cos, inf, sin, sqrt
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.planning import queue
from ungrasp.kernels.planning.fields import exact_distance, placed
from ungrasp.kernels.planning.layout import World


@inlined
def cell_of(world: World, x: float, y: float, theta: float) -> tuple[int, int]:
    """The chart's cell under the middle of a part at that pose."""
    setup, (rows, columns) = world.setup[0], world.chart.shape
    x, y = placed(x, y, cos(theta), sin(theta), setup.mid_x, setup.mid_y)
    i, j = int((x - setup.chart_x) / setup.chart_cell), int((y - setup.chart_y) / setup.chart_cell)
    return min(max(i, 0), rows - 1), min(max(j, 0), columns - 1)


@separate
def draw_chart(world: World, toll: Any, heap: Any) -> None:
    """Fill the chart by Dijkstra's method. Where the part must turn to fit, the way costs more."""
    setup, chart, size = world.setup[0], world.chart, 0
    rows, columns = chart.shape
    for i in range(rows):
        for j in range(columns):
            x = setup.chart_x + (i + 0.5) * setup.chart_cell
            y = setup.chart_y + (j + 0.5) * setup.chart_cell
            room = min(min(x - setup.x0, setup.x1 - x), min(y - setup.y0, setup.y1 - y))
            room = min(room, exact_distance(world.solid.edges, x, y)[0])
            tight = max(1.0 - room / (setup.extent + setup.comfort), 0.0)
            shut = room + 0.7 * setup.chart_cell < setup.narrowest
            chart[i, j], toll[i, j] = inf, 1.0 + 3.0 * tight + 60.0 * shut
    for goal in range(len(world.targets)):
        i, j = cell_of(
            world, world.targets[goal, 0], world.targets[goal, 1], world.targets[goal, 2]
        )
        chart[i, j], size = 0.0, queue.push(heap, size, 0.0, i * columns + j)
    while size:
        i, j = divmod(queue.pop(heap, size), columns)
        size -= 1
        for a in range(max(i - 1, 0), min(i + 2, rows)):
            for b in range(max(j - 1, 0), min(j + 2, columns)):
                way = chart[i, j] + toll[a, b] * setup.chart_cell * sqrt(abs(a - i) + abs(b - j))
                if way < chart[a, b] and size < len(heap):
                    chart[a, b], size = way, queue.push(heap, size, way, a * columns + b)
