"""Writing down the course of a row."""

from math import cos, sin
from typing import Any

from ungrasp.kernels import layout
from ungrasp.kernels.compiling import separate
from ungrasp.kernels.crowd.bodies import moves
from ungrasp.kernels.crowd.layout import Work


@separate
def trace(work: Work, sample: Any, share: float, scale: float) -> None:
    """Fill `sample` (M, 7), at `share` of the step. The tool's forces are multiplied by `scale`."""
    state, tool = work.state, work.bodies[work.state.tool]
    for index in range(state.objects):
        body = work.bodies[index]
        x, y, theta = body.ox, body.oy, body.theta
        if share > 0.0 and body.stamp == state.stamp and moves(body):
            theta += share * body.w
            x = body.x + share * body.vx - cos(theta) * body.cx + sin(theta) * body.cy
            y = body.y + share * body.vy - sin(theta) * body.cx - cos(theta) * body.cy
        sample[index, 0], sample[index, 1], sample[index, 2] = x, y, theta
        for column in range(3, 7):
            sample[index, column] = 0.0
    if scale == 0.0:
        return
    shape = work.shapes[work.things[state.tool].outline]
    for at in range(tool.first, tool.last):
        contact = work.contacts[at]
        if contact.normal > 0.0:
            index, sense, arm_n, arm_t = contact.a, scale, contact.an, contact.at
            if index == state.tool:
                index, sense, arm_n, arm_t = contact.b, -scale, contact.bn, contact.bt
            normal, tangent = sense * contact.normal, sense * contact.tangent
            sample[index, 3] += normal * contact.nx - tangent * contact.ny
            sample[index, 4] += normal * contact.ny + tangent * contact.nx
            sample[index, 5] += normal * arm_n + tangent * arm_t
            mode = layout.SLIDING if contact.side else layout.STICKING
            if sample[index, 6] and shape.last - shape.first == 1:
                mode = layout.WEDGED
            if sample[index, 6] != layout.STICKING or mode == layout.WEDGED:
                sample[index, 6] = mode
    if state.held >= 0 and state.hold > 0.0:
        body, fx, fy = work.bodies[state.held], scale * state.hold_x, scale * state.hold_y
        moment = scale * state.hold_moment + (tool.x - body.x) * fy - (tool.y - body.y) * fx
        sample[state.held, 3], sample[state.held, 4], sample[state.held, 5] = fx, fy, moment
        sample[state.held, 6] = layout.SLIDING if state.slipping else layout.STICKING
