"""The report of `predict`: logged pushes, beside what the model makes of them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ungrasp.pushing.replay import Replay
from ungrasp.pushing.simulation import Status, simulate
from ungrasp.views.reports.agreement import agreement, error_curves
from ungrasp.views.reports.document import Report, apart, table
from ungrasp.views.sketches.motions import logged_motions
from ungrasp.views.sketches.plain import Sketch, rings_of, sketch_part
from ungrasp.world.log import Log
from ungrasp.world.scene import Scene

_SHOWN, _FRAMES = 30, 20
_MISHAPS = {
    "Started overlapping": Status.OVERLAPPED,
    "Left the table": Status.OFF_TABLE,
    "Jammed": Status.JAMMED,
    "Met an obstacle": Status.BLOCKED,
}


def report_predictions(scene: Scene, replays: Sequence[Replay]) -> Report:
    log = Log.join([each.log for each in replays])
    poses, errors, status = (
        np.concatenate([getattr(each, key) for each in replays])
        for key in ("poses", "errors", "status")
    )
    measured, names = ~np.isnan(errors[:, 0]), sorted(set(log.objects))
    facts = {"Pushes": f"{len(log):,}", "Measured": f"{measured.sum():,}"}
    counts = {name: np.count_nonzero(status & flag) for name, flag in _MISHAPS.items()}
    counts["Missed the object"] = np.count_nonzero(
        status & (Status.TOUCHED | Status.OVERLAPPED) == 0
    )
    facts |= {name: f"{count:,}" for name, count in counts.items() if count}
    why = "No row has a measured end pose to compare with."
    title = f"Predictions: {', '.join(names[:3])}{' and more' * (len(names) > 3)}"
    report = Report(title, "Predicted", why, "plain", [sketch_pushes(scene, log)], facts)
    if measured.any():
        known = errors[measured]
        mean, median, p90 = known.mean(axis=0), *np.percentile(known, [50, 90], axis=0)
        report.why = f"Over {len(known):,} measured pushes, the mean error is {apart(mean, 2)}."
        facts |= {"Mean error": apart(mean, 2), "Median": apart(median, 2)}
        facts["90th percentile"] = apart(p90, 2)
        report.charts += agreement(logged_motions(log, poses)[measured])
        report.charts += error_curves({"predicted": known})
        files = [Path(each.log.name).name for each in replays]
        owners = np.repeat(np.arange(len(replays)), [len(each.log) for each in replays])
        rows = (
            [files[owners[at]], str(log.lines[at]), log.objects[at], apart(errors[at])]
            for at in np.argsort(-errors[:, 0])[: min(10, len(known))]
        )
        report.tables.append(table("The largest errors", ("Log", "Row", "Object", "Error"), rows))
    return report


def sketch_pushes(scene: Scene, log: Log) -> Sketch:
    """Some of a log's pushes, evenly chosen, each as predicted and with its measured end."""
    rows = np.unique(np.linspace(0, len(log) - 1, _SHOWN).astype(int))
    names, pushes = sorted(set(log.objects[rows])), []
    alone = [scene.replace(objects=[scene.object(name)], task={}) for name in names]
    for row in rows:
        one, index = log.select([row]), names.index(log.objects[row])
        height = one.heights[0] if alone[index].object().mesh and one.heights[0] > 0 else None
        run = simulate(alone[index], one.poses[0], one.paths[0], samples=_FRAMES, height=height)
        kept = np.linspace(0, len(run.pusher) - 1, _FRAMES).round().astype(int)
        pushes.append(
            {"object": index, "row": one.lines[0], "poses": run.trajectory[kept]}
            | {"tips": run.pusher[kept], "measured": one.ends[0] if one.measured[0] else None}
            | {"angles": None if run.angles is None else run.angles[kept]}
        )
    return {
        "kind": "pushes",
        "objects": [sketch_part(each.object()) for each in alone],
        "obstacles": [{"rings": rings_of(each.shape)} for each in scene.obstacles],
        "tool": rings_of(scene.pusher.footprint),
        "pushes": pushes,
        "count": len(log),
    }
