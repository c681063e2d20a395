"""Choosing the next push with the library's planner, and the pusher's way to it."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ungrasp.kernels.planning.layout import FOUL
from ungrasp.pushing.planning.contacts import Contacts, find_contacts
from ungrasp.pushing.planning.router import Model, Router
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.robots.pusht import arena
from ungrasp.robots.pusht.servo import Tip, progress
from ungrasp.robots.pusht.transit import timed
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading, to_object, to_table

_MODEL = Model(np.array(arena.CENTRE), arena.LENGTH, friction=0.08, spread=0.0)
"""With no friction at all, few arcs join two poses. Steering along a face makes this much good."""
_STAND_OFF, _BERTH = 0.004, 0.02
"""Metres from the block to a pusher that is about to push, and to one that goes round it."""
_THERE = 0.008
"""A push needs no transit if the pusher is this near to its start."""
_PACE = 0.06
"""Metres a step, in a push. That world lets the pusher sink in by up to a tenth of this."""
_GIVES = (0.0, 0.02, 0.1)
"""If there is no route between the walls, a route may cross them: the block then slides along."""
_OFFERS = 4
_MARKS = 65


class Push(NamedTuple):
    """One arc of a route.

    Attributes:
        transit: (H, 2) The actions that take the pusher to its start.
        poses: (1 + TICKS * N, 3) The block's, from the start and at each tick after.
        spot: Where the pusher should stay, in the block's frame.
    """

    transit: Array
    poses: Array
    spot: Array


@cache
def _fixtures() -> tuple[Contacts, Surroundings, Travel]:
    scene = arena.scene()
    block, height = scene.objects[0], scene.pusher.lowest_contact
    around = Surroundings(scene, height, {}, _STAND_OFF)
    travel = Travel(block.shape, arena.RADIUS, _BERTH, _STAND_OFF, around)
    return find_contacts(block, height, arena.RADIUS, _STAND_OFF), around, travel


class Guide:
    """Keeps up the route of one episode."""

    def __init__(self) -> None:
        (contacts, around, _), random = _fixtures(), np.random.default_rng(0)
        scenes = [arena.scene(give) for give in _GIVES]
        self._routers = [Router(each, contacts, around, arena.SPEED, random) for each in scenes]
        for router in self._routers:
            router.head_for(np.array([[*arena.GOAL, *scenes[0].task.tolerance]]))

    def next_push(self, pose: Array, tip: Tip) -> Push | None:
        """The first arc of the best route from here whose start the pusher can get to."""
        for router in self._routers:
            refusals = np.empty((0, 4))
            for _ in range(_OFFERS):
                router.refuse(refusals)
                if not router.replan(pose, tip.position, _MODEL):
                    break
                poses, spot, start = _first_arc(router)
                transit = _transit(pose, tip, start)
                if transit is not None:
                    router.advance(1.0)
                    return Push(transit, poses, spot)
                refusals = np.vstack([refusals, (*start, 2 * arena.RADIUS, FOUL)])
        return None


def clear_spot(pose: Array, tip: Array) -> Array:
    """A place near the pusher that is clear of the block."""
    offsets = heading(np.arange(24) * np.pi / 12) * np.arange(0, 0.08, 0.005)[:, None, None]
    spots = np.clip(tip + offsets.reshape(-1, 2), *arena.REACH)
    gaps = np.minimum(_fixtures()[2].clearance(pose, spots), 2 * _STAND_OFF)
    return np.asarray(spots[np.argmax(gaps - 0.05 * np.hypot(*(spots - tip).T))])


def _first_arc(router: Router) -> tuple[Array, Array, Array]:
    """`Push.poses`, `Push.spot`, and where the pusher stands off before it."""
    arc, middle = router.arcs[0], _MARKS // 2
    aims = np.array([[0.0, arc["angle"], arc["way"]]])
    (tips,), (normals,), (poses,) = router.follow(aims, _MARKS)
    # A tip with no friction does not roll along the face, so it stays where it is halfway.
    spot, off = to_object(poses[middle], tips[middle] - [[0.0], [_STAND_OFF]] * normals[middle])
    marks = progress(1 + int(np.ceil(arc["way"] / _PACE))) * (_MARKS - 1)
    ticks = np.column_stack([np.interp(marks, np.arange(_MARKS), axis) for axis in poses.T])
    return ticks, spot, to_table(poses[0], off)


def _transit(pose: Array, tip: Tip, start: Array) -> Array | None:
    if np.hypot(*(start - tip.position)) < _THERE:
        return np.empty((0, 2))
    way = _fixtures()[2].way(pose, tip.position, start, 4 * arena.SIDE)
    return None if way is None else timed(pose, tip, way)
