"""The environment for any scene, judged by `predict`, the planner's goals and Shapely."""

from functools import partial
from itertools import combinations
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.gym import SCENE, shove, strewn
from ungrasp.pushing.planning.goals import PoseGoal
from ungrasp.world.poses import rotate

EXAMPLES = Path(__file__).parents[2] / "examples"
TABLE = {"friction": 0.3, "bounds": [-0.3, -0.2, 0.3, 0.2]}
BOX = {"name": "box", "box": [0.08, 0.05], "height": 0.03, "mass": 0.4, "pose": [0, 0, 0]}
DISC = {"name": "disc", "disc": 0.02, "height": 0.03, "mass": 0.1, "pose": [0.08, 0.01, 0]}
WALL = {"box": [0.02, 0.3], "at": [0.11, 0], "height": 0.05}
BEHIND = {"pusher": [-0.05, 0], "goals": [-0.2, 0.1, 0]}


def scene(*objects, **more):
    return ungrasp.Scene(**{"table": TABLE, "objects": objects} | more)


def pushed(world, action, options, steps=100):
    """The steps until the episode ends."""
    env, results = gymnasium.make(SCENE, scene=world), []
    env.reset(seed=0, options=options)
    while len(results) < steps and not (results and results[-1][2]):
        results.append(env.step(np.array(action)))
    return results


def test_steps_add_up_to_the_predicted_push():
    world = scene(BOX, DISC)
    seen, *_, info = pushed(world, [1, 0], BEHIND | {"pusher": [-0.05, 0.004]}, 8)[-1]
    wanted = ungrasp.predict(world, world.start_poses(), [[-0.05, 0.004], [0.03, 0.004]])
    assert wanted[1, 0] > 0.1
    assert info["poses"][:, :2] == pytest.approx(wanted[:, :2], abs=3e-4)
    rows = [(x, y, np.cos(a), np.sin(a)) for x, y, a in [*info["poses"], BEHIND["goals"]]]
    assert seen == pytest.approx([0.03, 0.004, *np.ravel(rows)])


def test_reaching_the_scenes_goal_earns_the_way_and_the_prize():
    results = pushed(scene(BOX | {"goal": [0.055, 0, 0]}), [1, 0], {"pusher": [-0.05, 0]})
    assert [each[4]["is_success"] for each in results] == [False] * 5 + [True]
    assert sum(each[1] for each in results) == pytest.approx(5.5 + 10, abs=0.01)


@pytest.mark.parametrize("shape", [{"symmetry": 2}, {}, {"box": None, "disc": 0.03}])
def test_success_is_the_planners(shape):
    world = scene(BOX | {"at": [0.02, 0.01], "goal": [0.1, 0, 1]} | shape)
    goal, random = PoseGoal(world.objects[0], (0.1, 0, 1), (0.002, 0.035)), np.random.default_rng(0)
    poses = goal.pose + random.normal(size=(200, 3)) * (0.001, 0.001, 0.02)
    poses[::2] += (*2 * rotate((0.02, 0.01), 1), np.pi)
    envs = gymnasium.make_vec(SCENE, 200, scene=world)
    envs.reset(options={"poses": poses})
    _, _, terminated, _, info = envs.step(np.zeros((200, 2)))
    assert terminated.tolist() == [goal.holds(pose, (0, 0)) for pose in poses]
    assert info["distance"] == pytest.approx([goal.distance(pose) for pose in poses])
    assert terminated[::2].any() == bool(shape)


def test_a_fall_ends_it_when_the_centre_of_mass_is_past_the_edge():
    *_, before, last = pushed(scene(BOX), [1, 0], BEHIND)
    assert before[0][2] < 0.3 < last[0][2]
    assert (last[2], last[4]["fell"], last[4]["is_success"]) == (True, True, False)
    assert last[1] < -10


def test_disturbing_what_must_keep_still_ends_it():
    last = pushed(scene(BOX, DISC | {"keep_still": True}), [1, 0], BEHIND)[-1]
    assert last[4]["disturbed"]
    assert last[4]["poses"][1, 0] < 0.09


