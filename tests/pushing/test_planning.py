"""`plan_push`: plans that the predictor bears out, and reasons when there is none."""

import json

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.cell import random_task
from benchmarks.parts import SHAPES
from ungrasp import Region, plan_push
from ungrasp.kernels.planning.lines import bearing, turned
from ungrasp.pushing.planning.contacts import find_contacts
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.pushing.planning.router import Router
from ungrasp.pushing.planning.surroundings import Surroundings
from ungrasp.pushing.planning.travel import Travel
from ungrasp.world.poses import separation, to_table


def wall(x0, y0, x1, y1, height=0.06):
    return {"outline": [(x0, y0), (x1, y0), (x1, y1), (x0, y1)], "height": height}


def check(scene, plan, clearance=0.001):
    """Replays a plan in the predictor, which knows of obstacles and neighbours. Gives the ends."""
    poses, tip, radius = scene.start_poses(), None, scene.pusher.radius
    walls = shapely.union_all([each.shape.geometry for each in scene.obstacles])
    for stroke in plan.strokes:
        if stroke.lift:
            for part, pose in zip(scene.objects, poses, strict=True):
                gap = part.footprint.placed(pose).distance(shapely.Point(stroke.path[0]))
                assert gap > radius + 0.0025
        elif tip is not None:
            assert np.array_equal(stroke.path[0], tip)
        assert not walls.dwithin(shapely.LineString(stroke.path), radius)
        run = ungrasp.simulate(scene, poses.squeeze(), stroke.path)
        course = run.trajectory.reshape(len(run.pusher), -1, 3)
        for part, along in zip(scene.objects, course.transpose(1, 0, 2), strict=True):
            assert not shapely.dwithin(part.footprint.placed(along), walls, clearance).any()
        poses, tip = course[-1], stroke.path[-1]
    return poses


def assert_at_goals(scene, poses):
    for part, pose in zip(scene.objects, poses, strict=True):
        distance, angle = separation(pose, part.goal or part.pose)
        assert distance < (0.002 if part.goal else 1e-12)
        assert angle < 0.035 or part.shape.circle


@pytest.mark.parametrize("kind", ["open", "doorway", "no lift"])
@pytest.mark.parametrize("seed", range(20, 26))
def test_the_predictor_bears_a_plan_out(kind, seed):
    scene = random_task(seed, kind)
    plan = plan_push(scene)
    ends = check(scene, plan)
    assert_at_goals(scene, ends)
    assert plan.poses[-1] == pytest.approx(ends[0], abs=1e-3)
    lifts, length = sum(s.lift for s in plan.strokes), sum(s.length for s in plan.strokes)
    assert plan.robot_time == pytest.approx(length / 0.05 + 2 * lifts + 0.3 * len(plan.strokes))
    assert lifts == 0 if kind == "no lift" else 1 <= lifts <= 4


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_has_a_plan(task, shape):
    table = {"friction": 0.3, "bounds": (-1, -1, 1, 1)}
    scene = task({"box": None} | SHAPES[shape], table=table)
    assert_at_goals(scene, check(scene, plan_push(scene)))


def test_a_straight_push_takes_one_lift_and_little_more_than_its_length(task):
    plan = plan_push(task({"pose": (-0.1, 0, 0), "goal": (0.1, 0, 0)}))
    assert sum(stroke.lift for stroke in plan.strokes) == 1
    assert sum(stroke.length for stroke in plan.strokes) < 0.2 + 0.006 * len(plan.strokes)


def test_poses_take_the_place_of_the_scenes(task):
    assert not plan_push(task(), poses={"part": (0, 0, 0)}).steps[0].before.any()


def test_a_dear_lift_is_not_used(task):
    part = {"pose": (0, 0, 0), "goal": (0.1, 0.1, 0)}
    lifts = [
        sum(stroke.lift for stroke in plan_push(task(part, pusher={"lift_time": time})).strokes)
        for time in (0.1, 30)
    ]
    assert lifts[0] > lifts[1] == 1


