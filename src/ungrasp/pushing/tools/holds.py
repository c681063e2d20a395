"""The ways in which the scene's tool can safely move a part, the best first."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm, push_height
from ungrasp.mechanics.safety import safe_height
from ungrasp.pushing.control.admission import handling_at
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.planning.goals import Goal
from ungrasp.pushing.planning.height import MISFIT, contact_height
from ungrasp.pushing.planning.pilot import Handling
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.tools.pressing import Grip, find_grip
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.objects import Object
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene

HEADROOM = 0.002
"""Metres between a hook's arm and a top, or its pin and a floor."""
_DIRECTIONS = np.linspace(-np.pi, np.pi, 180, endpoint=False)


class Hold(NamedTuple):
    """One way to move a part: by its side, which may be that of a hole, or by its top."""

    by: Literal["side", "top"]
    handling: Handling
    grip: Grip | None = None


def holds_of(scene: Scene, part: Object) -> list[Hold]:
    """Raises `Declined`, with the reason against each, if there is none."""
    kept: dict[str, list[Hold]] = scene.memo.setdefault(Hold, {})
    if part.name not in kept:
        found, reasons = [], []
        for finder in (_by_top, _by_side)[not scene.pusher.tool.holds :]:
            try:
                found.append(finder(scene, part))
            except Declined as error:
                reasons.append(str(error).rstrip("."))
        if not found:
            raise Declined(". ".join(reasons))
        kept[part.name] = found
    return kept[part.name]


def first_handling(scene: Scene, part: Object) -> Handling:
    return holds_of(scene, part)[0].handling


def _by_top(scene: Scene, part: Object) -> Hold:
    grip = find_grip(scene, part, Noise(scene, part, scene.task.tolerance).hover)
    handling = handling_at(scene, part, part.top)
    load = scene.table_friction(part).high * grip.firm
    most = min(scene.pusher.max_force, handling.stroke.max_force + 1.5 * load)
    stroke = replace(handling.stroke, press=grip.light, suction=grip.suction, max_force=most)
    return Hold("top", handling._replace(stroke=stroke), grip)


def _by_side(scene: Scene, part: Object) -> Hold:
    """A part that would tip one way may still be moved the others, pushed or pulled."""
    if scene.pusher.tool.kind == "hook" and scene.pusher.can_lift:
        height = _pocket_height(scene, part)
        if height and len(safe := _safe_ways(scene, part, height)):
            push_height(scene, part, safe)
            return Hold("side", handling_at(scene, part, height, safe))
    lowest = scene.pusher.lowest_contact
    safe = _safe_ways(scene, part, lowest)
    if len(safe) in (0, len(_DIRECTIONS)):
        return Hold("side", handling_at(scene, part, contact_height(scene, part)))
    push_height(scene, part, safe)
    if contact_height(scene, part.replace(table_friction=1e-6)) > lowest:
        contact_height(scene, part)  # which declines
    return Hold("side", handling_at(scene, part, lowest, safe))


def _safe_ways(scene: Scene, part: Object, height: float) -> Array:
    return np.asarray(_DIRECTIONS[safe_height(scene, part, _DIRECTIONS) >= height])


def _pocket_height(scene: Scene, part: Object) -> float | None:
    """The lowest height at which a pin can stand in a hole or behind a lip, with its arm clear."""
    pusher = scene.pusher
    room = pusher.radius + Noise(scene, part, scene.task.tolerance).standoff
    lowest = max(pusher.lowest_contact, part.top + HEADROOM - pusher.tool.depth)
    if lowest > part.top - HEADROOM:
        return None
    for height in np.linspace(lowest, part.top - HEADROOM, 12 if part.solid else 1).tolist():
        section = part.section(height).geometry
        if not shapely.get_num_interior_rings(shapely.get_parts(section.buffer(room))).any():
            continue
        under = max(height - pusher.radius - HEADROOM / 2, 1e-3 * part.top)
        others = [part.section(at).geometry for at in np.linspace(under, 0.999 * part.top, 8)]
        wide = any(
            radius > pusher.radius and height + above < part.top + MISFIT
            for above, radius in pusher.body
        )
        if not wide and shapely.covers(section.buffer(MISFIT), others).all():
            return float(height)
    return None


def why_not_pull(scene: Scene, goals: Mapping[str, Goal], poses: Mapping[str, Array]) -> str:
    """A sentence to add to a refusal, if the tool cannot get behind a part, nor take hold of it."""
    pusher = scene.pusher
    for name, goal in goals.items():
        part, pose = goal.part, poses[name]
        if pusher.tool.holds:
            try:
                _by_top(scene, part)
            except Declined as error:
                return f". {error}"
            continue
        centre, outline = to_table(pose, part.shape.centroid), part.footprint.placed(pose)
        back = centre - shapely.get_coordinates(goal.area.centroid)[0]
        if (far := np.hypot(*back)) < goal.tolerance[0]:
            continue
        room = pusher.radius + Noise(scene, part, goal.tolerance).standoff
        ray = shapely.linestrings([centre, centre + back / far * 2 * part.footprint.size])
        behind = shapely.get_coordinates(ray.intersection(outline.convex_hull.buffer(room)))[-1]
        others = {other: at for other, at in poses.items() if other != name}
        barred = Surroundings(scene, pusher.lowest_contact, others, 0.0).barred
        if shapely.intersects_xy(barred, *behind) and not _pocket_height(scene, part):
            return (
                f". The tool cannot get behind {name!r}, so it would have to pull, and it has"
                f" nothing to catch: no hole or lip with room for a pin, {mm(2 * room)} across."
                ' Drag it by its top, with pusher.tool = "pad" or "suction"'
            )
    return ""
