"""The report of a plan or a run: of `push`, `free`, `topple` or `gather`."""

from collections.abc import Iterator, Sequence

import numpy as np

from ungrasp.pregrasp.toppling import ToppleOutcome
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.pushing.tools.gathering import GatherOutcome
from ungrasp.views.reports.agreement import agreement
from ungrasp.views.reports.document import DEGREES, MM, Report, apart, sentence, table
from ungrasp.views.sketches.motions import motions
from ungrasp.views.sketches.plain import rings_of
from ungrasp.views.sketches.replay import sketch_replay
from ungrasp.views.sketches.table import sketch_grasp
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.plan import Plan
from ungrasp.world.poses import separation
from ungrasp.world.scene import Scene

_VERDICTS = {
    "push": ("Not reached", "Reached"),
    "hover": ("Not traced", "Traced"),
    "free": ("Not graspable", "Graspable"),
    "topple": ("Not toppled", "Toppled"),
    "gather": ("Not gathered", "Gathered"),
}
_HEAD = "Stroke", "Object", "Start", "Length", "Height", "Measured, from predicted", "Note"


def report_run(
    scene: Scene, run: Outcome | Plan, task: str = "push", *, simulated: bool = False
) -> Report:
    """`task` is "push", "hover", "free", "topple" or "gather", if the run does not show it."""
    if not isinstance(task, str) or task not in _VERDICTS:
        raise BadValue("task", task, f"must be one of {', '.join(_VERDICTS)}")
    task = _task_of(run) or task
    steps = run.steps if isinstance(run, Plan) else run.history
    slides = task in ("push", "free", "gather")
    replay = {"kind": "replay"} | sketch_replay(scene, run, slides=slides)
    names = list(dict.fromkeys(step.object for step in steps)) or [scene.objects[0].name]
    if isinstance(run, Outcome) and task == "free":
        names = [run.grasp.object if run.grasp else scene.task.target or "any object"]
    if isinstance(run, GatherOutcome):
        names = list(run.objects)
        replay |= {"region": rings_of(run.region.shape), "gathered": names}
    title = f"{task.capitalize()}: {', '.join(names[:3])}{' and more' * (len(names) > 3)}"
    facts = {
        "Strokes": str(len(steps)),
        "Lifts": str(sum(step.stroke.lift for step in steps)),
        "Path": f"{sum(step.stroke.length for step in steps) * MM:.0f} mm",
        "Robot time": f"{run.robot_time:.1f} s",
    }
    if isinstance(run, Plan):
        why = "Nothing has moved. A run plans again after every look."
        report, seen = Report(title, "Planned", why, "plain", [replay], facts), {}
    else:
        verdict, notes = _VERDICTS[task][bool(run)], ["This run was simulated."] * simulated
        why = sentence(run.reason)
        report = Report(title, verdict, why, "good" if run else "bad", [replay], facts, notes)
        seen = _comparable(scene, run) if slides else {}
        replay["grasp"] = sketch_grasp(scene, run.grasp)
        facts |= _facts(run, task)
    if seen:
        rows = [
            (steps[n].before, steps[n].stroke.path[[0, -1]], seen[n], steps[n].predicted)
            for n in seen
        ]
        report.charts += agreement(motions(*map(np.array, zip(*rows, strict=True))))
    if steps:
        report.tables.append(table("Each stroke", _HEAD, _rows(steps, seen)))
    return report


def report_declined(scene: Scene, task: str, reason: str) -> Report:
    """A task that was refused before anything moved."""
    placed = {part.name: np.array(part.pose) for part in scene.objects if part.pose}
    still = {"kind": "replay"} | sketch_replay(scene, Plan((), 0.0, placed, placed))
    title, notes = task.capitalize(), ["Nothing has moved. Poses are as in the scene's file."]
    return Report(title, "Declined", sentence(reason), "bad", [still], notes=notes)


def _task_of(run: Outcome | Plan) -> str:
    if isinstance(run, GatherOutcome):
        return "gather"
    if isinstance(run, ToppleOutcome):
        return "topple"
    return "free" if isinstance(run, Outcome) and run.grasp else ""


def _comparable(scene: Scene, run: Outcome) -> dict[int, Array]:
    """What was measured after each stroke that left its object's outline as it was."""
    scenes = [*(step.scene or scene for step in run.history), run.scene or scene]
    seen = {}
    for number, step in enumerate(run.history):
        part, later = (each.object(step.object) for each in scenes[number : number + 2])
        if step.after is not None and part.footprint == later.footprint:
            seen[number] = equivalent(part, step.after, step.predicted)
    return seen


def _facts(run: Outcome, task: str) -> dict[str, str]:
    if grasp := run.grasp:
        x, y = np.multiply(grasp.centre, MM)
        return {
            "Grasp": f"{grasp.kind}, of {grasp.object}",
            "Its centre": f"({x:z.0f}, {y:z.0f}) mm",
            "Its angle": f"{grasp.angle * DEGREES:z.0f}°",
            "Its width": f"{grasp.width * MM:.1f} mm",
        }
    return {"From the goal": apart(run.error)} if task == "push" else {}


def _rows(steps: Sequence[Step], seen: dict[int, Array]) -> Iterator[list[str]]:
    for number, step in enumerate(steps):
        stroke = step.stroke
        miss = apart(separation(seen[number], step.predicted)) if number in seen else ""
        lengths = f"{stroke.length * MM:.0f} mm", f"{stroke.height * MM:.0f} mm"
        start = "lifts" if stroke.lift else "stays down"
        yield [str(number + 1), step.object, start, *lengths, miss, step.note]