def test_strokes_steer_with_the_contact_stuck(task):
    scene = task()
    plan = plan_push(scene)
    runs = [ungrasp.simulate(scene, step.before, step.stroke.path) for step in plan.steps]
    modes = np.concatenate([run.modes for run in runs])
    assert np.sum(modes == ungrasp.Mode.STICKING) > 9 * np.sum(modes == ungrasp.Mode.SLIDING)
    assert max(len(stroke.path) for stroke in plan.strokes) > 6


def test_strokes_are_short_at_first_near_the_goal_and_between_walls(task):
    part = {"pose": (-0.3, 0, 0), "goal": (0.3, 0, 0)}
    lengths = [stroke.length for stroke in plan_push(task(part)).strokes]
    assert max(lengths[0], lengths[-1]) < 0.04 < 0.07 < max(lengths)
    corridor = [wall(-0.2, 0.034, 0.2, 0.4), wall(-0.2, -0.4, 0.2, -0.034)]
    assert len(plan_push(task(part, obstacles=corridor)).strokes) > len(lengths) + 2


def test_the_same_seed_gives_the_same_plan():
    plans = [plan_push(random_task(3, "doorway"), seed=seed).as_dict() for seed in (1, 1, 2)]
    assert plans[0] == plans[1] != plans[2]


def test_a_plan_is_saved_whole(task, tmp_path):
    plan = plan_push(task())
    ungrasp.save_plan(plan, tmp_path / "plan.json")
    assert ungrasp.load_plan(tmp_path / "plan.json").as_dict() == plan.as_dict()


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "not a plan"),
        ("[1]", "not a plan"),
        (json.dumps({"format": "ungrasp plan", "version": 1}), "'steps' is missing"),
        (json.dumps({"format": "ungrasp plan", "version": 2}), "upgrade"),
    ],
)
def test_a_file_that_is_no_plan_is_named(write, text, words):
    with pytest.raises(ungrasp.InvalidInput, match=rf"plan\.json.*{words}"):
        ungrasp.load_plan(write(text, "plan.json"))


POCKET = [wall(0, -0.15, 0.01, 0.15), wall(-0.2, 0.14, 0, 0.15), wall(-0.2, -0.15, 0, -0.14)]
MAZE = [wall(-0.14, -0.4, -0.13, 0.2), wall(0.13, -0.2, 0.14, 0.4)]
SLOT = [wall(-0.01, -0.4, 0.01, -0.045), wall(-0.01, 0.045, 0.01, 0.4)]


@pytest.mark.parametrize("can_lift", [True, False])
@pytest.mark.parametrize(
    ("part", "walls"),
    [
        pytest.param({"pose": (-0.1, 0, 0), "goal": (0.15, 0, 0)}, POCKET, id="dead end"),
        pytest.param({"pose": (-0.28, -0.3, 0), "goal": (0.28, 0.3, 0)}, MAZE, id="maze"),
        pytest.param(
            {"box": (0.16, 0.04), "pose": (-0.2, 0.1, 1.6), "goal": (0.2, -0.1, 1.6)},
            SLOT,
            id="a slot that it must turn to fit",
        ),
    ],
)
def test_it_finds_a_way_round(task, part, walls, can_lift):
    scene = task(part, obstacles=walls, pusher={"can_lift": can_lift})
    assert_at_goals(scene, check(scene, plan_push(scene)))


def test_it_leaves_a_wall_that_it_starts_against(task):
    scene = task(
        {"pose": (0, 0, 0), "goal": (0.2, 0.15, 0)}, obstacles=[wall(-0.3, -0.05, 0.3, -0.025)]
    )
    plan = plan_push(scene)
    assert separation(plan.poses[-1], scene.object().goal)[0] < 0.002
    assert ungrasp.push_to_pose(scene, ungrasp.SimulatedRobot(scene)).reached


