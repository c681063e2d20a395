"""What a part that is reported upright after a topple has really done, and why."""

import math
from typing import Literal

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.looking import Upright
from ungrasp.pregrasp.toppling.lying import matrix_of
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.pregrasp.toppling.sweeping import SKID
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_object, to_table
from ungrasp.world.scene import Scene

Verdict = Literal["slid", "stayed", "may have fallen", "fell", "unknown"]


def judge(scene: Scene, option: Option, pose: Array, seen: Upright, fell: Array | None) -> Verdict:
    """`fell` is the pose at which it "may have fallen" in the attempt before, if it may.

    A part that slid is left just clear of the tip's path, or behind that if it leant as well.
    One that fell has its origin where the fall takes it, and a second stroke leaves it there.
    """
    part, stroke = option.fall.part, option.stroke
    slack, veers = 0.003 + 3 * scene.camera.noise[0], any(option.fall.veer)
    path = shapely.linestrings(to_object(pose, stroke.path))
    gap = part.section(stroke.height).geometry.distance(path) - scene.pusher.radius
    standing: Verdict = "slid" if _gone(option, pose) > 2 * slack else "stayed"
    if not seen.planar:
        return standing
    if fell is not None and math.dist(pose[:2], fell[:2]) < slack:
        return "fell"
    expected = (matrix_of(option.pose) @ option.fall.landing[0].into)[:2, 3]
    moved, off = (math.dist(pose[:2], each) for each in (option.start[:2], expected))
    if seen.steady and moved < slack and standing == "stayed":
        return "stayed" if off > 2 * slack and not veers else "unknown"
    followed = gap < slack and _gone(option, pose) > 0.75 * stroke.length
    if seen.steady and (followed or (abs(gap) < slack and not veers)):
        return standing
    if veers or (fell is None and off < slack + SKID * part.top + 0.2 * stroke.length):
        return "may have fallen"
    return standing if seen.steady and gap < 3 * slack else "unknown"


def _gone(option: Option, pose: Array) -> float:
    return math.dist(*to_table(np.array([option.start, pose]), option.fall.part.shape.centroid))


def cause(scene: Scene, option: Option, pose: Array, verdict: Verdict) -> str:
    """What happened to a part that was not seen to fall, with the likely cause."""
    part = option.fall.part
    if verdict in ("may have fallen", "unknown"):
        return "it may have fallen, but only a 4 x 4 matrix from observe() can show that"
    if verdict == "stayed":
        return (
            "it still stands. Most likely it rocked back, as its centre of mass is lower than the"
            " scene says, or the tip passed over it, as it is not so high"
        )
    if not option.sure:
        why = "its centre of mass lies towards the pushed face, on a slippery table"
    else:
        why = (
            f"the table's friction is under {option.friction_needed:.2f}, though the scene says at"
            f" least {scene.table_friction(part).low:g}. Or the tip grips more than"
            " pusher.friction says, or the centre of mass lies nearer to the pushed face"
        )
    return f"it slid {mm(_gone(option, pose))} instead of tipping. Most likely {why}"
