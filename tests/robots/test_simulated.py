import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import scene_of
from ungrasp import SimulatedRobot, Stroke

SHARP = {"noise": (0, 0)}


def box(part=None, **tables):
    return scene_of({"box": (0.08, 0.05)} | (part or {}), **{"camera": SHARP} | tables)


def stroke(path=((-0.05, 0), (0.0, 0)), **changes):
    keys = {"height": 0.007, "speed": 0.05, "max_force": 50, "lift": True, "travel_height": 0.5}
    return Stroke(path=path, **keys | changes)


def settled(robot):
    robot.wait(1)
    return robot.observe()["part"].pose


def test_it_is_a_robot_that_keeps_time():
    robot = SimulatedRobot(box(), exact=True)
    assert isinstance(robot, ungrasp.Robot)
    assert robot.push(stroke()) is None
    assert robot.now() == pytest.approx(2 + 1 + 0.3)
    assert settled(robot) == pytest.approx((0.045, 0, 0))


def test_its_camera_lags():
    robot = SimulatedRobot(box(camera=SHARP | {"delay": 0.8, "period": 0}), exact=True)
    robot.push(stroke())
    reading = robot.observe()["part"]
    assert (reading.time, reading.frame) == (pytest.approx(2.5), "table")
    assert reading.pose[0] == pytest.approx(0.02, abs=6e-4)


def test_its_camera_has_the_scenes_noise():
    robot = SimulatedRobot(box(camera={}))
    assert np.array_equal(robot.observe()["part"].pose, robot.observe()["part"].pose)
    spread = np.std([settled(robot) for _ in range(500)], axis=0)
    assert spread == pytest.approx((0.0003, 0.0003, 0.005), rel=0.15)


def test_by_default_the_part_is_not_quite_as_described():
    parts = [SimulatedRobot(box(), seed=seed).truth.object() for seed in range(20)]
    offsets = [np.hypot(*part.centre_of_mass[:2]) for part in parts]
    assert 0 < min(offsets) < max(offsets) <= box().object().com_spread
    assert all(0.2 <= part.table_friction.low <= 0.4 for part in parts)


def test_it_will_not_lower_onto_a_part_or_jump():
    robot = SimulatedRobot(box())
    assert "came down on 'part'" in robot.push(stroke([(0, 0), (0.1, 0)])).reason
    with pytest.raises(ungrasp.InvalidInput, match="where the last one ended"):
        robot.push(stroke(lift=False))
    assert robot.push(stroke([(0, 0), (0.1, 0)], height=0.05)) is None
    assert np.all(settled(robot) == 0)


def test_it_stops_at_the_force_limit():
    robot = SimulatedRobot(box(), exact=True)
    assert robot.push(stroke(max_force=1)).at == pytest.approx((-0.045, 0), abs=6e-4)
    assert settled(robot) == pytest.approx((0, 0, 0), abs=1e-9)


@pytest.mark.parametrize(("height", "falls"), [(0.13, False), (0.135, True)])
def test_a_push_above_the_critical_height_topples_the_part(height, falls):
    robot = SimulatedRobot(box({"height": 0.3}, table={"friction": 0.3}), exact=True)
    robot.push(stroke(height=height))
    assert settled(robot).shape == ((4, 4) if falls else (3,))


def test_a_part_falls_off_the_table():
    robot = SimulatedRobot(
        box(table={"friction": 0.3, "bounds": (-0.1, -0.1, 0.04, 0.1)}), exact=True
    )
    robot.push(stroke())
    assert settled(robot)[2, 3] < -0.5


@pytest.mark.parametrize(
    "bad",
    [{"speed": 0}, {"height": np.nan}, {"path": [(0, 0)]}, {"angles": [0, 1, 2]}, {"press": -1}],
)
def test_a_stroke_checks_itself(bad):
    with pytest.raises(ungrasp.InvalidInput, match=next(iter(bad))):
        stroke(**bad)


WALL = {"box": (0.02, 0.3), "at": (0.07, 0), "height": 0.05}


