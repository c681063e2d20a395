"""Choosing the sweep that brings the most into a region, by simulating many."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import shapely

from ungrasp.mechanics.polygons import edges_of
from ungrasp.pushing.crowd import crowd_of
from ungrasp.pushing.planning.goals import RegionGoal
from ungrasp.pushing.planning.surroundings import Surroundings, grown
from ungrasp.pushing.tools.sweeps import swept, width_of
from ungrasp.pushing.variation import draw_models
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, to_table, wrap
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape
from ungrasp.world.stroke import Stroke

_TRIES, _FINALISTS, _MODELS, _POOL = 160, 8, 6, 48
_MARKS = 9
"""Places along a sweep at which it may end."""
_LONGEST = 0.3
_STRAGGLER = 0.04
"""What an object costs for being outside at all, as metres of the way that it has to go."""
_JOSTLE = 0.1
"""The error in a swept object's place, as a share of how far it went."""


class Raking:
    """Straight sweeps for the objects of `goals`, which all have the same region.

    Args:
        pattern: Gives all of a stroke but its path and angles.
    """

    def __init__(
        self,
        scene: Scene,
        goals: Mapping[str, RegionGoal],
        pattern: Stroke,
        random: np.random.Generator,
    ) -> None:
        self._scene, self._pattern, self._random = scene, pattern, random
        self._wanted = np.array([part.name in goals for part in scene.objects])
        self._region = next(iter(goals.values())).area
        self._crowd = crowd_of(scene, pattern.height, 5e-4)
        self._models = np.stack([draw_models(scene, p, _POOL, random) for p in scene.objects], 1)
        self._centres = np.array([part.shape.centroid for part in scene.objects])
        self._hulls = _padded([part.footprint.hull for part in scene.objects])
        self._supports = _padded([part.support_hull for part in scene.objects])
        self._radii = np.linalg.norm(self._hulls - self._centres[:, None], axis=2).max(axis=1)
        inner = self._region.buffer(-0.004)
        self._inner = (self._region if inner.is_empty else inner).simplify(0.001)
        spoke = shapely.maximum_inscribed_circle(self._region, 1e-3)
        self._core = self._region.buffer(-min(0.9 * spoke.length, self._radii[self._wanted].mean()))

    def work(self, poses: Array) -> Array:
        """(...) Metres that are left to sweep, for poses (..., M, 3)."""
        corners = to_table(poses[..., self._wanted, None, :], self._hulls[self._wanted])
        out = _beyond(self._inner, corners).max(axis=-1)
        return np.asarray(np.sum(np.maximum(out, 0) + _STRAGGLER * np.clip(out / 0.004, 0, 1), -1))

    def sweeps(self, poses: Array, gap: float, longest: float) -> Iterator[tuple[Stroke, Array]]:
        """Safe strokes that should help, the best first, with the poses that they should leave."""
        scene = self._scene
        others = {p.name: at for p, at, own in self._each(poses) if not own}
        around = Surroundings(scene, self._pattern.height, others, gap)
        shapely.prepare(around.solid)
        for _ in range(3):
            tools = self._draw(poses, gap, around, min(longest, _LONGEST))
            if not len(tools):
                continue
            worth = self._rate(poses, poses[None], None, tools, around, gap)[0]
            best = np.argsort(-worth.max(axis=1))[:_FINALISTS]
            picks = self._random.integers(_POOL, size=(_MODELS, len(poses)))
            noise = self._random.normal(
                0, np.take(scene.camera.noise, (0, 0, 1)), (_MODELS, *poses.shape)
            )
            worth, ends = self._rate(
                poses,
                poses + noise,
                self._models[picks, np.arange(len(poses))],
                tools[best],
                around,
                gap,
            )
            for row in np.argsort(-worth.max(axis=1)):
                mark = int(worth[row].argmax())
                if worth[row, mark] > 0:
                    yield self._stroke(tools[best[row]], mark, gap), ends[row, mark]

    def _each(self, poses: Array) -> Iterator[tuple[Object, Array, bool]]:
        return zip(self._scene.objects, poses, self._wanted, strict=True)

    def _draw(self, poses: Array, gap: float, around: Surroundings, longest: float) -> Array:
        """The first and last poses (N, 2, 3) of sweeps that start clear, behind a straggler."""
        random, pusher = self._random, self._scene.pusher
        corners = to_table(poses[:, None], self._hulls)
        out = np.flatnonzero(self._wanted & (_beyond(self._inner, corners).max(axis=1) > 0))
        if not len(out):
            return np.empty((0, 2, 3))
        chosen = random.choice(out, _TRIES)
        centres = to_table(poses, self._centres)[chosen]
        nearest = shapely.get_coordinates(
            shapely.shortest_line(shapely.points(centres), self._core)
        )
        middle = shapely.get_coordinates(self._core.point_on_surface())[0]
        ways = nearest[1::2] + random.random((_TRIES, 1)) * (middle - nearest[1::2]) - centres
        spread = random.choice([0.1, 0.3, 0.8], _TRIES) * random.normal(size=_TRIES)
        angles = np.arctan2(ways[:, 1], ways[:, 0]) + spread
        ahead, half = heading(angles), width_of(pusher) - pusher.radius
        aside = max(half, 0.002) * random.uniform(-1, 1, (_TRIES, 1)) * heading(angles + np.pi / 2)
        behind = -np.einsum("nvi,ni->nv", corners[chosen] - centres[:, None], ahead).min(axis=1)
        taken = shapely.union_all([p.footprint.placed(at) for p, at, _ in self._each(poses)])
        taken = grown(shapely.union(taken, around.solid), gap)
        shapely.prepare(taken)
        starts, left = np.full((_TRIES, 3), np.nan), np.arange(_TRIES)
        for back in pusher.radius + 1.2 * gap + np.array([0, 0.008, 0.02, 0.035, 0.05, 0.07, 0.1]):
            places = centres + aside - (behind + back)[:, None] * ahead
            tried = np.column_stack([places, angles])[left]
            clear = ~shapely.intersects(taken, pusher.footprint.placed(tried))
            starts[left[clear]], left = tried[clear], left[~clear]
            if not len(left):
                break
        lead = np.sum((centres - starts[:, :2]) * ahead, axis=1) - behind
        lengths = np.minimum(np.linalg.norm(ways, axis=1) + 0.02, longest) + lead
        ends = starts + np.column_stack([lengths[:, None] * ahead, np.zeros(_TRIES)])
        return np.asarray(np.stack([starts, ends], axis=1)[~np.isnan(lengths)])

    def _rate(
        self,
        seen: Array,
        poses: Array,
        models: Array | None,
        tools: Array,
        around: Surroundings,
        gap: float,
    ) -> tuple[Array, Array]:
        """The work done a second (N, marks) by each sweep, or 0 if unsafe, and the mean poses."""
        count, draws, pusher = len(tools), len(poses), self._scene.pusher
        shares, rows = np.linspace(0, 1, _MARKS), np.repeat(tools, draws, axis=0)
        run = self._crowd.run(
            np.tile(poses, (count, 1, 1)),
            rows[..., :2],
            angles=rows[..., 2],
            models=None if models is None else np.tile(models, (count, 1, 1)),
            max_force=self._pattern.max_force / 2,
            marks=shares[None],
        )
        course = run.trace[..., :3].reshape(count, draws, _MARKS, -1, 3)
        gone = np.linalg.norm(course[..., :2] - poses[:, None, :, :2], axis=-1)
        gone += self._radii * np.abs(course[..., 2] - poses[:, None, :, 2])
        safe = shares <= run.reached.reshape(count, draws, 1) + 1e-9
        # Nothing may come nearer to an edge, or to what must stay, than its error could take it.
        low, high = np.reshape(self._scene.table.bounds or (), (2, 2))
        moved = gone.max(axis=(0, 1, 2)) > 1e-6
        feet = to_table(course[..., moved, None, :], self._supports[moved])
        rooms = np.minimum(feet - low, high - feet).min(axis=(-1, -2))
        need = gap + _JOSTLE * gone[..., moved]
        safe &= np.all(rooms >= np.minimum(need, rooms[:, :, :1] - 0.001), axis=-1)
        safe &= np.all(gone[..., ~self._wanted] < 1e-6, axis=-1)
        at, radii = to_table(course[..., moved, :], self._centres[moved]), self._radii[moved]
        for other in np.flatnonzero(~self._wanted & moved.any()):
            apart = np.linalg.norm(at - to_table(seen[other], self._centres[other]), axis=-1)
            near = (apart - radii - self._radii[other] < need) & self._wanted[moved]
            if near.any():
                outline = self._scene.objects[other].footprint.placed(seen[other])
                rooms = apart - self._radii[other]
                rooms[near] = shapely.distance(outline, shapely.points(at[near]))
                rooms -= radii
                safe &= np.all(~near | (rooms >= np.minimum(need, rooms[:, :, :1] - 1e-4)), axis=-1)
        safe = np.asarray(safe.all(axis=1))
        places = tools[:, :1] + shares[:, None] * (tools[:, 1:] - tools[:, :1])
        if not around.barred.is_empty:
            legs = np.stack([places[:, :-1, :2], places[:, 1:, :2]], axis=2)
            safe[:, 1:] &= ~shapely.intersects(around.barred, shapely.linestrings(legs))
        for row in range(count) if not around.solid.is_empty else ():
            shapes, radius = swept(pusher, places[row])
            safe[row, 1:] &= ~shapely.dwithin(around.solid, shapes, radius + 0.5 * gap).any(axis=1)
        safe = np.logical_and.accumulate(safe, axis=1)
        lengths = np.linalg.norm(places[..., :2] - places[:, :1, :2], axis=-1)
        seconds = lengths / self._pattern.speed + pusher.lift_time + pusher.stop_time + 1.0
        done = (self.work(poses)[:, None] - self.work(course)).mean(axis=1)
        return safe * np.where(done > 1e-3, done, 0.0) / seconds, course.mean(axis=1)

    def _stroke(self, tools: Array, mark: int, gap: float) -> Stroke:
        start, angle = tools[0, :2], float(wrap(tools[0, 2]))
        end = start + mark / (_MARKS - 1) * (tools[1, :2] - start)
        back = min(gap, float(np.hypot(*(end - start)))) * heading(angle)
        turned = None if self._scene.pusher.tool.is_round else np.full(3, angle)
        return replace(self._pattern, path=np.stack([start, end, end - back]), angles=turned)


def _beyond(region: shapely.Geometry, points: Array) -> Array:
    """(...) How far points (..., 2) are outside a region. Shapely's points would cost far more."""
    least = np.full(points.shape[:-1], np.inf)
    for start, end in edges_of(Shape(region).rings):
        (x, y), (dx, dy) = np.moveaxis(points - start, -1, 0), end - start
        share = np.clip((x * dx + y * dy) / (dx * dx + dy * dy), 0, 1)
        least = np.minimum(least, (x - share * dx) ** 2 + (y - share * dy) ** 2)
    return np.asarray(np.sqrt(least) * ~shapely.contains_xy(region, points[..., 0], points[..., 1]))


def _padded(rings: list[Array]) -> Array:
    """(M, V, 2) Each ring's corners, or those that stick out furthest in 16 directions."""
    axes = heading(np.arange(16) * np.pi / 8)
    kept = [ring[np.unique((ring @ axes.T).argmax(axis=0))] for ring in rings]
    return np.array([np.resize(ring, (max(map(len, kept)), 2)) for ring in kept])
