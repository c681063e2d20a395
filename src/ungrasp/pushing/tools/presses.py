"""The straight presses that a tool could make on a part near its fixture, and the way to each."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.forces import push_force
from ungrasp.pushing.control.session import Ended
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.planning.pilot import contacts_of
from ungrasp.pushing.tools.arm import Arm
from ungrasp.pushing.tools.fixtures import Fixture
from ungrasp.pushing.tools.flat import transit_for
from ungrasp.pushing.tools.holds import holds_of
from ungrasp.pushing.tools.kit import Room
from ungrasp.pushing.tools.seats import compose, find_seats
from ungrasp.pushing.tools.sites import hull_contacts, normals_of, only_safe, points_of
from ungrasp.pushing.tools.sweeps import nearest_turn
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.poses import heading, rotate, wrap
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke

_SITES = 30
_SPEED = 0.015
"""m/s. A robot needs time to feel the force rise, and stop."""
_BEYOND = 0.003
"""Metres that a stroke is allowed past the seat, for the give in the arm."""
_TAP = 0.0007
_SLANTS, _MOST_SLANT = (0.0, 0.5, -0.5), 1.15
"""Of a stroke, from the normal of the face that it pushes."""
_PEEL = 0.05
"""Radians by which a stroke along a wall heads away from it."""


class Courses(NamedTuple):
    """C presses.

    Attributes:
        tools: (C, 2, 3) The tool's poses at each one's ends.
        backs: (C, 2) The shift that takes it off the part again.
        seeks: (C,) Whether it is to meet the force, and not only to tap or to nudge.
    """

    tools: Array
    backs: Array
    seeks: NDArray[np.bool_]

    def pick(self, rows: Indices) -> "Courses":
        return Courses._make(each[rows] for each in self)


class Presses:
    """Raises `Ended`, when it is made, if the part cannot be pressed safely.

    Attributes:
        pattern: All of a press but its path.
        usual_force: The limit for a stroke that is not a press.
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
        usual, height = hold.handling.stroke, hold.handling.stroke.height
        if fixture.height < height:
            raise Ended(
                f"the fixture is {mm(fixture.height)} high, and {part.name!r} is pushed at"
                f" {mm(height)}, so it could be tipped over it"
            )
        # Enough to slide it along a wall as well as the table, and to be felt.
        load = float(push_force(part.mass, scene.table_friction(part).high))
        force = min(usual.max_force, 3 * load + (2 if part.fragile else 5))
        speed, self.usual_force = min(usual.speed, _SPEED), usual.max_force
        self.pattern = replace(usual, speed=speed, max_force=force, until_force=True)
        around, (self._gap, self._hover) = room(height)
        self._section = part.section(height)
        self._transit = transit_for(scene.pusher, self._section, around, (self._gap, self._hover))
        self._lift = scene.pusher.lift_time * speed if scene.pusher.can_lift else np.inf
        self._arm = Arm(scene, poses, part, height, self._gap)

        contacts = contacts_of(scene, hold.handling, self._gap)
        if not scene.pusher.tool.is_round:
            contacts = hull_contacts(contacts, part, height, scene.pusher.radius)
        sites = only_safe(scene, part, height, contacts.sites[contacts.sites["first"] == 0])
        sites = sites[sites["room"] > min(0.005, 0.5 * contacts.ample)]
        self._points, self._normals = points_of(sites) + contacts.pivot, normals_of(sites)

    def courses(self, pose: Array, taps: bool = False) -> Courses:
        """Each press that is clear, for a part at `pose`.

        With `taps`, they are instead square touches that go only a little way, and seek no force.
        """
        fixture, goal, pusher = self._fixture, self._fixture.goal, self._pusher
        inward, slid = rotate(self._normals, pose[2]), fixture.slid(pose)
        presses = (inward @ fixture.normals.T).min(axis=1) < -0.55
        nudges = inward @ fixture.along * np.sign(slid) < -0.3
        nudges &= abs(slid) > 0.3 * goal.tolerance[0]
        if taps:
            presses, nudges = presses & False, presses
        useful = np.flatnonzero(presses | nudges)
        chosen = useful[np.linspace(0, len(useful) - 1, min(_SITES, len(useful))).astype(int)]
        points, normals = self._points[chosen], self._normals[chosen]
        if pusher.tool.is_round:
            seats = np.column_stack([points - pusher.radius * normals, np.zeros(len(points))])
            seats, rooms = seats[:, None], np.ones((len(points), 1))
        else:
            seats, rooms = find_seats(pusher, self._section, points, normals)
        home, courses, backs, seeks = equivalent(goal.part, goal.pose, pose), [], [], []
        for own, room, normal, site in zip(seats, rooms, inward[chosen], chosen, strict=True):
            angle = np.arctan2(normal[1], normal[0])
            kinds = [True] * int(presses[site]) + [False] * int(nudges[site])
            for seek, slant in product(kinds, [0.0] if taps else self._slants(angle)):
                way = np.append(heading(angle + slant), 0.0) / np.cos(slant)
                for seat in own[np.argsort(-room)[: np.count_nonzero(room)]]:
                    touch = compose(pose, seat)
                    # As far as would take the part to the first wall that it heads for, or home.
                    depth = max((compose(home, seat) - touch)[:2] @ normal, 0.0)
                    depth += _BEYOND * seek + _TAP * taps
                    course = touch + np.outer((-self._gap, depth), way)
                    clear = self._transit.from_part(pose, course[:1]) > 0.8 * self._gap
                    if clear and self._transit.is_clear(course):
                        courses.append(course)
                        backs.append(-(self._hover + 0.001) * way[:2])
                        seeks.append(seek)
                        break
        return Courses(np.reshape(courses, (-1, 2, 3)), np.reshape(backs, (-1, 2)), np.array(seeks))

    def _slants(self, angle: float) -> list[float]:
        """For a face whose inward normal is at `angle`.

        A tip that heads into a wall drags the part's face that way, and can wedge it there. Only
        a stroke along the wall is sure to slide the part on.
        """
        walls = np.unique(np.arctan2(*self._fixture.normals.T[::-1]).round(3))
        along = wrap(walls[:, None] + np.array([-1, 1]) * (np.pi / 2 - _PEEL) - angle).ravel()
        along = along[(np.abs(along) > 0.2) & (np.abs(along) < _MOST_SLANT)]
        return [*_SLANTS, *along]

    def strokes(
        self, pose: Array, course: Array, tool: Array | None, anyhow: bool
    ) -> Iterator[Stroke]:
        """Ways to make one course. `tool` is its pose if it is down; `anyhow` allows any lift."""
        round_, ways = self._pusher.tool.is_round, []
        course = course * (1, 1, not round_)
        if tool is not None:
            down = np.append(tool[:2], 0.0) if round_ else tool
            turned = nearest_turn(course, course[0, 2] if np.isnan(down[2]) else down[2])
            if (way := self._transit.way(pose, down, turned[0], self._lift)) is not None:
                ways.append((np.vstack([way, turned[1:]]), False))
        if self._pusher.can_lift or anyhow:
            ways.append((nearest_turn(course, 0.0), True))
        for tools, lift in ways:
            angles = None if round_ else tools[:, 2]
            stroke = replace(self.pattern, path=tools[:, :2], angles=angles, lift=lift)
            if self._pusher.tool.kind != "hook":
                yield stroke
            elif aimed := self._arm.aimed(stroke, np.stack([pose, pose]), tool):
                yield aimed
