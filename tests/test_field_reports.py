"""Faults that users of neighbouring tools report. The others are tested with their subjects."""

import re
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh

import ungrasp
from benchmarks import pusht
from benchmarks.parts import TEE, scene_of
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.mesh import Mesh
from ungrasp.world.poses import separation, to_table

TABLE = {"friction": (0.2, 0.4), "bounds": (-0.4, -0.4, 0.4, 0.4)}
BOX = {"box": (0.08, 0.05), "pose": (-0.1, 0, 0), "goal": (0.1, 0, 0)}


def stroke(*path, **changes):
    settings = {"height": 0.007, "speed": 0.05, "max_force": 50, "travel_height": 0.1, "lift": True}
    return ungrasp.Stroke(path=path, **settings | changes)


@pytest.mark.parametrize(("share", "slides"), [(0.99, False), (1.01, True)])
def test_a_part_does_not_creep_under_less_than_its_sliding_force(share, slides):
    robot = ungrasp.SimulatedRobot(scene_of(BOX, table=TABLE | {"friction": 0.3}), exact=True)
    start, force = robot.poses[0].copy(), share * 0.3 * 0.4 * 9.81
    for _ in range(5):
        robot.push(stroke((-0.16, 0), (-0.12, 0), max_force=force, until_force=True))
    assert np.array_equal(robot.poses[0], start) != slides


@pytest.mark.parametrize("goal", [(0.1, 0, 0), (-0.1, 0.15, 0), (0, 0.1, 2)])
def test_no_stroke_is_high_enough_to_tip_a_tall_part(goal):
    part = BOX | {"box": (0.05, 0.03), "height": 0.25, "goal": goal}
    scene = scene_of(part, table=TABLE, pusher={"friction": 0.3, "min_height": 0.015})
    for step in ungrasp.plan_push(scene).steps:
        base = scene.object().base_shape.placed(step.before)
        assert 0.015 <= step.stroke.height < base.boundary.distance(base.centroid) / 0.4
    with pytest.raises(ungrasp.Declined, match="tipping"):
        ungrasp.plan_push(scene.replace(pusher={"friction": 0.3, "min_height": 0.025 / 0.4}))


@pytest.mark.parametrize("kind", [ungrasp.SimulatedRobot, MujocoRobot])
def test_poses_round_trip_with_the_origin_far_from_the_part(kind):
    offset = np.array([0.7, -0.4])
    pose = np.append(-to_table((0, 0, 2.0), offset), 2.0)
    scene = scene_of({"outline": TEE + offset, "pose": pose}, table=TABLE)
    robot = kind(scene, exact=True)
    robot.push(stroke((0.3, 0.3), (0.3, 0.31)))
    assert robot.poses[0] == pytest.approx(pose, abs=2e-5)
    placed = scene.object().shape.placed(robot.poses[0])
    assert placed.hausdorff_distance(shapely.Polygon(to_table((0, 0, 2.0), np.array(TEE)))) < 2e-5


@pytest.mark.parametrize("kept", [0.999, 0.9, 0.5, 0.05])
def test_a_scan_full_of_holes_loads_whole_or_is_refused(kept):
    can = trimesh.creation.cylinder(0.03, 0.05, sections=200).subdivide()
    faces = can.faces[np.random.default_rng(0).random(len(can.faces)) < kept]
    assert len(faces) < len(can.faces)
    try:
        part = ungrasp.Object(name="can", mesh=Mesh(can.vertices, faces), mass=0.1, com=(0, 0))
    except ungrasp.InvalidInput:
        return
    assert part.shape.geometry.area == pytest.approx(np.pi * 0.03**2, rel=0.01)


class Late(ungrasp.SimulatedRobot):
    """Shows a stroke only `delay` after its end, and gives each pose the stamp `stamp(time)`."""

    def __init__(self, scene, stamp):
        super().__init__(scene)
        self.stamp, self.delay, self.ended = stamp, scene.camera.delay, -np.inf

    def push(self, stroke):
        self.before = self.poses[0].copy()
        super().push(stroke)
        self.ended = self.now()

    def observe(self):
        taken = self.now() - self.delay
        pose = self.before if taken < self.ended - 1e-6 else self.poses[0]
        return {"part": ungrasp.Reading(pose, time=self.stamp(taken))}


@pytest.mark.parametrize("delay", [0.025, 0.1, 0.3])
@pytest.mark.parametrize("stamp", [lambda time: time, lambda _: None], ids=["stamped", "bare"])
def test_a_late_camera_is_waited_for(delay, stamp):
    camera = {"delay": delay, "period": 0.005}  # so that a whole look could be of old poses
    scene = scene_of(BOX | {"goal": (0.1, 0.05, 1)}, table=TABLE, camera=camera)
    robot, truths = Late(scene, stamp), []
    outcome = ungrasp.push_to_pose(scene, robot, on_step=lambda _: truths.append(robot.poses[0]))
    assert outcome.reached
    assert separation([step.after for step in outcome.history], truths)[0].max() < 0.001


def test_zero_stamps_move_nothing():
    scene = scene_of(BOX, table=TABLE)
    robot = Late(scene, lambda _: 0.0)
    with pytest.raises(ungrasp.Declined, match="stale"):
        ungrasp.push_to_pose(scene, robot)
    assert np.array_equal(robot.poses[0], BOX["pose"])


def test_a_quaternion_with_no_order_is_refused():
    base = {"name": "base", "position": (0, 0, 0), "quaternion": (0, 0, 0, 1)}
    with pytest.raises(ungrasp.InvalidInput, match=r"quaternion_(xyzw|wxyz)"):
        scene_of(BOX, frames={"base": base})


def test_a_stall_is_reported():
    class Slipping(ungrasp.SimulatedRobot):
        """Once near its goal, the part always slides 6 mm off to one side or the other."""

        def push(self, stroke):
            super().push(stroke)
            if separation(self.poses[0], BOX["goal"])[0] < 0.006:
                self.side = -getattr(self, "side", 1)
                self.place([np.add(BOX["goal"], (0, 0.006 * self.side, 0))])

    scene = scene_of(BOX, table=TABLE)
    outcome = ungrasp.push_to_pose(scene, Slipping(scene))
    assert not outcome.reached
    assert "stalled" in outcome.reason


def test_the_pusht_figures_state_their_rule_version_and_seeds():
    page = " ".join(
        Path(__file__).parents[1].joinpath("docs/gym-pusht.md").read_text("utf-8").split()
    )
    env = pusht.make()
    assert f"over {env.unwrapped.success_threshold:.0%} coverage" in page
    assert f"within {env.spec.max_episode_steps} steps" in page
    assert f"seeds are {pusht.SEEDS[0]:,} to {pusht.SEEDS[-1]:,}" in page
    assert re.search(r"gym-pusht \d+\.\d+\.\d+ with pymunk \d+\.\d+", page)
