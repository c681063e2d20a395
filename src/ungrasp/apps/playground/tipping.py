"""The Tip view: one force on one part, from the side."""

from typing import Annotated, Any

import numpy as np
from pydantic import PlainValidator

from ungrasp.apps.playground.shelf import Angle, Kind, Shelf, with_centre
from ungrasp.mechanics.checking import check
from ungrasp.views.sketches.plain import Sketch
from ungrasp.views.sketches.side import sketch_side
from ungrasp.world.poses import heading
from ungrasp.world.section import Section
from ungrasp.world.values import Friction, Height, Number

_Length = Annotated[float, PlainValidator(Number("m", -3, 3))]


class Question(Section):
    """The centre of mass is `com_ahead` of the part's own, along the push."""

    kind: Kind
    height: _Length
    pitch: Angle = 0.0
    direction: Angle = 0.0
    friction: Friction
    grip: Friction
    com_ahead: _Length = 0.0
    com_height: Height


class TipView:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf

    def answer(self, keys: dict[str, Any]) -> Sketch:
        asked = Question(**keys)
        part = self._shelf.part(asked.kind)
        centre = part.centre_of_mass[:2] + asked.com_ahead * heading(asked.direction)
        part = with_centre(part, np.append(centre, asked.com_height))
        scene = self._shelf.alone(part, asked.friction, pusher_friction=asked.grip)
        found = check(scene, direction=asked.direction, height=asked.height, pitch=asked.pitch)
        return sketch_side(found) | {"com_ahead": asked.com_ahead}
