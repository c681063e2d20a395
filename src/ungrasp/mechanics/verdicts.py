"""Slide, tip or jam: one object's critical heights, direction by direction."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.mechanics.forces import jams
from ungrasp.mechanics.rays import distance_ahead, distance_behind
from ungrasp.mechanics.safety import safe_height
from ungrasp.mechanics.tipping import undecided_band
from ungrasp.mechanics.toppling import topple_height
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene


class Verdicts(NamedTuple):
    """Columns (N,), a row a direction. `Check` describes each."""

    direction: Array
    verdict: NDArray[np.str_]
    slides_below: Array
    tips_above: Array
    safe_height: Array
    topple_above: Array
    tips_back_below: Array
    ahead: Array
    behind: Array


def judge(scene: Scene, part: Object, directions: Array, height: float, pitch: float) -> Verdicts:
    """What a force at `height` does, along each of `directions` (N,) over the centre of mass."""
    friction = scene.table_friction(part)
    ahead, astern = np.maximum(distance_ahead(part, [directions, directions + np.pi]), 1e-12)
    behind = distance_behind(part, directions, height)
    arm = np.nan_to_num(behind)
    slides_below, tips_above = undecided_band(ahead, friction, pitch=pitch, behind=arm)
    # Pressing on an overhang tips a part backward: the same law, mirrored in height and length.
    # Friction past a jam adds nothing, as the table's reaction then lies along the force.
    must_jam, may_jam = jams(friction, pitch)
    used = np.minimum(friction, 1 / np.tan(pitch)) if may_jam else friction
    rears = -np.array(undecided_band(astern, used, pitch=pitch, behind=-arm))
    may_rear, must_rear = np.where(rears > 1e-12, rears, -np.inf)

    slides = (may_rear < height) & (height < slides_below) & ~may_jam
    tips = (height > tips_above) | (height < must_rear)
    verdict = np.select(
        [np.full(len(arm), must_jam), tips, slides], ["jams", "tips", "slides"], "undecided"
    )

    safe = safe_height(scene, part, directions, pitch=pitch, behind=arm)
    grip = scene.pusher_friction(part).high
    return Verdicts(
        direction=directions,
        verdict=verdict,
        slides_below=np.maximum(slides_below, 0.0),
        tips_above=np.maximum(tips_above, 0.0),
        safe_height=np.where(safe > may_rear, safe, 0.0),
        topple_above=topple_height(ahead, friction.low, grip, behind=arm, pitch=pitch),
        tips_back_below=np.maximum(may_rear, 0.0),
        ahead=ahead,
        behind=behind,
    )
