"""Cutting a stroke from the start of a route: as long as its prediction can be trusted."""

from typing import NamedTuple

import numpy as np

from ungrasp.pushing.engine import Engine
from ungrasp.pushing.planning.router import Router
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table

_MARKS = 17
"""Places along an arc at which a stroke may end."""
_KNOT = 0.1
"""Radians that a part turns between the points of a path."""
_ABSORBED = 0.23
"""The error that later pushes can make up for, as a share of their length."""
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
    """

    starts: Array
    models: Array
    mean: Array
    roughness: float


class Cut(NamedTuple):
    """A push, without the way to it.

    Attributes:
        tips: (K, 2) The tip's centre, from the first touch to the last, in the frame of the poses.
        normals: (K, 2) Into the part, at each.
        end: The predicted pose.
        share: Of the route's first arc.
        site, angle: Where that touches the part, and how.
        length: That the centre of friction goes.
    """

    tips: Array
    normals: Array
    end: Array
    share: float
    site: int
    angle: float
    length: float


def trusted_way(router: Router, engine: Engine, doubt: Doubt, longest: float) -> float:
    """How far to push along the first arc before looking again.

    Every model is pushed along it. They must stay clear of things, and stay so close together
    that the rest of the route can make up the difference or, at its end, within the tolerance.
    """
    arcs, (position, angle) = router.arcs, router.target[3:]
    first, c = arcs[0], doubt.mean[0, 2]
    most = min(first["way"], longest, 6 * c)
    tips, normals, planned = router.follow(np.array([[0.0, first["angle"], most]]), _MARKS)
    path = np.concatenate([tips[:, :1] - router.contacts.figures["gap"] * normals[:, :1], tips], 1)
    trace = np.empty((len(doubt.models), _MARKS + 1, 7))
    engine.run(doubt.starts, path - engine.offset, models=doubt.models, trace=trace)
    poses, ways = trace[:, 1:, :3], np.linspace(0, most, _MARKS)

    # Before the goal, an error counts by how far it moves the part's bulk.
    centres = to_table(poses, doubt.mean[0, :2])
    turns, rough = poses[..., 2].var(axis=0), (doubt.roughness * ways) ** 2
    stray = np.sqrt(centres.var(axis=0).sum(axis=1) + turns * c * c * (angle < 3) + rough)
    left = arcs["length"].sum() - first["length"] * ways / first["way"]
    allowed = 0.2 * position + _ABSORBED * left
    trusted = stray <= np.minimum(allowed, 0.28 * c)
    if most == first["way"]:  # a look costs time, so leave no stub of the arc
        final = poses[:, -1, :2].var(axis=0).sum() + rough[-1], turns[-1] + rough[-1] / c**2
        lands = final[0] / position**2 + final[1] / angle**2 < 1.5
        nearly = trusted[-5] and stray[-1] < 1.3 * allowed[-1]
        trusted[-5:] &= len(arcs) > 1 or left[-5:] > 2.5 * position
        trusted |= lands or nearly

    # A collision costs far more than a look, so here the models' errors count double.
    worst = router.rooms(2 * poses - planned).min(axis=0) - 2 * doubt.roughness * ways[:, None]
    least = np.minimum(0.3 * router.contacts.figures["gap"], router.rooms(planned[0]) - _SLOP)
    trusted &= np.all(worst >= least, axis=1)
    trusted[0] = True
    reached = ways[np.logical_and.accumulate(trusted).sum() - 1]
    return float(max(reached, min(most, _SHORTEST)))


def cut(router: Router, engine: Engine, pose: Array, doubt: Doubt, way: float, tune: bool) -> Cut:
    """The push of that length. To `tune` it is to correct it by the predictor.

    The predictor knows what arcs leave out: slipping, the tip's rolling, and a calibration.
    """
    first, figures, c = router.arcs[0], router.contacts.figures, doubt.mean[0, 2]
    share = way / first["way"]
    points = 2 + int(abs(first["turn"]) * share / _KNOT)
    aim = np.array([0.0, first["angle"], way])
    room = router.contacts.sites["room"][int(first["site"])]
    scales = np.array([min(0.4 * room, 0.1 * c) / figures["spacing"], 0.1, 0.1 * way + 5e-4])
    weights = np.array([1, 1, c * (router.target[4] < 3) + 0.05 * c])
    change, wanted, best = np.zeros(3), None, None
    for _ in range(3 if tune else 1):
        aims = aim + scales * (change + 0.1 * np.eye(4, 3, -1))
        tips, normals, planned = router.follow(aims, points)
        paths = np.concatenate([tips[:, :1] - figures["gap"] * normals[:, :1], tips], axis=1)
        ends = engine.run(pose[None], paths - engine.offset, models=doubt.mean)[0]
        wanted = planned[0, -1] if wanted is None else wanted
        misses = (ends - wanted) * weights
        miss = float(np.linalg.norm(misses[0]))
        if best is None or miss < best[0]:
            best = (
                miss,
                Cut(
                    tips[0],
                    normals[0],
                    ends[0],
                    share,
                    int(first["site"]),
                    aim[1],
                    share * first["length"],
                ),
            )
        if miss < 1e-4 + 0.004 * way:
            break
        slopes = (misses[1:] - misses[0]) / 0.1
        damping = (0.01 * way + 5e-5) ** 2 * np.eye(3)
        step = np.linalg.solve(slopes @ slopes.T + damping, -slopes @ misses[0])
        change = np.clip(change + step, -1, 1)
    assert best is not None
    return best[1]
