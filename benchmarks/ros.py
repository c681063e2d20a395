"""The closed loop through ROS 2: `ungrasp ros` and a MuJoCo robot, as two processes."""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import ungrasp
from benchmarks.cell import random_task
from benchmarks.ros_isolation import run_isolated, why_not
from ungrasp.world.poses import separation

FIRST_SEED, RUNS, SPEED = 810_000, 20, 20
_CAMERA = {"delay": 0.05, "period": 1 / 30}


def through_ros():
    if reason := why_not():
        yield "Not run", reason
        return
    ran = run_isolated("-m", "benchmarks.ros", str(FIRST_SEED), str(RUNS))
    if ran.returncode:
        raise RuntimeError(ran.stderr)
    runs = [json.loads(line) for line in ran.stdout.splitlines()]
    yield "Goals reached, truly", f"{sum(run['truly'] for run in runs)} of {len(runs)}"
    distance, angle = np.max([run["error"] for run in runs], axis=0)
    yield "  the worst true error", f"{distance * 1e3:.1f} mm, {np.degrees(angle):.1f}°"
    for name, key in (
        ("From the last pose used to its stroke", "latency"),
        ("  the controller and the timing alone", "alone"),
        ("A service's answer, during a task", "answer"),
    ):
        median, high = np.quantile([each for run in runs for each in run[key]], (0.5, 0.95)) * 1e3
        yield name, f"median {median:.1f} ms, 95% {high:.1f} ms"


def _run(seed, folder):
    """One task, in simulated time. Between strokes that runs at the pace of the wall's clock."""
    from geometry_msgs.msg import PoseStamped

    from benchmarks.ros_client import planar, two_processes

    scene = random_task(seed, camera=_CAMERA)
    ungrasp.save_scene(scene, path := Path(folder, "scene.toml"), overwrite=True)
    with two_processes(path, f"/seed_{seed}", seed, SPEED) as (client, _, _):
        client.listen(PoseStamped, "poses/part")
        client.listen_for_strokes()
        client.until(lambda: client.heard["poses/part"])
        client.call("check")
        client.call("push")
        answers = []
        while not client.heard["outcome"]:
            began = time.monotonic()
            client.call("check")
            answers.append(time.monotonic() - began)
            client.until(lambda: client.heard["outcome"] or time.monotonic() > began + 0.5)  # noqa: B023
        outcome, part = client.outcome(), scene.object()
        error = np.array(separation(planar(client.truth(part.name)), part.goal))
    close = np.all(error < np.multiply(scene.task.tolerance, 1.25))
    return {
        "truly": bool(outcome["result"] == "reached" and close),
        "error": error.tolist(),
        "latency": list(_latencies(client)),
        "alone": list(_thinking(scene, seed)),
        "answer": answers,
    }


def _latencies(client):
    """On the wall's clock, from a third node's hearing a pose to its having the whole stroke."""
    stamps = [each.header.stamp for each in client.heard["poses/part"]]
    captures = [stamp.sec + stamp.nanosec / 1e9 for stamp in stamps]
    for info, came in zip(client.heard["stroke_info"], client.times["stroke"], strict=True):
        used = float(info["id"]) - info["pose_age"]
        yield came - np.interp(used, captures, client.times["poses/part"])


def _thinking(scene, seed):
    """The same task with no ROS: the time from the last reading to a timed trajectory."""
    robot = ungrasp.robots.mujoco.MujocoRobot(scene, seed=seed)
    controller = ungrasp.Controller(scene, clock=robot.now)
    while controller.outcome is None:
        seen, began = robot.observe(), time.monotonic()
        if stroke := controller.step(seen):
            ungrasp.robots.timing.time_stroke(scene, stroke, period=0.02)
            yield time.monotonic() - began
            controller.finished(robot.push(stroke))
        robot.wait(controller.pause)


SECTIONS = {"ros": through_ros}

if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        for each in range(first, first + count):
            print(json.dumps(_run(each, scratch)), flush=True)
