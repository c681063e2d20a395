"""How near an arrangement is to a grasp: the seconds of work that it is likely to leave."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ungrasp.kernels.grasp.layout import PINCH
from ungrasp.pregrasp.freeing.edges import open_edges
from ungrasp.pregrasp.freeing.layout import Layout, gaps, outline_points
from ungrasp.pregrasp.grasping import AWAY, best_holds, holds_of
from ungrasp.world.arrays import Array
from ungrasp.world.grasp import Grasp
from ungrasp.world.poses import heading, to_table
from ungrasp.world.scene import Scene

GraspTest: TypeAlias = Callable[[Scene, Mapping[str, Array]], Grasp | None]
"""Takes the scene, and the poses of the objects that are seen, by name."""

MISS = 14.0
"""Seconds that it costs to need another move at all."""
_HAUL, _CROWDING = 160.0, 14.0
"""More seconds: for each metre that a grasp is short of room, and for being hemmed in wholly."""
_PACKING = 10.0
"""More seconds for each object that is hard by, when the pile must first be loosened."""
_SURE = 0.005
"""Metres of margin at which a simulated grasp is as good as certain."""
_ROOMY, _ISOLATED = 0.016, 0.06
"""Metres round a finger that count as open space; and round a part, if no hold is known."""
_MOST_TARGETS, _PAIRS = 3, 8


class Prospects:
    """Judges arrangements that follow from one layout.

    Args:
        targets: Indices of the objects whose grasp would do. The most promising few are followed.
        own_test: Whether a user's test decides. Then open space all round is what is sought.

    Attributes:
        targets: Those few, the best first.
        aims: (A, 3) the centre and the radius of each.
        haul: Metres by which the best grasp is short of room now.
        present: `costs` as things lie.
    """

    def __init__(self, scene: Scene, layout: Layout, targets: list[int], own_test: bool) -> None:
        self._scene, self._own_test = scene, own_test
        self._movable = np.empty(0, np.intp)
        self._edges = {index: open_edges(scene, layout, index) for index in targets}
        now = {index: float(self._cost(index, layout.poses[None])[0][0]) for index in targets}
        self.targets = sorted(now, key=now.__getitem__)[:_MOST_TARGETS]
        self.present = now[self.targets[0]]
        self.haul = max(0.0, -float(self._margins(self.targets[0], layout.poses[None])[0]))
        shapes = [(layout.poses[i], scene.objects[i].footprint) for i in self.targets]
        self.aims = np.array(
            [
                (*to_table(at, each.centroid), each.radius_about(each.centroid))
                for at, each in shapes
            ]
        )

    def costs(self, poses: Array) -> tuple[Array, Array]:
        """For arrangements (N, M, 3): the seconds (N,) that are left, and the chance of a grasp."""
        costs, chances = zip(*(self._cost(index, poses) for index in self.targets), strict=True)
        return np.min(costs, axis=0) + self._packing(poses), np.max(chances, axis=0)

    def loosening(self, layout: Layout, guarded: NDArray[np.bool_]) -> "Prospects | None":
        """Prospects that also gain as any object leaves the neighbourhood, which makes room for
        later moves. None if it would not help even to take all of them away."""
        movable = ~guarded & layout.placed
        movable[self.targets[0]] = False
        cleared = np.where(movable[:, None], AWAY, layout.poses)
        if self.costs(cleared[None])[0][0] > self.present - _CROWDING / 10:
            return None
        wider = copy(self)
        wider._movable = np.flatnonzero(movable)
        wider.present = float(wider.costs(layout.poses[None])[0][0])
        return wider

    def _packing(self, poses: Array) -> Array | float:
        if not len(self._movable):
            return 0.0
        centres = to_table(poses, np.array([part.shape.centroid for part in self._scene.objects]))
        apart = np.linalg.norm(centres[:, self._movable] - centres[:, self.targets[:1]], axis=2)
        return np.asarray(_PACKING * np.exp(-apart / (3 * self.aims[0, 2])).sum(axis=1))

    def _margins(self, index: int, poses: Array) -> Array:
        if not len(holds_of(self._scene, index).holds):
            return np.zeros(len(poses))
        return best_holds(self._scene, index, poses, self._edges[index])[0]

    def _cost(self, index: int, poses: Array) -> tuple[Array, Array]:
        margins = self._margins(index, poses)
        shares = np.clip(margins / _SURE, 0, 1)
        chances = np.where(margins > 0, 0.4 + 0.6 * shares, 0.0) * (not self._own_test)
        crowding, open_ = np.zeros(len(poses)), chances < 1
        crowding[open_] = self._crowding(index, poses[open_])
        left = MISS + _HAUL * np.clip(-margins, 0, 2) + _CROWDING * crowding
        return (1 - chances) * left - 60 * np.clip(margins, 0, None), chances

    def _crowding(self, index: int, poses: Array) -> Array:
        """From 0 to about 1. It falls when one finger gains room, as a margin does not."""
        scene = self._scene
        all_round = self._own_test or not len(holds_of(scene, index).holds)
        span = _ISOLATED if all_round else _ROOMY
        grown = np.zeros(len(scene.objects) + len(scene.obstacles))
        grown[index] = -np.inf
        probes = _probes(scene, index, all_round)
        points = to_table(poses[:, index, None, None], probes)
        tightness = np.minimum(1 - gaps(scene, poses, points, grown, span) / span, 1.6).mean(axis=2)
        best = 0.0 if all_round else 0.6
        return np.asarray(best * tightness.min(axis=1) + (1 - best) * tightness.mean(axis=1))


def _probes(scene: Scene, index: int, all_round: bool) -> Array:
    """(H, 2, 2) pairs of places in an object's frame, where its grasps' fingers would be."""
    if (key := (_probes, index, all_round)) not in scene.memo:
        holds, thick = holds_of(scene, index).holds, scene.gripper.finger[1]
        holds = holds[holds["kind"] == PINCH]
        if all_round or not len(holds):
            hull = scene.objects[index].footprint.hull
            points, angles = outline_points((hull,), 0.001)
            picks = np.linspace(0, len(points), 2 * _PAIRS, endpoint=False).astype(int)
            probes = points[picks] + thick / 2 * heading(angles[picks])
            scene.memo[key] = probes.reshape(2, -1, 2).swapaxes(0, 1)
        else:
            centres = np.column_stack([holds["x"], holds["y"]])
            arms = (holds["width"][:, None] + thick) / 2 * heading(holds["angle"])
            pairs, picks = np.stack([centres + arms, centres - arms], axis=1), np.zeros(1, int)
            while len(picks) < min(_PAIRS, len(pairs)):  # each as far as can be from the others
                apart = np.linalg.norm(pairs[:, :1, None] - pairs[picks], axis=-1)
                picks = np.append(picks, apart.min(axis=(1, 2)).argmax())
            scene.memo[key] = pairs[picks]
    return scene.memo[key]  # type: ignore[no-any-return]
