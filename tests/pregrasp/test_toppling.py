"""Toppling: its statics against closed forms, and its runs in MuJoCo."""

import json
from pathlib import Path

import numpy as np
import pytest
import shapely
import trimesh

import ungrasp
from benchmarks.parts import ELL, polar, scene_of
from benchmarks.toppling import Planar, bottle, lies, random_task, run_task, true_matrix
from tests.test_manual import ROOT, run
from ungrasp import mechanics
from ungrasp.pregrasp.toppling import Lying, options
from ungrasp.pregrasp.toppling.lying import matrix_of, moved
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.robots.mujoco import MujocoRobot

TABLE = {"friction": (0.2, 0.4), "bounds": (-0.6, -0.6, 0.6, 0.6)}


def tall(part=None, **tables):
    shape = {} if {"disc", "outline", "mesh"} & set(part or {}) else {"box": (0.05, 0.06)}
    keys = shape | {"height": 0.24, "pose": (0.02, 0, 0.4)} | (part or {})
    return scene_of(keys, **{"table": TABLE} | tables)


def among(*others, part=None, **tables):
    scene = tall({"pose": (0, 0, 0)} | (part or {}), **tables)
    return scene.replace(objects=[*scene.objects, *others], task={"target": "part"})


def block(name, x, y, **keys):
    return {
        "name": name,
        "box": (0.04, 0.04),
        "height": 0.03,
        "mass": 0.1,
        "pose": (x, y, 0),
    } | keys


def mesh_of(solid):
    return {"mesh": ungrasp.Mesh(np.array(solid.vertices), np.array(solid.faces)), "height": None}


def tapered():
    corners = [
        (x * w, y * w, z) for w, z in ((0.03, 0), (0.02, 0.3)) for x in (-1, 1) for y in (-1, 1)
    ]
    return mesh_of(trimesh.convex.convex_hull(corners))


class Untouchable:
    def __init__(self, scene):
        self.observe = ungrasp.SimulatedRobot(scene).observe
        self.now, self.wait = self.observe.__self__.now, self.observe.__self__.wait

    def push(self, stroke):
        raise AssertionError("it moved")


def test_the_angle_and_the_energy_are_a_boxs():
    table = {"friction": 0.5}
    option = options(tall({"box": (0.15, 0.3), "height": 0.3, "mass": 1}, table=table))[0]
    assert option.angle == pytest.approx(np.arctan(0.15 / 0.3))
    assert option.energy == pytest.approx(0.174, abs=5e-4)
    assert option.impact_energy == pytest.approx(9.81 * (np.hypot(0.075, 0.15) - 0.075))


@pytest.mark.parametrize("rubbing", [0.0, 0.3, 0.8])
def test_the_friction_needed_is_where_the_closed_form_changes_its_mind(rubbing):
    option = options(tall({"com": (0, 0)}, pusher={"friction": rubbing, "radius": 1e-4}))[0]
    frictions = option.friction_needed * np.array([0.99, 1.01])
    keys = {"behind": 0.025, "height": option.stroke.height, "top": 0.24}
    closed = mechanics.try_topple(0.025, 0.12, frictions, rubbing, **keys)
    assert closed.topples.tolist() == [False, True]
    assert option.stroke.length > closed.travel[0]


def test_options_turn_with_the_scene():
    first, second = (options(tall(), pose)[0] for pose in ((0, 0, 0), (0.1, -0.05, 2.0)))
    turned = moved(matrix_of((0.1, -0.05, 2.0)), np.c_[first.stroke.path, (0, 0)])[:, :2]
    assert second.stroke.path == pytest.approx(turned)
    assert second.region.area == pytest.approx(first.region.area)


@pytest.mark.parametrize(
    ("kind", "seed"),
    [("tall", 0), ("face", 1), ("face", 2), ("round", 0), *(("prism", n) for n in range(7))],
)
def test_it_topples_under_hidden_conditions_and_stays_in_its_region(kind, seed):
    scene, face = random_task(seed, kind)
    ran = run_task(scene, seed, face)
    assert not ran.trouble
    assert ran.strayed < 0.002


@pytest.mark.parametrize(
    "part",
    [
        {"at": (0.02, -0.01)},
        {"outline": np.array(ELL) / 2},
        {"outline": polar(lambda _: 0.032, 5)},
        {"disc": 0.028},
        {"box": (0.06, 0.06), "height": 0.07, "table_friction": (0.9, 1.1)},
        tapered,
        lambda: {"mesh": bottle(0.03, 0.28), "height": 0.28},
    ],
)
def test_the_new_outline_is_that_of_the_part_as_it_truly_lies(part):
    scene = tall(part() if callable(part) else part)
    robot = MujocoRobot(scene, seed=1)
    outcome = ungrasp.topple(scene, robot)
    corners = moved(true_matrix(robot), solid_of(scene.object()).corners)
    true = shapely.MultiPoint(corners[:, :2]).convex_hull
    lying = outcome.scene.object()
    assert shapely.hausdorff_distance(lying.shape.placed(outcome.pose).convex_hull, true) < 0.004
    assert lying.top == pytest.approx(corners[:, 2].max(), abs=0.001)
    assert lying.pose == pytest.approx(outcome.pose)
    assert outcome.history[1].stroke.path[-1] == pytest.approx(outcome.history[0].stroke.path[0])
    json.dumps(outcome.as_dict(), allow_nan=False)


