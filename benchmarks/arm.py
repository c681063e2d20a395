"""Timed trajectories, and a whole arm that follows them, on seeds that nothing was tuned on."""

import time

import numpy as np
import shapely

import ungrasp
from benchmarks.cell import MOST_STROKES, random_task
from ungrasp.robots.arm import ArmRobot
from ungrasp.robots.timing import MotionLimits, time_stroke
from ungrasp.world.poses import separation

FIRST_SEED = 800_000
ON_PATH = ("contact", "retreat", "hover")


def peaks(values, period):
    """The greatest first, second and third differences, with rest before and after."""
    values = np.pad(values.reshape(len(values), -1), ((3, 3), (0, 0)), "edge")
    return np.array(
        [np.linalg.norm(np.diff(values, n, axis=0), axis=1).max() / period**n for n in (1, 2, 3)]
    )


def off_path(points, stroke):
    """The greatest distance of points (N, 2) from a stroke's path."""
    line = shapely.union(shapely.LineString(stroke.path), shapely.Point(stroke.path[0]))
    return shapely.distance(shapely.points(points), line).max()


class WatchedArm(ArmRobot):
    """Keeps the arm's true state at every step of every stroke."""

    def __init__(self, scene, **options):
        super().__init__(scene, **options)
        self.states, self.strays = [], [0.0]

    def push(self, stroke):
        self._on_path = []
        stopped = super().push(stroke)
        self.strays += [off_path(self._on_path, stroke)] if self._on_path else []
        return stopped

    def _trouble(self, stroke, phase):
        self._on_path += [self.tip[:2]] * (phase in ON_PATH)
        return super()._trouble(stroke, phase)

    def servo(self, angles, speeds=0.0):
        super().servo(angles, speeds)
        first = self.model.joint("ur5/shoulder_pan_joint")
        torques = self.data.qfrc_actuator[first.dofadr[0] :][:6]
        torques = torques / self.model.jnt_actfrcrange[first.id :][:6, 1]
        self.states.append((self.joints.copy(), self.joint_speeds.copy(), torques))

    def extremes(self):
        """Radians from the nearest stop, and the greatest shares of a speed and a torque limit."""
        joints, speeds, torques = map(np.array, zip(*self.states, strict=True))
        room = np.minimum(joints - self.joint_ranges[:, 0], self.joint_ranges[:, 1] - joints)
        return room.min(), np.abs(speeds / self.speed_limits).max(), np.abs(torques).max()


def whole_arm(count=50):
    rows = []
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        scene = random_task(seed, task={"tolerance": (0.002, np.radians(2))})
        arm, began = WatchedArm(scene, seed=seed), time.process_time()
        try:
            outcome = ungrasp.push_to_pose(scene, arm, max_strokes=MOST_STROKES)
        except ungrasp.Declined as error:
            yield f"  seed {seed}", f"declined: {error}"
            continue
        errors = np.divide(separation(arm.poses[0], scene.object().goal), scene.task.tolerance)
        error = errors.max() if outcome.reached and not arm.faults else np.inf
        if error > 1:
            yield f"  seed {seed}", f"{outcome.reason}; {errors.max():.2f} of the tolerance off"
        clocks = arm.now(), outcome.robot_time, time.process_time() - began
        rows.append((error, *clocks, max(arm.strays), *arm.extremes()))
    errors, clocks, nominal, costs, strays, room, speeds, torques = np.array(rows).T
    yield "Truly within 2 mm and 2°, as asked", f"{np.sum(errors <= 1)} of {count}"
    yield "  within 2.5 mm and 2.5°", f"{np.sum(errors <= 1.25)} of {count}"
    yield "Median time", f"{np.median(clocks):.1f} s; robot_time says {np.median(nominal):.1f} s"
    yield "Tip off the planned path, at most", f"{strays.max() * 1e3:.2f} mm"
    yield "Nearest to a joint's stop", f"{room.min():.2f} rad"
    yield "Most of a speed and of a torque limit", f"{speeds.max():.0%}, {torques.max():.0%}"
    yield "Simulated over real time", f"{clocks.sum() / costs.sum():.0f}x"


def trajectories():
    """Limits are judged by differences at 2 ms, and the cost is for the default 10 ms."""
    limits, rows = MotionLimits(), []
    for seed in range(FIRST_SEED, FIRST_SEED + 100):
        scene = random_task(seed, ("open", "open", "doorway", "no lift", "tall")[seed % 5])
        start = (0.0, 0.0, 0.007, 0.0) if scene.pusher.can_lift else None
        for stroke in ungrasp.plan_push(scene).strokes:
            timed = time_stroke(scene, stroke, start=start, period=0.002)
            began = time.thread_time()
            start = time_stroke(scene, stroke, start=start).end
            cost, path = time.thread_time() - began, np.isin(timed.phases, ON_PATH)
            rows.append(
                (
                    *peaks(timed.positions, 0.002)
                    / (limits.speed, limits.acceleration, limits.jerk),
                    *peaks(timed.positions[path], 0.002)[:2] / (stroke.speed, 0.1 * 0.2 * 9.81),
                    off_path(timed.positions[path, :2], stroke),
                    0.002 * path.sum() - stroke.duration(0, 0),
                    0.002 * np.sum(~path) or np.nan,
                    timed.duration + scene.pusher.stop_time,
                    stroke.duration(scene.pusher.lift_time, scene.pusher.stop_time),
                    cost,
                )
            )
    *shares, off, extra, lifts, ours, nominal, costs = np.array(rows).T
    most = [f"{each.max():.1%}" for each in shares]
    yield "Strokes", str(len(rows))
    yield "Most of the speed, acceleration and jerk", ", ".join(most[:3])
    yield "  of the quasi-static speed, acceleration", ", ".join(most[3:])
    yield "Off the path, at most", f"{off.max() * 1e3:.3f} mm"
    yield "A path takes longer by", f"median {np.median(extra):.2f} s, at most {extra.max():.2f} s"
    yield "A lift takes", f"median {np.nanmedian(lifts):.1f} s"
    yield "All, over Stroke.duration", f"{ours.sum() / nominal.sum():.2f}x"
    yield (
        "Timing a stroke",
        f"median {np.median(costs) * 1e3:.1f} ms, at most {costs.max() * 1e3:.1f} ms",
    )
    angles = np.linspace(0, 4 * np.pi, 2000)
    path = 0.1 * np.column_stack([np.cos(angles), np.sin(angles)])
    stroke = ungrasp.Stroke(**vars(stroke) | {"path": path, "speed": 0.05, "lift": False})
    began = time.thread_time()
    timed = time_stroke(random_task(0), stroke)
    cost, extra = time.thread_time() - began, timed.duration - stroke.duration(0, 0)
    yield "  one of 2,000 points and 25 s", f"{cost * 1e3:.0f} ms; longer by {extra:.2f} s"


SECTIONS = {"trajectories": trajectories, "arm": whole_arm}
