"""Choosing the strokes that press a part into its fixture, whatever its exact pose."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.forces import push_force
from ungrasp.pushing.control.session import Ended
from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.planning.pilot import contacts_of
from ungrasp.pushing.tools.arm import Arm
from ungrasp.pushing.tools.fixtures import Fixture
from ungrasp.pushing.tools.flat import transit_for
from ungrasp.pushing.tools.forecast import Forecast, wall_frictions
from ungrasp.pushing.tools.holds import holds_of
from ungrasp.pushing.tools.kit import Room
from ungrasp.pushing.tools.seats import compose, find_seats
from ungrasp.pushing.tools.sites import hull_contacts, normals_of, only_safe, points_of
from ungrasp.pushing.tools.sweeps import nearest_turn
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading, rotate, to_object, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_CLOUD, _SITES, _FINALISTS = 32, 30, 8
_SPEED = 0.015
"""m/s. A robot needs time to feel the force rise, and stop."""
_BEYOND = 0.003
"""Metres that a stroke is allowed past the seat, for the give in the arm."""
_ROUGHNESS = 0.05
"""How far a part may end off a wall, as a share of how far a press has moved it."""
_CREEP = 0.04
"""How far a part may creep, as a share of how far it would slip without friction."""
_SLANTS = (0.0, 0.5, -0.5)
"""Of a stroke, from the normal of the face that it pushes."""


class Cloud(NamedTuple):
    """Poses (N, 3) that the part may have, each with a model (N, 4)."""

    poses: Array
    models: Array


class Press(NamedTuple):
    """A stroke whose last leg presses the part, the cloud after it, and the way to back off.

    It `seeks` the force, unless it is only to nudge the part along a lone wall.
    """

    stroke: Stroke
    cloud: Cloud
    back: Array
    usual_force: float
    seeks: bool

    def is_pressing(self, at: Array) -> bool:
        """Whether a tool that stopped there had come to the part, and not met something else."""
        leg = shapely.linestrings(self.stroke.path[-2:])
        return bool(leg.dwithin(shapely.points(at), 0.002))

    def retreat(self, at: Array) -> Stroke:
        angles = None if self.stroke.angles is None else self.stroke.angles[-1]
        return replace(
            self.stroke,
            path=np.stack([at, at + self.back]),
            angles=angles,
            lift=False,
            until_force=False,
            max_force=self.usual_force,
        )


class Homing:
    """Every straight press that the tool could make on a part near its fixture.

    Attributes:
        height: Of the presses.
    """

    def __init__(
        self,
        scene: Scene,
        fixture: Fixture,
        poses: Mapping[str, Array],
        room: Callable[[float], Room],
    ) -> None:
        self._fixture, self._pusher, part = fixture, scene.pusher, fixture.goal.part
        if (hold := holds_of(scene, part)[-1]).by != "side":
            raise Ended(f"{part.name!r} cannot be pushed from its side, so it cannot be seated")
        self._usual, self.height = hold.handling.stroke, hold.handling.stroke.height
        if fixture.height < self.height:
            raise Ended(
                f"the fixture is {mm(fixture.height)} high, and {part.name!r} is pushed at"
                f" {mm(self.height)}, so it could be tipped over it"
            )
        # Enough to slide it along a wall as well as the table, and to be felt.
        load = float(push_force(part.mass, scene.table_friction(part).high))
        force = min(self._usual.max_force, 3 * load + (2 if part.fragile else 5))
        speed = min(self._usual.speed, _SPEED)
        self._pattern = replace(self._usual, speed=speed, max_force=force, until_force=True)
        around, (self._gap, self._hover) = room(self.height)
        section = part.section(self.height)
        self._transit = transit_for(scene.pusher, section, around, (self._gap, self._hover))
        self._lift = scene.pusher.lift_time * speed if scene.pusher.can_lift else np.inf
        self._arm = Arm(scene, poses, part, self.height, self._gap)
        # A rough wall may stop the part short, and a smooth one let it shoot out sideways.
        fine = float(np.clip(fixture.goal.tolerance[0] / 2, 2e-5, 1e-4))
        self._forecasts = [
            Forecast(scene, part, walls=each, tolerance=fine) for each in wall_frictions(scene)
        ]

        self._slippery = Forecast(scene, part, walls=0.03, tolerance=fine)

        contacts = contacts_of(scene, hold.handling, self._gap)
        if not scene.pusher.tool.is_round:
            contacts = hull_contacts(contacts, part, self.height, scene.pusher.radius)
        sites = only_safe(scene, part, self.height, contacts.sites[contacts.sites["first"] == 0])
        sites = sites[sites["room"] > min(0.005, 0.5 * contacts.ample)]
        self._points, self._normals = points_of(sites) + contacts.pivot, normals_of(sites)
        self._section = section

    def cloud(self, look: Look, models: Array, random: np.random.Generator) -> Cloud:
        errors = 1.5 * np.take(look.error, (0, 0, 1))
        poses = look.pose + errors * random.normal(size=(_CLOUD, 3)).clip(-2, 2)
        # Noise puts some inside a wall, where the part cannot be.
        goal, _, normals, points, away, *_ = self._fixture
        homes = equivalent(goal.part, goal.pose, poses)[:, None]
        gaps = np.sum((to_table(poses[:, None], to_object(homes, points)) - points) * normals, -1)
        poses[:, :2] += np.maximum(-gaps.min(axis=1, keepdims=True), 0.0) * away
        return Cloud(poses, models[random.integers(len(models), size=_CLOUD)])

    def is_home(self, cloud: Cloud) -> bool:
        slid = abs(self._slid(cloud.poses).mean()) / self._fixture.goal.tolerance[0]
        return bool(self._misses(cloud.poses).max() < 0.5 and slid < 0.6)

    def recentred(self, cloud: Cloud, look: Look) -> Cloud:
        """Along a lone wall, only the camera knows where the part is."""
        along = np.append(rotate(self._fixture.normals[0], np.pi / 2), 0.0)
        shifts = self._slid(look.pose) - self._slid(cloud.poses)
        return Cloud(cloud.poses + shifts[:, None] * along, cloud.models)

    def can_seat(self, pose: Array, error: tuple[float, float], models: Array) -> bool:
        """Whether presses from `pose` would seat the part."""
        cloud = self.cloud(Look(pose, error), models, np.random.default_rng(0))
        for _ in range(8):
            if not (press := next(self.presses(cloud, None, anyhow=True), None)):
                break
            cloud = self.recentred(press.cloud, Look(press.cloud.poses.mean(axis=0), error))
            if self.is_home(cloud):
                return True
        return False

    def presses(self, cloud: Cloud, tool: Array | None, anyhow: bool = False) -> Iterator[Press]:
        """The best first. `tool` is its pose if it is down; `anyhow` ignores the way there."""
        pose = cloud.poses.mean(axis=0)
        courses, backs, seeks = self._courses(pose)
        if not len(courses):
            return
        # The poses at the ends of the cloud try every press first.
        spots = cloud.poses[:, :2] @ self._fixture.normals[[0, -1]].T
        spots = np.column_stack([spots, cloud.poses[:, 2], self._misses(cloud.poses)])
        extremes = np.unique([*spots.argmax(axis=0), spots[:, 2].argmin()])
        scouts = Cloud(*(np.repeat(each[extremes], 2, axis=0) for each in cloud))
        order = np.argsort(self._try(scouts, courses, seeks)[1])
        for group in np.split(order, np.arange(_FINALISTS, len(order), _FINALISTS)):
            ends, scores = self._try(cloud, courses[group], seeks[group])
            for best in np.argsort(scores)[: np.isfinite(scores).sum()]:
                course, after = courses[group[best]], self._roughened(cloud, ends[best])
                for stroke in self._strokes(pose, course, tool, anyhow):
                    row, most = group[best], self._usual.max_force
                    yield Press(stroke, after, backs[row], most, bool(seeks[row]))

    def _roughened(self, cloud: Cloud, ends: Array) -> Cloud:
        """A part that has slid along a wall may have left it a little, which no model shows."""
        normals, size = self._fixture.normals, self._fixture.goal.part.footprint.size
        moved = np.linalg.norm((ends - cloud.poses) * (1, 1, size / 2), axis=1, keepdims=True)
        off = normals[np.arange(len(ends)) % len(normals)]
        return Cloud(ends + _ROUGHNESS * moved * np.c_[off, np.zeros(len(ends))], cloud.models)

    def _misses(self, poses: Array) -> Array:
        """(...) How far from home, in tolerances, counting only what the fixture fixes."""
        goal, normals = self._fixture.goal, self._fixture.normals
        change = poses - equivalent(goal.part, goal.pose, poses)
        shift = change[..., :2] if self._fixture.whole else change[..., :2] @ normals[:1].T
        across = min(goal.tolerance[0], goal.tolerance[1] * goal.part.footprint.size)
        position = goal.tolerance[0] if self._fixture.whole else across
        shifts = np.linalg.norm(shift, axis=-1) / position
        return np.asarray(np.hypot(shifts, change[..., 2] / goal.tolerance[1]))

    def _slid(self, poses: Array) -> Array:
        """(...) Metres from the goal along a lone wall."""
        goal, along = self._fixture.goal, rotate(self._fixture.normals[0], np.pi / 2)
        change = poses - equivalent(goal.part, goal.pose, poses)
        return np.asarray(change[..., :2] @ along * (not self._fixture.whole))

    def _try(self, cloud: Cloud, courses: Array, seeks: Array) -> tuple[Array, Array]:
        """The cloud's poses (C, N, 3) after each course, and scores (C,): the less, the better."""
        ends = np.empty((len(courses), len(cloud.poses), 3))
        unmet = np.empty(ends.shape[:2])
        for first, forecast in enumerate(self._forecasts):
            poses, models = (np.tile(each[first::2], (len(courses), 1)) for each in cloud)
            tools = np.repeat(courses, len(poses) // len(courses), axis=0)
            swept = forecast.run(self._pattern, poses, models, tools)
            ends[:, first::2] = swept.poses.reshape(len(courses), -1, 3)
            unmet[:, first::2] = (swept.reached > 1 - 1e-6).reshape(len(courses), -1)
        share = unmet.mean(axis=1) * seeks
        # Soft contacts creep, so a press that holds only by friction is the worse.
        mean, middle = cloud.poses.mean(axis=0, keepdims=True), ends.mean(axis=1)
        grips = (np.append(cloud.models[0, :3], friction)[None] for friction in (0.06, 0.6))
        slips = [self._slippery.run(self._pattern, mean, each, courses).poses for each in grips]
        # If the robot does meet the force, the part was not one of those that slid away.
        for row in np.flatnonzero((share > 0) & (share < 1)):
            away = unmet[row] > 0
            ends[row, away] = np.resize(ends[row, ~away], (away.sum(), 3))
        ends[:, :2] += _CREEP * (np.hstack(slips) - middle[:, None]) * seeks[:, None, None]
        misses = self._misses(ends)
        scores = (misses.mean(axis=1) + misses.max(axis=1) + 0.1) * (1 + 3 * share)
        slid = self._slid(ends) / self._fixture.goal.tolerance[0]
        scores += 12 * np.maximum(np.abs(slid.mean(axis=1)) - 0.3, 0) + 2 * slid.std(axis=1)
        return ends, np.where(share > 0.3, np.inf, scores)

    def _courses(self, pose: Array) -> tuple[Array, Array, Array]:
        """Each clear press: the tool's ends (C, 2, 3), its retreat, and whether it seeks a wall."""
        goal, pusher = self._fixture.goal, self._pusher
        inward = rotate(self._normals, pose[2])
        presses = (inward @ self._fixture.normals.T).min(axis=1) < -0.6
        along, slid = rotate(self._fixture.normals[0], np.pi / 2), self._slid(pose)
        nudges = (inward @ along * np.sign(slid) < -0.3) & (abs(slid) > 0.3 * goal.tolerance[0])
        useful = np.flatnonzero(presses | nudges)
        chosen = useful[
            np.unique(np.linspace(0, len(useful) - 1, _SITES).astype(int))[: len(useful)]
        ]
        points, normals, inward = self._points[chosen], self._normals[chosen], inward[chosen]
        if pusher.tool.is_round:
            seats = np.column_stack([points - pusher.radius * normals, np.zeros(len(points))])
            seats, rooms = seats[:, None], np.ones((len(points), 1))
        else:
            seats, rooms = find_seats(pusher, self._section, points, normals)
        home, courses, backs, seeks = equivalent(goal.part, goal.pose, pose), [], [], []
        for own, room, normal, site in zip(seats, rooms, inward, chosen, strict=True):
            kinds = [(each, True) for each in _SLANTS] * int(presses[site])
            for slant, seek in kinds + [(each, False) for each in _SLANTS] * int(nudges[site]):
                way = np.append(heading(np.arctan2(normal[1], normal[0]) + slant), 0.0)
                for seat in own[np.argsort(-room)[: np.count_nonzero(room)]]:
                    touch = compose(pose, seat)
                    # As far as would take the part to the first wall that it heads for, or home.
                    depth = max((compose(home, seat) - touch)[:2] @ normal, 0.0) + _BEYOND * seek
                    course = touch + np.outer((-self._gap, depth), way) / np.cos(slant)
                    clear = self._transit.from_part(pose, course[:1]) > 0.8 * self._gap
                    if clear and self._transit.is_clear(course):
                        courses.append(course)
                        backs.append(-(self._hover + 0.001) * way[:2] / np.cos(slant))
                        seeks.append(seek)
                        break
        return np.reshape(courses, (-1, 2, 3)), np.reshape(backs, (-1, 2)), np.array(seeks)

    def _strokes(
        self, pose: Array, course: Array, tool: Array | None, anyhow: bool
    ) -> Iterator[Stroke]:
        kind, ways = self._pusher.tool.kind, []
        if self._pusher.tool.is_round:
            course = course * (1, 1, 0)
        if tool is not None:
            down = tool * (1, 1, 0) if self._pusher.tool.is_round else tool
            down = np.append(down[:2], 0.0) if self._pusher.tool.is_round else down
            turned = nearest_turn(course, course[0, 2] if np.isnan(down[2]) else down[2])
            if (way := self._transit.way(pose, down, turned[0], self._lift)) is not None:
                ways.append((np.vstack([way, turned[1:]]), False))
        if self._pusher.can_lift or anyhow:
            ways.append((nearest_turn(course, 0.0), True))
        for tools, lift in ways:
            angles = None if self._pusher.tool.is_round else tools[:, 2]
            stroke: Stroke | None = replace(
                self._pattern, path=tools[:, :2], angles=angles, lift=lift
            )
            if stroke and kind == "hook":
                stroke = self._arm.aimed(stroke, np.stack([pose, pose]), tool)
            if stroke:
                yield stroke