def test_a_jam_an_obstacle_and_the_reach_stop_the_tool():
    seen, *_, info = pushed(scene(BOX, obstacles=[WALL]), [1, 0], BEHIND)[-1]
    assert (seen[0], seen[2]) == pytest.approx((0.015, 0.06), abs=1e-4)
    assert (info["stopped"], info["force"]) == (True, 50)
    beside = BEHIND | {"pusher": [0, 0.1]}
    assert pushed(scene(BOX, obstacles=[WALL]), [1, 0], beside)[-1][0][0] == pytest.approx(
        0.095, abs=2e-5
    )
    seen, *_, info = pushed(scene(BOX, pusher={"reach": {"disc": 0.17}}), [1, 0], beside)[-1]
    assert 0.13 < seen[0] < 0.138
    assert info["stopped"]


@pytest.mark.parametrize("name", ["free/wall", "tools/blade", "topple"])
def test_a_stopped_tool_can_always_leave(name):
    envs = gymnasium.make_vec(SCENE, 40, scene=EXAMPLES / f"{name}.toml")
    (seen, _), act = envs.reset(seed=0), shove(envs)
    for _ in range(80):
        seen, *_, info = envs.step(act(seen, None))
    assert info["stopped"].sum() > 3
    moved = np.zeros(40)
    envs.action_space.seed(0)
    for _ in range(30):
        moved += ~envs.step(envs.action_space.sample())[4]["stopped"]
    assert moved.all()


def test_a_blade_turns():
    world = scene(BOX, pusher={"tool": {"kind": "blade", "width": 0.1}})
    seen, *_, info = pushed(world, [0, 0, 1], BEHIND | {"pusher": [-0.05, 0, 0]}, 4)[-1]
    assert np.arctan2(seen[3], seen[2]) == pytest.approx(4 * 0.01 / 0.05, rel=0.01)
    assert info["poses"][0, 0] > 0.003


def test_random_places_are_on_the_table_and_clear():
    ring = DISC | {"name": "ring", "disc": None, "ring": [0.04, 0.05], "pose": None}
    world = scene(BOX, DISC | {"keep_still": True, "pose": [-0.1, 0, 0]}, ring, obstacles=[WALL])
    envs = gymnasium.make_vec(SCENE, 300, scene=world, random_start=True)
    seen, info = envs.reset(seed=0)
    placed = [a.footprint.placed(info["poses"][:, i]) for i, a in enumerate(world.objects)]
    goals = np.column_stack([seen[:, -4:-2], np.arctan2(seen[:, -1], seen[:, -2])])
    goals, wall = world.objects[0].footprint.placed(goals), world.obstacles[0].shape.geometry
    tips = shapely.buffer(shapely.points(seen[:, :2]), 0.005)
    for pair in [*combinations([*placed, tips, wall], 2), (goals, wall), (goals, placed[1])]:
        assert not shapely.intersects(*pair).any()
    assert shapely.contains(shapely.box(*TABLE["bounds"]), [*placed, goals]).all()
    assert (np.ptp(info["poses"], axis=0) > (0.4, 0.25, 6)).all(axis=1).tolist() == [1, 0, 1]


def test_a_scene_without_bounds_or_poses():
    envs = gymnasium.make_vec(SCENE, 50, scene=scene(BOX | {"pose": None}, table={"friction": 0.3}))
    (seen, _), act, falls = envs.reset(seed=0), shove(envs), 0
    for _ in range(200):
        seen, *_, info = envs.step(act(seen, None))
        falls += info["fell"].sum()
        assert seen in envs.observation_space
    assert falls


def test_random_friction_spreads_the_same_push():
    for random, count in ((False, 1), (True, 20)):
        envs = gymnasium.make_vec(SCENE, 20, scene=scene(BOX), random_friction=random)
        envs.reset(seed=0, options=BEHIND)
        assert len(np.unique(envs.step(np.tile([1, 0.3], (20, 1)))[0][:, 5])) == count


