"""Cutting a stroke from the start of a route: as long as its prediction can be trusted."""

from typing import NamedTuple

import numpy as np

from ungrasp.kernels.layout import Records
from ungrasp.pushing.planning.faces import Face, as_points
from ungrasp.pushing.planning.footing import Rim
from ungrasp.pushing.planning.router import Router
from ungrasp.pushing.planning.steering import Wish, steer
from ungrasp.world.arrays import Array
from ungrasp.world.poses import rotate, to_object, to_table

_MARKS = 17
"""Places along a run of arcs at which a stroke may end."""
_KNOT = 0.1
"""Radians that a part turns between the points of a path."""
_ABSORBED, _ABSORBED_ASIDE = 0.35, 0.085
"""The error that later pushes can make up for, as a share of their length: any, and to one side."""
_SHORTEST = 0.004
_SLOP = np.array([0.0015, 0.0007])
"""How much nearer than planned a part may come to a solid thing and to the edge, in a squeeze."""


class Doubt(NamedTuple):
    """What is not known before a stroke.

    Attributes:
        starts: (M, 3) Poses that the part may have.
        models: (M, 4) Models that it may have, from `variation.draw_models`.
        mean: (1, 4) The best guess at its model.
        roughness: The error that no model foresees, as a share of the way pushed.
        footings: Finer models than those, if they have been learnt. A multiple of M of them.
    """

    starts: Array
    models: Array
    mean: Array
    roughness: float
    footings: Array | None = None


class Cut(NamedTuple):
    """A push, without the way to it.

    Attributes:
        tips: (K, 2) The tip's centre, from the first touch to the last, in the frame of the poses.
        normals: (K, 2) Into the part, at each.
        course: (K, 3) The predicted pose, at each.
        share: Of the route: 1 for each arc.
    """

    tips: Array
    normals: Array
    course: Array
    share: float