@pytest.mark.parametrize("until_force", [False, True])
def test_it_stops_at_a_jam(until_force):
    robot = SimulatedRobot(box(obstacles=[WALL]), exact=True)
    stopped = robot.push(stroke(max_force=5, until_force=until_force))
    assert stopped.at == pytest.approx((-0.025, 0), abs=1e-5)
    assert "the force passed 5 N" in stopped.reason
    assert ("'part' jammed" in stopped.reason) != until_force
    assert settled(robot) == pytest.approx((0.02, 0, 0), abs=1e-5)
    assert robot.push(stroke([stopped.at, (-0.05, 0)], lift=False)) is None


def test_it_stops_on_and_at_an_obstacle():
    robot = SimulatedRobot(box(obstacles=[WALL]))
    assert "came down on obstacles[0]" in robot.push(stroke([(0.057, 0.1), (0, 0.1)])).reason
    for height in (0.007, 0.04):
        stopped = robot.push(stroke([(0, 0.1), (0.2, 0.1)], height=height))
        assert stopped.at == pytest.approx((0.055, 0.1))
        assert "hit an obstacle" in stopped.reason
    assert robot.push(stroke([(0, 0.1), (0.2, 0.1)], height=0.06)) is None


def test_one_part_pushes_another_off_the_table():
    scene = box({"pose": (0, 0, 0)}, table={"friction": 0.3, "bounds": (-0.1, -0.1, 0.1, 0.1)})
    other = scene.object().replace(name="other", pose=(0.085, 0, 0), height=0.004)
    robot = SimulatedRobot(scene.replace(objects=[scene.object(), other]), exact=True)
    assert robot.push(stroke(max_force=2)).at[0] == pytest.approx(-0.04, abs=1e-3)
    assert robot.push(stroke()) is None
    assert settled(robot) == pytest.approx((0.045, 0, 0), abs=1e-4)
    assert robot.observe()["other"].pose[2, 3] < -0.5
    assert robot.push(stroke([(0, 0), (0.02, 0)], lift=False, max_force=2)) is None


def test_a_tip_that_cannot_lift_is_observed():
    scene = box(pusher={"can_lift": False, "reach": {"box": (0.3, 0.3), "at": (0.16, 0)}})
    robot = SimulatedRobot(scene)
    x, y, _ = robot.observe()["pusher"].pose
    assert x > 0.01
    assert 0.02 < scene.object().shape.geometry.distance(shapely.Point(x, y)) < 0.03
    assert robot.push(stroke([(x, y), (0.1, 0.1)], lift=False)) is None
    robot.wait(1)
    assert robot.observe()["pusher"].pose == pytest.approx((0.1, 0.1, 0))
    assert SimulatedRobot(scene, tip=(0.2, 0)).observe()["pusher"].pose == pytest.approx(
        (0.2, 0, 0)
    )
    with pytest.raises(ungrasp.InvalidInput, match="can_lift"):
        robot.push(stroke())


def test_a_blade_needs_room_at_its_own_angle():
    robot = SimulatedRobot(box(pusher={"tool": "blade"}), exact=True)
    assert "came down on 'part'" in robot.push(stroke(angles=np.pi / 2)).reason
    assert robot.push(stroke()) is None
    assert settled(robot) == pytest.approx((0.042, 0, 0), abs=1e-5)


def test_a_pad_drags_what_it_does_not_crush_or_tip():
    drag = {"path": [(0, 0), (-0.1, 0)], "height": 0.03}
    robot = SimulatedRobot(box({"max_press": 10}, pusher={"tool": "pad"}), exact=True)
    assert "would crush 'part'" in robot.push(stroke(**drag, press=12)).reason
    assert robot.push(stroke(**drag, press=8)) is None
    assert settled(robot) == pytest.approx((-0.1, 0, 0), abs=1e-4)
    robot = SimulatedRobot(box({"height": 0.2}, pusher={"tool": "pad"}), exact=True)
    robot.push(stroke(**drag | {"height": 0.2}, press=8))
    assert settled(robot).shape == (4, 4)


def test_a_hook_cannot_reach_deeper_than_its_pin():
    ring = {"box": None, "ring": (0.03, 0.04), "height": 0.08}
    robot = SimulatedRobot(box(ring, pusher={"tool": "hook"}), exact=True)
    assert "came down on 'part'" in robot.push(stroke([(0, 0), (0.05, 0)])).reason
    assert robot.push(stroke([(0, 0), (0.05, 0)], height=0.04)) is None
    assert settled(robot) == pytest.approx((0.025, 0, 0), abs=1e-4)
