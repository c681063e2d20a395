"""Fitting a cell's frames to touched points."""

import math
import os

import numpy as np

from ungrasp.files.access import blaming
from ungrasp.files.touches import load_touches
from ungrasp.perception.frames.pivoting import fit_tip
from ungrasp.perception.frames.result import FramesFit, Residuals
from ungrasp.perception.frames.rigid import fit_rigid
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.errors import InvalidInput, keyed
from ungrasp.world.frames import Transform
from ungrasp.world.scene import Cell, require_cell
from ungrasp.world.touches import Touches
from ungrasp.world.values import Number

_UPSIDE_DOWN = (
    "the table comes out upside down: {}. So the points are mirrored. Seen from above, the table's"
    " y axis must be a quarter turn anticlockwise from its x axis"
)
_CAMERA = 2.0
"""A camera's points may be this many tolerances out."""
_OVERHEAD = 0.01
"""Metres by which the flange must be over the tip, to show which way is up."""


def fit_frames(
    scene: Cell,
    touches: Touches | str | os.PathLike[str],
    *,
    tolerance: float | str = 0.002,
    base_frame: str | None = None,
    camera_frame: str | None = None,
    hanging: bool = False,
) -> FramesFit:
    """Fit whichever of the tip's offset, the base's frame and the camera's the points show.

    Args:
        scene: Gives the tool, and the frames that the points do not show.
        touches: The points, or a table's name.
        tolerance: The greatest residual of a touch. A camera's may be twice that.
        base_frame, camera_frame: Their names. By default the scene's, or "base" and "camera".
        hanging: The robot hangs from above. From the tip's positions alone, that cannot be told
            from a mirrored table.

    Raises:
        InvalidInput: If the points leave a frame open or are plainly wrong, with the cause.
    """
    require_cell(scene)
    with keyed("tolerance", tolerance):
        most = Number("m", 1e-5, 0.05)(tolerance)
    old = scene.frames
    names = (
        base_frame or (old.base.name if old.base else "base"),
        camera_frame or (old.camera.name if old.camera else "camera"),
    )
    if isinstance(touches, Touches):
        return _fit(scene, touches, most, names, hanging)
    if not isinstance(touches, str | os.PathLike):
        raise InvalidInput("touches must be a Touches, or the name of a table of points")
    read = load_touches(touches)
    with blaming(touches):
        return _fit(scene, read, most, names, hanging)


def _fit(
    scene: Cell, touches: Touches, most: float, names: tuple[str, str], hanging: bool
) -> FramesFit:
    frames, residuals = scene.frames, dict[str, Residuals]()
    marked, seen = np.isfinite(touches.table[:, 0]), np.isfinite(touches.camera[:, 0])
    centres, by_flange = touches.tip.copy(), np.isfinite(touches.flange[:, 0, 0])
    if by_flange.any():
        is_ball, kind = _is_ball(scene.pusher), scene.pusher.tool.kind
        pivoted = fit_tip(touches, most, needed=is_ball and frames.tip is None)
        if not is_ball and (pivoted or frames.tip is None):
            raise InvalidInput(
                f"tip: leaning finds the centre of one ball, and pusher.tool is a {kind!r}. Give"
                " frames.tip in the scene, and touch each mark with the tool upright"
            )
        if pivoted:
            frames, residuals["tip"] = frames.replace(tip=pivoted[0].round(6)), pivoted[1]
        centres[by_flange] = (touches.flange[by_flange] @ np.append(frames.tip or (), 1))[:, :3]
    touched, lift = np.isfinite(centres[:, 0]), np.array([0, 0, scene.pusher.underside])

    rows = marked & touched
    if rows.any() and not (residuals and len(np.unique(touches.table[rows], axis=0)) == 1):
        over = touches.table + lift
        matrix, residuals["base"] = fit_rigid("base", touches, centres, over, rows, most)
        _check_upright(matrix, (touches.flange[:, :3, 3] - centres)[by_flange], hanging)
        frames = frames.replace(base=_rounded(names[0], matrix))
    if seen.any():
        marks = touches.table.copy()
        if frames.base:  # the robot measures the marks that no ruler has
            marks[~marked] = frames.base.to_table(centres[~marked]) - lift
        for row in np.flatnonzero(seen & np.isnan(marks[:, 0])):
            raise InvalidInput(
                f"{touches.labels[row]}: a point that the camera saw needs its table coordinates,"
                " or else a touch and the base's frame"
            )
        matrix, residuals["camera"] = fit_rigid(
            "camera", touches, touches.camera, marks, seen, _CAMERA * most
        )
        if matrix[2, 3] <= 0:
            cause = _UPSIDE_DOWN.format(f"the camera would be {-matrix[2, 3]:.2f} m under it")
            raise InvalidInput(f"{cause}; and the camera's axes must be right-handed")
        frames = frames.replace(camera=_rounded(names[1], matrix))
    if not residuals:
        raise InvalidInput("nothing can be fitted: no row has table_x and table_y with a touch")
    scene.replace(frames=frames)
    return FramesFit(frames, residuals)


def _is_ball(pusher: Pusher) -> bool:
    return pusher.tool.kind in ("tip", "hook")


def _check_upright(matrix: Array, stems: Array, hanging: bool) -> None:
    """Points in one plane fit as well mirrored, with the table turned over.

    Args:
        stems: (N, 3) From the tip's centre to the flange, in the base's frame.
    """
    rise = np.mean(stems @ matrix[2, :3]) if len(stems) else 0.0
    tilt = math.degrees(math.acos(np.clip(matrix[2, 2], -1, 1)))
    if rise < -_OVERHEAD:
        raise InvalidInput(_UPSIDE_DOWN.format("the flange would be under it at the touches"))
    if rise > _OVERHEAD or (tilt > 120 if hanging else tilt < 60):
        return
    if 60 <= tilt <= 120:
        raise InvalidInput(
            f"the base's z axis is {tilt:.0f}° from the table's, so the tip's positions cannot show"
            " which side of the table is up. Give the flange's poses"
        )
    if hanging:
        raise InvalidInput(_UPSIDE_DOWN.format("the robot is said to hang, and would stand"))
    cause = _UPSIDE_DOWN.format("the robot's z axis would point down")
    raise InvalidInput(f"{cause}. If the robot does hang from above, say so (--hanging)")


def _rounded(name: str, matrix: Array) -> Transform:
    fitted = Transform.from_matrix(name, matrix)
    return fitted.replace(position=np.round(fitted.position, 6))