def test_a_part_lands_as_its_option_says_and_can_be_pushed_on():
    scene = tall({"goal": (0.3, 0, 0)})
    robot, expected = MujocoRobot(scene), options(scene)[0]
    outcome = ungrasp.topple(scene, robot)
    assert outcome.scene.object().box == pytest.approx((0.24, 0.06))
    assert outcome.pose == pytest.approx(expected.pose, abs=0.02)
    assert ungrasp.push_to_pose(outcome.scene, outcome.robot, goal=(0, 0.1, 0))
    assert moved(true_matrix(robot), np.array([0, 0, 0.12]))[:2] == pytest.approx(
        (0, 0.1), abs=0.003
    )


@pytest.mark.parametrize(("part", "turn"), [({"disc": 0.03}, 1.0), ({"symmetry": 2}, np.pi)])
def test_a_roll_or_a_confusion_of_like_sides_changes_no_pose(part, turn):
    lying = Lying.of(tall(part).object(), np.array([1.0, 0, 0]))
    seen = matrix_of((0.1, 0.2, 0.3)) @ lying.into @ matrix_of((0, 0, turn))
    assert lying.upright(seen) == pytest.approx(matrix_of((0.1, 0.2, 0.3)), abs=1e-5)


@pytest.mark.parametrize("face", ["-Y", "-90 deg", -np.pi / 2, (0, -2), (0, -1, 0)])
def test_a_face_may_be_spelt_in_several_ways(face):
    (option,) = options(tall(), face=face)
    assert option.rests[0].up == pytest.approx((0, -1, 0))


@pytest.mark.parametrize(
    ("scene", "face", "words"),
    [
        (tall({"fragile": True}), None, "fragile"),
        (tall({"keep_still": True}), None, "keep_still"),
        (tall({"box": (0.1, 0.12), "height": 0.03}), None, "too flat"),
        (tall({"box": (0.08, 0.08), "height": 0.15}), None, "too slippery"),
        (tall({"box": (0.05, 0.15)}), "+y", "too slippery"),
        (tall({"mass": 80}), None, "too heavy"),
        (tall({"box": (0.03, 0.03), "base": {"disc": 0.04}}), None, "base sticks out"),
        (tall(), "top", "no fall is sure to turn its top up"),
        (tall({"disc": 0.028}), "+x", "on its round side"),
        (tall(pusher={"can_lift": False}), None, "can_lift"),
        (tall(pusher={"body": [(0.001, 0.04)]}), None, "body"),
        (tall(pusher={"reach": {"disc": 0.01}}), None, "reach"),
        (tall(table=TABLE | {"bounds": (-0.2, -0.2, 0.2, 0.2)}), None, "table's edge"),
        (tall(obstacles=[{"ring": (0.2, 0.21), "height": 0.01}]), None, r"obstacles\[0\]"),
        (among(block("cup", 0.2, 0)), "-x", "'cup', which its fall could hit"),
        (among(block("cup", -0.055, 0, height=0.3)), "-x", "'cup', which the tool could hit"),
    ],
)
def test_it_declines_with_the_reason_before_any_motion(scene, face, words):
    with pytest.raises(ungrasp.Declined, match=words):
        ungrasp.topple(scene, Untouchable(scene), face=face)
    assert options(scene, face=face) == []


def test_it_takes_the_one_way_that_is_clear_and_disturbs_nothing():
    scene = among(block("a", 0.15, 0), block("b", -0.15, 0.03), block("c", 0, -0.2))
    robot = MujocoRobot(scene)
    outcome = ungrasp.topple(scene, robot)
    assert outcome.reason == "'part' lies with its -y face up"
    assert robot.poses[1:] == pytest.approx(scene.start_poses()[1:], abs=2e-4)
    assert outcome.scene.object("a").pose == pytest.approx((0.15, 0, 0), abs=0.01)


def test_a_low_wall_at_its_back_is_no_hindrance():
    wall = {"box": (0.02, 0.5), "at": (-0.037, 0), "height": 0.06}
    scene = tall({"pose": (0, 0, 0)}, obstacles=[wall])
    robot = MujocoRobot(scene)
    assert ungrasp.topple(scene, robot)
    assert lies(robot)