class Cutter:
    """For the run of arcs at the start of a route that the tip can slide between as it pushes.

    Args:
        tip: Where it is, in the frame of the poses, if it is down.
    """

    def __init__(
        self, router: Router, rim: Rim, doubt: Doubt, footings: Array, tip: Array | None
    ) -> None:
        self._router, self._rim, self._doubt, self._footings = router, rim, doubt, footings
        self._starts = np.tile(doubt.starts, (len(footings) // len(doubt.starts), 1))
        arcs, self._gap = router.arcs, router.contacts.figures["gap"]
        self._face = face = Face(router.contacts, arcs[0]["site"], router.need)
        self._extent, self._cramped = (
            float(np.hypot(*(router.contacts.tips + router.contacts.pivot).T).max()),
            True,
        )
        self._shifts = [0.0]
        self._onward: float | None = None
        for arc in arcs[1:]:
            shift = face.shift_to(arc["site"]) if arc["move"] < router.lift else None
            if shift is None or not self._slides_to(shift, arc):
                self._onward = shift
                break
            self._shifts.append(shift)
        self._ends = np.append(0.0, np.cumsum(arcs["way"][: len(self._shifts)]))
        self._lefts = arcs["length"].sum() - np.append(0.0, np.cumsum(arcs["length"]))
        self._home = len(arcs) == len(self._shifts)  # whether the run ends at the goal
        self._start, self._goal = None, to_table(router.end(), doubt.mean[0, :2])
        if tip is not None and arcs[0]["move"] < router.lift:
            shift, away = face.shift_of(complex(*to_object(router.course(np.zeros(1))[0], tip)))
            self._start = shift if away < 2 * self._gap else None

    def trusted_way(self, longest: float) -> float:
        """How far to push before looking again.

        Every footing is pushed along the run. They must stay clear of things, and stay so close
        together that the rest of the route can make up the difference or, at its end, within the
        tolerance.
        """
        doubt, (position, angle), whole = self._doubt, self._router.target[3:], self._ends[-1]
        c = doubt.mean[0, 2]
        ways = np.linspace(0, most := min(whole, longest, 6 * c), _MARKS)
        shares, planned, shifts = self._along(ways)
        (poses,) = self._roll(*self._face.place(planned, shifts[None]))

        # Before the goal, an error counts by how far it moves the part's bulk.
        centres = to_table(poses, doubt.mean[0, :2])
        turns, rough = poses[..., 2].var(axis=0), (doubt.roughness * ways) ** 2
        stray = np.sqrt(centres.var(axis=0).sum(axis=1) + turns * c * c * (angle < 3) + rough)
        left = self._left(shares)
        allowed = 0.2 * position + _ABSORBED * left
        trusted = stray <= np.minimum(allowed, 0.28 * c)
        if self._home:
            asides = np.sum(poses * self._aside(planned, left, angle), axis=-1).var(axis=0)
            trusted &= asides + rough <= (0.4 * position + _ABSORBED_ASIDE * left) ** 2
        if most == whole:  # a look costs time, so leave no stub of the run
            final = poses[:, -1, :2].var(axis=0).sum() + rough[-1], turns[-1] + rough[-1] / c**2
            lands = final[0] / position**2 + final[1] / angle**2 < 1.5
            nearly = trusted[-5] and stray[-1] < 1.2 * allowed[-1]
            trusted[-5:] &= left[-1] > 1e-9 or left[-5:] > 2.5 * position
            trusted |= lands or nearly

        errors = poses - poses.mean(axis=0)
        reach = 3 * np.abs(errors[:, -1]).max(axis=0) @ (1, 1, self._extent) + 0.1 * most
        self._cramped = bool(self._router.rooms(planned).min() < reach + self._gap)
        if self._cramped:
            trusted &= self._clear(planned + errors, ways, 2.0)
        trusted[0] = True
        reached = ways[np.logical_and.accumulate(trusted).sum() - 1]
        return float(max(reached, min(most, _SHORTEST)))

    def cut(self, way: float, slide: bool, checked: bool) -> Cut | None:
        """The push of that length, or None if it is `checked` and goes too near to something.

        If it may `slide`, it starts nearer to where the tip is, and shifts as it goes.
        """
        router, (position, angle), c = self._router, self._router.target[3:], self._doubt.mean[0, 2]
        turns = np.append(0.0, np.cumsum(np.abs(router.arcs["turn"][: len(self._shifts)])))
        points = 4 + 3 * int(np.interp(way, self._ends, turns) / _KNOT / 3)
        shares, course, shifts = self._along(ways := np.linspace(0, way, points))
        # An error costs less, the more of the route is left to make up for it.
        room = 0.28 * (left := np.maximum(self._left(shares[-1]), 0.0))
        scale = np.diag(1 / np.array([position + room, position + room, angle + room / c]))
        x, y = rotate(self._doubt.mean[0, :2], course[-1, 2])
        scale[2, :2] = np.array([-y, x]) * room / (position + room) ** 2
        if self._home and left > 1e-6:
            aside = self._aside(course[-1], left, angle) / (position + 0.1 * left)
            scale = np.column_stack([scale, aside])
        scale *= np.sqrt(0.16 * router.fix)
        onward = [*self._shifts, self._onward][int(shares[-1] + 0.001)]
        wish = Wish(course, shifts, way, scale, self._start if slide else None, onward)
        tips, normals, poses = steer(self._face, wish, self._roll, self._gap)
        if checked and self._cramped and not self._clear(poses, ways, 1.4).all():
            return None
        return Cut(as_points(tips), as_points(normals), poses.mean(axis=0), float(shares[-1]))

    def _slides_to(self, shift: float, arc: Records) -> bool:
        near = abs(shift - self._shifts[-1]) < 2 * arc["way"]
        return bool(near and self._face.low <= shift <= self._face.high and not arc["hazard"])

    def _along(self, ways: Array) -> tuple[Array, Array, Array]:
        """The route's shares, poses and shifts, after those ways of the tip."""
        shares = np.interp(ways, self._ends, np.arange(len(self._ends)))
        shifts = np.take(self._shifts, (shares - 1e-9).astype(int))
        return shares, self._router.course(shares), shifts

    def _aside(self, poses: Array, left: Array, tolerance: float) -> Array:
        """(..., 3) How far to the side of the goal an error in each of a pose's numbers leads.

        Pushes on one face can make up for little of that, and the rest costs a lift.
        """
        centre = self._doubt.mean[0, :2]
        arms = rotate(centre, poses[..., 2])
        chords = self._goal - poses[..., :2] - arms
        chords /= np.linalg.norm(chords, axis=-1, keepdims=True) + 1e-9
        turning = 0.5 * left * (tolerance < 3) + np.sum(arms * chords, axis=-1)
        return np.stack([-chords[..., 1], chords[..., 0], turning], axis=-1)

    def _left(self, shares: Array) -> Array:
        return np.asarray(np.interp(shares, np.arange(len(self._lefts)), self._lefts))

    def _roll(self, tips: Array, normals: Array) -> Array:
        paths = np.concatenate([tips[:, :1] - 0.4 * self._gap * normals[:, :1], tips], axis=1)
        return self._rim.roll(self._footings, self._starts, as_points(paths))[:, :, 1:]

    def _clear(self, poses: Array, ways: Array, times: float) -> Array:
        """(K,) Whether poses (M, K, 3) have room, even for errors so many `times` larger."""
        mean, rooms = poses.mean(axis=0), self._router.rooms
        worst = rooms(mean + times * (poses - mean)).min(axis=0)
        worst -= times * self._doubt.roughness * ways[:, None]
        least = np.minimum(0.3 * self._gap, rooms(mean[0]) - _SLOP)
        return np.asarray(np.all(worst >= least, axis=1))
