"""The planner and the closed loop, in MuJoCo, on seeds that nothing was tuned on."""

import time

import numpy as np

import ungrasp
from benchmarks.cell import random_task, run_task

FIRST_SEED = 100_000


def _runs(kind, count, tables=None, **options):
    seeds = range(FIRST_SEED, FIRST_SEED + count)
    return [run_task(random_task(seed, kind, **tables or {}), seed, **options) for seed in seeds]


def _median_time(runs):
    """A run that failed counts as for ever."""
    return np.median([run.outcome.robot_time if run.truly else np.inf for run in runs])


def _summary(runs):
    histories = [run.outcome.history for run in runs if run.outcome is not None]
    lifts = [sum(step.stroke.lift for step in history) for history in histories]
    return (
        f"{sum(run.truly for run in runs)} of {len(runs)}, {sum(bool(r.faults) for r in runs)} with"
        f" a fault; median {_median_time(runs):.1f} s,"
        f" {np.median([len(each) for each in histories]):.0f} strokes, {np.median(lifts):.0f} lifts"
    )


def closed_loop():
    ours, theirs = _runs("open", 300), _runs("open", 300, method="textbook")
    yield "Open table", _summary(ours)
    yield "  the textbook loop", _summary(theirs)
    yield "  its robot time over ours", f"{_median_time(theirs) / _median_time(ours):.1f}x"
    for name, kind, count in (
        ("Through a doorway", "doorway", 100),
        ("Without lifting", "no lift", 100),
        ("Tall parts", "tall", 200),
    ):
        yield name, _summary(_runs(kind, count))


def cameras():
    """The angle's noise is in the reference cell's proportion, and the frame rate is 30 Hz."""
    for noise, tolerance in ((0.3, 2), (1, 2), (2, 2), (2, 4), (3, 4)):
        figures = []
        for delay in (0, 0.1, 0.3):
            camera = {"noise": (noise / 1e3, noise / 60), "delay": delay, "period": 1 / 30}
            task = {"tolerance": (tolerance / 1e3, tolerance * 0.0175)}
            runs = _runs("open", 50, {"camera": camera, "task": task})
            if all(run.outcome is None for run in runs):
                figures.append("declined")
                continue
            whole = np.median([run.clock for run in runs])
            reached = sum(run.truly for run in runs)
            figures.append(f"{reached}/50, {_median_time(runs):.1f} s ({whole:.1f} s)")
        yield f"{noise} mm, to {tolerance} mm; 0, 100, 300 ms late", "   ".join(figures)


def planning():
    """Each scene is new, so a first plan includes preparing its shapes."""
    ungrasp.plan_push(random_task(0, "doorway"))
    for kind in ("open", "doorway"):
        plans, firsts, replans = [], [], []
        for seed in range(FIRST_SEED, FIRST_SEED + 60):
            scene = random_task(seed, kind)
            start = time.thread_time()
            ungrasp.plan_push(scene)
            plans.append(time.thread_time() - start)
            first, *later = _thinking(random_task(seed, kind), seed)
            firsts.append(first)
            replans += later
        for name, times in (("whole plan", plans), ("first stroke", firsts), ("replan", replans)):
            median, high = np.quantile(times, (0.5, 0.95)) * 1e3
            yield f"{kind}: {name}", f"median {median:.1f} ms, 95% {high:.1f} ms"


def _thinking(scene, seed):
    """The controller's own time before each stroke: looking, learning and planning."""
    robot = ungrasp.robots.mujoco.MujocoRobot(scene, seed=seed)
    spent = -time.thread_time()
    controller = ungrasp.Controller(scene, clock=robot.now)
    spent += time.thread_time()
    while controller.outcome is None:
        seen = robot.observe()
        spent -= time.thread_time()
        stroke = controller.step(seen)
        spent += time.thread_time()
        if stroke:
            yield spent
            spent = 0.0
            controller.finished(robot.push(stroke))
        robot.wait(controller.pause)


SECTIONS = {"loop": closed_loop, "cameras": cameras, "planning": planning}
