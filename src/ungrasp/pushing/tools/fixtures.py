"""Goals that lie against obstacles, which fix what the camera cannot resolve."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.planning.goals import Goal, PoseGoal, equivalent
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.poses import cross, rotate, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

FINEST = np.array([2e-5, 2e-4])
"""The least tolerance, in metres and radians, that the solver can vouch for."""
_USUAL = np.array([0.002, 0.035])
_TOUCH = 2e-4
"""Metres within which a goal counts as lying against an obstacle, if the tolerance allows."""


class Fixture(NamedTuple):
    """The obstacles that a part lies against at its goal.

    Attributes:
        stage: The goal a little way off them, which the camera can reach.
        normals: (C, 2) Out of the obstacle, at each contact.
        points: (C, 2) Of the contacts.
        away: (2,) A shift that takes the part at least a metre off each.
        whole: Whether they fix the position too. One wall leaves the part free along it.
        height: Of the lowest of them.
    """

    goal: PoseGoal
    stage: PoseGoal
    normals: Array
    points: Array
    away: Array
    whole: bool
    height: float

    @property
    def along(self) -> Array:
        """(2,) The direction of a lone wall."""
        return rotate(self.normals[0], np.pi / 2)

    def slid(self, poses: Array) -> Array:
        """(...) Metres from the goal along a lone wall."""
        change = poses - equivalent(self.goal.part, self.goal.pose, poses)
        return np.asarray(change[..., :2] @ self.along * (not self.whole))

    def unborne(self, lines: Array) -> Array:
        """(C, 3) The shift of pose to which a force along each line (C, 2, 2) would lead.

        It is zero if walls without friction could bear the force, and otherwise up to a metre.
        """
        from scipy.optimize import nnls

        arm = self.goal.part.footprint.size / 2
        centre = to_table(self.goal.pose, self.goal.part.shape.centroid)
        ways = lines[:, 1] - lines[:, 0]
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        walls = np.c_[self.normals, cross(self.points - centre, self.normals) / arm].T
        forces = np.c_[ways, cross(lines[:, 0] - centre, ways) / arm]
        twists = np.array([each + walls @ nnls(walls, -each)[0] for each in forces]) / (1, 1, arm)
        twists[:, :2] += twists[:, 2:] * rotate(self.goal.pose[:2] - centre, np.pi / 2)
        return np.asarray(twists)

    def misses(self, poses: Array) -> Array:
        """(...) How far from home, in tolerances, counting only what the fixture fixes."""
        goal, (position, angle) = self.goal, self.goal.tolerance
        change = poses - equivalent(goal.part, goal.pose, poses)
        shift = change[..., :2] if self.whole else change[..., :2] @ self.normals[:1].T
        across = position if self.whole else min(position, angle * goal.part.footprint.size)
        return np.asarray(np.hypot(np.linalg.norm(shift, axis=-1) / across, change[..., 2] / angle))


def coarsened(scene: Scene) -> Scene:
    """The scene, with a tolerance that its camera can resolve."""
    finest = Noise(scene, scene.objects[0], scene.task.tolerance).finest_tolerance
    given = np.array(scene.task.tolerance)
    coarse = np.where(given >= finest, given, np.maximum(_USUAL, 2 * finest))
    task = scene.task.replace(tolerance=tuple(np.minimum(coarse, (0.5, 3.2))))
    kept: Scene = scene.memo.setdefault(Fixture, scene.replace(task=task))
    return kept


def find_fixtures(scene: Scene, goals: Mapping[str, Goal]) -> dict[str, Fixture]:
    """One for each goal that is finer than the camera; none, if any such goal is in the open.

    Raises:
        Declined: If a goal is against obstacles that do not fix it.
    """
    found = {}
    for name, goal in goals.items():
        if not (noise := Noise(scene, goal.part, goal.tolerance)).resolves_tolerance:
            if not isinstance(goal, PoseGoal) or not (fixture := _fixture(scene, goal, noise)):
                return {}
            found[name] = fixture
    return found


def _fixture(scene: Scene, goal: PoseGoal, noise: Noise) -> Fixture | None:
    part, (position, angle) = goal.part, goal.tolerance
    extent, turns = part.footprint.radius_about(part.shape.centroid), angle < 3
    near = min(_TOUCH, position / 3, angle * extent / 3)
    walls = [each for each in scene.obstacles if each.shape.geometry.dwithin(goal.area, near)]
    if not walls:
        return None
    name = f"the camera cannot resolve task.tolerance, and at its goal {part.name!r}"
    if np.less(goal.tolerance, FINEST).any():
        raise Declined(
            f"{name} can be seated to no better than {FINEST[0] * 1000:g} mm and"
            f" {np.degrees(FINEST[1]):.2g}°"
        )
    points, normals = _contacts(
        goal.area, shapely.union_all([w.shape.geometry for w in walls]), near
    )
    # A twist moves the contacts off their walls by these rows. What moves none is left free.
    arms = points - to_table(goal.pose, part.shape.centroid)
    rows = np.column_stack([normals, cross(arms, normals) / extent])[:, : 2 + turns]
    values, twists = np.linalg.eigh(rows.T @ rows)
    free = twists[:, values < 0.03]
    whole, unseen = not free.size, noise.finest_tolerance > goal.tolerance
    if not whole and (unseen[0] or np.abs(free[2:]).max(initial=0.0) > 0.05):
        slides = np.abs(free[2:]).max(initial=0.0) <= 0.05
        raise Declined(
            f"{name} is still free to {'slide along' if slides else 'turn against'} the obstacle."
            " A corner fixes a position, and a face against a wall an angle. Otherwise the"
            f" tolerance must be at least {noise.finest_tolerance[0] * 1000:.2g} mm and"
            f" {np.degrees(noise.finest_tolerance[1]):.2g}°"
        )
    coarse = coarsened(scene).task.tolerance
    away = np.linalg.lstsq(normals, np.ones(len(normals)), rcond=0.05)[0]
    room = noise.standoff + min(coarse[0], 0.005) + 0.5 * min(coarse[1], 0.05) * extent
    room *= 1.0 if whole else 0.6  # the further it is pressed, the further it may slide
    if (least := (normals @ away).min()) < 0.3:
        raise Declined(f"{name} is held from opposite sides, with under {mm(room)} to come in by")
    fine = min(coarse[0], max(_USUAL[0], 2 * noise.finest_tolerance[0]))
    fine = fine if whole else max(min(0.6 * coarse[0], fine), noise.finest_tolerance[0])
    tolerance = fine, min(coarse[1], max(_USUAL[1], 2 * noise.finest_tolerance[1]))
    stage = PoseGoal(part, goal.pose + np.append(away * room / least, 0.0), tolerance)
    return Fixture(
        goal, stage, normals, points, away / least, whole, min(each.height for each in walls)
    )


def _contacts(area: shapely.Geometry, walls: shapely.Geometry, near: float) -> tuple[Array, Array]:
    """Points (C, 2) at which they touch, and the normals: the ends of each stretch that does."""
    points, normals = [], []
    for corners, faces, sense in ((area, walls, 1), (walls, area, -1)):
        own = np.concatenate([_convex(ring) for ring in Shape(corners).rings])
        own = own[shapely.dwithin(shapely.points(own), faces, near)]
        for ring in shapely.get_rings(shapely.get_parts(shapely.orient_polygons(faces))):
            ends = shapely.get_coordinates(ring)
            for start, edge in zip(ends[:-1], np.diff(ends, axis=0), strict=True):
                length = np.hypot(*edge)
                along, off = (own - start) @ edge / length, cross(own - start, edge) / length
                outward = edge[::-1] * (1, -1) / length
                on = own[(np.abs(off) <= near) & (along >= -near) & (along <= length + near)]
                # At a corner on a corner, only a face that truly bars the way counts.
                step = shapely.transform(area, lambda xy, by=-sense * 20 * near * outward: xy + by)
                if len(on) and step.intersection(walls).area > near**2:
                    points += list(on)
                    normals += [sense * outward] * len(on)
    at, out = np.reshape(points, (-1, 2)), np.reshape(normals, (-1, 2))
    # A curve touches at one point, however many of its facets are near.
    kept = np.unique(np.column_stack([at / 0.005, out / 0.25]).round(), axis=0, return_index=True)[
        1
    ]
    return at[kept], out[kept]


def _convex(ring: Array) -> Array:
    """The corners that stick out, which alone can touch a face."""
    into = ring - np.roll(ring, 1, axis=0)
    return np.asarray(ring[cross(into, np.roll(into, -1, axis=0)) > 0])
