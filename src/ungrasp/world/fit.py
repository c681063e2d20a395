"""What `calibrate` has learnt about one object, under one pusher, on one table."""

import math
from functools import cached_property
from typing import Annotated, NamedTuple, Self

import numpy as np
import shapely
from pydantic import Field, model_validator

from ungrasp.laws import GRAVITY
from ungrasp.world.arrays import Array, frozen
from ungrasp.world.cell import Pusher, Table
from ungrasp.world.correction import Correction, Positive, Real
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.section import Section
from ungrasp.world.values import Friction, Name, Range

PARAMETERS = (
    *("centre_x", "centre_y", "length", "friction", "radius"),
    *("offset_x", "offset_y", "outline_x", "outline_y", "outline_turn"),
)
"""The order of `Physics.vector`."""
_LOGARITHMS = [2, 3]
_NINETY = 1.645
_SAME = 1e-5
"""Metres. Outlines and radii that differ by no more than this are the same."""
_Near = Annotated[float, Field(ge=-10, le=10)]
_Spread = Annotated[float, Field(ge=0, le=10)]


class Physics(Section):
    """The ellipsoidal model that explains the pushes best.

    Attributes:
        centre: Of friction, in the object's frame.
        length: The limit surface's c.
        friction, radius: The pusher's, in effect.
        offset: What to add to the robot's positions to have them in the camera's frame.
        outline: How far the true outline is shifted, and turned about its centroid.
    """

    centre: tuple[_Near, _Near]
    length: Annotated[float, Field(ge=1e-5, le=10)]
    friction: Annotated[float, Field(ge=1e-6, le=20)]
    radius: Annotated[float, Field(ge=1e-4, le=0.5)]
    offset: tuple[_Near, _Near]
    outline: tuple[_Near, _Near, _Near]

    @classmethod
    def of(cls, vector: Array) -> "Physics":
        x, y, length, friction, radius, *rest = vector.tolist()
        sizes = {"length": math.exp(length), "friction": math.exp(friction), "radius": radius}
        return cls(centre=(x, y), **sizes, offset=tuple(rest[:2]), outline=tuple(rest[2:]))

    @property
    def vector(self) -> Array:
        """(10,) in the order of `PARAMETERS`, with logarithms for the length and the friction."""
        logarithms = math.log(self.length), math.log(self.friction)
        return np.array([*self.centre, *logarithms, self.radius, *self.offset, *self.outline])


class Scatter(Section):
    """How far one push differs from the next: the scales of a Student's t of 4 degrees of freedom.

    Attributes:
        centre, length, friction: Of these three: over c, and in their logarithms.
        contact: Of the tip's place, in metres.
        shift, drift, spin, swing: Of the end, as shares of the part's motion: any way, sideways,
            turning about its centre, and turning about a point that is c behind that.
        position, angle: Of the camera.
        elsewhere: Multiplies all but the last two, away from where the pushes were logged.
    """

    centre: _Spread
    length: _Spread
    friction: _Spread
    contact: _Spread
    shift: _Spread
    drift: _Spread
    spin: _Spread
    swing: _Spread
    position: _Spread
    angle: _Spread
    elsewhere: Annotated[float, Field(ge=1, le=100)] = 1.0


class _Measured(Range):
    """A range whose likeliest value is known."""

    likeliest: float

    @property
    def middle(self) -> float:
        return self.likeliest


class Load(Section):
    """μ m g in newtons, from logged forces, and the ends of its 90% interval."""

    force: Positive
    low: Positive
    high: Positive

    def friction(self, stated: Range, mass: float) -> Range:
        weight = mass * GRAVITY
        both = _Measured(min(stated.low, self.low / weight), max(stated.high, self.high / weight))
        both.likeliest = self.force / weight
        return both


class Errors(Section):
    """Mean metres and radians on pushes that were left out: with no fit, its physics, and all."""

    before: tuple[Real, Real]
    physics: tuple[Real, Real]
    after: tuple[Real, Real]


