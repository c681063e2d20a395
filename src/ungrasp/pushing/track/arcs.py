"""Arrays of circular arcs, of which straight segments are the case with no turn."""

from typing import Any, NamedTuple

import numpy as np

from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross, rotate, wrap


def dot(a: Array, b: Array) -> Array:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def norm(a: Array) -> Array:
    return np.hypot(a[..., 0], a[..., 1])


class Arcs(NamedTuple):
    """Arcs with the part on their right.

    Attributes:
        start: (N, 2).
        end: (N, 2).
        turn: (N,) radians, positive where the arc bends towards the part, which is convex there.
    """

    start: Array
    end: Array
    turn: Array

    @classmethod
    def join(cls, parts: "list[Arcs]") -> "Arcs":
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    @classmethod
    def through(cls, start: Array, middle: Array, end: Array) -> "Arcs":
        first, second = middle - start, end - middle
        return cls(start, end, -2 * np.arctan2(cross(first, second), dot(first, second)))

    def take(self, which: Any) -> "Arcs":
        return Arcs(self.start[which], self.end[which], self.turn[which])

    @property
    def chord(self) -> Array:
        return self.end - self.start

    @property
    def length(self) -> Array:
        return norm(self.chord) / np.sinc(self.turn / (2 * np.pi))

    @property
    def curvature(self) -> Array:
        return self.turn / self.length

    @property
    def normal(self) -> Array:
        """At the middle, into the part."""
        chord = self.chord
        return chord[:, ::-1] * (1, -1) / norm(chord)[:, None]

    @property
    def middle(self) -> Array:
        bulge = self.chord[:, ::-1] * (-1, 1) * np.tan(self.turn / 4)[:, None]
        return (self.start + self.end + bulge) / 2

    @property
    def kink(self) -> Array:
        """For a closed loop, the turn away from the part at each arc's start."""
        chord, before = self.chord, np.roll(self.chord, 1, axis=0)
        between = np.arctan2(cross(before, chord), dot(before, chord))
        kink = between + (self.turn + np.roll(self.turn, 1)) / 2
        return wrap(kink - 1.0) + 1.0  # a cusp is a notch, whichever way it rounds

    def normal_at(self, points: Array) -> Array:
        """At a point of each arc, into the part."""
        return self.normal - self.curvature[:, None] * (points - self.middle)

    def point(self, share: Array) -> Array:
        """The point at that share of each arc's length."""
        scale = share * np.sinc(share * self.turn / (2 * np.pi)) / np.sinc(self.turn / (2 * np.pi))
        return self.start + rotate(self.chord, (1 - share) * self.turn / 2) * scale[:, None]

    def share(self, points: Array) -> Array:
        """The inverse of `point`, for a point of each arc's whole circle or line."""
        offset, normal = points - self.middle, self.normal
        along, curvature = cross(normal, offset), self.curvature
        angle = np.arctan2(curvature * along, 1 - curvature * dot(normal, offset))
        return 0.5 + np.divide(angle, self.turn, out=along / self.length, where=self.turn != 0)

    def gap(self, points: Array) -> Array:
        """Distance of a nearby point from each arc's whole circle or line, positive outside."""
        offset = points - self.middle
        return self.curvature * dot(offset, offset) / 2 - dot(self.normal, offset)

    def between(self, first: Array, last: Array) -> "Arcs":
        """Each arc's part between two shares."""
        return Arcs(self.point(first), self.point(last), self.turn * (last - first))

    def hull(self) -> Array:
        """(N, 3, 2): a triangle that holds each arc, if it turns by less than half a circle."""
        bulge = norm(self.chord) * np.tan(self.turn / 2) / 2
        apex = (self.start + self.end) / 2 - self.normal * bulge[:, None]
        return np.stack([self.start, apex, self.end], axis=1)

    def quartered(self) -> "Arcs":
        """With each arc cut into equal parts of at most about a quarter turn."""
        counts = np.maximum(np.ceil(np.abs(self.turn) / 1.6), 1).astype(int)
        source = np.repeat(np.arange(len(counts)), counts)
        part = np.arange(len(source)) - (np.cumsum(counts) - counts)[source]
        return self.take(source).between(part / counts[source], (part + 1) / counts[source])
