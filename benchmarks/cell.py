"""The closed loop's judge: tasks in MuJoCo, under conditions that the controller is not told."""

from typing import NamedTuple

import numpy as np
import shapely

import ungrasp
from benchmarks.parts import ELL, TEE, YOU, ellipse, scene_of
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import separation

OUTLINES = {
    "box": [(0, 0), (0.12, 0), (0.12, 0.08), (0, 0.08)],
    "triangle": [(0, 0), (0.15, 0), (0, 0.11)],
    "ellipse": ellipse(48),
    "T": TEE,
    "L": ELL,
    "U": YOU,
}
MOST_STROKES = 150


def random_task(seed, kind="open", **tables):
    """A scene as the controller is told it. `kind` is open, doorway, no lift or tall."""
    random = np.random.default_rng(seed)
    if kind == "tall":
        shape = {"box": random.uniform(0.045, 0.07, 2), "height": random.uniform(0.2, 0.3)}
    else:
        outline = np.array(list(OUTLINES.values())[seed % len(OUTLINES)])
        across = np.linalg.norm(outline[:, None] - outline, axis=2).max()
        outline = outline * random.uniform(0.1, 0.23) / across
        shape = {"outline": outline - outline.mean(axis=0) + random.uniform(-0.03, 0.03, 2)}
    start, goal = random.uniform(-1, 1, (2, 3)) * (0.15, 0.15, np.pi)
    table = {"friction": (0.2, 0.4), "bounds": (-0.5, -0.5, 0.5, 0.5)}
    tables = {"table": table, "camera": {"delay": 0, "period": 0}} | tables
    if kind == "no lift":
        tables["pusher"] = {"can_lift": False}
    if kind == "doorway":
        # A wall across the table, with the start on one side and the goal on the other.
        half = shapely.minimum_bounding_radius(shapely.Polygon(shape["outline"])) + 0.025
        middle, start[0], goal[0] = (
            random.uniform(-0.15, 0.15),
            start[0] / 3 - 0.3,
            goal[0] / 3 + 0.3,
        )
        table["bounds"] = (-0.65, -0.5, 0.65, 0.5)
        spans = (-0.5, middle - half), (middle + half, 0.5)
        tables["obstacles"] = [
            {"box": (0.02, high - low), "at": (0, (low + high) / 2), "height": 0.06}
            for low, high in spans
        ]
    return scene_of(shape | {"pose": start, "goal": goal}, **tables)


class Run(NamedTuple):
    """`truly` is whether it ended within 1.25 times the tolerance, with nothing unsafe.

    `clock` is the robot's own at the end: its robot time, and all waiting for the camera.
    """

    outcome: ungrasp.Outcome | None
    truly: bool
    faults: list
    clock: float


def run_task(scene, seed, **options):
    robot, part = MujocoRobot(scene, seed=seed), scene.object()
    try:
        outcome = ungrasp.push_to_pose(scene, robot, max_strokes=MOST_STROKES, **options)
    except ungrasp.Declined as error:
        return Run(None, False, [f"declined: {error}"], 0.0)
    if outcome.history:
        tip = shapely.Point(outcome.history[-1].stroke.path[-1])
        if part.footprint.placed(robot.poses[0]).distance(tip) <= scene.pusher.radius:
            robot.faults.append("ended against the part")
    errors = separation(robot.poses[0], part.goal)
    close = np.all(np.less(errors, np.multiply(scene.task.tolerance, 1.25)))
    return Run(
        outcome, bool(outcome.reached and close and not robot.faults), robot.faults, robot.now()
    )
