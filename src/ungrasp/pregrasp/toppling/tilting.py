"""A part seen from the side, while a round tip that moves level tilts it about its leading edge.

Points are (x, z), with x along the push. The part turns without slipping about whichever corner
of its profile is lowest, so a chamfer or a bulge takes over from the edge as it should.
"""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray

from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.pushing.planning.height import MISFIT
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, rotate
from ungrasp.world.shape import convex_hull

TILTS = np.radians(np.arange(0.0, 121.0))
_STEEPEST = 86
"""The first of `TILTS` at which no balance is sought."""
_LEVELS = 48
_RIM = 0.002
"""Metres under the top, beyond which the tip might slip off."""


class Profile:
    """The part's side view at each of `TILTS`, for a fall in `direction`, in the object's frame.

    Attributes:
        hull: (P, 2) Standing.
        pivots: (T,) The x of what touches the table.
    """

    def __init__(self, part: Object, direction: float) -> None:
        self.part, self.ahead = part, heading(direction)
        self.hull = convex_hull(self.project(solid_of(part).corners))
        self.com = self.project(part.centre_of_mass)
        # A little past each tilt, so that of a level edge's two ends the leading one is taken.
        lowest = rotate(self.hull, -TILTS[:, None] - 1e-3)[..., 1].argmin(axis=1)
        corners = self.hull[lowest]
        rolled = np.linalg.norm(np.diff(corners, axis=0), axis=1)
        self.pivots = corners[0, 0] + np.append(0.0, np.cumsum(rolled))
        self._shifts = np.outer(self.pivots, (1, 0)) - rotate(corners, -TILTS)

    def project(self, points: Array) -> Array:
        return np.stack([points[..., :2] @ self.ahead, points[..., 2]], axis=-1)

    def tilted(self, points: Array, count: int = len(TILTS)) -> Array:
        """Points (P, 2) of the part at the first `count` tilts: (count, P, 2)."""
        return np.asarray(rotate(points, -TILTS[:count, None]) + self._shifts[:count, None])

    def balance(self, shift: float = 0.0) -> tuple[float, float]:
        """The tilt at which a centre of mass `shift` further ahead is highest, and its rise."""
        course = self.tilted(self.com[None] + (shift, 0.0), _STEEPEST)[:, 0]
        top = int(course[:, 1].argmax())
        lever = course[top] - (self.pivots[top], 0.0)
        return TILTS[top] - np.arctan2(*lever), np.hypot(*lever) - course[0, 1]

    def back(self, touch: float, aside: float) -> Array:
        """(L, 2) The face that is pushed, from the foot up, `aside` to the left of the origin.

        `touch` is its x, for a prism.
        """
        levels = np.linspace(0.0, self.part.top, _LEVELS)
        if not (mesh := self.part.solid):
            return np.column_stack([np.full(_LEVELS, touch), levels])
        side = mesh.vertices[:, :2] @ rotate(self.ahead, np.pi / 2) - aside
        edges = np.stack([mesh.faces, np.roll(mesh.faces, -1, axis=1)], axis=-1)
        edges = edges[(side[edges[..., 0]] > 0) != (side[edges[..., 1]] > 0)]  # two of a face
        share = side[edges[:, :1]] / (side[edges[:, :1]] - side[edges[:, 1:]])
        first, second = self.project(mesh.vertices[edges.T])
        a, b = (first + share * (second - first)).reshape(-1, 2, 2).transpose(1, 0, 2)
        if not len(a):
            return np.empty((0, 2))
        z = np.linspace(a[:, 1].min() + 1e-6, a[:, 1].max() - 1e-6, _LEVELS)[:, None]
        along = (z - a[:, 1]) / np.where(a[:, 1] == b[:, 1], 1e-30, b[:, 1] - a[:, 1])
        x = np.where((along >= 0) & (along <= 1), a[:, 0] + along * (b[:, 0] - a[:, 0]), np.inf)
        back = np.column_stack([x.min(axis=1), z])
        return np.asarray(back[np.isfinite(back[:, 0])])


