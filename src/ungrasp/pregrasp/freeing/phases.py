"""The whole task on a robot. A topple changes the scene, so the loop starts afresh after each."""

from dataclasses import replace

from ungrasp.pregrasp.freeing.options import Options
from ungrasp.pregrasp.freeing.task import FreeTask
from ungrasp.pregrasp.toppling.task import ATTEMPTS, topple
from ungrasp.pushing.control.dialogue import Stepper, drive
from ungrasp.pushing.control.readings import BadReading
from ungrasp.world.errors import Declined
from ungrasp.world.outcome import Outcome, Step
from ungrasp.world.robot import Robot
from ungrasp.world.scene import Scene
from ungrasp.world.stroke import Stroke


def run_phases(scene: Scene, robot: Robot, options: Options) -> Outcome:
    steps: list[Step] = []
    spent: set[tuple[str, float | None]] = set()
    given, refusals = scene, list[Stroke]()

    def confirm(stroke: Stroke) -> bool:
        if options.confirm and not options.confirm(stroke):
            refusals.append(stroke)
        return not refusals

    while True:
        task = FreeTask(scene, options, tuple(steps), spent)
        outcome = drive(Stepper(task.run(), options.clock), robot)
        if task.felling is None:
            return outcome if scene is given else replace(outcome, scene=scene)
        (name, direction, _), steps = task.felling, list(outcome.history)
        spent.add((name, direction))
        try:
            fallen = topple(
                scene,
                robot,
                object=name,
                direction=direction,
                max_attempts=min(max((options.max_strokes - len(steps)) // 2, 1), ATTEMPTS),
                on_step=options.on_step,
                confirm=confirm,
            )
        except (Declined, BadReading) as error:  # less room, or a fault for the next look to judge
            if not refusals:
                continue
            if not steps:
                raise
            return replace(outcome, reason=str(error))
        steps += [replace(step, poses=outcome.poses, scene=scene) for step in fallen.history]
        if fallen.scene is None or fallen.robot is None or refusals:
            took = outcome.robot_time + fallen.robot_time
            return replace(outcome, reason=fallen.reason, robot_time=took, history=tuple(steps))
        if fallen.lying:
            spent.add((name, None))
        scene, robot = fallen.scene, fallen.robot