def test_the_room_at_the_edge_is_that_of_the_nearest_corner_in_python_and_in_the_kernel(task):
    scene, poses = task(), np.array([(0.34, 0, 0), (0, -0.38, 0), (0.3, 0.1, np.pi / 4)])
    rooms = [0.02, -0.005, 0.1 - 0.065 * np.sqrt(0.5)]
    assert [edge_room(scene, scene.object(), pose) for pose in poses] == pytest.approx(rooms)
    contacts = find_contacts(scene.object(), 0.007, 0.005, 0.004)
    router = Router(
        scene, contacts, Surroundings(scene, 0.007, {}, 0), 0.05, np.random.default_rng()
    )
    assert router.rooms(poses)[:, 1] == pytest.approx(rooms)


def test_the_searchs_angles_are_as_near_as_they_say():
    for angle in np.linspace(-3.14, 3.14, 500):
        assert bearing(np.cos(angle), np.sin(angle)) == pytest.approx(angle, abs=3e-4)
        x, y = turned(1.0, 0.0, angle / 2)
        assert np.arctan2(y, x) == pytest.approx(angle / 2, abs=1e-5 if abs(angle) < 1 else 0.002)


def test_clearances_grow_with_the_cameras_noise(task):
    post = {"disc": 0.02, "at": (0, 0.03), "height": 0.05}
    rooms = []
    for noise in (1e-4, 0.003):
        tables = {"camera": {"noise": (noise, 10 * noise)}, "task": {"tolerance": (0.005, 0.1)}}
        scene = task({"pose": (-0.25, 0, 0), "goal": (0.25, 0, 0)}, obstacles=[post], **tables)
        runs = [ungrasp.simulate(scene, s.before, s.stroke.path) for s in plan_push(scene).steps]
        swept = scene.object().footprint.placed(np.concatenate([run.trajectory for run in runs]))
        rooms.append(shapely.distance(swept, scene.obstacles[0].shape.geometry).min())
    assert 0.005 < rooms[0] < rooms[1] - 0.008


def test_a_wide_body_keeps_off_tall_obstacles_and_passes_over_low_ones(task):
    part, pusher = {"pose": (-0.1, 0, 0), "goal": (0.2, 0, 0)}, {"body": [(0.05, 0.04)]}
    for height, least, most in ((0.04, 0.005, 0.04), (0.2, 0.04, 1)):
        scene = task(part, pusher=pusher, obstacles=[wall(-0.2, -0.2, -0.17, 0.2, height)])
        plan = plan_push(scene)
        paths = shapely.MultiLineString([stroke.path for stroke in plan.strokes])
        assert least < paths.distance(scene.obstacles[0].shape.geometry) < most
        assert plan.strokes[0].travel_height > height + 0.005


def box(name, pose, goal=None):
    return {
        "name": name,
        "box": (0.06, 0.04),
        "height": 0.03,
        "mass": 0.2,
        "pose": pose,
        "goal": goal,
    }


@pytest.mark.parametrize("can_lift", [True, False])
@pytest.mark.parametrize(
    ("objects", "first"),
    [
        pytest.param(
            [box("a", (-0.2, 0, 0), (0, 0, 1)), box("b", (0, 0, 0), (0.2, 0, 0))], "b", id="in turn"
        ),
        pytest.param(
            [box("a", (-0.1, 0, 0), (0.1, 0, 0)), box("b", (0.1, 0, 0), (-0.1, 0, 0))],
            "a",
            id="swap",
        ),
        pytest.param(
            [box("still", (0, 0, 0.4)), box("a", (-0.15, 0, 0), (0.15, 0, 0))], "a", id="bystander"
        ),
    ],
)
def test_several_objects_are_moved_in_an_order_that_works(task, objects, first, can_lift):
    scene = task(pusher={"can_lift": can_lift}).replace(objects=objects)
    plan = plan_push(scene)
    assert_at_goals(scene, check(scene, plan))
    assert plan.steps[0].object == first