class Tilting(NamedTuple):
    """Pushes at H heights, each through the first T of `TILTS`.

    Attributes:
        tips: (H, T) The x of the tip's centre.
        normals: (H, T, 2) Into the part.
        contacts: (H, T, 2).
        stays: (H,) The tip is on the face, and moving ahead, throughout.
        clears: (H,) The rest of the tool touches nothing.
    """

    profile: Profile
    heights: Array
    tips: Array
    normals: Array
    contacts: Array
    stays: NDArray[np.bool_]
    clears: NDArray[np.bool_]

    def loads(self, shifts: ArrayLike, rubbing: float) -> tuple[Array, Array]:
        """(S, H) each: the table friction that holds the pivot, and the push over the weight.

        Args:
            shifts: (S,) How far the centre of mass lies ahead of where it is thought to.
            rubbing: The pusher's friction.
        """
        count, shifts = self.tips.shape[1], np.atleast_1d(shifts)
        pivots = self.profile.pivots[:count]
        coms = self.profile.tilted(self.profile.com + np.outer(shifts, (1, 0)), count)[..., 0]
        restoring = np.maximum(pivots - coms.T, 0.0)[:, None]
        lever = self.contacts - np.outer(pivots, (1, 0))
        up = rotate(self.normals, np.pi / 2)
        # Per radian, the face moves square to the lever, and the tip keeps up along the normal.
        face = rotate(lever, -np.pi / 2)
        pace = np.sum(face * self.normals, axis=-1) / np.maximum(self.normals[..., 0], 1e-9)
        slip = pace * up[..., 0] - np.sum(face * up, axis=-1)
        force = self.normals + rubbing * np.sign(slip)[..., None] * up
        arm = np.sum(force * face, axis=-1)
        size = restoring / np.maximum(arm, 1e-12)
        grip = size * np.abs(force[..., 0]) / np.maximum(1 - size * force[..., 1], 1e-12)
        grip = np.where((arm > 0) | (restoring == 0), grip, np.inf)
        return grip.max(axis=-1), (size * np.hypot(1, rubbing)).max(axis=-1)


def tilt(profile: Profile, back: Array, pusher: Pusher, heights: Array, until: float) -> Tilting:
    """Follow the tip on the face `back` (L, 2), from upright to the tilt `until`."""
    count, radius = int(np.searchsorted(TILTS, until)) + 1, pusher.radius
    face = shapely.simplify(shapely.linestrings(back), 1e-4)
    track = profile.tilted(shapely.get_coordinates(face.buffer(radius, quad_segs=4)), count)
    start, step = track[:, :-1], np.diff(track, axis=1)
    rise = np.where(step[..., 1] == 0, 1e-30, step[..., 1])
    along = (heights[:, None, None] - start[..., 1]) / rise
    meets = np.where((along >= 0) & (along <= 1), start[..., 0] + along * step[..., 0], np.inf)
    found = np.isfinite(tips := meets.min(axis=-1))
    tips = np.where(found, tips, 0.0)
    normals = rotate(step[np.arange(count), meets.argmin(axis=-1)], np.pi / 2)
    normals *= np.where(normals[..., :1] < 0, -1, 1) / np.linalg.norm(normals, axis=-1)[..., None]
    contacts = np.stack(np.broadcast_arrays(tips, heights[:, None]), axis=-1) + radius * normals

    origin = profile.tilted(np.zeros((1, 2)), count)[:, 0]
    level = rotate(contacts - origin, TILTS[:count])[..., 1]
    on_face = found & (level < back[-1, 1] - _RIM + 1e-6) & (level > back[0, 1] + _RIM)
    stays = on_face.all(axis=1) & (np.diff(tips, axis=1) > 0).all(axis=1)

    x, z = np.moveaxis(profile.tilted(back, count), -1, 0)
    clears = np.ones(len(heights), dtype=bool)
    wider = [(above - MISFIT, wide + MISFIT) for above, wide in pusher.body if wide > radius]
    for above, wide in [(radius, radius - 2e-4), *wider]:
        hit = (z > heights[:, None, None] + above) & (x < tips[..., None] + wide)
        clears &= ~hit.any(axis=(1, 2))
    return Tilting(profile, heights, tips, normals, contacts, stays, clears)


def heights_for(part: Object, pusher: Pusher) -> Array:
    """The contact heights that are worth trying, from the highest down."""
    low, high = max(pusher.lowest_contact, 0.3 * part.top), part.top - _RIM
    return high - (high - low) * np.linspace(0, 1, 24 * (high >= low)) ** 1.5
