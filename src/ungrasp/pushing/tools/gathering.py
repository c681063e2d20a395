"""Sweeping several objects into one region: look, sweep, and look again."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, cast

import numpy as np
import shapely

from ungrasp.mechanics.forces import push_force
from ungrasp.pushing.control.admission import admit, handling, require_bounds
from ungrasp.pushing.control.dialogue import Dialogue, Stepper, clock_of, drive, require_robot
from ungrasp.pushing.control.pursuit import holds
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.pushing.planning.goals import RegionGoal
from ungrasp.pushing.tools.forecast import course_of, load_solver
from ungrasp.pushing.tools.misplaced import refuse_inside_obstacles
from ungrasp.pushing.tools.raking import Raking
from ungrasp.pushing.tools.sweeps import clearance
from ungrasp.world.arguments import require_hooks, whole
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, Declined
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.poses import separation
from ungrasp.world.region import Region
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_FULLEST = 0.7
"""The share of a region that swept objects can be expected to fill."""
_FIRST_LENGTH = 0.03
"""Metres. A sweep is no longer than this until something has been seen to move as swept."""
_PATIENCE = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class GatherOutcome(Outcome):
    """An `Outcome`, with the `region`, and the names of the `objects` that were to go into it."""

    region: Region = field(repr=False)
    objects: tuple[str, ...]

    def as_dict(self) -> dict[str, Any]:
        return super().as_dict() | {"region": self.region.shape.rings[0].tolist()}


def gather(
    scene: Scene,
    robot: Robot,
    region: Region,
    *,
    objects: Iterable[str] | None = None,
    max_strokes: int | None = None,
    seed: int = 0,
    on_step: Callable[[Step], None] | None = None,
    confirm: Callable[[Stroke], bool] | None = None,
) -> GatherOutcome:
    """Sweep objects into a region, many at a time, until the whole of each is inside it.

    It is for a blade, and works more slowly with a narrower tool. The other options are as for
    `push_to_pose`.

    Args:
        scene: Needs `table.bounds`. The objects' own goals are not used.
        robot: Measures poses and carries out strokes. Its own exceptions pass through.
        region: In the table's frame.
        objects: Their names. By default, all that are not `keep_still`. No other is touched.
        max_strokes: The budget. By default, 10 for each object, and 20 more.

    Returns:
        How it ended. Each step names the object that its sweep was expected to move furthest.

    Raises:
        InvalidInput: Before any motion, for an argument or a reading that is malformed.
        Declined: Before any motion, if a sweep is unsafe, or the objects would not fit.
    """
    require_robot(robot)
    require_hooks(on_step, confirm)
    clock, allows = clock_of(robot), getattr(robot, "can_execute", None)
    task = GatherTask(scene, region, objects, max_strokes, seed)
    session = Session(scene, task.tolerances, on_step, allows, confirm, clock)
    return cast(GatherOutcome, drive(Stepper(task.run(session), clock), robot))


class GatherTask:
    """Checks the task when it is made. `run` is its dialogue."""

    def __init__(
        self,
        scene: Scene,
        region: Region,
        objects: Iterable[str] | None = None,
        max_strokes: int | None = None,
        seed: int = 0,
    ) -> None:
        require_bounds(scene)
        whole("max_strokes", 0 if max_strokes is None else max_strokes)
        whole("seed", seed)
        self._scene, self._region, self.goals = scene, region, _goals(scene, region, objects)
        self.tolerances = {name: goal.tolerance for name, goal in self.goals.items()}
        self._budget = 10 * len(self.goals) + 20 if max_strokes is None else max_strokes
        if scene.pusher.tool.kind == "hook" or not scene.pusher.can_lift:
            raise Declined("gathering needs a tool that can lift, and that is not a hook")
        strokes = [each.stroke for each in admit(scene, self.goals, handling).values()]
        if len({each.height for each in strokes}) > 1:
            raise Declined("the objects need contacts at different heights, so no sweep suits all")
        parts = [goal.part for goal in self.goals.values()]
        load = sum(float(push_force(p.mass, scene.table_friction(p).high)) for p in parts)
        pattern = replace(
            min(strokes, key=lambda each: each.speed),
            max_force=scene.pusher.force_limit(load),
        )
        self._raking = Raking(scene, self.goals, pattern, np.random.default_rng(seed))
        load_solver()

    def run(self, session: Session) -> Dialogue[Outcome]:
        yield from session.open(0.0)
        reached, reason = True, f"gathered {len(self.goals)} object{'s' * (len(self.goals) > 1)}"
        try:
            yield from self._sweep_all(session)
        except Ended as end:
            if not session.history and self._budget:
                raise Declined(str(end)) from None
            reached, reason = False, str(end)
        session.report()
        poses = {name: look.pose for name, look in session.sensor.looks.items()}
        name = max(self.goals, key=lambda each: self.goals[each].distance(poses[each]))
        error, history = self.goals[name].error(poses[name]), tuple(session.history)
        ending = reached, reason, poses[name], error, session.robot_time, history, poses
        return GatherOutcome(
            *ending, scene=self._scene, region=self._region, objects=(*self.goals,)
        )

    def _sweep_all(self, session: Session) -> Dialogue[None]:
        record, idle, longest = np.inf, 0, _FIRST_LENGTH
        while outside := (yield from self._outside(session)):
            poses, left = (
                np.array(list(session.poses().values())),
                ", ".join(map(repr, outside[:5])),
            )
            left += f" and {len(outside) - 5} more" * (len(outside) > 5)
            work = float(self._raking.work(poses))
            record, idle = min(record, work), 0 if work < 0.98 * record else idle + 1
            if idle >= _PATIENCE:
                raise Ended(f"stalled: {idle} sweeps brought {left} no nearer")
            if len(session.history) >= self._budget:
                raise Ended(f"the budget of {self._budget} strokes is spent")
            gap = max(each.noise.standoff for each in session.sensor.trackers.values())
            offers = self._raking.sweeps(poses, gap, longest)
            if not (
                choice := next((each for each in offers if session.can_execute(each[0])), None)
            ):
                raise Ended(
                    f"no sweep was found that brings {left} nearer. The tool needs room to get"
                    " behind an object, within reach, and the region needs room to take it"
                )
            if (yield from session.go_ahead(choice[0])):
                yield from self._sweep(session, poses, *choice, gap)
                longest = np.inf

    def _outside(self, session: Session) -> Dialogue[list[str]]:
        """The objects that are not inside. If there seem to be none, it looks again."""
        for second in (False, True):
            looks = session.sensor.looks
            refuse_inside_obstacles(session, {name: looks[name].pose for name in self.goals})
            outside = [name for name, goal in self.goals.items() if not holds(goal, looks[name])]
            for name in outside:
                if edge_room(self._scene, self.goals[name].part, looks[name].pose) < -0.002:
                    raise Ended(f"{name!r} is seen with its support beyond table.bounds")
            if outside or second:
                break
            yield from session.look()
        return outside

    def _sweep(
        self, session: Session, before: Array, stroke: Stroke, ends: Array, gap: float
    ) -> Dialogue[None]:
        parts, expected = self._scene.objects, separation(ends, before)[0]
        most, seen = int(expected.argmax()), session.poses()
        looks = session.sensor.looks
        still = {p.name: looks[p.name] for p in parts if p.keep_still and p.name in looks}
        yield from session.push(parts[most].name, stroke, ends[most])
        moved = np.count_nonzero(expected > gap)
        session.history[-1] = replace(session.history[-1], poses=seen)
        session.record(f"sweeps {moved} objects" if moved > 1 else f"sweeps {parts[most].name}")
        after = np.array(list(session.poses().values()))
        missed = separation(after, ends)[0][expected > 0.5 * expected[most]]
        trouble = ""
        if expected[most] > 3 * gap and separation(after, before)[0].max() < 0.5 * gap:
            trouble = "nothing moved"
        elif len(session.history) == 1 and missed.min() > 0.9 * expected[most] + gap:
            trouble = "it went somewhere else"
        if trouble:
            raise Ended(
                f"{parts[most].name!r} was swept, but {trouble}. Check that the camera is live, and"
                " that it and the robot share the table's frame and units"
            )
        for name, look in still.items():
            if not session.sensor.trackers[name].agree(look, session.sensor.looks[name]):
                raise Ended(f"{name!r} has keep_still, and it has moved")
        yield from self._back_off(session, stroke)

    def _back_off(self, session: Session, sweep: Stroke) -> Dialogue[None]:
        """If the tool is seen against an object, take it back to where the sweep began."""
        seen, tool = session.poses(), course_of(sweep)[-1:]
        for part in self._scene.objects:
            outline = part.footprint.placed(seen[part.name])
            if part.top >= sweep.height and clearance(self._scene.pusher, tool, outline) < 0:
                back = replace(sweep, path=sweep.path[[2, 0, 0]], lift=False)
                if not session.can_execute(back):
                    raise Ended(f"the tool is against {part.name!r}, and cannot back off")
                yield from session.go_ahead(back)
                yield from session.push(part.name, back, seen[part.name])
                session.history[-1] = replace(session.history[-1], poses=seen)
                return session.record("the tool backs off")


def _goals(scene: Scene, region: Region, objects: Iterable[str] | None) -> dict[str, RegionGoal]:
    if not isinstance(region, Region):
        raise BadValue("region", region, "must be an ungrasp.Region, such as Region(disc=0.1)")
    if objects is None:
        objects = [part.name for part in scene.objects if not part.keep_still]
    if not isinstance(objects, Iterable) or not (
        names := [objects] if isinstance(objects, str) else list(objects)
    ):
        raise BadValue("objects", objects, "must name at least one object that may be moved")
    parts = {part.name: part for part in (scene.object(str(name)) for name in names)}
    if still := [name for name, part in parts.items() if part.keep_still]:
        raise BadValue("objects", names, f"conflicts with `keep_still` of {still[0]!r}")
    area = region.shape.geometry
    free = area.intersection(shapely.box(*scene.table.bounds or ()))
    free = free.difference(shapely.union_all([each.shape.geometry for each in scene.obstacles]))
    if (need := sum(part.footprint.area for part in parts.values())) > _FULLEST * free.area:
        raise Declined(
            f"the objects cover {need * 1e4:.3g} cm², and the region has {free.area * 1e4:.3g} cm²"
            f" of free table. A sweep can fill no more than {_FULLEST:.0%} of it"
        )
    return {name: RegionGoal(part, area, scene.task.tolerance[0]) for name, part in parts.items()}
