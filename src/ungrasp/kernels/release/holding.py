"""Reading the hand and the grip at a time, and finding when a stuck body breaks away."""

from typing import Any

import numpy as np

from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.release import layout as at
from ungrasp.kernels.release.compiled import four_cubics
from ungrasp.kernels.release.layout import Problem
from ungrasp.laws.pinch import demand, stuck_load, turn


@inlined
def locate(problem: Problem, time: float) -> tuple[int, float]:
    """The cell of the hand's table that holds `time`, and how far through it that is."""
    place = time * problem.rate
    cell = max(min(int(place), len(problem.table) - 1), 0)
    return cell, place - cell


@inlined
def _cubic(cell: Any, s: float, which: int) -> float:
    return float(cell[0, which] + s * (cell[1, which] + s * (cell[2, which] + s * cell[3, which])))


@inlined
def _channels(problem: Problem, time: float) -> tuple[float, float, float, float, float, float]:
    index, s = locate(problem, time)
    c = problem.table[np.uint64(index)]
    gx, gz, spin, rate = four_cubics(c, s)
    return gx, gz, spin, rate, _cubic(c, s, 4), _cubic(c, s, 5)


@inlined
def fading(problem: Problem, segment: int) -> float:
    """The normal force's rate of change."""
    change = problem.normals[segment + 1] - problem.normals[segment]
    return float(change / (problem.times[segment + 1] - problem.times[segment]))


@inlined
def normal_at(problem: Problem, segment: int, time: float) -> float:
    normal = problem.normals[segment] + fading(problem, segment) * (time - problem.times[segment])
    return max(float(normal), 0.0)


@inlined
def load_step(
    problem: Problem, x: Any, i: int, segment: int, time: float, length: float, delay: float
) -> None:
    """Give lane `i` the hand and the grip over a step."""
    normals = normal_at(problem, segment, time), normal_at(problem, segment, time + length)
    x[at.LENGTH, i], (x[at.NORMAL, i], x[at.NORMAL_END, i]) = length, normals
    for node in range(len(at.NODES)):
        values = _channels(problem, time + delay + at.NODES[node] * length)
        for which in range(4):
            x[at.HAND + 4 * node + which, i] = values[which]
        if node == 0 or node == len(at.NODES) - 1:
            swept = at.SWEPT + (2 if node else 0)
            x[swept, i], x[swept + 1, i] = values[4], values[5]


@inlined
def load_record(
    problem: Problem, x: Any, i: int, record: Any, row: Any
) -> tuple[int, float, float]:
    """Give lane `i` a record's state and throw. Returns the step's segment, start and length."""
    for field in range(at.STATE):
        x[field, i] = record[field]
    for column in range(4):
        x[at.MASS + column, i] = row[column]
    for constant in range(len(problem.constants)):
        x[at.TOLERANCE + constant, i] = problem.constants[constant]
    segment = int(record[at.SEGMENT])
    span = problem.times[segment + 1] - record[at.ORIGIN]
    return segment, record[at.ORIGIN] + record[at.DONE] * span, record[at.SHARE] * span


@inlined
def stuck_body(problem: Problem, x: Any, i: int) -> Any:
    """Lane `i` as `break_away` takes it, in the hand's frame."""
    dx, dz = turn(x[at.DX, i], x[at.DZ, i], x[at.COS, i], x[at.SIN, i])
    gyration, grip = x[at.INERTIA, i] / x[at.MASS, i], x[at.FRICTION, i] / x[at.MASS, i]
    return dx, dz, gyration, x[at.LEVER, i], grip, abs(problem.coupling)


@inlined
def _need(body: Any, hand: Any) -> float:
    """The square of the friction that a stuck body needs, for each kilogram."""
    dx, dz, gyration, lever, _, coupling = body
    fx, fz, moment = stuck_load(dx, dz, gyration, hand[0], hand[1], hand[2], hand[3])
    return float(demand(fx, fz, moment, lever, coupling))


@inlined
def break_away(problem: Problem, body: Any, segment: int, time: float, delay: float) -> float:
    """When, from `time` on, the load first passes the grip; or else the segment's end."""
    end, width = float(problem.times[segment + 1]), 1.0 / problem.rate
    grip, slope = body[4] * normal_at(problem, segment, time), body[4] * fading(problem, segment)
    low, high, below = time, end, _need(body, _channels(problem, time + delay))
    if below > grip * grip:
        return time
    first, last = locate(problem, time + delay)[0], locate(problem, end + delay)[0]
    for cell in range(first + 1, last + 1, problem.stride):
        now, above = cell * width - delay, _need(body, problem.table[np.uint64(cell), 0])
        if above > (grip + slope * (now - time)) ** 2:
            high = now
            break
        low, below = now, above
    else:
        above = _need(body, _channels(problem, end + delay))
    below = np.sqrt(below) - grip - slope * (low - time)
    above = np.sqrt(above) - grip - slope * (high - time)
    if above <= 0.0:
        return high
    for _ in range(40):  # regula falsi, with Anderson and Björck's weights
        now = (low * above - high * below) / (above - below)
        if abs(now - high) < 1e-8:
            break
        here = np.sqrt(_need(body, _channels(problem, now + delay))) - grip - slope * (now - time)
        if (here > 0.0) == (above > 0.0):
            below *= max(1.0 - here / above, 0.1)
        else:
            low, below = high, above
        high, above = now, here
    return min(max(now, time), end)
