"""What is on the end of the arm."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import PlainValidator, model_validator

from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.section import Section
from ungrasp.world.values import Friction, Number, Range

_KEYS = {
    "tip": (),
    "blade": ("width", "thickness", "depth"),
    "fingers": ("spacing", "depth"),
    "hook": ("length", "depth"),
    "pad": ("friction", "max_press"),
    "suction": ("friction", "max_press", "max_suction"),
}
_SYNONYMS = {"round": "tip", "fence": "blade", "fingertips": "fingers", "cup": "suction"}


def _kind(value: object) -> str:
    kind = str(value).strip().lower()
    if (kind := _SYNONYMS.get(kind, kind)) not in _KEYS:
        raise InvalidInput(f"must be one of {', '.join(_KEYS)}")
    return kind


_Length = Annotated[float, PlainValidator(Number("m", 2e-4, 5))]
_Force = Annotated[float, PlainValidator(Number("N", 1e-3, 1e5))]


class Tool(Section):
    """A kind of tool, with its dimensions and limits. A bare name stands for the defaults.

    Its frame is centred on the path, and its angle is the way that its x axis faces. The round
    ones, and each fingertip, have the pusher's `radius`.

    Attributes:
        kind: "tip", "blade", "fingers", "hook", "pad" or "suction".
        width: Of a blade, along y.
        thickness: Of a blade, along x.
        spacing: Between two fingertips' centres, along y.
        length: Of a hook's arm, which runs from the top of its pin along x, to the wrist.
        depth: How far a blade, a finger or a hook's pin rises above the contact.
        friction: Of the underside of a pad or a cup, on an object's top.
        max_press: The most that a pad or a cup can press down, in newtons.
        max_suction: The most that a cup can pull, in newtons. By default, 60 kPa over its area.
    """

    kind: Annotated[str, PlainValidator(_kind)] = "tip"
    width: _Length = 0.1
    thickness: _Length = 0.004
    spacing: _Length = 0.04
    length: _Length = 0.04
    depth: _Length = 0.05
    friction: Friction = Range(0.8, 0.8)
    max_press: _Force = 20.0
    max_suction: _Force | None = None

    @property
    def is_round(self) -> bool:
        """Whether it meets the side of an object just as a round tip does."""
        return self.kind not in ("blade", "fingers")

    @property
    def holds(self) -> bool:
        """Whether it can drag an object by its top."""
        return self.kind in ("pad", "suction")

    @model_validator(mode="before")
    @classmethod
    def _bare_kind(cls, values: Any) -> Any:
        if isinstance(values, Mapping | Tool):
            return values
        return {"kind": _kind(values)}

    @model_validator(mode="after")
    def _check(self) -> Self:
        keys = _KEYS[self.kind]
        unused = self.model_fields_set - {"kind", *keys}
        for key in sorted(k for k in unused if getattr(self, k) != Tool.model_fields[k].default):
            takes = ", ".join(keys) or "no other key: its size is pusher.radius"
            raise BadValue(
                key, getattr(self, key), f"is not for kind {self.kind!r}, which takes {takes}"
            )
        return self
