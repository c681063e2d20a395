"""A way to pick an object up."""

from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

GraspKind: TypeAlias = Literal["pinch", "overhang", "suction"]


@dataclass(frozen=True)
class Grasp:
    """Where to take hold of an object, in the table's frame.

    Attributes:
        object: Its name.
        centre: (x, y) midway between the fingers, or of the cup.
        angle: For a pinch, the line along which the fingers close. For an overhang, the level
            direction in which the gripper comes in, to close on the top and the underside.
        width: Of the object between the fingers; for suction, of the cup.
        kind: "pinch" from above, "overhang" at the table's edge, or "suction".
        margin: Metres of room to spare, beyond what the camera's noise asks for.
    """

    object: str
    centre: tuple[float, float]
    angle: float
    width: float
    kind: GraspKind = "pinch"
    margin: float = 0.0

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)
