"""An order in which several objects can all be brought to their goals."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain

import shapely

from ungrasp.pushing.planning.goals import Goal, RegionGoal
from ungrasp.world.arrays import Array
from ungrasp.world.scene import Scene

Poses = Mapping[str, Array]

_ELBOW_ROOM = 0.03


def workable_order(
    scene: Scene,
    goals: Mapping[str, Goal],
    poses: Poses,
    pending: list[str],
    rehearse: Callable[[Goal, Poses], Array | None],
) -> list[Goal] | None:
    """Goals to pursue in turn. If no order works, one object or two are first set aside.

    Args:
        pending: The objects that are not at their goals.
        rehearse: Where a route to a goal would leave its object, or None if there is no route.
    """
    known: dict[object, Array | None] = {}
    budget = 12 + 6 * len(goals)

    def ends(goal: Goal, at: Poses) -> Array | None:
        nonlocal budget
        name = goal.part.name
        others = [scene.object(n).footprint.placed(p) for n, p in at.items() if n != name]
        if not isinstance(goal, RegionGoal) and shapely.intersects(goal.area, others).any():
            return None
        key = name, goal.area.wkb, *(pose.tobytes() for pose in at.values())
        if key not in known:
            known[key], budget = rehearse(goal, at) if budget > 0 else None, budget - 1
        return known[key]

    def order(at: Poses, left: list[str], asides: int) -> list[Goal] | None:
        if not left:
            return []
        moves = [(goals[name], [n for n in left if n != name], asides) for name in left]
        for goal, rest, spare in chain(moves, _asides(scene, goals, at, left, asides)):
            if (end := ends(goal, at)) is not None:
                later = order({**at, goal.part.name: end}, rest, spare)
                if later is not None:
                    return [goal, *later]
        return None

    for asides in range(3):
        if (found := order(poses, pending, asides)) is not None:
            return found
    return None


_Move = tuple[Goal, list[str], int]


def _asides(
    scene: Scene, goals: Mapping[str, Goal], at: Poses, left: list[str], spare: int
) -> Iterator[_Move]:
    """Moves of an object out of the others' goals and, if there is room, out of their ways."""
    table = shapely.box(*scene.table.bounds or ())
    for with_ways in (True, False)[: 2 * bool(spare)]:
        for name, goal in goals.items():
            wanted = []
            for other in (n for n in left if n != name):
                area, here = goals[other].area, goals[other].part.footprint.placed(at[other])
                wanted.append(shapely.union(area, here).convex_hull if with_ways else area)
            free = table.difference(shapely.union_all(wanted).buffer(_ELBOW_ROOM))
            if not free.is_empty and not free.covers(goal.part.footprint.placed(at[name])):
                aside = RegionGoal(goal.part, free, scene.task.tolerance[0])
                yield aside, [*(n for n in left if n != name), name], spare - 1
