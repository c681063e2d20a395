"""The classic way to break up a pile: sweep straight through it, where it is densest."""

from collections.abc import Iterator

import numpy as np

from ungrasp.pregrasp.freeing.access import Access
from ungrasp.pregrasp.freeing.courses import LEGS, Courses
from ungrasp.pregrasp.freeing.rehearsal import Rehearsal
from ungrasp.pregrasp.freeing.search import Move
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading, to_table

_DIRECTIONS, _WORLDS, _MARKS, _BATCH = 24, 12, 20, 4
_NEIGHBOURHOOD = 2.5
"""The width over which density is taken, in radii of a typical object."""


def densest(access: Access) -> tuple[Array, float]:
    """The centre of the object that has most round it, and the radius of that neighbourhood."""
    layout, parts = access.layout, access.stance.scene.objects
    centres = to_table(layout.poses, np.array([part.shape.centroid for part in parts]))
    areas = np.array([part.shape.area for part in parts]) * layout.placed
    width = _NEIGHBOURHOOD * float(np.median([part.shape.equal_area_radius for part in parts]))
    apart = np.linalg.norm(centres[:, None] - centres, axis=2)
    density = np.exp(-((apart / width) ** 2)) @ areas * ~access.stance.guarded
    return centres[density.argmax()], width


def sweeps(
    rehearsal: Rehearsal, access: Access, random: np.random.Generator, through: Array | None = None
) -> Iterator[Move]:
    """Sweeps from random directions, each as far past the densest place as it safely can go.

    Those that cannot even get there come last. `through` takes the place of the densest.
    """
    centre, width = densest(access)
    centre = centre if through is None else through
    angles = (
        random.uniform(0, 2 * np.pi) + random.permutation(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
    )
    backs = np.arange(0.6, 0, -0.003)
    points = centre - backs[:, None] * heading(angles[:, None])
    places = np.dstack([points, np.broadcast_to(angles[:, None], points.shape[:2])])
    free = access.admits(places)
    # The last free place before the pile, or else before whatever is in the way.
    entries = free[:, :-1] & ~np.append(free[:, 1:-1], np.zeros((_DIRECTIONS, 1), bool), axis=1)
    roomy = np.ones_like(entries)
    for step in range(1, 5):
        roomy[:, step:] &= free[:, : -1 - step]
    choices = entries * (1 + roomy) * (1 + 1e-3 * np.arange(entries.shape[1]))
    rows = np.flatnonzero(entries.any(axis=1))
    at = choices[rows].argmax(axis=1)
    headings = np.repeat(angles[rows, None], LEGS, axis=1)
    legs = np.repeat((backs[at, None] + 1.5 * width) / LEGS, LEGS, axis=1)
    courses = Courses(
        places[rows, at], headings, legs, np.zeros(len(rows)), np.zeros(len(rows), bool)
    )
    short: list[tuple[float, Move]] = []
    for first in range(0, len(rows), _BATCH):
        batch = np.arange(first, min(first + _BATCH, len(rows)))
        run = rehearsal.run(access.layout, courses.pick(batch), _WORLDS, _MARKS)
        for row, index in enumerate(batch.tolist()):
            mark = int(run.usable[row].sum()) - 1
            ends = run.poses[:, row, mark]
            if mark < 0 or np.abs(ends[0] - access.layout.poses)[:, :2].max() < 0.005:
                continue
            course = courses.pick(batch[row : row + 1]).cut(run.ways[row, mark : mark + 1])
            move = Move(access, course, 0.0, 0.0, 0.0, ends, float(run.forces[row]))
            if (past := run.ways[row, mark] - backs[at[index]]) > 0:
                yield move
            else:
                short.append((-past, move))
    yield from (move for _, move in sorted(short, key=lambda each: each[0]))