class Estimate(NamedTuple):
    """A parameter, and the ends of its 90% interval."""

    value: float
    low: float
    high: float


class Fit(Section):
    """One object's calibration. docs/calibrating.md describes it, and its file.

    Attributes:
        object, outline, height, pusher_radius, pusher_friction, frame, surface: What it was made
            for, as the scene gave them. The outline is the rings that the tip meets at that height.
        pushes: How many it was made from.
        covariance: Of `physics.vector`.
        undetermined: The parameters that are still mostly the scene's own values.
        errors: None if too few of the pushes differ to leave any out.
        distrusted: The rows that it cannot explain, and gave little weight.
    """

    object: Name
    pushes: Annotated[int, Field(ge=1)]
    physics: Physics
    load: Load | None = None
    undetermined: tuple[str, ...] = ()
    errors: Errors | None = None
    distrusted: tuple[str, ...] = ()
    scatter: Scatter
    frame: Name
    surface: Name | None = None
    pusher_radius: Positive
    pusher_friction: Friction
    height: Real
    outline: tuple[Annotated[tuple[tuple[Real, Real], ...], Field(min_length=3)], ...]
    covariance: tuple[tuple[Real, ...], ...]
    correction: Correction | None = None

    def __repr__(self) -> str:
        return f"<Fit of {self.object!r}, from {self.pushes:,} pushes>"

    __str__ = __repr__

    @cached_property
    def root(self) -> Array:
        """(4, 4) the Cholesky factor of the covariance of the centre, length and friction."""
        return frozen(np.linalg.cholesky(np.array(self.covariance)[:4, :4]))

    @property
    def parameters(self) -> dict[str, Estimate]:
        """Each physical parameter by name, in SI."""
        margins = _NINETY * np.sqrt(np.diag(self.covariance))
        values = self.physics.vector[:, None] + margins[:, None] * (0, -1, 1)
        values[_LOGARITHMS] = np.exp(values[_LOGARITHMS])
        return dict(zip(PARAMETERS, map(Estimate._make, values.tolist()), strict=True))

    def check(self, part: Object, pusher: Pusher, table: Table) -> None:
        """Refuse another outline, pusher or table than those that it was made for."""
        own, radius, friction = self.physics.friction, pusher.radius, pusher.friction
        if abs(radius - self.pusher_radius) > _SAME:
            other = f"a pusher of radius {self.pusher_radius:g} m, not {radius:g} m"
        elif friction != self.pusher_friction and not friction.low / 2 <= own <= friction.high * 2:
            other = f"a pusher with a friction of {own:.2f}, not {friction.middle:g}"
        elif not pusher.tool.is_round:
            other = f"a round tip, not the tool {pusher.tool.kind!r}"
        elif table.frame != self.frame:
            other = f"the frame {self.frame!r}, not {table.frame!r}"
        elif self.surface and table.surface not in (None, self.surface):
            other = f"the surface {self.surface!r}, not {table.surface!r}"
        elif not self._has_outline(part):
            other = f"another outline than that of {part.name!r}"
        else:
            return
        raise InvalidInput(f"was made for {other}. Calibrate again, or leave the fit out")

    def _has_outline(self, part: Object) -> bool:
        if part.solid and not 0 <= self.height <= part.top:
            return False
        rings = part.section(self.height).rings
        ours, theirs = (
            shapely.multilinestrings([shapely.linearrings(ring) for ring in each])
            for each in (self.outline, rings)
        )
        return bool(shapely.equals_exact(ours, theirs, _SAME)) or all(
            a.buffer(2 * _SAME).covers(b) for a, b in ((ours, theirs), (theirs, ours))
        )

    @model_validator(mode="after")
    def _check(self) -> Self:
        size = len(PARAMETERS)
        square = [len(row) for row in self.covariance] == [size] * size
        try:
            if square and np.linalg.cholesky(self.covariance).max() < 10:
                return self
        except np.linalg.LinAlgError:
            pass
        raise BadValue("covariance", None, f"must be a positive definite {size} by {size} matrix")
