"""The MuJoCo robot, as a judge: it must notice what a controller does wrong."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import scene_of
from ungrasp.robots.mujoco import MujocoRobot

WALL = {"box": (0.02, 0.3), "at": (0.1, 0), "height": 0.05}
PUSH = ungrasp.Stroke(
    path=[(-0.05, 0), (0.1, 0)],
    height=0.007,
    speed=0.05,
    max_force=30,
    lift=True,
    travel_height=0.1,
)


def robot(part=None, **tables):
    return MujocoRobot(scene_of({"box": (0.08, 0.05)} | (part or {}), **tables), exact=True)


def test_a_push_takes_its_robot_time_and_is_seen_late():
    cell = robot(camera={"delay": 0.5, "period": 0})
    assert cell.push(PUSH) is None
    assert cell.now() == pytest.approx(PUSH.duration(2, 0.3), abs=0.01)
    assert cell.poses[0, 0] == pytest.approx(0.145, abs=0.002)
    assert cell.observe()["part"].pose[0] == pytest.approx(0.135, abs=0.002)
    assert not cell.faults


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ([(0, 0), (0.01, 0)], "came down on"),
        ([(0.1, 0), (0.11, 0)], "came down on"),
        ([(0.06, 0.1), (0.2, 0.1)], "hit an obstacle"),
        (PUSH.path, "the force passed 30 N"),
    ],
)
def test_it_stops_and_says_why(path, words):
    cell = robot(obstacles=[WALL])
    assert words in cell.push(replace(PUSH, path=path)).reason
    assert words in cell.faults[0]


def test_a_part_that_is_pushed_too_high_is_seen_to_fall():
    cell = robot({"height": 0.4})
    cell.push(replace(PUSH, height=0.3, travel_height=0.5))
    cell.wait(1)
    assert cell.observe()["part"].pose[2, 2] < 0.9
    assert cell.faults == ["'part' fell"]


def test_hidden_conditions_cover_the_reference_ranges():
    scene = scene_of({"box": (0.08, 0.05)})
    parts = [MujocoRobot(scene, seed=seed).truth.object() for seed in range(30)]
    radius = scene.object().shape.equal_area_radius
    offsets = [np.hypot(*part.centre_of_mass[:2]) / radius for part in parts]
    assert 0.17 < max(offsets) <= 0.2
    for part in parts:
        assert shapely.LinearRing(part.feet).distance(shapely.Point(part.com)) > 0.3 * radius
    frictions = [part.pusher_friction.low for part in parts]
    assert 0.15 <= min(frictions) < 0.2 < 0.4 < max(frictions) <= 0.45
