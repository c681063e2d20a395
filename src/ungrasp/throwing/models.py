"""The five release models, and their constants."""

from dataclasses import dataclass
from typing import ClassVar

from ungrasp.kernels.release import layout
from ungrasp.throwing.checks import number
from ungrasp.world.errors import BadValue


@dataclass(frozen=True)
class Model:
    """How the kernel runs a model: see `kernels.release.layout.Problem`."""

    name: ClassVar[str] = "limit-surface"
    law: ClassVar[str] = "limit-surface"
    coupling: ClassVar[float] = 1.0
    size: ClassVar[int] = layout.BRISTLES

    @property
    def constants(self) -> tuple[float, ...]:
        return (0.0,) * 5

    @property
    def longest(self) -> float:
        return 0.0123 if self.coupling >= 0 else 0.00123

    @property
    def creep(self) -> float:
        """The slip, in m/s, up to which the body counts as stuck."""
        return 0.0


@dataclass(frozen=True)
class LimitSurface(Model):
    """Coulomb friction on an ellipsoidal limit surface, which neither chatters nor creeps."""


@dataclass(frozen=True)
class SlidingPivot(Model):
    """Separate limits on the friction's force and its moment: stick, pivot, then slide."""

    name = law = "sliding-pivot"
    coupling = 0.0


@dataclass(frozen=True)
class Smoothed(Model):
    """The limit surface, made viscous under a slip of `epsilon` m/s. It creeps."""

    epsilon: float = 1e-6
    name, coupling = "smoothed", -1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "epsilon", number("epsilon", self.epsilon, 1e-12, 1.0, "m/s"))

    @property
    def constants(self) -> tuple[float, ...]:
        return self.epsilon, 0.0, 0.0, 0.0, 0.0

    @property
    def creep(self) -> float:
        return self.epsilon


@dataclass(frozen=True)
class Explicit(Model):
    """The limit surface under Euler steps of `step` seconds. It exists to show the chatter."""

    step: float = 1e-4
    name = law = "explicit"
    coupling = -1.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "step", number("step", self.step, 1e-7, 1e-3, "s"))

    @property
    def longest(self) -> float:
        return self.step


@dataclass(frozen=True)
class LuGre(Model):
    """Reduced planar LuGre friction, for soft pads. The bristles start unbent.

    Attributes:
        stiffness: σ0, in 1/m.
        damping: σ1, in s/m.
        viscosity: σ2, in s/m.
        static_ratio: Static friction over the grip's own, which is the sliding friction.
        stribeck_speed: Over which the one gives way to the other, in m/s.
    """

    stiffness: float = 1e6
    damping: float = 800.0
    viscosity: float = 0.0
    static_ratio: float = 1.0
    stribeck_speed: float = 1e-3
    name = law = "lugre"
    coupling, size = -1.0, layout.STATE

    def __post_init__(self) -> None:
        for key, low, high in (
            ("stiffness", 10.0, 1e9),
            ("damping", 0.0, 1e5),
            ("viscosity", 0.0, 1e3),
            ("static_ratio", 1.0, 5.0),
            ("stribeck_speed", 1e-5, 1.0),
        ):
            object.__setattr__(self, key, number(key, getattr(self, key), low, high))

    @property
    def constants(self) -> tuple[float, ...]:
        return self.stiffness, self.damping, self.viscosity, self.static_ratio, self.stribeck_speed

    @property
    def creep(self) -> float:
        return self.stribeck_speed


MODELS = {each.name: each() for each in (LimitSurface, SlidingPivot, Smoothed, Explicit, LuGre)}
"""Each model by its name, with its default constants."""


def choose(model: str | Model) -> Model:
    if isinstance(model, Model):
        return model
    if not isinstance(model, str) or model not in MODELS:
        raise BadValue("model", model, f"must be one of {', '.join(MODELS)}")
    return MODELS[model]
