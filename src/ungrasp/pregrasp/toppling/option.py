"""One topple of a part that stands somewhere: its strokes, and what is expected of it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import shapely

from ungrasp.laws import GRAVITY
from ungrasp.pregrasp.toppling import aiming
from ungrasp.pregrasp.toppling.faces import Rest
from ungrasp.pregrasp.toppling.falls import Fall
from ungrasp.pregrasp.toppling.lying import matrix_of, pose_of
from ungrasp.pushing.control.admission import travel_height
from ungrasp.pushing.control.noise import Noise
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape
from ungrasp.world.stroke import Stroke

_SPEED = 0.05
"""m/s. Any faster, the first touch may knock the pivot loose."""
_FOLLOW = 0.3
"""The share by which the stroke outruns balance, for a pivot that slips or a low mass."""


@dataclass(frozen=True, eq=False)
class Option:
    """A topple that can be carried out. Poses and shapes are in the table's frame.

    Attributes:
        start: The standing part's pose.
        stroke: Lowers the tip behind the part, and takes that past balance.
        region: The polygon that the part may cover on its way down.
        sure: Whether the pivot holds wherever the centre of mass is. If not, the part may slide,
            and `topple` then pushes it another way.
    """

    start: Array
    stroke: Stroke
    region: shapely.Geometry = field(repr=False)
    sure: bool
    fall: Fall = field(repr=False)

    @property
    def direction(self) -> float:
        """Of the fall, in the object's frame. Give it to `topple` to ask for this option."""
        return self.fall.direction

    @property
    def facing(self) -> Array:
        """The pose whose origin is the standing part's centroid, and whose x is along the push."""
        centre = to_table(self.start, self.fall.part.shape.centroid)
        return np.append(centre, self.start[2] + self.direction)

    @property
    def roll(self) -> shapely.Geometry:
        """The polygon that a round part may roll over, if nothing stops it. Else it is empty."""
        return self.fall.roll.covered.placed(self.facing) if self.fall.roll else shapely.Polygon()

    @property
    def retreat(self) -> Stroke:
        """Takes the tip back to its start; slowly, from a part that may reel before it falls."""
        speed = self.stroke.speed / (2 if any(self.fall.veer) else 1)
        return replace(self.stroke, path=self.stroke.path[::-1], speed=speed, lift=False)

    @property
    def angle(self) -> float:
        """The tilt, in radians, at which the part balances."""
        return float(self.fall.profile.balance()[0])

    @property
    def energy(self) -> float:
        """The work, in joules, that brings it to balance."""
        return float(self.fall.part.mass * GRAVITY * self.fall.profile.balance()[1])

    @property
    def impact_energy(self) -> float:
        """The joules with which it lands."""
        drop = self.fall.part.centre_of_mass[2] - self.object.centre_of_mass[2]
        return float(self.energy + self.fall.part.mass * GRAVITY * drop)

    @property
    def friction_needed(self) -> float:
        """The table friction that holds the pivot, with the centre of mass at its worst."""
        return float(self.fall.grips[0])

    @property
    def rests(self) -> tuple[Rest, ...]:
        """The faces that may end up on top, the likeliest first."""
        return self.fall.rests

    @property
    def object(self) -> Object:
        """The part as it is likeliest to lie: an upright object with a new outline and frame."""
        return self.fall.landing[0].object

    @property
    def pose(self) -> Array:
        """Where `object` is likely to be."""
        return pose_of(matrix_of(self.start) @ matrix_of(self.fall.landing[1]))

    def as_dict(self) -> dict[str, Any]:
        figures = ("direction", "angle", "energy", "impact_energy", "friction_needed", "sure")
        rests = [
            {"name": each.name, "up": None if each.up is None else each.up.tolist()}
            | {"chance": each.chance}
            for each in self.rests
        ]
        return {key: getattr(self, key) for key in figures} | {
            "start": self.start.tolist(),
            "stroke": self.stroke.as_dict(),
            "region": Shape(self.region).rings[0].tolist(),
            "roll": None if self.roll.is_empty else Shape(self.roll).rings[0].tolist(),
            "rests": rests,
            "pose": self.pose.tolist(),
        }


def option_for(scene: Scene, fall: Fall, pose: Array, further: float = 0.0) -> Option:
    """The fall of a part at `pose`. Its stroke outruns balance by the share `further` more."""
    part, pusher = fall.part, scene.pusher
    kept = scene.memo.setdefault(Option, {})
    if fall not in kept:
        gap = Noise(scene, part, scene.task.tolerance).standoff
        outside = aiming.track_of(part.footprint, pusher.radius + gap)
        kept[fall] = gap, float(aiming.meet(outside, fall.direction, np.array(fall.aside))[0])
    gap, start = kept[fall]
    end = fall.past + gap + (_FOLLOW + further) * (fall.past - fall.touch)
    if np.ptp(fall.profile.hull[:, 0]) > fall.height - pusher.radius - gap:
        # The tip would not pass over the part once it lies, so it stops short of the pivot.
        end = max(min(end, fall.profile.pivots[0] - pusher.radius - gap), fall.past + gap / 2)
    stroke = Stroke(
        path=to_table(pose, fall.point(np.array([start, end]))),
        height=fall.height,
        speed=min(pusher.max_speed, _SPEED),
        max_force=pusher.force_limit(fall.force),
        lift=True,
        travel_height=travel_height(scene),
    )
    sure = bool(fall.grips[0] <= scene.table_friction(part).low)
    return Option(np.array(pose), stroke, fall.sweep.covered.placed(pose), sure, fall)
