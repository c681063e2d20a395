"""A pad or a suction cup on an object's top: a friction joint with an ellipsoid of its own."""

from math import sqrt

from ungrasp.kernels.compiling import inline_laws, inlined, separate
from ungrasp.kernels.crowd.bodies import activate, apply, inwards, nearest, norm, place
from ungrasp.kernels.crowd.layout import TOUCHING, Work
from ungrasp.laws import crowding
from ungrasp.laws.crowding import patch_length, pressed_centre, pressed_length

inline_laws(crowding)


@inlined
def _under(work: Work, index: int) -> tuple[float, float, float]:
    """The tool's centre in an object's frame, and how far that is inside its outline."""
    body, tool = work.bodies[index], work.bodies[work.state.tool]
    x, y = inwards(body, tool.x - body.ox, tool.y - body.oy)
    shape = work.shapes[work.things[index].outline]
    return x, y, -nearest(work.vertices, work.nodes, shape, x, y)[0]


@separate
def take_hold(work: Work, press: float, suction: float) -> None:
    """Hold the object under the tool, if there is one. A cup seals only if all of it is on."""
    state, tool = work.state, work.things[work.state.tool]
    radius = work.shapes[tool.outline].radius
    for index in range(state.objects):
        inside, body = _under(work, index)[2], work.bodies[index]
        load = press + suction * (inside >= radius - TOUCHING)
        if inside > 0.0:
            state.held, state.press, state.hold = index, press, tool.friction * load
            state.own_x, state.own_y, state.own_c = body.cx, body.cy, body.c
            state.hold_x, state.hold_y, state.hold_moment = 0.0, 0.0, 0.0
            state.patch = patch_length(radius)
            activate(work, index)
            return


@separate
def bear_down(work: Work) -> None:
    """Add the press to the held object's weight. A pad that has slid off it lets go."""
    state = work.state
    body, thing = work.bodies[state.held], work.things[state.held]
    x, y, inside = _under(work, state.held)
    if inside <= 0.0:
        state.press, state.hold = 0.0, 0.0
    body.cx = pressed_centre(state.own_x, thing.weight, x, state.press)
    body.cy = pressed_centre(state.own_y, thing.weight, y, state.press)
    body.c = pressed_length(state.own_c, norm(body.cx - state.own_x, body.cy - state.own_y))
    body.limit = max(thing.table * (thing.weight + state.press), 1e-12)
    place(body, work.shapes[thing.outline], body.ox, body.oy, body.theta)


@inlined
def _arm(work: Work) -> tuple[float, float]:
    """From the held object's centre of friction to the pad, halfway through the step."""
    body, tool, h = work.bodies[work.state.held], work.bodies[work.state.tool], work.state.h
    return (
        tool.x - body.x + 0.5 * h * (tool.ux - body.ux),
        tool.y - body.y + 0.5 * h * (tool.uy - body.uy),
    )


@separate
def drag(work: Work, fx: float, fy: float, moment: float) -> None:
    """Add a wrench at the pad."""
    rx, ry = _arm(work)
    apply(work.bodies[work.state.held], fx, fy, moment + rx * fy - ry * fx, 0.0)
    apply(work.bodies[work.state.tool], -fx, -fy, -moment, 0.0)


@separate
def rub(work: Work) -> float:
    """Move the pad's wrench towards the one that stops its slip. Returns the motion that gave."""
    state = work.state
    body, tool, (rx, ry) = work.bodies[state.held], work.bodies[state.tool], _arm(work)
    # Bounds on how far a unit force, and a unit moment over the patch's length, move the pad.
    lever = norm(rx, ry) / body.c
    linear = body.mobility * (1.0 + lever + lever * lever)
    angular = body.turning * state.patch * state.patch * (1.0 + lever)
    fx = state.hold_x - (body.vx - body.w * ry - tool.vx) / linear
    fy = state.hold_y - (body.vy + body.w * rx - tool.vy) / linear
    twist = state.hold_moment / state.patch - (body.w - tool.w) * state.patch / angular
    force, slip, first, second = norm(fx, fy), 0.0, 1.0, 1.0
    for _ in range(20):  # Newton's method, for the nearest wrench on the pad's limit surface
        size = norm(first * force, second * twist)
        if size <= state.hold * (1.0 + 1e-9):
            break
        slope = (first * force) ** 2 / (linear + slip) + (second * twist) ** 2 / (angular + slip)
        slip += (size / state.hold - 1.0) * size * size / slope
        first, second = linear / (linear + slip), angular / (angular + slip)
    fx, fy = first * fx - state.hold_x, first * fy - state.hold_y
    moment = second * twist * state.patch - state.hold_moment
    state.hold_x, state.hold_y = state.hold_x + fx, state.hold_y + fy
    state.hold_moment, state.slipping = state.hold_moment + moment, slip
    drag(work, fx, fy, moment)
    return float(body.mobility * sqrt(fx * fx + fy * fy + (moment / body.c) ** 2))