def test_random_friction_spreads_the_force_over_the_tables_range():
    world = scene(BOX, table=TABLE | {"friction": (0.2, 0.4)}, pusher={"max_force": 1.3})
    envs = gymnasium.make_vec(SCENE, 200, scene=world, random_friction=True)
    envs.reset(seed=0, options=BEHIND)
    info = envs.step(np.tile([1, 0], (200, 1)))[4]
    frictions = info["force"][~info["stopped"]] / (0.4 * 9.81)
    assert 0.17 < frictions.min() < 0.21
    assert info["force"].max() == pytest.approx(1.3)
    assert 0.2 < info["stopped"].mean() < 0.45  # it takes a friction of 0.33 to stop it


def test_nothing_starts_behind_a_wall_or_out_of_reach():
    """The door lets the tool through, and not the box."""
    walls = [WALL | {"box": (0.02, 0.185), "at": (0.11, y)} for y in (-0.1075, 0.1075)]
    walls += [WALL | {"box": (0.02, 0.4), "at": (-0.15, 0)}]
    for world, inside in (
        (scene(BOX, obstacles=walls), lambda x, y: (x > -0.14) & (x < 0.1)),
        (scene(BOX, pusher={"reach": {"disc": 0.15}}), lambda x, y: np.hypot(x, y) < 0.102),
    ):
        envs = gymnasium.make_vec(SCENE, 300, scene=world, random_start=True)
        tools, starts, goals = np.split(envs.reset(seed=0)[0].T, [2, 6])
        assert inside(*starts[:2]).all()
        assert inside(*goals[:2]).all()
        assert np.ptp(goals[0]) > 0.15
        assert tools[0].min() > -0.15
        assert tools[0].max() > 0.12


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("'box' overlaps an obstacle", {"poses": [0.1, 0, 0]}),
        ("on the table", {"goals": [100, 0, 0]}),
        ("over the table", {"pusher": [5, 0]}),
        ("shape", {"pusher": [0, 0, 0]}),
    ],
)
def test_an_impossible_start_is_refused(words, options):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        gymnasium.make(SCENE, scene=scene(BOX, obstacles=[WALL])).reset(options=options)


def test_a_table_with_no_room_says_so():
    world = scene(BOX | {"box": [0.2, 0.2]}, table=TABLE | {"bounds": [-0.09, -0.09, 0.09, 0.09]})
    with pytest.raises(ungrasp.InvalidInput, match="no room to put the goal of 'box'"):
        gymnasium.make(SCENE, scene=world).reset()


def test_the_picture_has_y_up_and_true_areas():
    env = gymnasium.make(SCENE, scene=strewn(1, 0), render_size=440)  # a pixel is a millimetre
    env.reset(options={"poses": [0.1, 0.15, 0.4], "goals": [-0.1, 0, 0], "pusher": [0, -0.1]})
    red, _, blue = np.moveaxis(env.render().astype(int), -1, 0)
    assert np.argwhere(red - blue > 100).mean(axis=0) == pytest.approx((319.5, 219.5), abs=0.1)
    inside = np.argwhere((blue - red > 30)[:, 220:])
    assert inside.mean(axis=0) == pytest.approx((69.5, 99.5), abs=0.2)
    assert len(inside) == pytest.approx(38 * 28, rel=0.05)


@pytest.mark.parametrize("objects", [1, 3])
def test_an_infos_poses_start_an_episode(objects):
    for make in (gymnasium.make, partial(gymnasium.make_vec, num_envs=3)):
        env = make(SCENE, scene=strewn(objects, 0))
        poses = env.reset(seed=0)[1]["poses"]
        assert np.array_equal(env.reset(options={"poses": poses, "goals": None})[1]["poses"], poses)


def test_a_tip_that_has_sunk_into_a_braced_part_can_back_out():
    world, pose = ungrasp.load_scene(EXAMPLES / "free/wall.toml"), (-2.765e-4, 1.0114e-3, 1.784e-4)
    paths = np.array([0.0212114, -0.028941]) + np.array([[(0, 0), (0, y)] for y in (-0.01, 0.01)])
    run = ungrasp.simulate(world, pose, paths)
    assert run.stopped.tolist() == [False, True]
    assert run.poses[0] == pytest.approx(pose, abs=1e-4)
