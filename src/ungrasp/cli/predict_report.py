"""What `ungrasp predict` reports: as lines of text, as JSON and as the columns of a table."""

import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ungrasp.pushing.replay import Replay, replay
from ungrasp.pushing.simulation import Status
from ungrasp.world.scene import Scene

_ERRORS = {"error_mm": 1000.0, "error_deg": 180 / math.pi}
_MISHAPS = {
    "off_table": "left the table",
    "jammed": "jammed",
    "blocked": "ended with the tool on an obstacle",
}
_SCREENFUL, _GLIMPSE = 200, 10
"""A terminal is shown only a glimpse of more rows than a screenful."""


def _facts(replays: Sequence[Replay]) -> dict[str, NDArray[Any]]:
    """Each row's errors and flags, over all the logs."""
    errors = np.concatenate([each.errors for each in replays]) * list(_ERRORS.values())
    status = np.concatenate([each.status for each in replays])
    return dict(zip(_ERRORS, errors.T, strict=True)) | {
        "overlapped": status & Status.OVERLAPPED > 0,
        "missed": status & (Status.TOUCHED | Status.OVERLAPPED) == 0,
        "off_table": status & Status.OFF_TABLE > 0,
        "jammed": status & Status.JAMMED > 0,
        "blocked": status & Status.BLOCKED > 0,
    }


def _summary(replays: Sequence[Replay]) -> dict[str, Any]:
    facts = _facts(replays)
    measured = ~np.isnan(facts["error_mm"])
    summary: dict[str, Any] = {"pushes": len(measured), "measured": int(measured.sum())}
    for key, values in facts.items():
        summary[key] = _spread(values[measured]) if key in _ERRORS else int(values.sum())
    return summary | {"left_out": sum(each.left_out for each in replays)}


def _spread(errors: NDArray[Any]) -> dict[str, float] | None:
    if not len(errors):
        return None
    median, p90 = np.percentile(errors, [50, 90]).tolist()
    return {"mean": float(errors.mean()), "median": median, "p90": p90}


def without_fits(scene: Scene, replays: Sequence[Replay]) -> dict[str, Any] | None:
    """The errors that the scene would have without its fits, if any bears on a measured push."""
    logs, names = [each.log for each in replays], {fit.object for fit in scene.fits}
    if not (names and any(names.intersection(log.objects[log.measured]) for log in logs)):
        return None
    bare = scene.replace(fits=())
    summary = _summary([replay(bare, log) for log in logs])
    return {key: summary[key] for key in _ERRORS}


def _listed(values: NDArray[Any]) -> list[Any]:
    """As Python's own types, with None for NaN."""
    listed: list[Any] = np.where(values == values, values.astype(object), np.array(None)).tolist()
    return listed


def _rows(replays: Sequence[Replay]) -> dict[str, list[Any]]:
    return {
        "log": [each.log.name for each in replays for _ in range(len(each.log))],
        "row": np.concatenate([each.log.lines for each in replays]).tolist(),
        "object": np.concatenate([each.log.objects for each in replays]).tolist(),
    } | {key: _listed(values) for key, values in _facts(replays).items()}


def columns(replays: Sequence[Replay]) -> dict[str, list[Any]]:
    rows = _rows(replays)
    poses = np.concatenate([np.hstack([each.poses, each.log.ends]) for each in replays])
    names = [
        f"{kind}_{axis}1" for kind in ("predicted", "measured") for axis in ("x", "y", "theta")
    ]
    where = {key: rows.pop(key) for key in ("log", "row", "object")}
    return where | dict(zip(names, map(_listed, poses.T), strict=True)) | rows


def as_json(replays: Sequence[Replay]) -> dict[str, Any]:
    return {
        "poses": np.concatenate([each.poses for each in replays]).tolist(),
        "rows": _rows(replays),
        "logs": [
            {"log": each.log.name, "object_from_name": each.guessed} | _summary([each])
            for each in replays
        ],
        "overall": _summary(replays),
    }


def _plain(text: str) -> str:
    """A user's text, with nothing in it that a terminal would act on."""
    return text if text.isprintable() else repr(text)


