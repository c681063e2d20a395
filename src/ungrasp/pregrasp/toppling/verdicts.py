"""What a part that is reported upright after a topple has really done, and why."""

from typing import Literal

import numpy as np
import shapely

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.lying import matrix_of
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_object, to_table
from ungrasp.world.scene import Scene

Verdict = Literal["slid", "stayed", "fell", "unknown"]
_SKID = 0.08
"""How far from its expected place a fallen part's base may be, over its height."""


def judge(scene: Scene, option: Option, pose: Array, planar: bool) -> Verdict:
    """`planar` is whether the pose was (x, y, theta), which a fallen part could have too.

    A part that slid is left just clear of the tip's path. One that fell has its origin where
    the fall takes it, which is not where it stood.
    """
    part, stroke = option.fall.part, option.stroke
    slack = 0.003 + 3 * scene.camera.noise[0]
    centres = to_table(np.array([option.start, pose]), part.shape.centroid)
    gone = float(np.hypot(*(centres[1] - centres[0])))
    path = shapely.linestrings(to_object(pose, stroke.path))
    gap = part.section(stroke.height).geometry.distance(path) - scene.pusher.radius
    standing: Verdict = "slid" if gone > 2 * slack and gap > -slack else "stayed"
    if not planar or (standing == "slid" and gap < slack):
        return standing
    lying, _ = option.fall.landing
    expected = (matrix_of(option.pose) @ lying.into)[:2, 3]
    moved, off = (float(np.hypot(*(pose[:2] - each))) for each in (option.start[:2], expected))
    if moved < slack and (part.is_round or gone < 2 * slack):
        return "stayed" if off > 2 * slack else "unknown"
    near = part.top if any(option.fall.veer) else slack + _SKID * part.top + 0.2 * stroke.length
    if off < near and (gap < -slack or gap > 3 * slack):
        return "fell"
    return "slid" if standing == "slid" and gap < 3 * slack else "unknown"


def cause(scene: Scene, option: Option, pose: Array, verdict: Verdict) -> str:
    """What happened to a part that was not seen to fall, with the likely cause."""
    part = option.fall.part
    if verdict == "unknown":
        return "it may have fallen, but only a 4 x 4 matrix from observe() can show that"
    if verdict == "stayed":
        return (
            "it still stands. Most likely it rocked back, as its centre of mass is lower than the"
            " scene says, or the tip passed over it, as it is not so high"
        )
    gone = np.hypot(*np.ptp(to_table(np.array([option.start, pose]), part.shape.centroid), axis=0))
    if not option.sure:
        why = "its centre of mass lies towards the pushed face, on a slippery table"
    else:
        why = (
            f"the table's friction is under {option.friction_needed:.2f}, though the scene says at"
            f" least {scene.table_friction(part).low:g}. Or the tip grips more than"
            " pusher.friction says, or the centre of mass lies nearer to the pushed face"
        )
    return f"it slid {mm(float(gone))} instead of tipping. Most likely {why}"
