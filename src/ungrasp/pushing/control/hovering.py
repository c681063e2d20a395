"""A first run on a real arm that touches nothing."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from ungrasp.pushing.control.dialogue import Dialogue, Stepper, clock_of, drive, require_robot
from ungrasp.pushing.control.preview import plan_push
from ungrasp.pushing.control.session import Ended
from ungrasp.pushing.control.task import Options, PushTask
from ungrasp.pushing.planning.goals import Wanted
from ungrasp.world.errors import Declined
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.plan import Plan
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


def hover(
    scene: Scene,
    robot: Robot,
    *,
    goal: Wanted | None = None,
    seed: int = 0,
    on_step: Callable[[Step], None] | None = None,
    confirm: Callable[[Stroke], bool] | None = None,
) -> Outcome:
    """Look, plan, and trace the plan's strokes at the travel height, clear of everything.

    Watch the tip pass over each part where it should touch, to check the frames and the units.
    The outcome is true if every stroke was traced.
    """
    require_robot(robot)
    clock, allows = clock_of(robot), getattr(robot, "can_execute", None)
    options = Options(goal, seed=seed, on_step=on_step, can_execute=allows, clock=clock)
    task = PushTask(scene, options)
    if not scene.pusher.can_lift:
        raise Declined("pusher.can_lift is false, so the tip cannot hover")
    return drive(
        Stepper(_trace(task, partial(plan_push, scene, goal=goal, seed=seed), confirm), clock),
        robot,
    )


def _trace(
    task: PushTask, planner: Callable[..., Plan], confirm: Callable[[Stroke], bool] | None
) -> Dialogue[Outcome]:
    session = task.session
    yield from session.open(0.0)
    plan = planner(poses=session.poses(), can_execute=session.can_execute)
    raised = list(map(_raised, plan.strokes, (None, *plan.strokes)))
    if not all(map(session.can_execute, raised)):
        raise Declined("the robot cannot execute the plan's strokes at the travel height")
    try:
        for step, stroke in zip(plan.steps, raised, strict=True):
            if confirm and not confirm(stroke):
                raise Ended("a stroke was not confirmed")
            yield from session.push(step.object, stroke, session.sensor.looks[step.object].pose)
            session.record()
    except Ended as end:
        return task.outcome(False, str(end))
    return task.outcome(True, "traced the plan above the scene")


def _raised(stroke: Stroke, last: Stroke | None) -> Stroke:
    """In the air, nothing stops an `until_force` stroke short, so the next must travel back."""
    lift = stroke.lift or bool(last and last.until_force)
    nothing: dict[str, Any] = {"press": 0, "suction": 0, "until_force": False}
    return replace(stroke, height=stroke.travel_height, lift=lift, **nothing)
