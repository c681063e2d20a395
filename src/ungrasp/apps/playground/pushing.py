"""The Push view: one part, one round tip, and what that tip is about to do."""

from functools import lru_cache
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import PlainValidator

import ungrasp
from ungrasp.apps.playground.rim import Rim
from ungrasp.apps.playground.shelf import Angle, Kind, Shelf, with_centre
from ungrasp.mechanics import friction_length, push_force
from ungrasp.views.sketches.contact import sketch_contact
from ungrasp.views.sketches.plain import Sketch, sketch_part
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading, rotate, to_object, to_table, wrap
from ungrasp.world.scene import Scene
from ungrasp.world.section import Section
from ungrasp.world.values import Flag, Friction, Number, Point, coordinate, row

_STROKE = 1.6
"""The stroke's length, in radii of the part."""
_DRAWS = 40
_TOUCHING = 3e-4
"""Metres."""
_pose = row("[x, y, theta]", coordinate, coordinate, Number("rad", -1e4, 1e4))


class Question(Section):
    """The tip is put on the edge, by `along` and `angle`; or it goes from `tip` to `to`.

    Attributes:
        along: From the middle of the lowest side, anticlockwise.
        near: In place of `along`, the edge's nearest place to this point of the table.
        angle: Of the pusher's motion, anticlockwise from the normal.
        forecast: Whether to predict the whole stroke, which needs the compiled kernel.
        describe: Whether to send the part's own figures too.
    """

    kind: Kind
    com: Point | None = None
    friction: Friction
    pose: Annotated[tuple[float, float, float], PlainValidator(_pose)] = (0.0, 0.0, 0.0)
    along: Annotated[float, PlainValidator(coordinate)] = 0.0
    near: Point | None = None
    angle: Angle = 0.0
    tip: Point | None = None
    to: Point | None = None
    forecast: Flag = False
    describe: Flag = False


class _Ready(NamedTuple):
    scene: Scene
    rim: Rim
    length: float
    load: float
    stroke: float


class PushView:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._shaped = lru_cache(maxsize=8)(self._shape)
        self._ready = lru_cache(maxsize=8)(self._prepare)

    def warm(self, _: object) -> Sketch:
        """Load the kernel, or compile it, while the closed forms answer."""
        self.answer({"kind": len(self._shelf.parts) - 1, "friction": 0.3, "forecast": True})
        return {}

    def answer(self, keys: dict[str, Any]) -> Sketch:
        asked = Question(**keys)
        scene, rim, length, load, stroke = self._ready(asked.kind, asked.com, asked.friction)
        part, radius, pose = scene.objects[0], scene.pusher.radius, np.array(asked.pose)
        if asked.tip and asked.to:
            pose, tip = ungrasp.predict(scene, pose, [asked.tip, asked.to]), np.array(asked.to)
            way = float(np.arctan2(*(tip - asked.tip)[::-1]))
            point = rim.nearest(own := to_object(pose, tip))
            gap = float(np.hypot(*(point - own)))
            along, touches = rim.along(point), 0 < gap < radius + _TOUCHING
            normal = rotate((point - own) / (gap or 1.0), pose[2])
            angle = float(wrap(way - np.arctan2(*normal[::-1])))
        else:
            along = rim.along(to_object(pose, asked.near)) if asked.near else asked.along
            (point, normal), angle, touches = rim.at(along), asked.angle, True
            normal = rotate(normal, pose[2])
            tip, way = to_table(pose, point) - radius * normal, np.arctan2(*normal[::-1]) + angle

        centre, contact = to_table(pose, [part.centre_of_mass[:2], point])
        answer = {"pose": pose.tolist(), "tip": tip.tolist(), "way": way, "along": along}
        answer |= {"angle": angle, "centre": centre, "point": contact, "normal": normal}
        answer |= {"length": length, "load": load, "stroke": stroke}
        if touches:
            answer["contact"] = sketch_contact(
                contact - centre, normal, heading(way), asked.friction.middle, length, load
            )
        if asked.forecast:
            path = np.array([tip, tip + stroke * heading(way)])
            answer["forecast"] = _forecast(scene, pose, path)
        if asked.describe:
            answer["part"] = sketch_part(part) | {"perimeter": rim.length, "tip_radius": radius}
        return answer

    def _shape(self, kind: Any, com: tuple[float, float] | None) -> tuple[Object, Rim, float]:
        part = with_centre(self._shelf.part(kind), com) if com else self._shelf.part(kind)
        height = min(self._shelf.pusher.lowest_contact, part.top)
        return part, Rim(part.section(height)), friction_length(part)

    def _prepare(self, kind: Any, com: tuple[float, float] | None, friction: Any) -> _Ready:
        part, rim, length = self._shaped(kind, com)
        # One of our parts is just as it is shown. The user's keeps its scene's uncertainty.
        known = {} if self._shelf.owns(kind) else {"com_uncertainty": 0, "friction_length": length}
        scene = self._shelf.alone(part, pusher_friction=friction, **known)
        load = float(push_force(part.mass, scene.table_friction(part).middle))
        stroke = _STROKE * part.footprint.radius_about(part.footprint.centroid)
        return _Ready(scene, rim, length, load, stroke)


def _forecast(scene: Scene, pose: Array, path: Array) -> Sketch:
    run = ungrasp.simulate(scene, pose, path, samples=31)
    cloud = ungrasp.sample(scene, pose, path, count=_DRAWS)
    return {"path": path, "poses": run.trajectory, "cloud": cloud}
