"""A `Check` from the side: the part, the bands of height, and what a push then does."""

import math

import numpy as np
import shapely

from ungrasp.mechanics import advice, topple_angle, topple_energy, try_topple
from ungrasp.mechanics.report import Check
from ungrasp.views.sketches.plain import Sketch, rings_of
from ungrasp.world.arrays import Array
from ungrasp.world.poses import heading, rotate
from ungrasp.world.shape import Shape, convex_hull

_MOST_TRIANGLES = 50_000
"""A mesh of more is drawn as its convex hull."""
_FRAMES = 48


def profile(check: Check) -> Array:
    """Polygons (N, V, 2) that together make the side view, with x from the centre of mass."""
    part, way = check.part, heading(check.direction)
    centre = part.centre_of_mass[:2]
    if solid := part.solid:
        points = np.column_stack([(solid.vertices[:, :2] - centre) @ way, solid.vertices[:, 2]])
        if len(solid.faces) > _MOST_TRIANGLES:
            return convex_hull(points)[None]
        return points[solid.faces]
    along = (part.shape.hull - centre) @ way
    back, front = along.min(), along.max()
    return np.array([[(back, 0), (front, 0), (front, part.top), (back, part.top)]])


def sketch_side(check: Check) -> Sketch:
    pieces = shapely.polygons(profile(check))
    outline = Shape(shapely.union_all(pieces[shapely.area(pieces) > 1e-12], grid_size=1e-7))
    facts = {key: value for key, value in check.as_dict().items() if key != "directions"}
    return (
        facts
        | {
            "headline": advice.headline(check),
            "advice": advice.advise(check),
            "rings": rings_of(outline),
            "top": check.part.top,
            "com": (0.0, check.part.centre_of_mass[2]),
            "radius": check.scene.pusher.radius,
            "balance": topple_angle(check.ahead, check.part.centre_of_mass[2]),
            "energy": topple_energy(check.part.mass, check.ahead, check.part.centre_of_mass[2]),
        }
        | _sequel(check)
    )


def _sequel(check: Check) -> Sketch:
    """What is sure to follow, in words, and frames of the part's pose and the contact."""
    part, back = check.part, -np.nan_to_num(check.behind)
    if check.height > part.top:
        return {"sequel": "The pusher passes over it.", "frames": []}
    if check.verdict == "slides":
        gone = np.linspace(0, 0.3 * max(part.top, check.ahead - back), _FRAMES)
        frames = np.outer(gone, (1, 0, 0, 1, 0)) + np.array([0, 0, 0, back, check.height])
        return {"sequel": "It slides, and stays upright.", "frames": frames}
    if check.verdict != "tips":
        words = "No force slides it." if check.verdict == "jams" else "It depends on the friction."
        return {"sequel": words, "frames": []}
    if check.pitch or part.solid or math.isnan(check.behind):
        words = "It starts to tip. A topple is judged only for a level push on an upright face."
        return {"sequel": words, "frames": []}
    z, scene = part.centre_of_mass[2], check.scene
    frictions = scene.table_friction(part).low, scene.pusher_friction(part).high
    attempt = try_topple(
        check.ahead, z, *frictions, behind=check.behind, height=check.height, top=part.top
    )
    if not attempt.topples:
        why = "pusher slips off" if attempt.pivot_holds else "pivot may slide out"
        return {"sequel": f"It may not topple: the {why} before balance.", "frames": []}
    frames = topple_frames(check.ahead, check.behind, z, check.height)
    words = f"It topples, once the pusher has gone {attempt.travel * 1000:.0f} mm."
    return {"sequel": words, "frames": frames}


def topple_frames(ahead: float, behind: float, com_height: float, height: float) -> Array:
    """Rows (N, 5): the part's pose, and the contact, as it is tilted to balance and then falls."""
    balance, pivot = float(topple_angle(ahead, com_height)), np.array([ahead, 0.0])
    fall = balance + (np.pi / 2 - balance) * np.linspace(0, 1, _FRAMES // 3) ** 2
    tilts = np.append(np.linspace(0, balance, _FRAMES), fall)
    pushed = np.minimum(tilts, balance)
    touch = ahead + height * np.tan(pushed) - (ahead + behind) / np.cos(pushed)
    return np.column_stack([pivot - rotate(pivot, -tilts), -tilts, touch, 0 * touch + height])
