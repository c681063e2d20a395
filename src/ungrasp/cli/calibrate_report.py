"""What `ungrasp calibrate` prints."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ungrasp.cli.common import print_json
from ungrasp.laws import GRAVITY
from ungrasp.pushing.calibration.fitting import Calibration
from ungrasp.pushing.calibration.summary import WILD
from ungrasp.world.arrays import Array
from ungrasp.world.fit import Fit
from ungrasp.world.stroke import Stroke

_MM, _DEGREES = 1000.0, 180 / np.pi
STAGES = {"before": "no fit", "physics": "physics alone", "after": "the whole fit"}
_LABELS = {
    "centre_x": ("centre of friction, x", "mm"),
    "centre_y": ("centre of friction, y", "mm"),
    "length": ("limit surface's c", "mm"),
    "friction": ("pusher's friction", ""),
    "radius": ("pusher's radius", "mm"),
    "offset_x": ("robot to camera, x", "mm"),
    "offset_y": ("robot to camera, y", "mm"),
    "outline_x": ("outline's shift, x", "mm"),
    "outline_y": ("outline's shift, y", "mm"),
    "outline_turn": ("outline's turn", "deg"),
}
_MOST_ROWS = 10


@dataclass
class Report:
    """All that was done. `stopped` is why the robot did not make all its pushes."""

    scene_file: Path
    fits: list[tuple[Calibration, Path]] = field(default_factory=list)
    suggested: tuple[str, Array, Stroke] | None = None
    saved: list[Path] = field(default_factory=list)
    stopped: str | None = None
    simulated: bool = False

    def print(self, as_json: bool) -> None:
        if as_json:
            return print_json(self._as_json())
        for result, path in self.fits:
            _print_fit(result)
            print(f"Saved {path}. To use it, add this to the object in the scene file:")
            print(f"  fit = {json.dumps(self._from_scene(path), ensure_ascii=False)}\n")
        if self.suggested:
            _print_pushes(*self.suggested)
        if self.saved:
            print(f"Saved {', '.join(map(str, self.saved))}")
        if self.simulated:
            print("The robot's pushes were simulated.")
        if self.stopped:
            print(f"The robot stopped early: {self.stopped}.")
        return None

    def _from_scene(self, path: Path) -> str:
        """As the scene file must name it: from its own folder."""
        try:
            return Path(
                os.path.relpath(path.resolve(), self.scene_file.parent.resolve())
            ).as_posix()
        except ValueError:  # on another drive
            return path.resolve().as_posix()

    def _as_json(self) -> dict[str, Any]:
        pushes = None
        if self.suggested:
            name, paths, stroke = self.suggested
            pushes = {"object": name, "paths": paths.tolist()}
            pushes |= {key: getattr(stroke, key) for key in ("height", "speed", "max_force")}
        return {
            "fits": [_fit_as_json(*each) for each in self.fits],
            "suggested": pushes,
            "saved": [str(path) for path in [*(path for _, path in self.fits), *self.saved]],
            "stopped": self.stopped,
        }


def distrusted(result: Calibration) -> list[dict[str, Any]]:
    """The worst first."""
    rows = np.argsort(-result.surprises)[: np.count_nonzero(result.surprises > WILD)]
    log, files = result.selection.log, result.selection.files
    return [
        {"log": files[row], "row": int(log.lines[row]), **_error(result.errors[-1, row])}
        for row in rows
    ]


def parameters(fit: Fit) -> Iterator[tuple[str, str, Array, str]]:
    """Each one's label and unit, its value and interval in that unit, and a note."""
    for name, estimate in fit.parameters.items():
        label, unit = _LABELS[name]
        values = np.multiply(estimate, {"mm": _MM, "deg": _DEGREES, "": 1}[unit])
        yield label, unit, values, "not determined" * (name in fit.undetermined)


def _error(pair: Any) -> dict[str, float]:
    return {"error_mm": float(pair[0] * _MM), "error_deg": float(pair[1] * _DEGREES)}


def _fit_as_json(result: Calibration, path: Path) -> dict[str, Any]:
    fit = result.fit
    return {
        "object": fit.object,
        "file": str(path),
        "pushes": fit.pushes,
        "unused": result.selection.unused,
        "errors": fit.errors and {stage: _error(pair) for stage, pair in fit.errors},
        "parameters": {name: each._asdict() for name, each in fit.parameters.items()},
        "load": fit.load and dict(fit.load),
        "undetermined": fit.undetermined,
        "distrusted": distrusted(result),
    }


def _print_fit(result: Calibration) -> None:
    fit = result.fit
    print(f"Fitted {fit.object!r} to {fit.pushes:,} push{'es' * (fit.pushes != 1)}.")
    for reason, count in result.selection.unused.items():
        print(f"Rows not used, as they {reason}: {count:,}.")
    if fit.errors:
        print(f"\n{'Mean error on pushes left out':32}{'mm':>8}{'deg':>8}")
        for stage, (position, angle) in fit.errors:
            print(f"  {STAGES[stage]:30}{position * _MM:8.2f}{angle * _DEGREES:8.2f}")
    else:
        print("Too few of them differ to measure its error. Log pushes from all sides.")
    print(f"\n{'Parameter':32}{'value':>8}    90% interval")
    for label, unit, (value, low, high), note in parameters(fit):
        heading = label + f" [{unit}]" * bool(unit)
        print(f"  {heading:30}{value:z8.2f} {low:z7.2f} to {high:z6.2f}  {note}".rstrip())
    if load := fit.load:
        note = f"  so μ = {load.force / (result.selection.part.mass * GRAVITY):.2f}"
        print(f"  {'μ m g [N]':30}{load.force:8.2f} {load.low:7.2f} to {load.high:6.2f}{note}")
    else:
        print("  The table's friction does not show in motion. Log force_x and force_y for it.")
    if fit.undetermined:
        print("  What is not determined stays near the scene's value. --suggest N gives pushes.")
    if rows := distrusted(result):
        print(f"\nDistrusted, and given little weight: {len(rows):,}")
        for each in rows[:_MOST_ROWS]:
            off = f"{each['error_mm']:.1f} mm and {each['error_deg']:.1f}°"
            print(f"  {each['log']}, row {each['row']}: {off} from its prediction")
        if len(rows) > _MOST_ROWS:
            print("  --json lists them all.")
    print()


def _print_pushes(name: str, paths: Array, stroke: Stroke) -> None:
    print(
        f"The best {len(paths)} pushes of {name!r}: the tip's centre, in mm, in the object's frame."
    )
    print(f"{'push':>5}{'from x':>10}{'y':>8}{'to x':>10}{'y':>8}")
    for number, (x0, y0, x1, y1) in enumerate(paths.reshape(-1, 4) * _MM, start=1):
        print(f"{number:5}{x0:10.1f}{y0:8.1f}{x1:10.1f}{y1:8.1f}")
    print(
        f"Push {stroke.height * _MM:.0f} mm up, at up to {stroke.speed * _MM:.0f} mm/s,"
        " with room on every side. --robot makes them for you.\n"
    )
