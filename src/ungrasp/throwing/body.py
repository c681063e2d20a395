"""The body that is thrown, and the grip that lets it go."""

from dataclasses import dataclass, field, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.throwing.checks import batch_shape, increasing, number, within
from ungrasp.throwing.hand import LONGEST
from ungrasp.world import limits
from ungrasp.world.arrays import Array, finite, frozen
from ungrasp.world.errors import BadValue, InvalidInput

_REACH = limits.OBJECT_SIZE[1]
_SLIGHT = 1e-7
"""A friction or a patch radius of zero is taken as this, which the laws can divide by."""
_NOTHING = 1e-9
"""A force under this share of the greatest is none, so that an exponential decay ends."""


class Value:
    """A frozen dataclass whose own `__init__` checks its fields."""

    def _keep(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(
                self, name, frozen(value) if isinstance(value, np.ndarray) else value
            )

    def replace(self, **changes: Any) -> Self:
        """A copy with some arguments changed, checked afresh."""
        kept = {f.name: getattr(self, f.name) for f in fields(self) if f.init}  # type: ignore[arg-type]
        if unknown := changes.keys() - kept.keys():
            raise InvalidInput(f"{min(unknown)} is not one of {', '.join(kept)}")
        return type(self)(**(kept | changes))


@dataclass(frozen=True, eq=False, init=False)
class Body(Value):
    """A rigid body in the hand. All but `outline` may be batches.

    Attributes:
        mass: In kg.
        inertia: About the centre of mass, in kg m².
        com: (..., 2) from the centre of the pads to the centre of mass, in the hand's frame.
        outline: (V, 2) the body seen along the pinch, likewise from the centre of the pads.
        drag: ρ C A / 2, in kg/m: the air's force over the square of the speed. It acts in flight.
    """

    mass: Array
    inertia: Array
    com: Array
    outline: Array | None
    drag: Array
    shape: tuple[int, ...] = field(init=False, repr=False)

    def __init__(
        self,
        mass: ArrayLike,
        inertia: ArrayLike,
        com: ArrayLike = (0.0, 0.0),
        *,
        outline: ArrayLike | None = None,
        drag: ArrayLike = 0.0,
    ) -> None:
        mass = within("mass", mass, 1e-5, 1e3, "kg")
        inertia = within("inertia", inertia, 1e-14, 1e4, "kg m²")
        com = within("com", finite("com", com, (2,)), -_REACH, _REACH, "m")
        drag = within("drag", drag, 0.0, 100.0, "kg/m")
        shape = batch_shape(
            mass=mass.shape, inertia=inertia.shape, com=com.shape[:-1], drag=drag.shape
        )
        within(
            "the radius of gyration, √(inertia / mass),", np.sqrt(inertia / mass), 1e-4, _REACH, "m"
        )
        within("drag / mass", drag / mass, 0.0, 50.0, "1/m")
        outline = None if outline is None else _ring(outline)
        self._keep(mass=mass, inertia=inertia, com=com, outline=outline, drag=drag, shape=shape)

    @classmethod
    def bar(
        cls, mass: float, length: float, *, thickness: float = 0.02, offset: float = 0.0
    ) -> "Body":
        """A uniform bar along the hand's x axis, with its middle `offset` ahead of the pads."""
        x = number("length", length, 1e-3, _REACH, "m") / 2
        z = number("thickness", thickness, 1e-4, _REACH, "m") / 2
        offset = number("offset", offset, -0.999 * x, 0.999 * x, "m")
        return cls.from_outline(np.add([(-x, -z), (x, -z), (x, z), (-x, z)], (offset, 0)), mass)

    @classmethod
    def from_outline(cls, outline: ArrayLike, mass: ArrayLike) -> "Body":
        """A plate of even thickness and density."""
        a = _ring(outline)
        b = np.roll(a, -1, axis=0)
        areas = a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]
        com = areas @ (a + b) / (3 * areas.sum())
        gyration = areas @ (a * a + a * b + b * b).sum(axis=1) / (6 * areas.sum()) - com @ com
        return cls(mass, finite("mass", mass) * gyration, com, outline=a)


def _ring(outline: ArrayLike) -> Array:
    import shapely

    ring = within("outline", finite("outline", outline, (2,)), -_REACH, _REACH, "m")
    if ring.ndim != 2 or not 3 <= len(ring) <= limits.VERTICES:
        raise InvalidInput(f"outline has shape {ring.shape}: give 3 to {limits.VERTICES:,} points")
    polygon = shapely.Polygon(ring)
    if not polygon.is_valid:
        raise BadValue("outline", ring, "must enclose an area, and not cross itself")
    if not shapely.contains_xy(polygon, 0.0, 0.0):
        raise BadValue("outline", ring, "must surround (0, 0), which is the centre of the pads")
    return np.ascontiguousarray(ring)


@dataclass(frozen=True, eq=False, init=False)
class Grip(Value):
    """Pads that press on both sides of the body. `friction` and `patch_radius` may be batches.

    Attributes:
        friction: Of a pad on the body.
        patch_radius: Of a pad's contact, in metres.
        times: (G,) increasing, in seconds.
        forces: (G,) the normal force on each pad, in newtons, with straight lines between.
        pads: How many pads rub.
        pressure_factor: The greatest friction moment over that force times the radius: 2/3 for
            even pressure, and 0.59 for Hertz's.
    """

    friction: Array
    patch_radius: Array
    times: Array
    forces: Array
    pads: int
    pressure_factor: float
    shape: tuple[int, ...] = field(init=False, repr=False)
    lever: Array = field(init=False, repr=False)
    """c r: the greatest friction moment over the greatest friction force."""
    fade: tuple[Array, Array] = field(init=False, repr=False)
    """The times from the first, and the force of all the pads, until it is gone for good."""

    def __init__(
        self,
        friction: ArrayLike,
        patch_radius: ArrayLike,
        *,
        times: ArrayLike,
        forces: ArrayLike,
        pads: int = 2,
        pressure_factor: float = 0.6,
    ) -> None:
        friction = np.asarray(np.maximum(within("friction", friction, 0.0, 10.0), _SLIGHT))
        radius = np.asarray(np.maximum(within("patch_radius", patch_radius, 0, 0.25, "m"), _SLIGHT))
        times = increasing("the grip's times", times, LONGEST)
        forces = within("forces", forces, 0.0, 1e5, "N")
        if forces.shape != times.shape:
            raise InvalidInput(
                f"forces has shape {forces.shape}: give one for each of {len(times)} times"
            )
        if not number("pads", pads, 1, 16).is_integer():
            raise BadValue("pads", pads, "must be a whole number")
        factor = number("pressure_factor", pressure_factor, 0.01, 1.0)
        presses = forces > _NOTHING * forces.max()
        pads, count = int(pads), int(presses.nonzero()[0].max(initial=0)) + 2
        self._keep(
            friction=friction,
            patch_radius=radius,
            times=times,
            forces=forces,
            pads=pads,
            pressure_factor=factor,
            lever=np.asarray(factor * radius),
            shape=batch_shape(friction=friction.shape, patch_radius=radius.shape),
            fade=(frozen(times[:count] - times[0]), frozen((forces * presses)[:count] * pads)),
        )
