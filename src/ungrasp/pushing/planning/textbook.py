"""The classic loop, as a baseline: 20 mm pushes, each chosen by one rule and no model.

To move the part, touch it where the line to the goal through its centre of friction enters it. To
turn it, push on a line two thirds of the support's radius to one side. Either way, head for the
goal as nearly as the friction cone allows. That leaves open which face to turn it by, and this
takes the one that best heads for the goal. It also shortens a push that would overshoot, without
which the loop never ends.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from ungrasp.pushing.planning.edges import edge_room
from ungrasp.pushing.planning.goals import Goal, PoseGoal, equivalent
from ungrasp.pushing.planning.pilot import Handling, Proposal, Situation, contacts_of
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.poses import cross, rotate, to_table
from ungrasp.world.scene import Scene

_PUSH = 0.02
_NEAR = 0.005
"""The tip is lifted unless its next contact is this near."""
_SMALL = 0.85
"""An error in angle under this share of the tolerance is small. Of those tried, it is quickest."""
_OFFERS = 40


class Textbook:
    """A `Method`. It has no notion of a route, so it takes only one object on an open table."""

    patience = 40
    trouble = "no straight push within reach keeps the part on the table"

    @staticmethod
    def check(scene: Scene, goals: Mapping[str, Goal]) -> None:
        simple = all(isinstance(goal, PoseGoal) for goal in goals.values())
        if scene.obstacles or len(scene.objects) > 1 or not scene.pusher.can_lift or not simple:
            raise Declined(
                "the textbook loop needs one object on an open table, a pose for its goal and a"
                " pusher that lifts"
            )

    def __init__(
        self,
        scene: Scene,
        handling: Handling,
        goal: Goal,
        around: Surroundings,
        gaps: tuple[float, float],
    ) -> None:
        assert isinstance(goal, PoseGoal)
        part, self._engine, stroke, _ = handling
        self._scene, self._part, self._goal, self._around = scene, part, goal, around
        self.travel = Travel(part.section(stroke.height), scene.pusher.radius, *gaps, around)
        contacts = contacts_of(scene, handling, gaps[0])
        sites = contacts.sites[contacts.sites["room"] > min(0.003, 0.5 * contacts.ample)]
        self._centre, self._length = part.centre_of_mass[:2], self._engine.model[0, 2]
        self._points = np.column_stack([sites["px"], sites["py"]]) + contacts.pivot
        self._normals = np.column_stack([sites["nx"], sites["ny"]])
        self._cone = np.arctan(scene.pusher_friction(part).middle)

    def propose(self, now: Situation) -> Iterator[Proposal]:
        pose, travel, c = now.pose, self.travel, self._length
        goal = equivalent(self._part, self._goal.pose, pose)
        shift = rotate(to_table(goal, self._centre) - to_table(pose, self._centre), -pose[2])
        distance, turn = float(np.hypot(*shift)), goal[2] - pose[2]
        wanted = np.arctan2(cross(self._normals, shift), self._normals @ shift)
        angles = np.clip(wanted, -self._cone, self._cone)
        ways = rotate(self._normals, angles)
        arms, heads = cross(self._points - self._centre, ways), np.cos(wanted - angles)

        offset = 2 / 3 * self._part.base_shape.equal_area_radius
        turning = abs(turn) > _SMALL * self._goal.tolerance[1]
        if turning:
            offset = np.sign(turn) * min(offset, 0.9 * np.max(np.sign(turn) * arms))
            scores = heads - 4 * np.abs(arms / offset - 1)
            lengths = abs(turn) * (c * c + arms * arms) / np.maximum(np.abs(arms), 1e-6)
        else:
            spokes, line = self._points - self._centre, shift / (distance + 1e-12)
            scores = -np.abs(cross(spokes, line)) - 0.02 * spokes @ line - (np.cos(wanted) <= 0)
            lengths = distance * heads
        touches = to_table(pose, self._points - self._scene.pusher.radius * self._normals)
        apart = np.inf if now.tip is None else np.hypot(*(touches - now.tip).T)
        near = apart < np.full(len(touches), _NEAR)
        for best in np.argsort(-scores)[: 8 * _OFFERS : 8]:
            normal, way = rotate([self._normals[best], ways[best]], pose[2])
            end = touches[best] + way * np.clip(lengths[best], 5e-4, _PUSH)
            start = touches[best] - travel.gap * normal
            start = now.tip if near[best] and now.tip is not None else start
            path = np.array([start, touches[best], end, end - travel.hover * way])
            predicted = self._engine.run(pose[None], path[None])[0][0]
            rooms = [edge_room(self._scene, self._part, each) for each in (pose, predicted)]
            if rooms[1] > min(rooms[0], _PUSH / 2) and not self._around.bars(path):
                yield Proposal(path, not near[best], predicted, path)

    def taken(self, after: Array | None) -> float:
        return np.inf
