"""`ungrasp frames`: fit the base's and the camera's frames, and the tip's offset."""

import math
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ungrasp.cli.common import AsJson, PictureFile, SceneFile, print_json, quantity

if TYPE_CHECKING:
    from ungrasp.perception.frames.result import FramesFit

_Points = Annotated[Path, typer.Argument(metavar="POINTS.csv", help="The touched points.")]
_WRITE = "Put the result in SCENE. All else in the file stays as it is."
_TOLERANCE = "The greatest residual of a touch. A camera's may be twice that."
_NAME = "The name of the {0}'s frame. Default: the scene's, or \"{0}\"."
_HANGING = "The robot hangs from above."


def frames(
    scene: SceneFile,
    points: _Points,
    write: Annotated[bool, typer.Option("--write", help=_WRITE)] = False,
    tolerance: Annotated[str, typer.Option(metavar="M", help=_TOLERANCE)] = "2 mm",
    base_frame: Annotated[
        str | None, typer.Option(metavar="NAME", help=_NAME.format("base"))
    ] = None,
    camera_frame: Annotated[
        str | None, typer.Option(metavar="NAME", help=_NAME.format("camera"))
    ] = None,
    hanging: Annotated[bool, typer.Option("--hanging", help=_HANGING)] = False,
    as_json: AsJson = False,
    plot: PictureFile = None,
) -> None:
    """Fit the robot's and the camera's frames, and the tip's offset, to touched points."""
    from ungrasp.files.scene import load_scene
    from ungrasp.perception.frames import fit_frames

    fit = fit_frames(
        load_scene(scene, objects=False),
        points,
        tolerance=quantity("--tolerance", tolerance, "m"),
        base_frame=base_frame,
        camera_frame=camera_frame,
        hanging=hanging,
    )
    if plot:
        from ungrasp.views.canvas import save
        from ungrasp.views.residuals import draw_residuals

        save(draw_residuals(fit), plot)
    if write:
        from ungrasp.files.scene_editor import save_frames

        save_frames(fit.frames, scene)
    saved = [str(path) for path in (write and scene, plot) if path]
    if as_json:
        print_json(fit.as_dict() | {"saved": saved})
        return
    print("\n\n".join(_describe(fit, key) for key in fit.residuals), end="\n\n")
    if saved:
        print(f"Saved {', '.join(saved)}")
    if not write:
        print(f"{scene} is unchanged. To put these in it, add --write")


def _describe(fit: "FramesFit", key: str) -> str:
    def millimetres(point: tuple[float, ...]) -> str:
        return f"({', '.join(f'{1000 * each:z.1f}' for each in point)}) mm"

    residuals, placed = fit.residuals[key], getattr(fit.frames, key)
    if key == "tip":
        title = f"The tip's centre is at {millimetres(placed)} in the flange's frame."
    else:
        tilt = math.degrees(math.acos(min(abs(placed.matrix[2, 2]), 1.0)))
        title = (
            f"The {key}, {placed.name!r}, is at {millimetres(placed.position)}, with its z axis"
            f" {tilt:.2f}° from straight {'up' if placed.matrix[2, 2] > 0 else 'down'}."
        )
    width = max(13, *map(len, residuals.labels))
    lines = [title, f"  {'residual [mm]':{width}}{'x':>7}{'y':>7}{'z':>7}{'in all':>8}"]
    for label, vector in zip(residuals.labels, 1000 * residuals.vectors, strict=True):
        cells = "".join(f"{each:z7.2f}" for each in vector)
        lines.append(f"  {label:{width}}{cells}{math.hypot(*vector):8.2f}")
    lines.append(f"  {'rms':{width}}{1000 * residuals.rms:29.2f}")
    if key != "tip" and len({tuple(each) for each in residuals.points.tolist()}) == 3:
        lines.append("  Three marks cannot show an error in height. Add a fourth and a fifth.")
    return "\n".join(lines)
