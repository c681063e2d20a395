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


def test_a_fall_is_seen_as_late_as_anything_else():
    cell = robot({"height": 0.4}, camera={"delay": 5, "period": 0})
    cell.push(replace(PUSH, height=0.3, travel_height=0.5))
    assert cell.faults == ["'part' fell"]
    assert cell.observe()["part"].pose == pytest.approx((0, 0, 0), abs=0.02)
    cell.wait(5)
    assert cell.observe()["part"].pose[2, 2] < 0.9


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


def held(tool, part=None, radius=0.01, **changes):
    cell = robot(part, pusher={"tool": tool, "radius": radius})
    top = cell.truth.object().top
    stroke = replace(PUSH, **{"path": [(0, 0), (0.1, 0.05)], "height": top} | changes)
    return cell, stroke, cell.push(stroke)


@pytest.mark.parametrize(
    ("part", "press", "drags"),
    [(None, 1.8, False), (None, 4, True), ({"height": 0.001, "mass": 0.005}, 1, True)],
)
def test_a_pad_drags_if_it_presses_hard_enough(part, press, drags):
    """The box needs 0.3 m g / (0.8 - 0.3), which is 2.35 N."""
    cell, _, stopped = held("pad", part, press=press)
    assert stopped is None
    assert cell.poses[0, :2] == pytest.approx(np.multiply((0.1, 0.05), drags), abs=0.004)
    assert not cell.faults


def test_a_cup_turns_a_part_on_the_spot_and_keeps_hold_between_strokes():
    cell, stroke, _ = held("suction", suction=15, path=[(0, 0)] * 2, angles=[0, 1])
    assert cell.now() == pytest.approx(stroke.duration(2, 0.3), abs=0.01)
    assert cell.now() == pytest.approx(3.3, abs=0.01)
    cell.push(replace(stroke, path=[(0, 0), (-0.05, 0)], angles=1, lift=False))
    assert cell.poses[0, :2] == pytest.approx((-0.05, 0), abs=0.001)
    assert cell.poses[0, 2] == pytest.approx(1, abs=0.05)  # a soft contact creeps


def test_a_cup_over_the_rim_does_not_seal_and_a_pad_does_not_crush():
    cell, *_ = held("suction", suction=15, path=[(0.035, 0), (0.1, 0)])
    assert abs(cell.poses[0, 0]) < 0.002
    assert "would crush" in held("pad", {"max_press": 3}, press=4)[2].reason
    assert "came down on" in held("pad", press=4, height=0.02)[2].reason
    with pytest.raises(ungrasp.InvalidInput, match="must be 0"):
        held("tip", press=4)


def test_a_blade_steers_a_part_and_a_hook_pulls_one():
    turns = np.linspace(0, 0.5, 12)
    path = (-0.045, 0.4) + 0.4 * np.column_stack([np.sin(turns), -np.cos(turns)])
    cell, *_ = held("blade", path=path, angles=turns, height=0.007)
    assert cell.poses[0, 2] == pytest.approx(0.5, abs=0.01)
    hole = {"holes": [{"disc": 0.008, "at": (0.025, 0)}]}
    cell, *_ = held("hook", hole, 0.003, path=[(0.025, 0), (0.13, 0)], height=0.007)
    assert cell.poses[0, :2] == pytest.approx((0.1, 0), abs=0.001)


def test_a_stroke_that_seeks_a_force_is_no_fault():
    cell = robot(obstacles=[WALL])
    assert cell.push(replace(PUSH, until_force=True, max_force=8, speed=0.02)).at[0] < 0.007
    assert cell.poses[0, 0] == pytest.approx(0.05, abs=0.001)
    assert not cell.faults