def print_rows(replays: Sequence[Replay]) -> None:
    total = sum(len(each.log) for each in replays)
    if total > _SCREENFUL and sys.stdout.isatty():
        shown = min(_GLIMPSE, len(replays[0].log))
        _print_log(replays[0], shown)
        print(f"... and {total - shown:,} more. For all, use --output, --json or a pipe.\n")
        return
    for each in replays:
        _print_log(each, len(each.log))
        print()


def _print_log(each: Replay, count: int) -> None:
    log, facts = each.log, _facts([each])
    width = max(map(len, {"object", *map(_plain, set(log.objects))}))
    errors = "  error [mm]  error [deg]" if log.measured.any() else ""
    print(f"Predicted end poses for {_plain(log.name)}")
    print(f"{'row':>7}  {'object':{width}}  {'x1 [m]':>11} {'y1 [m]':>11} theta1 [rad]{errors}")
    flags = [key for key in facts if key not in _ERRORS]
    arrays = [log.lines, log.objects, *each.poses.T, *facts.values()]
    for start in range(0, count, 10_000):
        lines = []
        block = zip(*(a[start : min(start + 10_000, count)].tolist() for a in arrays), strict=True)
        for row, name, x, y, theta, mm, degrees, *raised in block:
            line = f"{row:7}  {_plain(name):{width}}  {x:z11.6f} {y:z11.6f} {theta:z12.6f}"
            line += " " * len(errors) if math.isnan(mm) else f"{mm:12.2f}{degrees:13.2f}"
            if any(raised):
                line += "  " + " ".join(flag for flag, up in zip(flags, raised, strict=True) if up)
            lines.append(line.rstrip())
        print("\n".join(lines))


def print_summary(replays: Sequence[Replay], saved: Sequence[Path]) -> None:
    if len(replays) > 1:
        _print_logs(replays)
    if any(each.guessed for each in replays):
        if len(replays) > 1:
            print("* The object was taken from the file's name.\n")
        else:
            print(f"The object, {replays[0].guessed!r}, was taken from the file's name.")
    for path in saved:
        print(f"Saved {_plain(str(path))}")
    total = _summary(replays)
    if total["left_out"]:
        print(f"Rows left out, since they push another object: {total['left_out']:,}")
    mishaps = "".join(f", {total[key]:,} {what}" for key, what in _MISHAPS.items() if total[key])
    print(
        f"{total['pushes']:,} push{'es' * (total['pushes'] != 1)}: {total['overlapped']:,} started"
        f" overlapping the object, {total['missed']:,} missed it{mishaps}."
    )
    if not total["measured"]:
        print("No row has a measured end pose (x1, y1, theta1) to compare with.")
        return
    heading = f"Error of {total['measured']:,} measured"
    print(f"\n{heading}      mean    median  90th percentile")
    for label, key in (("position [mm]", "error_mm"), ("angle [deg]", "error_deg")):
        mean, median, p90 = total[key].values()
        print(f"{label:{len(heading)}}{mean:10.2f}{median:10.2f}{p90:17.2f}")


def print_gain(replays: Sequence[Replay], unfitted: dict[str, Any] | None) -> None:
    if unfitted:
        means, total = {key: unfitted[key]["mean"] for key in _ERRORS}, _summary(replays)
        print("\nWith no fit, the means are {:.2f} mm and {:.2f}°.".format(*means.values()))
        if sum(total[key]["mean"] / max(means[key], 1e-6) for key in _ERRORS) > len(_ERRORS):
            print("The fit does worse. If the table or the camera has changed, calibrate again.")


def _print_logs(replays: Sequence[Replay]) -> None:
    names = [Path(each.log.name).name for each in replays]
    if len(set(names)) < len(names):
        names = [each.log.name for each in replays]
    table = [["log", "object", "pushes", "overlapped", "missed", "mean [mm]", "mean [deg]"]]
    for name, each in zip(names, replays, strict=True):
        summary, objects = _summary([each]), set(each.log.objects)
        which = _plain(*objects) if len(objects) == 1 else f"{len(objects)} objects"
        counts = [f"{summary[key]:,}" for key in ("pushes", "overlapped", "missed")]
        means = [f"{summary[key]['mean']:.2f}" if summary[key] else "-" for key in _ERRORS]
        table.append([_plain(name), which + "*" * bool(each.guessed), *counts, *means])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = zip(row, "<<>>>>>", widths, strict=True)
        print("  ".join(f"{cell:{side}{width}}" for cell, side, width in cells))
    print()
