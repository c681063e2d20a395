"""The poses of a scene's objects in each new view, or the reason that there is none."""

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from ungrasp.perception.clusters import clusters
from ungrasp.perception.deciding import Unsure, decide, objection, shift
from ungrasp.perception.registration import Match, guesses, match
from ungrasp.perception.survey import Survey
from ungrasp.perception.template import BAND, Template
from ungrasp.perception.view import View, require_view
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import BadValue
from ungrasp.world.poses import wrap
from ungrasp.world.robot import Reading
from ungrasp.world.scene import Scene, require_scene

_STILL, _FOLLOWED, _SOON = 0.005, 0.025, 0.25
"""A part within the first of these metres of its last pose has not moved. Nor, within the second,
has it changed places with a look-alike, if it was seen less than the third's seconds ago."""
_STRANGERS = 0.32
"""The share of its outline that a part which has moved may touch unknown things with. With more,
it could be a corner of something larger."""
_SPLIT = 0.05
"""Metres. The widest gap that the arm may cut in a part's image."""


@dataclass
class _Track:
    template: Template
    pose: Array | None
    time: float = -math.inf
    flat: bool = True


class Tracker:
    """Finds known outlines in views. It gives no pose rather than one that it is unsure of.

    Args:
        scene: An object's `pose`, if it has one, is where to look first.
        names: The objects to follow; by default, all.

    Attributes:
        declined: For each object that the last view did not place, the reason.
    """

    def __init__(self, scene: Scene, names: Collection[str] | None = None) -> None:
        require_scene(scene)
        names = [names] if isinstance(names, str) else names
        if not (
            names is None
            or (isinstance(names, Collection) and all(isinstance(each, str) for each in names))
        ):
            raise BadValue("names", names, "must be a list of the objects' names")
        self._frame, self._tracks = scene.table.frame, dict[str, _Track]()
        for part in scene.objects if names is None else map(scene.object, names):
            template = Template(part)
            pose = None if part.pose is None else template.centred(np.array(part.pose))
            self._tracks[part.name] = _Track(template, pose)
        self.declined: dict[str, str] = {}

    def locate(self, view: View, *, time: float | None = None) -> dict[str, Reading]:
        """What `Robot.observe` should return. An object that is `declined` is left out.

        Args:
            time: Of the capture, on the robot's clock.
        """
        require_view(view)
        if time is not None and finite("time", time).ndim:
            raise BadValue("time", time, "must be one number of seconds")
        now = math.nan if time is None else float(time)
        placed: dict[str, Array] = {}
        self.declined = {}
        for name, track in self._tracks.items():
            reach = _FOLLOWED if 0 <= now - track.time <= _SOON else _STILL
            if (pose := _follow(view, track, reach)) is not None:
                placed[name] = pose
        lost = [name for name in self._tracks if name not in placed]
        taken = [self._tracks[name].template.shape.placed(at) for name, at in placed.items()]
        for name in lost:
            try:
                placed[name] = _search(view, self._tracks[name], taken)
            except Unsure as reason:
                self.declined[name] = str(reason)
        for name, other in list(self._clashes(placed)):
            self.declined[name] = f"it fits in the same place as {other!r}"
        readings = {}
        for name, track in self._tracks.items():
            if name not in self.declined:
                track.pose, track.time = _nearest_turn(track, placed[name]), now
                pose = track.template.own(track.pose)
                readings[name] = Reading(pose, time=time, frame=self._frame)
        return readings

    def _clashes(self, placed: dict[str, Array]) -> Iterator[tuple[str, str]]:
        shapes = {name: self._tracks[name].template.shape.placed(at) for name, at in placed.items()}
        for name, shape in shapes.items():
            for other, theirs in shapes.items():
                if other != name and (shape & theirs).area > 0.2 * min(shape.area, theirs.area):
                    yield name, other


