"""Strokes that are worth simulating: drawn at random, but mostly near and towards the target."""

import numpy as np
import shapely

from ungrasp.pregrasp.freeing.access import Access
from ungrasp.pregrasp.freeing.courses import LEGS, Courses
from ungrasp.pregrasp.freeing.layout import Layout, gaps, outline_points
from ungrasp.pregrasp.freeing.stances import Stance
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, to_table, wrap
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_SPACING = 0.002
_NEAR = 0.05
"""Metres from the target, over which a start becomes e times less likely."""
_NEIGHBOURS = 60
"""The objects nearest to the target, beside which a stroke may start."""
_SNUG = 0.007
"""Metres between the tool and a wall that it is hard by."""
_STAYING = 0.3
"""The share of strokes that go on from where the tool is."""
_LONGEST_PUSH, _LONGEST_DRAG = 0.28, 0.6
_BACKINGS = np.array([0, 0.004, 0.01, 0.02, 0.04, 0.07])
"""Metres by which a wide tool may have to start further back."""


class Proposer:
    """Draws courses for one stance and one layout.

    Args:
        aims: (A, 3) the centre and the radius of each thing to be freed.
        haul: Metres that one of them must go, if it is far from any grasp.
    """

    def __init__(
        self, access: Access, aims: Array, haul: float, random: np.random.Generator
    ) -> None:
        self._access, self._aims, self._haul, self._random = access, aims, haul, random
        self._stance, self._layout = stance, layout = access.stance, access.layout
        self._rest = stance.resting(layout)
        if stance.held is None:
            self._points, self._inwards, self._weights = self._beside(stance, layout)
        else:
            self._points, self._inwards, self._weights = self._on_top(stance, layout, stance.held)

    def fresh(self, count: int) -> Courses:
        random, stance = self._random, self._stance
        staying = (
            0 if self._rest is None else int(_STAYING * count) if self._weights.any() else count
        )
        moving = (count - staying) * bool(self._weights.any())
        picks = np.empty(0, int)
        if moving:
            picks = random.choice(len(self._weights), moving, p=self._weights / self._weights.sum())
        rest = np.zeros(3) if self._rest is None else self._rest
        points = np.vstack([self._points[picks], np.tile(rest[:2], (staying, 1))])
        count, stays = len(points), np.arange(len(points)) >= moving
        aims = self._aims[random.integers(len(self._aims), size=count)]
        offsets = aims[:, :2] - points
        distances = np.hypot(*offsets.T)
        offsets = offsets + random.normal(size=(count, 2)) * (0.6 * aims[:, 2:] + 0.008)
        aimed = np.arctan2(offsets[:, 1], offsets[:, 0])
        inwards = np.append(self._inwards[picks], random.uniform(-np.pi, np.pi, staying))
        if stance.held is None:
            slanted = inwards + random.normal(size=count) * random.choice([0, 0.2, 0.7], count)
            facing = (np.abs(wrap(aimed - inwards)) < 1.4) | stays
            first = np.where(facing & (random.random(count) < 0.5), aimed, slanted)
            along = self._along_walls(points, np.where(stays, aimed, inwards))
            first = np.where(np.isnan(along) | (random.random(count) < 0.6), first, along)
            lengths = np.minimum(distances + 2.2 * aims[:, 2] + 0.04, _LONGEST_PUSH)
            lengths = np.maximum(lengths, min(self._haul + 0.05, _LONGEST_PUSH))
        else:
            square = random.integers(4, size=count) * np.pi / 2
            first = np.where(
                random.random(count) < 0.4, square, random.uniform(0, 2 * np.pi, count)
            )
            lengths = np.minimum(1.2 * self._haul + 2 * aims[:, 2] + 0.03, _LONGEST_DRAG)
        bends = random.normal(size=(count, LEGS)) * random.choice([0, 0, 0.3, 0.9], (count, 1))
        bends[:, 0] = 0
        headings = first[:, None] + np.cumsum(bends, axis=1)
        legs = random.dirichlet([3.0] * LEGS, count) * lengths[:, None]
        twists = (
            random.normal(size=count) * (random.random(count) < 0.5) * (stance.held is not None)
        )
        starts = np.column_stack([points, np.where(stays, rest[2], first)])
        return self._fitted(Courses(starts, headings, legs, twists / lengths, stays))

    def varied(self, parents: Courses, count: int) -> Courses:
        """Courses that are like the parents."""
        random = self._random
        starts, headings, legs, twists, stays = parents.pick(np.arange(count) % len(parents.legs))
        sizes = random.choice([0.4, 1.0, 2.0], (count, 1))
        headings = headings + np.cumsum(random.normal(0, 0.12, headings.shape) * sizes, axis=1)
        legs = legs * np.exp(random.normal(0, 0.15, legs.shape) * sizes)
        if self._weights.any():
            wanted = starts[:, :2] + random.normal(0, 0.003, (count, 2)) * sizes
            nearest = np.linalg.norm(wanted[:, None] - self._points, axis=2).argmin(axis=1)
            shifted = np.column_stack([self._points[nearest], headings[:, 0]])
            starts = np.where(stays[:, None], starts, shifted)
        if self._stance.held is not None:
            twists = twists + random.normal(0, 0.15, count) * sizes[:, 0] / legs.sum(axis=1)
        return self._fitted(Courses(starts, headings, legs, twists, stays))

    def _fitted(self, courses: Courses) -> Courses:
        """With each drag turned to a way that is steady, and each start moved back until a wide
        tool fits there; less those where none does."""
        if (held := self._stance.held) is not None and self._stance.ways is not None:
            headings = self._stance.steadied(courses.headings, self._layout.poses[held, 2])
            courses = courses._replace(headings=headings, twists=0 * courses.twists)
        if len(self._stance.discs[0]) == 1:
            return courses
        tries = np.repeat(courses.starts[:, None], len(_BACKINGS), axis=1)
        tries[..., :2] -= _BACKINGS[:, None] * heading(courses.headings[:, :1])
        fits = self._access.admits(tries) | courses.stays[:, None]
        rows, backing = np.arange(len(tries)), fits.argmax(axis=1)
        legs = courses.legs + np.outer(_BACKINGS[backing], np.eye(LEGS)[0])
        return courses._replace(starts=tries[rows, backing], legs=legs).pick(rows[fits.any(axis=1)])

    def _beside(self, stance: Stance, layout: Layout) -> tuple[Array, Array, Array]:
        """Places beside the objects' faces, the angle towards each face, and how likely each is."""
        ranges = np.linalg.norm(layout.poses[:, None, :2] - self._aims[:, :2], axis=2).min(axis=1)
        order = np.argsort(ranges)
        order = order[(stance.touchable & layout.placed)[order]].tolist()
        places = np.empty((0, 3))
        for first in range(0, len(order), _NEIGHBOURS):  # the nearest may all be packed tight
            places = np.concatenate([self._round(i) for i in order[first : first + _NEIGHBOURS]])
            # A wide tool is backed off later, until it fits.
            if len(stance.discs[0]) > 1 or len(places := places[self._access.admits(places)]):
                break
        beyond = np.linalg.norm(places[:, None, :2] - self._aims[:, :2], axis=2) - self._aims[:, 2]
        weights = np.exp(-np.clip(beyond.min(axis=1), 0, 1) / _NEAR)
        # Only from hard by a wall can a push turn a part away from it.
        snug = np.isfinite(self._along_walls(places[:, :2], places[:, 2]))
        return places[:, :2], places[:, 2], weights * (1 + 5 * snug)

    def _round(self, index: int) -> Array:
        """(P, 3) places round one object, each with the angle towards it."""
        scene, pose = self._stance.scene, self._layout.poses[index]
        offset = round(self._stance.discs[1] + self._layout.standoffs[index] + 3e-4, 4)
        points, angles = _ring(scene, scene.objects[index], offset)
        return np.column_stack([to_table(pose, points), angles + pose[2] + np.pi])

    def _along_walls(self, points: Array, like: Array) -> Array:
        """The heading nearest to `like` along an obstacle that is hard by each point; else NaN."""
        scene = self._stance.scene
        walls = np.append(np.full(len(scene.objects), -np.inf), np.zeros(len(scene.obstacles)))
        near = self._stance.discs[1] + _SNUG
        probes = points[:, None] + 1e-4 * np.eye(3, 2)
        east, north, here = gaps(scene, self._layout.poses, probes, walls, 2 * near).T
        along = like + wrap(np.arctan2(east - here, here - north) - like, np.pi)
        return np.where(here < near, along, np.nan)

    def _on_top(self, stance: Stance, layout: Layout, held: int) -> tuple[Array, Array, Array]:
        part, seat = stance.scene.objects[held], stance.seat
        low, high = np.reshape(shapely.bounds(seat), (2, 2))
        points = self._random.uniform(low, high, (600, 2))
        nearest = shapely.shortest_line(seat, shapely.Point(part.centre_of_mass[:2])).coords[0]
        rim = outline_points(Shape(seat).rings, 0.01)[0]
        points = np.vstack([nearest, rim, points[shapely.contains_xy(seat, points)]])
        levers = np.hypot(*(points - part.centre_of_mass[:2]).T)
        places = np.column_stack([to_table(layout.poses[held], points), 0 * levers])
        free = self._access.admits(places)
        weights = np.exp(-2 * levers / part.shape.equal_area_radius)
        return places[free, :2], places[free, 2], weights[free]


def _ring(scene: Scene, part: Object, offset: float) -> tuple[Array, Array]:
    """`outline_points` at `offset` from an object, in its holes too. The scene keeps them."""
    if (key := (_ring, part.name, offset)) not in scene.memo:
        grown = shapely.simplify(part.footprint.geometry, 1e-4).buffer(offset, quad_segs=6)
        scene.memo[key] = outline_points(Shape(grown).rings, _SPACING)
    return scene.memo[key]  # type: ignore[no-any-return]