def test_an_object_whose_goal_is_in_the_doorway_goes_last(task):
    objects = [box("plug", (-0.2, 0.2, 0), (0, 0, 0)), box("a", (-0.2, -0.1, 0), (0.2, 0, 0))]
    scene = task(obstacles=SLOT).replace(objects=objects)
    plan = plan_push(scene)
    assert_at_goals(scene, check(scene, plan))
    assert plan.steps[0].object == "a"


def test_a_position_at_any_angle_is_quicker_than_a_pose(task):
    scene = task({"at": (0.03, 0.02), "goal": (0.1, 0.05, 3)})
    free = plan_push(scene, goal=(0.1, 0.05))
    assert np.hypot(*(free.poses[-1, :2] - (0.1, 0.05))) < 0.002
    assert free.robot_time < plan_push(scene).robot_time


@pytest.mark.parametrize("size", [(0.2, 0.2), (0.062, 0.092)])
def test_a_region_ends_up_holding_the_whole_part(task, size):
    scene, tray = task(), Region(box=size, at=(0.2, 0.1))
    end = plan_push(scene, goal=tray).poses[-1]
    assert tray.shape.geometry.covers(scene.object().footprint.placed(end))


def test_a_disc_whose_origin_is_off_its_centre(task):
    scene = task({"box": None, "disc": 0.03, "at": (0.05, 0)})
    end = plan_push(scene).poses[-1]
    centres = to_table([end, scene.object().goal], (0.05, 0))
    assert np.hypot(*(centres[0] - centres[1])) < 0.002


@pytest.mark.parametrize(
    ("tables", "goal", "words"),
    [
        ({"obstacles": [wall(0, -0.4, 0.01, -0.024), wall(0, 0.024, 0.01, 0.4)]}, None, "no gap"),
        ({"obstacles": [wall(0.25, 0.2, 0.35, 0.3)]}, (0.3, 0.25, 0), "no room"),
        ({}, Region(disc=0.04, at=(0.2, 0)), "no room"),
        ({}, (0.5, 0), "no room"),
        ({}, (0.39, 0, 0), "inside the table's edge"),
        (
            {"obstacles": [wall(-0.16, -0.1, -0.145, 0.1), wall(-0.145, -0.05, 0, -0.034)]},
            None,
            "room to get behind it",
        ),
    ],
)
def test_it_says_why_there_is_no_plan(task, tables, goal, words):
    with pytest.raises(ungrasp.Declined, match=words):
        plan_push(task(**tables), goal=goal)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"goal": (1, 2, 3, 4)}, "goal"),
        ({"goal": (0, 0, 90)}, "goal"),
        ({"goal": (0, np.nan)}, "goal"),
        ({"goal": {"other": (0, 0)}}, "must name one of 'part'"),
        ({"poses": {"part": (0, 0)}}, "the pose of 'part'"),
        ({"method": "fast"}, "method"),
        ({"seed": -1}, "seed"),
        ({"learned": {"part": 3}}, "learned"),
    ],
)
def test_bad_options_are_named(task, options, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        plan_push(task(), **options)


def test_a_tip_backs_out_of_a_slot_that_it_only_just_fits():
    slot = [(0.04, 0.0053), (0.028, 0.0053), (0.028, -0.0053), (0.04, -0.0053)]
    outline = [(0.04, -0.03), (-0.04, -0.03), (-0.04, 0.03), (0.04, 0.03), *slot]
    part = ungrasp.Object(name="part", outline=outline, height=0.03, mass=0.4)
    scene = ungrasp.Scene(table={"friction": 0.3, "bounds": [-1, -1, 1, 1]}, objects=[part])
    pose = np.array([0.0, 0.0, 0.3])
    around = Surroundings(scene, 0.007, {}, 0.003)
    travel = Travel(part.shape, 0.005, 0.003, 0.001, around)
    way, *_ = travel.retreats(pose, to_table(pose, (0.0335, 0.0)))
    assert travel.clearance(pose, way[1]) > 0.003
    assert ungrasp.predict(scene, pose, way) == pytest.approx(pose, abs=1e-4)
