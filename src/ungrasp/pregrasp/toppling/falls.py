"""The ways that a part could be toppled, wherever it stands. All is in its own frame."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ungrasp.laws import GRAVITY
from ungrasp.pregrasp.toppling import aiming
from ungrasp.pregrasp.toppling.faces import Rest
from ungrasp.pregrasp.toppling.lying import Lying, matrix_of, moved, pose_of
from ungrasp.pregrasp.toppling.rolling import Roll, roll_of
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.pregrasp.toppling.sweeping import SKID, Sweep, swept
from ungrasp.pregrasp.toppling.tilting import TILTS, Profile, heights_for, tilt
from ungrasp.pushing.control.noise import Noise
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, rotate, to_table
from ungrasp.world.scene import Scene

SHIFTS = np.linspace(-1.0, 1.0, 9)
"""Places for the centre of mass along the push, as shares of its uncertainty."""
_STEEPEST = np.radians(75)
_PAST = np.radians(2)
"""How far beyond balance the tip must still be on the face."""
_LEAST_FALL = np.radians(30)
_AMPLE = 0.75
"""A push that needs only this share of the least table friction gains nothing by being higher."""
_NECK = 0.8
"""A round part is pushed only where it has at least this share of its greatest width."""
_SHOULDER = 0.15
"""And, if it can be, only where its side slopes by less than this."""


@dataclass(frozen=True, eq=False)
class Fall:
    """One direction, with the best contact for it.

    Attributes:
        direction: Of the push.
        height: Of the contact.
        aside: How far to the left of the origin the tip passes.
        touch, past: How far along `direction` the tip's centre is as it meets the part, and once
            that is past balance, wherever its centre of mass is.
        grips: (9,) The table friction that holds the pivot, for a centre of mass at `SHIFTS`.
        force: The most that it takes, in newtons.
        veer: As `aiming.veer`.
        square: As in `aiming.Aim`.
    """

    profile: Profile
    direction: float
    height: float
    aside: float
    touch: float
    past: float
    grips: Array
    force: float
    veer: tuple[float, float]
    square: bool

    @property
    def part(self) -> Object:
        return self.profile.part

    def grip(self, offsets: Array) -> Array:
        """`grips` for a centre of mass at `offsets` (..., 2), as shares of its uncertainty."""
        return np.asarray(np.interp(offsets @ heading(self.direction), SHIFTS, self.grips))

    def point(self, along: Array) -> Array:
        """Points (..., 2) of the tip's line."""
        return rotate(np.stack(np.broadcast_arrays(along, self.aside), axis=-1), self.direction)

    @cached_property
    def rests(self) -> tuple[Rest, ...]:
        """How it may lie, the likeliest first."""
        part, solid = self.part, solid_of(self.part)
        if solid.axis is not None:
            return (Rest(None, 1.0),)
        ways = np.linspace(*self.veer, 7 if any(self.veer) else 1) + self.direction
        offsets = offsets_within(7) * part.com_spread
        downs = [
            solid.settle(np.append(heading(way), 0.0), part.centre_of_mass + np.append(offset, 0))
            for way in ways
            for offset in offsets
        ]
        faces, counts = np.unique(downs, axis=0, return_counts=True)
        order = np.lexsort((-faces[:, :2] @ heading(self.direction), -counts))
        return tuple(Rest(0.0 - faces[each], float(counts[each] / len(downs))) for each in order)

    @cached_property
    def landing(self) -> tuple[Lying, Array]:
        """How it is likeliest to lie, and the new object's pose in the old one's frame."""
        up = self.rests[0].up
        return land(self.profile, self.direction, None if up is None else -up)

    @cached_property
    def sweep(self) -> Sweep:
        return swept(self.profile, self.direction, self.veer, self.square, self.past - self.touch)

    @cached_property
    def roll(self) -> Roll | None:
        """For a round part, in the frame of `Option.facing`."""
        if (axis := solid_of(self.part).axis) is None:
            return None
        lying, pose = self.landing
        ahead = np.hypot(*(to_table(pose, lying.object.centre_of_mass[:2]) - axis))
        return roll_of(lying, round(ahead + SKID * self.part.top / 2, 3))


