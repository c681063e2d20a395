"""Choosing the next stroke, by predicting thousands under several models of the part.

A candidate is a site on the outline, an angle from its normal and a length. Its path lowers
clear of the part, closes in along the normal, pushes straight and backs off.
"""

from collections.abc import Iterator

import numpy as np
import shapely

from ungrasp.pushing.control.edges import Edges
from ungrasp.pushing.control.goal import Goal
from ungrasp.pushing.control.sensing import Look
from ungrasp.pushing.engine import Engine
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading, rotate, to_object, to_table
from ungrasp.world.scene import Scene

_SITES = 2048
_MOST_ANGLE = 1.0
_SHARP = 0.4
_EDGE_SHARE = 0.2
_FIRST_ROUND, _LATER_ROUNDS, _ELITE = 2000, (500, 300, 200), 25


class Search:
    """Finds straight strokes that bring one part nearer to its goal and keep it on the table.

    Attributes:
        gap: Metres between the part and a tip that is lowered beside it.
    """

    def __init__(
        self,
        scene: Scene,
        goal: Goal,
        engine: Engine,
        edges: Edges,
        height: float,
        gap: float,
        random: np.random.Generator,
    ) -> None:
        self._goal, self._engine, self._edges, self._random = goal, engine, edges, random
        part, pusher = goal.part, scene.pusher
        self._part, self._radius = part, pusher.radius
        self._reach = pusher.reach.shape.geometry if pusher.reach else None
        self._outline = part.section(height).geometry
        self.stand_off(gap)

    def stand_off(self, gap: float) -> None:
        self.gap = gap
        self._touches, self._normals = _sites(self._outline, self._radius, gap)

    def clearance(self, pose: Array, tips: Array) -> Array:
        """Metres (...) between the part at `pose` and a tip centred at `tips` (..., 2)."""
        points = shapely.points(to_object(pose, tips))
        return np.asarray(shapely.distance(self._outline, points) - self._radius)

    def ranked(self, look: Look, models: Array, longest: float) -> Iterator[tuple[Array, Array]]:
        """Paths that are expected to help, the best first, each with its expected end."""
        random, distance = self._random, float(self._goal.distance(look.pose))
        longest = min(longest, 2.5 * distance)
        starts = look.pose + random.normal(0, np.take(look.error, (0, 0, 1)), (len(models), 3))
        low, high = (0, -_MOST_ANGLE, longest / 30), (1, _MOST_ANGLE, longest)
        fresh = random.uniform(low, high, (_FIRST_ROUND, 3))
        fresh[::2, 2] = np.exp(random.uniform(np.log(low[2]), np.log(longest), _FIRST_ROUND // 2))
        tried, (paths, ends, costs) = fresh, self._judge(look.pose, starts, models, fresh)
        for level, count in enumerate(_LATER_ROUNDS):
            fresh = random.choice(tried[np.argsort(costs)[:_ELITE]], count)
            change = random.normal(0, np.array([1 / 60, 0.2, 0.25]) / 2**level, fresh.shape)
            change[:, 2] *= fresh[:, 2]
            fresh = np.clip(fresh + change, (-np.inf, *low[1:]), (np.inf, *high[1:]))
            more = (fresh, *self._judge(look.pose, starts, models, fresh))
            tried, paths, ends, costs = map(
                np.concatenate, zip((tried, paths, ends, costs), more, strict=True)
            )
        # Only the best of each kind, since what bars one stroke bars its near copies.
        order = np.argsort(costs)
        kinds = np.floor(np.column_stack([tried[:, :2] % (1, 9) * (40, 2), np.log2(tried[:, 2])]))
        for best in order[np.sort(np.unique(kinds[order], axis=0, return_index=True)[1])]:
            if not costs[best] < distance:
                return
            clear = self.clearance(ends[best], paths[best, -1]).min() > 0.2 * self.gap
            if clear and self.within_reach(paths[best]):
                yield paths[best], ends[best].mean(axis=0)

    def retreats(self, pose: Array, tip: Array) -> Iterator[Array]:
        """Paths that take a tip that is too near the part straight away from it, the best first."""
        ends = tip + 2 * self.gap * heading(np.arange(32) * np.pi / 16)
        gaps = np.minimum(self.clearance(pose, ends), 2 * self.clearance(pose, (tip + ends) / 2))
        for best in np.argsort(-gaps):
            path = np.stack([tip, ends[best]])
            if gaps[best] > 0.5 * self.gap and self.within_reach(path):
                yield path

    def within_reach(self, path: Array) -> bool:
        return self._reach is None or bool(self._reach.covers(shapely.linestrings(path)))

    def _judge(
        self, pose: Array, starts: Array, models: Array, candidates: Array
    ) -> tuple[Array, Array, Array]:
        """Each candidate's path, its end under each model, and its mean distance to the goal."""
        site, angle, length = candidates.T
        site = (site % 1 * len(self._touches)).astype(int) % len(self._touches)
        touch, normal = self._touches[site], self._normals[site]
        way = rotate(normal, angle)
        along = np.stack([0 * length, length / 2, length, length - 1.5 * self.gap], axis=1)
        points = touch[:, None] + way[:, None] * along[..., None]
        start = touch - self.gap * normal
        paths = to_table(pose, np.concatenate([start[:, None], points], axis=1))

        count, each = len(paths), len(models)
        trace = np.empty((count * each, paths.shape[1], 7))
        ends = self._engine.run(
            np.tile(starts, (count, 1)),
            np.repeat(paths, each, axis=0),
            models=np.tile(models, (count, 1)),
            trace=trace,
        )[0].reshape(count, each, 3)
        costs = np.sqrt(np.mean(self._goal.distance(ends) ** 2, axis=1))

        # Keep from the edge by a share of the way pushed, since the models' error grows with it.
        here, there = self._edges.room(np.stack([pose, self._goal.pose]))
        if here < 4 * length.max() + self._part.footprint.size:
            spare = min(self.gap, min(here, there) - 0.5 * self.gap)
            room = self._edges.room(trace[:, 2:4, :3]).reshape(count, each, 2).min(axis=1)
            costs[np.any(room < spare + _EDGE_SHARE * along[:, 1:3], axis=1)] = np.inf
        if self._reach is not None:
            costs[~shapely.contains_xy(self._reach, paths[..., 0], paths[..., 1]).all(axis=1)] = (
                np.inf
            )
        return np.delete(paths, 2, axis=1), ends, costs


def _sites(outline: shapely.Geometry, radius: float, gap: float) -> tuple[Array, Array]:
    """The tip's centre at touches all round a part, and the normals there.

    Each can be reached from `gap` away along its normal. Those on or beside a sharp corner are
    left out: there, the least error decides which way the tip slips off.
    """
    ring = outline.buffer(radius + gap).boundary
    spots = shapely.line_interpolate_point(ring, np.arange(_SITES) / _SITES, normalized=True)
    ends = shapely.get_coordinates(shapely.shortest_line(spots, outline)).reshape(-1, 2, 2)
    contacts, inwards = ends[:, 1], ends[:, 1] - ends[:, 0]
    normals = inwards / np.linalg.norm(inwards, axis=1, keepdims=True)
    points = shapely.points(contacts)
    one, other = shapely.STRtree(points).query(points, "dwithin", 0.5 * gap)
    blunt = np.ones(_SITES, dtype=bool)
    blunt[one[np.sum(normals[one] * normals[other], axis=1) < np.cos(_SHARP)]] = False
    keep = blunt if blunt.mean() > 0.2 else slice(None)  # a tiny part is all corner
    return (contacts - radius * normals)[keep], normals[keep]
