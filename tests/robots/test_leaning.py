"""The built-in robot's topples, beside MuJoCo's."""

import numpy as np
import pytest

import ungrasp
from benchmarks.parts import polar, scene_of
from benchmarks.toppling import true_matrix
from ungrasp import SimulatedRobot, Stroke
from ungrasp.robots.mujoco import MujocoRobot

TABLE = {"friction": 0.35, "bounds": (-0.6, -0.6, 0.6, 0.6)}
BOX = {"box": (0.05, 0.06)}


def tall(shape=BOX, **tables):
    keys = {"table": TABLE, "camera": {"noise": (0, 0)}} | tables
    return scene_of(shape | {"height": 0.24, "pose": (0, 0, 0)}, **keys)


def stroke(*xs, lift=True):
    keys = {"height": 0.22, "speed": 0.05, "max_force": 50, "travel_height": 0.5}
    return Stroke(path=[(x, 0) for x in xs], lift=lift, **keys)


def seen(robot):
    robot.wait(1)
    return robot.observe()["part"].pose


@pytest.mark.parametrize("shape", [BOX, {"outline": polar(lambda _: 0.03, 6)[:, ::-1]}])
@pytest.mark.parametrize("path", [(-0.04, 0.0), (-0.04, 0.07, -0.04)])
def test_it_leans_and_lands_as_in_mujoco(shape, path):
    ours, theirs = (kind(tall(shape), exact=True) for kind in (SimulatedRobot, MujocoRobot))
    for robot in (ours, theirs):
        assert robot.push(stroke(*path)) is None
    assert seen(ours)[:3, :3] == pytest.approx(true_matrix(theirs)[:3, :3], abs=0.02)
    assert seen(ours)[:3, 3] == pytest.approx(true_matrix(theirs)[:3, 3], abs=0.01)


@pytest.mark.parametrize(
    ("second", "falls"),
    [
        (stroke(0, 0.07, lift=False), True),
        (stroke(0, -0.04, lift=False), False),
        (stroke(1, 2), False),
    ],
)
def test_a_leaning_part_follows_the_next_stroke(second, falls):
    robot = SimulatedRobot(tall(), exact=True)
    robot.push(stroke(-0.04, 0))
    robot.push(second)
    assert robot.truth.object().top == pytest.approx(0.05 if falls else 0.24)
    assert seen(robot).shape == ((4, 4) if falls else (3,))


def test_the_matrix_is_late_and_noisy():
    robot = SimulatedRobot(tall(camera={"delay": 3.0}), exact=True)
    robot.push(stroke(-0.04, 0.07))
    assert robot.observe()["part"].pose.shape == (3,)
    robot.wait(3)
    spread = np.std([seen(robot) for _ in range(300)], axis=0)
    assert spread[:3, 3] == pytest.approx(0.0003, rel=0.2)
    assert spread[(0, 0, 1), (0, 1, 0)] == pytest.approx(0.005, rel=0.2)


def test_a_part_that_lies_is_pushed_by_its_new_outline_until_it_is_stood_up():
    robot = SimulatedRobot(tall(), exact=True)
    robot.push(stroke(-0.04, 0.07))
    robot.push(Stroke(**vars(stroke(0.3, 0.25)) | {"height": 0.007}))
    assert seen(robot)[:3, 3] == pytest.approx((0.25 - 0.005 - 0.24, 0, 0.025), abs=1e-3)
    robot.place((0.1, 0, 0))
    assert seen(robot) == pytest.approx((0.1, 0, 0))
    assert robot.truth.object().top == 0.24


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"obstacles": [{"disc": 0.02, "at": (0.15, 0), "height": 0.05}]}, "propped up"),
        ({"table": TABLE | {"bounds": (-0.6, -0.6, 0.1, 0.6)}}, "left the table"),
    ],
)
def test_it_does_not_land_in_an_obstacle_or_beyond_the_table(tables, words):
    robot = SimulatedRobot(tall(**tables), exact=True)
    assert words in ungrasp.topple(tall(), robot, face="-x").reason


@pytest.mark.parametrize(("max_force", "falls"), [(40, True), (25, False)])
def test_a_part_that_is_too_heavy_to_slide_tips_at_the_force_that_tips_it(max_force, falls):
    """It slides at 137 N, and tips at m g d / h = 29 N."""
    part = ungrasp.Object(name="part", box=(0.06, 0.06), height=0.24, mass=20, pose=(0, 0, 0))
    robot = ungrasp.SimulatedRobot(
        ungrasp.Scene(table={"friction": 0.7}, objects=[part]), exact=True
    )
    keys = {"height": 0.2, "speed": 0.05, "lift": True, "travel_height": 0.3}
    stopped = robot.push(ungrasp.Stroke(path=[(-0.04, 0), (0.06, 0)], max_force=max_force, **keys))
    assert (stopped is None, robot.matrices[0, 2, 2] < 0.5) == (falls, falls)
