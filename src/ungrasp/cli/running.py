"""What the commands that move a robot share: telling each stroke, and saving pictures."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from ungrasp.world.errors import InvalidInput

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ungrasp.world.outcome import Outcome
    from ungrasp.world.plan import Plan
    from ungrasp.world.scene import Scene
    from ungrasp.world.stroke import Stroke


def stroke_line(number: int, stroke: "Stroke") -> str:
    return f"stroke {number:3}  {'lift' * stroke.lift:4} {stroke.length * 1000:4.0f} mm"


def save_pictures(
    draw: Callable[["Scene", Any], "Figure"],
    scene: "Scene",
    run: "Outcome | Plan",
    plot: Path,
    animation: Path | None,
) -> dict[str, Path | None]:
    from ungrasp.views.animation import save_animation
    from ungrasp.views.canvas import save

    saved: dict[str, Path | None] = {"picture": None, "animation": None}
    try:
        save(draw(scene, run), plot)
        saved["picture"] = plot
        if animation:
            save_animation(scene, run, animation)
            saved["animation"] = animation
    except InvalidInput as error:  # the robot has moved, so how that ended still comes first
        what = "animation" if saved["picture"] else "picture"
        typer.echo(f"No {what} was saved. {error}", err=True)
    return saved
