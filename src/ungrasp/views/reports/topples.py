"""What a report of `topple` has beyond that of any run."""

import numpy as np

from ungrasp.mechanics.checking import check
from ungrasp.pregrasp.toppling import Option, ToppleOutcome
from ungrasp.views.reports.document import DEGREES, Report, apart
from ungrasp.views.reports.runs import report_run
from ungrasp.views.sketches.side import sketch_side, topple_frames
from ungrasp.world.outcome import Step
from ungrasp.world.plan import Plan
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape


def report_topple(scene: Scene, run: ToppleOutcome | Option, *, simulated: bool = False) -> Report:
    """Of a topple that was carried out, or of one that is only planned."""
    option = run if isinstance(run, Option) else run.attempts[-1]
    shown = _as_plan(scene, run) if isinstance(run, Option) else run
    report = report_run(scene, shown, "topple", simulated=simulated)
    report.figures[0]["foreseen"] = Shape(option.object.footprint.placed(option.pose)).rings
    facts = {
        "Balance angle": f"{option.angle * DEGREES:.1f}°",
        "Energy to topple": f"{option.energy * 1000:.1f} mJ",
        "Expected to lie": option.rests[0].name,
    }
    if not isinstance(run, Option):
        facts["Attempts"] = str(len(run.attempts))
        facts |= {"Landed off by": apart(run.error)} if run.lying else {}
    report.facts = {**report.facts, **facts}

    part, height = option.fall.part, option.stroke.height
    found = check(scene, direction=option.direction, height=height, object=part.name)
    frames = topple_frames(found.ahead, np.nan_to_num(found.behind), part.centre_of_mass[2], height)
    side = {"kind": "side", "title": "From the side, as predicted", "frames": frames}
    report.figures.append(sketch_side(found) | side)
    return report


def _as_plan(scene: Scene, option: Option) -> Plan:
    name, pusher = option.fall.part.name, scene.pusher
    poses = {part.name: np.array(part.pose) for part in scene.objects if part.pose}
    poses[name] = option.start
    strokes = option.stroke, option.retreat
    steps = tuple(Step(each, option.start, option.pose, None, name) for each in strokes)
    took = sum(each.duration(pusher.lift_time, pusher.stop_time) for each in strokes)
    return Plan(steps, took, poses, poses)
