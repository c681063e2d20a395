"""One row, from its poses and its path to its ends."""

from math import sqrt
from typing import Any

from ungrasp.kernels.compiling import inlined, separate
from ungrasp.kernels.crowd.bodies import activate, norm, place
from ungrasp.kernels.crowd.layout import BLOCKED, JAMMED, TOUCHING, Batch, Work
from ungrasp.kernels.crowd.pad import take_hold
from ungrasp.kernels.crowd.search import collide
from ungrasp.kernels.crowd.stepping import note_contacts, plan_step, take_step
from ungrasp.kernels.crowd.tracing import trace
from ungrasp.kernels.layout import OVERLAPPED, TOUCHED, UNRESOLVED

_DEPTH = 0.008
"""Metres. The deepest overlap of two outlines that is sure to be seen."""
_STEPS_A_SEGMENT = 20_000_000
"""Far more than any segment needs. It only ensures that the kernel returns."""


@inlined
def own(array: Any, row: int) -> int:
    return row if len(array) > 1 else 0


@inlined
def _load(work: Work, batch: Batch, row: int) -> None:
    state, at, model = work.state, own(batch.poses, row), own(batch.models, row)
    for index in range(state.tool + 1):
        body, thing = work.bodies[index], work.things[index]
        body.cx, body.cy, body.c, body.friction = 0.0, 0.0, 1.0, thing.friction
        x, y, theta = 0.0, 0.0, 0.0
        if index < state.objects:
            body.cx, body.cy = batch.models[model, index, 0], batch.models[model, index, 1]
            body.c, body.friction = batch.models[model, index, 2], batch.models[model, index, 3]
            x, y = batch.poses[at, index, 0], batch.poses[at, index, 1]
            theta = batch.poses[at, index, 2]
        body.limit, body.speed = max(thing.table * thing.weight, 1e-12), 0.0
        body.ux, body.uy, body.uw, body.rank, body.stamp, body.status = 0.0, 0.0, 0.0, -1, -1, 0
        place(body, work.shapes[thing.outline], x, y, theta)
    work.bodies[state.tool].friction = 0.0  # so that each object's own is the greater
    state.held, state.active, state.base, state.count, state.stamp = -1, 0, 0, 0, 0
    state.wary, state.overflow, state.mark, state.peak, state.cap = 0, 0, 0, 0.0, 1e6
    activate(work, state.tool)


@separate
def _put_tool(work: Work, x: float, y: float, angle: float) -> None:
    tool = work.state.tool
    place(work.bodies[tool], work.shapes[work.things[tool].outline], x, y, angle)


@inlined
def _back_off(work: Work) -> int:
    """Move a tool that starts inside objects out of them, so that it can come in by pushing.

    Returns `BLOCKED` if it starts inside an obstacle.
    """
    state, tool = work.state, work.bodies[work.state.tool]
    x, y, state.depth = tool.x, tool.y, tool.extent + _DEPTH
    for attempt in range(8):
        collide(work, 0.0, False)
        if attempt == 0 and state.blocked < 1.0:
            return BLOCKED
        depth, dx, dy = 1e-9, 0.0, 0.0
        for index in range(state.base, state.base + state.count):
            contact = work.contacts[index]
            if attempt == 0 and contact.gap < -TOUCHING:
                work.bodies[min(contact.a, contact.b)].status |= TOUCHED | OVERLAPPED
            if -contact.gap > depth:
                depth, sense = -contact.gap, 1.0 if contact.a == state.tool else -1.0
                dx, dy = sense * depth * contact.nx, sense * depth * contact.ny
        if depth <= 1e-9:
            return 0
        _put_tool(work, tool.x + dx, tool.y + dy, tool.theta)
    _put_tool(work, x, y, tool.theta)  # there is no way out, so the objects are eased apart
    return 0


@separate
def push_row(work: Work, batch: Batch, row: int, usual_force: float) -> None:
    """Push one row. At a jam, the trace has `usual_force` unless the row has a limit."""
    state, tool = work.state, work.bodies[work.state.tool]
    path, turns, effort = own(batch.paths, row), own(batch.angles, row), own(batch.efforts, row)
    marks, samples = own(batch.marks, row), batch.trace.shape[1]
    _load(work, batch, row)
    _put_tool(work, batch.paths[path, 0, 0], batch.paths[path, 0, 1], batch.angles[turns, 0])
    state.limit = batch.efforts[effort, 0]
    if batch.efforts[effort, 1] + batch.efforts[effort, 2] > 0.0:
        take_hold(work, batch.efforts[effort, 1], batch.efforts[effort, 2])
    stop, reached, state.depth = _back_off(work), 0.0, _DEPTH

    for point in range(0 if stop else batch.paths.shape[1]):
        x, y = batch.paths[path, point, 0], batch.paths[path, point, 1]
        dx, dy, turn = x - tool.x, y - tool.y, batch.angles[turns, point] - tool.theta
        length = sqrt(dx * dx + dy * dy + (tool.arm * turn) ** 2)
        left, state.steps = length if length > 1e-10 else 0.0, 0
        if left:
            tool.ux, tool.uy, tool.uw = dx / length, dy / length, turn / length
        while left > 0.0 and not stop:
            stop = plan_step(work, left)
            if state.overflow or state.steps > _STEPS_A_SEGMENT:
                stop = UNRESOLVED
            if stop:
                break
            note_contacts(work, 0)
            before, left = point - left / length, left - state.h
            after = point - left / length
            while point and state.mark < samples and batch.marks[marks, state.mark] <= after:
                share = (batch.marks[marks, state.mark] - before) / (after - before)
                share = share if share > 0.0 else 0.0
                trace(work, batch.trace[row, state.mark], share, 1.0 * (state.mark > 0))
                state.mark += 1
            take_step(work)
        if point and stop:
            reached = point - left / length
            break
        if stop:  # the way in has jammed: the tool goes on afresh from there, and so can leave
            state.wary, state.cap = 0, 1e6
        else:
            _put_tool(work, x, y, batch.angles[turns, point])
        stop, reached = stop & UNRESOLVED, float(point)

    scale = 1.0 * (not stop and reached > 0.0 and state.h > 0.0)
    if stop == JAMMED:
        note_contacts(work, JAMMED)
        force = state.limit if state.limit < 1e30 else max(usual_force, state.peak)
        state.peak, scale = force, force / (norm(tool.fx, tool.fy) + 1e-300)
    for mark in range(state.mark, samples):
        trace(work, batch.trace[row, mark], 0.0, scale * (mark > 0))
    batch.stops[row, 0], batch.stops[row, 1] = reached, state.peak
    for index in range(state.objects):
        body = work.bodies[index]
        batch.ends[row, index, 0], batch.ends[row, index, 1] = body.ox, body.oy
        batch.ends[row, index, 2] = body.theta
        batch.status[row, index] = body.status | (stop & ~JAMMED)