def land(profile: Profile, direction: float, down: Array | None = None) -> tuple[Lying, Array]:
    """The part on its face `down`, or that which it settles on; and its pose in the old frame."""
    part, ahead = profile.part, np.append(heading(direction), 0.0)
    if down is None:
        down = solid_of(part).settle(ahead, part.centre_of_mass)
    lying = Lying.of(part, down)
    turned = min(int(np.searchsorted(TILTS, np.arccos(-down[2]) - 1e-6)), len(TILTS) - 1)
    travel = profile.tilted(profile.com[None])[turned, 0, 0] - profile.com[0]
    com = part.centre_of_mass
    matrix = matrix_of([0.0, 0.0, direction])
    matrix[:2, 3] = (com + travel * ahead - moved(matrix @ lying.into, com))[:2]
    return lying, pose_of(matrix)


def offsets_within(count: int) -> Array:
    """(count, 2) Points spread evenly over the unit disc."""
    index = np.arange(count)
    return np.asarray(np.sqrt((index[:, None] + 0.5) / count) * heading(index * 2.399963))


def falls_of(scene: Scene, part: Object) -> dict[float, Fall | str]:
    """For each direction, its fall; or "flat", "askew" or "body", for why there is none."""
    kept: dict[str, dict[float, Fall | str]] = scene.memo.setdefault(Fall, {})
    if part.name not in kept:
        kept[part.name] = {way: _fall(scene, part, way) for way in aiming.directions(part)}
    return kept[part.name]


def _fall(scene: Scene, part: Object, direction: float) -> Fall | str:
    pusher, spread, profile = scene.pusher, part.com_spread, Profile(part, direction)
    heights, latest = heights_for(part, pusher), profile.balance(-spread)[0]
    if latest > _STEEPEST or not len(heights):
        return "flat"
    noise = Noise(scene, part, scene.task.tolerance)
    error = noise.hover - 0.001

    def aim_at(height: float) -> aiming.Aim | None:
        track = aiming.track_of(part.section(height), pusher.radius)
        return aiming.aim(part, track, direction, error)

    aimed = next(filter(None, (aim_at(part.top * share) for share in (0.9, 0.6))), None)
    if aimed is None or len(back := profile.back(aimed.touch + pusher.radius, aimed.aside)) < 2:
        return "askew"
    run = tilt(profile, back, pusher, heights, latest + _PAST)
    if not run.stays.any():
        return "flat"
    if not (usable := run.stays & run.clears).any():
        return "body"

    loads = [run.loads(SHIFTS * spread, each) for each in set(scene.pusher_friction(part))]
    grips, forces = np.max(loads, axis=0)
    grips = np.minimum(grips * aimed.strain, 1e3)
    # Of the heights that leave an ample margin, take one well under the rim; else the surest.
    ample = _AMPLE * scene.table_friction(part).low
    costs = np.maximum(grips[0], ample) + 1e-6 * np.abs(heights - 0.93 * part.top)
    if solid_of(part).axis is not None:  # it reels round a tip that pushes where it is narrow
        girths = profile.com[0] - run.contacts[:, 0, 0]
        usable &= girths >= _NECK * girths[usable].max()
        sheer = usable & (np.abs(run.normals[:, 0, 1]) < _SHOULDER) & (grips[0] <= ample / _AMPLE)
        usable = sheer if sheer.any() else usable
    for best in np.flatnonzero(usable)[np.argsort(costs[usable])][:6]:
        track = aiming.track_of(part.section(heights[best]), pusher.radius)
        first = aiming.meet(track, direction, np.array(aimed.aside))[0]
        if first > run.tips[best, 0] - 0.002:  # else the tip meets something beside its line
            fall = Fall(
                profile,
                direction,
                float(heights[best]),
                aimed.aside,
                float(run.tips[best, 0]),
                float(run.tips[best, -1]),
                grips[:, best],
                float(forces[0, best] * part.mass * GRAVITY),
                aiming.veer(part, direction),
                aimed.square,
            )
            up = fall.rests[0].up
            return fall if up is None or up[2] < np.cos(_LEAST_FALL) else "flat"
    return "askew"
