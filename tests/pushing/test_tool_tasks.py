"""Tasks with each tool, in both simulated robots, and what they decline."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import scene_of
from benchmarks.tools import BIN, PULL, gathered, pull_task, run, scattered, seat_task, tool_task
from ungrasp.mechanics.dragging import least_press
from ungrasp.pushing.planning.goals import goals_of
from ungrasp.pushing.tools.fixtures import find_fixtures
from ungrasp.pushing.tools.gathering import gather
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.views.runs import draw_run
from ungrasp.world.poses import to_object

ROOT = Path(__file__).parents[2]
ROBOTS = [ungrasp.SimulatedRobot, MujocoRobot]


def example(name, part=None, **tables):
    scene = ungrasp.load_scene(ROOT / "examples" / "tools" / f"{name}.toml")
    if "pusher" in tables:
        tables["pusher"] = scene.pusher.replace(**tables["pusher"])
    return scene.replace(objects=[scene.object().replace(**part or {})], **tables)


def done(scene, robot_type=ungrasp.SimulatedRobot, seed=0):
    outcome, _, faults = run(scene, seed, np.multiply(scene.task.tolerance, 1.25), robot_type)
    assert not faults
    for earlier, later in pairwise(step.stroke for step in outcome.history):
        if not later.lift:
            assert earlier.until_force or np.array_equal(later.path[0], earlier.path[-1])
            assert later.height == earlier.height
            assert earlier.angles is None or later.angles[0] == earlier.angles[-1]
    return [step.stroke for step in outcome.history], outcome


@pytest.mark.parametrize("robot_type", ROBOTS)
@pytest.mark.parametrize("name", ["blade", "fingers", "hook", "pad", "suction", "corner"])
def test_each_example_reaches_its_goal(name, robot_type):
    strokes, _ = done(example(name), robot_type)
    assert (strokes[0].angles is None) == (name == "corner")
    assert any(each.until_force for each in strokes) == (name == "corner")


@pytest.mark.parametrize("name", ["hook", "pad", "corner"])
def test_each_can_be_planned_and_hovered(name):
    scene = example(name)
    assert ungrasp.plan_push(scene).end[scene.object().name][:2] == pytest.approx(
        scene.object().goal[:2], abs=scene.task.tolerance[0]
    )
    robot = ungrasp.SimulatedRobot(scene)
    assert ungrasp.hover(scene, robot)
    assert np.array_equal(robot.poses, scene.start_poses())


@pytest.mark.parametrize(("tool", "seed"), [("hook", 3), ("pad", 5), ("suction", 1)])
def test_pulls_stay_within_reach(tool, seed):
    scene = pull_task(tool, seed)
    outcome, _, faults = run(scene, seed, PULL)
    assert not faults
    points = np.vstack([step.stroke.path for step in outcome.history])
    assert shapely.contains_xy(scene.pusher.reach.shape.geometry, points).all()


def test_a_blade_keeps_its_width_off_a_wall_that_the_part_runs_along():
    wall = {"box": (0.6, 0.02), "at": (0, -0.065), "height": 0.05}
    scene = example("blade", {"pose": (-0.15, 0, 0), "goal": (0.15, 0, 0)}, obstacles=[wall])
    scene = scene.replace(pusher={"tool": {"kind": "blade", "width": 0.16}})
    for stroke in done(scene, MujocoRobot)[0]:
        blades = scene.pusher.footprint.placed(np.c_[stroke.path, stroke.angles])
        assert shapely.distance(blades, scene.obstacles[0].shape.geometry).min() > 0.001


def test_a_blade_that_cannot_lift_goes_round():
    assert not any(each.lift for each in done(tool_task("blade", 0, "no lift"))[0])


def test_a_hook_pulls_a_tray_by_its_lip():
    import trimesh

    slabs = [((0.14, 0.09, 0.01), (0, 0, 0.005))]
    slabs += [((0.14, 0.005, 0.02), (0, y, 0.02)) for y in (-0.0425, 0.0425)]
    slabs += [((0.005, 0.08, 0.02), (x, 0, 0.02)) for x in (-0.0675, 0.0675)]
    boxes = [trimesh.creation.box(size).apply_translation(at) for size, at in slabs]
    whole = trimesh.util.concatenate(boxes)
    tray = example("hook").object()
    tray = {"name": "tray", "mass": 0.3, "com": (0, 0), "pose": tray.pose, "goal": tray.goal}
    scene = example("hook").replace(
        objects=[tray | {"mesh": ungrasp.Mesh(whole.vertices, whole.faces)}]
    )
    strokes, outcome = done(scene)
    assert strokes[0].height > 0.01 + scene.pusher.radius
    assert np.all(np.abs(to_object(outcome.history[0].before, strokes[0].path[0])) < (0.065, 0.04))


def test_a_hooks_arm_turns_away_from_a_tall_post():
    post = {"disc": 0.01, "at": (0.12, 0.02), "height": 0.2}
    hook = {"tool": {"kind": "hook", "length": 0.08}}
    scene = example("hook", {"goal": (0.1, -0.12, 0.6)}, pusher=hook, obstacles=[post])
    done(scene, MujocoRobot)


def test_a_pad_presses_within_its_window_and_lets_go():
    *drags, last = done(example("pad"))[0]
    assert all(least_press(0.4, 0.4, 0.8) < each.press <= 12 for each in drags)
    assert (last.lift, last.press, last.height) == (True, 0, last.travel_height)


def test_a_pad_pushes_what_it_would_crush():
    scene = example("pad", {"max_press": 1, "pose": (0.1, 0, 0)})
    assert not any(each.press for each in done(scene)[0])


def test_a_part_that_would_tip_one_way_is_moved_the_other():
    """Its mass is 3 mm from one edge: pushed that way, it is safe only up to 5 mm."""
    part = {"box": (0.1, 0.08), "com": (0.047, 0), "height": 0.06, "pose": (0.1, 0, 0)}
    part["goal"] = (-0.1, 0, 0)
    table = {"friction": (0.2, 0.4), "bounds": (-0.5, -0.5, 0.5, 0.5)}
    with pytest.raises(ungrasp.Declined, match="safe from tipping only up to"):
        ungrasp.plan_push(scene_of(part, table=table))
    _, outcome = done(scene_of(part, table=table, pusher={"tool": "blade"}))
    assert all(np.cos(s.stroke.angles[-1] - s.after[2]) < 0.5 for s in outcome.history)


FLAT_WALL = [{"box": (0.4, 0.02), "at": (0, -0.11), "height": 0.02}]


@pytest.mark.parametrize(
    ("name", "part", "tables", "words"),
    [
        ("hook", {"holes": ()}, {}, "nothing to catch"),
        ("hook", {"holes": ()}, {"pusher": {"tool": "tip"}}, "nothing to catch"),
        ("suction", {"max_press": 0.1}, {"pusher": {"tool": "pad"}}, "needs a press of 0.903 N"),
        ("suction", {}, {"pusher": {"tool": {"kind": "pad", "friction": 0.3}}}, "more than the"),
        ("hook", {"height": 0.2}, {"pusher": {"tool": "pad"}}, "could tip towards the tool"),
        ("corner", {}, {"obstacles": FLAT_WALL}, "free to slide along"),
        ("corner", {"goal": (-0.09, -0.06, 0)}, {}, "cannot resolve task.tolerance. With"),
        ("corner", {}, {"task": {"tolerance": (1e-5, 0.01)}}, "no better than 0.02 mm"),
        ("corner", {}, {"pusher": {"min_height": 0.025}}, "could be tipped over it"),
    ],
)
def test_what_cannot_be_done_is_declined(name, part, tables, words):
    scene = example(name, part, **tables)
    robot = ungrasp.SimulatedRobot(scene)
    with pytest.raises(ungrasp.Declined, match=words):
        ungrasp.push_to_pose(scene, robot)
    assert np.array_equal(robot.poses, scene.start_poses())


def test_one_wall_fixes_an_angle():
    done(example("corner", obstacles=FLAT_WALL, task={"tolerance": (0.002, 0.001)}), MujocoRobot)


def test_a_fixture_that_is_not_there_is_no_success():
    scene = example("corner")
    outcome = ungrasp.push_to_pose(scene, ungrasp.SimulatedRobot(scene.replace(obstacles=())))
    assert not outcome.reached
    assert "met no force" in outcome.reason


def test_a_stop_on_the_way_to_a_press_ends_the_task():
    class Jumpy(ungrasp.SimulatedRobot):
        def push(self, stroke):
            if stroke.until_force:
                return ungrasp.Stopped(stroke.path[0], "the door was opened")
            return super().push(stroke)

    scene = example("corner")
    assert ungrasp.push_to_pose(scene, Jumpy(scene)).reason == "the door was opened"


@pytest.mark.parametrize("robot_type", ROBOTS)
def test_a_blade_gathers_several_at_a_time(robot_type):
    outcome, faults = gathered(2, 8, robot_type)
    assert not faults
    assert len(outcome.history) < 8


def test_gathering_leaves_the_others_alone():
    scene = scattered(1, 6)
    scene = scene.replace(objects=[scene.objects[0].replace(keep_still=True), *scene.objects[1:]])
    robot = ungrasp.SimulatedRobot(scene)
    assert gather(scene, robot, BIN)
    assert np.array_equal(robot.poses[0], scene.objects[0].pose)
    assert not gather(scene, robot, BIN).history


def test_gathering_stops_if_what_must_keep_still_has_moved():
    scene = scattered(1, 6)
    scene = scene.replace(objects=[scene.objects[0].replace(keep_still=True), *scene.objects[1:]])

    class Jolting(ungrasp.SimulatedRobot):
        def push(self, stroke):
            super().push(stroke)
            self.place(self.poses + np.eye(6, 1) * (0.01, 0, 0))

    outcome = gather(scene, Jolting(scene), BIN)
    assert len(outcome.history) == 1
    assert "has keep_still, and it has moved" in outcome.reason


@pytest.mark.parametrize("name", ["blade", "hook", "pad", "corner"])
def test_no_stroke_is_made_unasked(name):
    scene, asked = example(name), []
    robot = ungrasp.SimulatedRobot(scene)
    outcome = ungrasp.push_to_pose(scene, robot, confirm=lambda each: not asked.append(each))
    assert outcome
    assert [id(step.stroke) for step in outcome.history] == [id(each) for each in asked]


def test_gathering_stops_if_the_image_is_frozen():
    class Frozen(ungrasp.SimulatedRobot):
        def push(self, stroke):
            return super().push(replace(stroke, height=stroke.travel_height))

    scene = scattered(1, 4)
    outcome = gather(scene, Frozen(scene), BIN)
    assert len(outcome.history) == 1
    assert "nothing moved" in outcome.reason


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"region": (0, 0, 1, 1)}, ungrasp.InvalidInput, "must be an ungrasp.Region"),
        ({"objects": ["nut"]}, ungrasp.InvalidInput, "must name one of"),
        ({"objects": []}, ungrasp.InvalidInput, "at least one"),
        ({"max_strokes": -1}, ungrasp.InvalidInput, "whole number"),
        ({"max_strokes": ""}, ungrasp.InvalidInput, "whole number"),
        ({"on_step": True}, ungrasp.InvalidInput, "must be a function"),
        ({"region": ungrasp.Region(disc=0.03)}, ungrasp.Declined, "can fill no more than"),
        ({"region": ungrasp.Region(disc=0.1, at=(2, 0))}, ungrasp.Declined, "has 0 cm²"),
    ],
)
def test_a_gathering_that_cannot_be_is_refused(options, error, words):
    scene = scattered(1, 4)
    with pytest.raises(error, match=words):
        gather(scene, ungrasp.SimulatedRobot(scene), **{"region": BIN} | options)


def test_the_manuals_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    page, names = (ROOT / "docs" / "pulling-and-seating.md").read_text("utf-8"), {}
    for block in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(block, names)
    assert names["pulled"].reached
    assert names["gathered"].reached


@pytest.mark.parametrize("seed", range(1, 4))
def test_the_built_in_robot_backs_off_from_a_seated_part(seed):
    scene = ungrasp.load_scene(Path(__file__).parents[2] / "examples/tools/corner.toml")
    assert ungrasp.push_to_pose(scene, ungrasp.SimulatedRobot(scene, seed=seed)).reached


@pytest.mark.parametrize(
    "seed", [1, 14, 22, 26], ids=["slid along", "ends square", "no last route", "wedged askew"]
)
def test_awkward_parts_are_truly_seated(seed):
    scene = seat_task(seed, "corner")
    assert run(scene, seed, scene.task.tolerance)[2] == []


def test_walls_without_friction_bear_only_forces_that_pass_between_their_contacts():
    scene = seat_task(0, "corner")
    (fixture,) = find_fixtures(scene, goals_of(scene, None)).values()
    (x, y), top = fixture.points.min(axis=0), fixture.points[:, 1].max()
    lines = [[(x + 0.1, at), (x, at)] for at in ((y + top) / 2, top + 0.05)]
    borne, unborne = fixture.unborne(np.array(lines))
    assert borne == pytest.approx(0, abs=1e-9)
    assert unborne[2] > 1  # anticlockwise


@pytest.mark.parametrize(("name", "key"), [("hook", "hook's arm"), ("pad", "drag")])
def test_a_picture_names_the_arm_and_the_drags(name, key):
    scene = example(name)
    (legend,) = draw_run(scene, ungrasp.plan_push(scene)).legends
    assert key in [each.get_text() for each in legend.texts]