def _follow(view: View, track: _Track, reach: float) -> Array | None:
    """The pose, if it is within `reach` of the last, and no look-alike turn fits better."""
    template, last = track.template, track.pose
    if last is None or _too_low(view, template):
        return None
    room = template.radius + reach + BAND
    survey = Survey(view, last[:2] - room, last[:2] + room, template.part.top, track.flat)
    starts = last + np.outer(np.append(0, template.twins), (0, 0, 1))
    matches = match(template, survey, starts, reach)
    if not matches or shift(template, matches[0].pose, last) > reach:
        return None
    try:
        best = decide(template, matches, last, reach)
    except Unsure:
        return None
    return best.pose if best is matches[0] else None


def _search(view: View, track: _Track, taken: list[shapely.Geometry]) -> Array:
    """Anywhere, and at any angle, but where another object is."""
    template = track.template
    if trouble := _too_low(view, template):
        raise Unsure(trouble)
    reasons: list[Unsure] = []
    for flat in (True,) if view.height else (track.flat, not track.flat):
        matches = [
            each
            for each in _everywhere(view, template, flat)
            if all(
                (template.shape.placed(each.pose) & other).area < 0.2 * template.shape.area
                for other in taken
            )
        ]
        try:
            best = decide(template, matches, track.pose, _STILL)
            if (share := _buried_in_strangers(template, best, taken)) > _STRANGERS:
                raise Unsure(f"{share:.0%} of its outline would touch something unknown")
            if not flat and _is_level(view, template, best):
                raise Unsure(str(reasons[0]) if reasons else "its top has changed")
        except Unsure as reason:
            if any(not objection(template, each) for each in matches):
                raise  # it is there, and in doubt
            reasons.append(reason)
        else:
            track.flat = flat
            return best.pose
    raise reasons[0]


def _everywhere(view: View, template: Template, flat: bool) -> Iterator[Match]:
    top = template.part.top
    slab = view.slab(top)
    for rays in clusters(view, top - slab if flat else view.lowest, top + slab, _SPLIT):
        places = view.at(rays, view.z[rays])
        low, high = places.min(axis=1), places.max(axis=1)
        if np.prod(high - low) < 0.4 * template.shape.area or view.z[rays].max() < top - slab:
            continue
        room = 0.7 * template.radius + BAND
        survey = Survey(view, low - room, high + room, top, flat)
        starts = guesses(template, survey, low - BAND, high + BAND)
        yield from match(template, survey, starts, 0.15 * template.radius)


def _buried_in_strangers(template: Template, found: Match, taken: list[shapely.Geometry]) -> float:
    rim = template.shape.placed(found.pose).boundary
    known = shapely.union_all(taken).buffer(3 * found.cell)
    return float(found.buried - (rim & known).length / rim.length)


def _is_level(view: View, template: Template, found: Match) -> bool:
    """Whether the top there is flat after all, so that only the sharper look may place it."""
    inner = template.shape.placed(found.pose).buffer(-3 * found.cell - 3 * view.noise)
    rays = np.flatnonzero((view.z > view.lowest) & (view.z < np.inf))
    z = view.z[rays][shapely.contains_xy(inner, *view.at(rays, view.z[rays]))]
    top = template.part.top
    z = z[z < top + view.slab(top)]
    share = np.mean(z > top - view.slab(top)) if len(z) else 1.0
    return not 0.02 < share < 0.97


def _too_low(view: View, template: Template) -> str:
    top = template.part.top
    if view.height and abs(view.height - top) > 0.1 * top:
        return f"the mask is of a part {view.height * 1000:g} mm high, and this is {top * 1000:g}"
    if top < 1.2 * view.lowest:
        return f"it is too low for depths with {view.noise * 1000:.1f} mm of noise. Use a mask"
    return "it is as high as the camera" if top > 0.9 * view.eye[2] else ""


def _nearest_turn(track: _Track, pose: Array) -> Array:
    """Of the angles that are the same for this part, the one nearest to the last."""
    last = 0.0 if track.pose is None else track.pose[2]
    turn = 0.0 if track.template.part.is_round else wrap(pose[2] - last, track.template.period)
    return np.append(pose[:2], last + turn)