@pytest.mark.parametrize("camera", [lambda robot: robot, Planar])
def test_a_part_that_slides_is_reported_with_the_likely_cause(camera):
    robot = MujocoRobot(tall(table=TABLE | {"friction": 0.04}), exact=True)
    outcome = ungrasp.topple(tall(), camera(robot), max_attempts=2)
    assert not outcome
    assert not lies(robot)
    assert "slid" in outcome.reason
    assert "the table's friction is under" in outcome.reason
    assert outcome.scene.object().top == 0.24
    tip = shapely.Point(outcome.history[-1].stroke.path[-1])
    assert tall().object().shape.placed(robot.poses[0]).distance(tip) > 0.005


def test_a_part_that_slides_one_way_is_toppled_the_other():
    scene = tall({"box": (0.06, 0.2), "height": 0.17, "com_uncertainty": 0.008})
    back = -0.008 * np.cos(options(scene)[0].direction)
    truth = tall(
        {"box": (0.06, 0.2), "height": 0.17, "com": (back, 0)}, table=TABLE | {"friction": 0.21}
    )
    outcome = ungrasp.topple(scene, MujocoRobot(truth, exact=True))
    assert outcome
    assert "slid" in outcome.history[1].note
    assert len(outcome.attempts) == 2


def test_a_part_that_rocks_back_gets_a_longer_stroke():
    robot = MujocoRobot(tall({"com": (0, 0, 0.045)}), exact=True)
    outcome = ungrasp.topple(tall(), robot)
    assert "rocked back" in outcome.history[1].note
    assert outcome
    assert lies(robot)


@pytest.mark.parametrize("face", ["+x", "+y"])
def test_without_matrices_the_fall_is_inferred_and_no_scene_is_offered(face):
    robot = MujocoRobot(tall())
    outcome = ungrasp.topple(tall(), Planar(robot), face=face)
    assert outcome
    assert lies(robot)
    assert "4 x 4 matrix" in outcome.reason
    assert (outcome.scene, outcome.robot) == (None, None)


@pytest.mark.parametrize(
    ("truth", "words"),
    [
        ({"obstacles": [{"box": (0.04, 0.2), "at": (0.15, 0), "height": 0.05}]}, "propped up"),
        ({"table": TABLE | {"bounds": (-0.6, -0.6, 0.06, 0.6)}}, "left the table"),
    ],
)
def test_a_bad_landing_is_no_success(truth, words):
    part = {"pose": (0, 0, 0)}
    outcome = ungrasp.topple(tall(part), MujocoRobot(tall(part, **truth), exact=True), face="-x")
    assert not outcome
    assert words in outcome.reason
    assert outcome.scene is None


def test_a_wild_reading_after_the_fall_counts_for_nothing():
    robot = ungrasp.SimulatedRobot(tall())
    observe, count = robot.observe, iter(range(10_000))
    wild = matrix_of((0.3, 0.3, 1)) @ Lying.of(tall().object(), np.array([0, 1.0, 0])).into
    robot.observe = lambda: (
        {"part": wild} if robot.now() > 3 and next(count) % 7 == 3 else observe()
    )
    outcome = ungrasp.topple(tall(), robot, face="+x")
    assert outcome
    assert outcome.pose == pytest.approx(robot.poses[0], abs=0.01)


def test_the_robots_own_limits_are_respected():
    robot = ungrasp.SimulatedRobot(tall({"pose": (0, 0, 0)}))
    robot.can_execute = lambda stroke: np.abs(stroke.path[:, 0]).max() < 0.005
    assert "y face up" in ungrasp.topple(tall(), robot).reason

    robot = ungrasp.SimulatedRobot(tall())
    robot.push = lambda stroke: ungrasp.Stopped(stroke.path[0], "the door opened")
    outcome = ungrasp.topple(tall(), robot)
    assert (outcome.reached, outcome.reason, len(outcome.history)) == (False, "the door opened", 1)
    with pytest.raises(ungrasp.Declined, match="not confirmed"):
        ungrasp.topple(tall(), Untouchable(tall()), confirm=lambda _: False)


@pytest.mark.parametrize(
    "bad",
    [
        {"face": "sideways"},
        {"face": (0, 0, 0)},
        {"face": np.nan},
        {"face": {}},
        {"object": "other"},
        {"direction": (1, 0)},
        {"direction": 1e308},
        {"max_attempts": 0},
        {"on_step": True},
        {"confirm": lambda: True},
    ],
)
def test_bad_input_names_its_key(bad):
    with pytest.raises(ungrasp.InvalidInput, match=next(iter(bad))):
        ungrasp.topple(tall(), Untouchable(tall()), **bad)


def test_the_guide(tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = run("docs/toppling.md")
    assert names["outcome"]
    assert names["placed"]
    assert Path("topple.png").exists()


def test_nothing_is_toppled_while_a_neighbour_is_hidden():
    scene = among(block("shy", 0.5, 0.5, may_be_hidden=True))
    robot = ungrasp.SimulatedRobot(scene)
    robot.observe = lambda see=robot.observe: {"part": see()["part"]}
    with pytest.raises(ungrasp.Declined, match="'shy' is hidden"):
        ungrasp.topple(scene, robot)
