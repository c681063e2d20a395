"""The likely cause of something that a part did."""

from collections.abc import Sequence

import numpy as np

from ungrasp.mechanics.declining import mm
from ungrasp.mechanics.rays import hull_edges
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.outcome import Step
from ungrasp.world.poses import wrap
from ungrasp.world.scene import Scene


def why_it_fell(scene: Scene, name: str, history: Sequence[Step]) -> str:
    if not history:
        return ""
    part, step = scene.object(name), history[-1]
    if step.object != name:
        return f"It was not being pushed: {step.object!r} or the tool may have hit it"
    room = min(edge_room(scene, part, pose) for pose in (step.before, step.predicted))
    if room < 0.5 * part.footprint.size:
        return f"It was {mm(room)} from the table's edge, so check table.bounds"
    needed = hull_edges(part)[1].min() / max(step.stroke.height, 1e-6)
    return (
        f"Pushed at {mm(step.stroke.height)}, it should tip only at a table friction over"
        f" {needed:.2g}. Most likely it caught on something, its centre of mass or its base is not"
        " as the scene says, or the table is smaller than table.bounds"
    )


def odd_turn(part: Object, step: Step, after: Array, error: float, centre: Array) -> str:
    """Words for a part that turned against the prediction. `centre` is its centre of friction."""
    period = 2 * np.pi / part.symmetry
    expected = step.predicted[2] - step.before[2]
    seen = expected + float(wrap(after[2] - step.predicted[2], period))
    if part.is_round or expected * seen > 0 or min(abs(expected), abs(seen)) < 0.02 + 5 * error:
        return ""
    return (
        f"it turned the wrong way, by {np.degrees(seen):+.0f}° for {np.degrees(expected):+.0f}°."
        " Most likely its centre of friction lies on the other side of the push, and it is now"
        f" taken to be at ({mm(centre[0])}, {mm(centre[1])})"
    )
