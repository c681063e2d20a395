"""PushT, judged by the gym-pusht package, by Shapely and by `predict`."""

import gymnasium
import numpy as np
import pytest
import shapely

from benchmarks import gym as bench
from benchmarks.gym import OURS, PEER, as_option, corner_gaps
from benchmarks.pusht import play
from ungrasp.kernels.gym import tee
from ungrasp.pushing.crowd import crowd_of
from ungrasp.robots.pusht import Policy, arena
from ungrasp.robots.pusht.servo import Tip
from ungrasp.world.poses import heading, to_table
from ungrasp.world.shape import Shape

BLOCK = Shape(shapely.Polygon(tee.OUTLINE))
SCALE = np.array([arena.PIXEL, arena.PIXEL, 1.0])


def started(states, **settings):
    envs = gymnasium.make_vec(OURS, len(states), **settings)
    envs.reset(options={"reset_to_state": as_option(np.array(states, float))})
    return envs


def flat(seen):
    parts = [seen[key] for key in sorted(seen)] if type(seen) is dict else [seen]
    return np.concatenate([np.ravel(each) for each in parts])


@pytest.mark.parametrize(
    "settings",
    [{}, {"obs_type": "environment_state_agent_pos"}, {"block_cog": (5, 30)}],
)
def test_a_seed_gives_gym_pushts_starts(settings):
    ours, peer = (gymnasium.make(name, **settings) for name in (OURS, PEER))
    assert ours.observation_space == peer.observation_space
    assert ours.action_space == peer.action_space
    assert ours.spec.max_episode_steps == peer.spec.max_episode_steps
    fixed = {"options": {"reset_to_state": [0.0, 10.0, 20.0, 30.0, 7.0]}}
    for call in [each for seed in range(30) for each in ({"seed": seed}, {}, fixed, {})]:
        (seen, info), (wanted, theirs) = ours.reset(**call), peer.reset(**call)
        assert flat(seen) == pytest.approx(flat(wanted), abs=1e-9)
        assert list(info) == list(theirs)
        assert flat(info) == pytest.approx(flat(theirs), abs=1e-9)


def test_a_step_that_touches_nothing_is_gym_pushts():
    ours, peer = (gymnasium.make(name) for name in (OURS, PEER))
    for env in (ours, peer):
        env.reset(options={"reset_to_state": [60, 60, 240, 230, 0.6]})
    for action in np.float32([[400, 40], [600, -30], [30, 70]]):
        got, wanted = ours.step(action), peer.step(action)
        assert got[0] == pytest.approx(wanted[0], abs=1e-9)
        assert got[1:4] == pytest.approx(wanted[1:4], abs=1e-12)
        assert list(got[4]) == list(wanted[4])
        assert flat(got[4]) == pytest.approx(flat(wanted[4]), abs=1e-9)
    assert 0.1 < got[1] < 1


@pytest.mark.parametrize("obs_type", ["pixels", "pixels_agent_pos"])
def test_the_pictures_are_nearly_gym_pushts(obs_type):
    envs = [gymnasium.make(name, obs_type=obs_type, observation_width=128) for name in (OURS, PEER)]
    assert envs[0].observation_space == envs[1].observation_space
    for seed in range(4):
        ours, theirs = (flat(env.reset(seed=seed)[0]).astype(float) for env in envs)
        assert np.abs(ours - theirs).mean() < 0.5
        frames = np.array([env.render() for env in envs], int)
        assert (np.abs(frames[0] - frames[1]) > 40).mean() < 0.003


def test_coverage_is_exact_even_where_edges_coincide():
    random, goal = np.random.default_rng(0), np.array(tee.GOAL)
    near = goal + random.normal(size=(600, 3)) * (30, 30, 1) * random.random((600, 1)) ** 3
    grid = [(x, y, k) for x in (-45, 0, 15, 30) for y in (-30, 0, 1e-9, 90) for k in range(4)]
    aligned = [(*to_table(goal, (x, y)), goal[2] + k * np.pi / 2) for x, y, k in grid]
    poses = np.vstack([near, aligned])
    envs = started(np.column_stack([np.zeros((len(poses), 2)), poses]))
    _, rewards, terminated, _, info = envs.step(np.zeros((len(poses), 2)))
    shared = shapely.intersection(BLOCK.placed(poses), BLOCK.placed(goal), grid_size=1e-10)
    covered = shapely.area(shared) / BLOCK.area
    assert info["coverage"] == pytest.approx(covered, abs=1e-10)
    assert rewards == pytest.approx(np.minimum(covered / 0.95, 1), abs=1e-10)
    assert terminated.tolist() == info["is_success"].tolist() == (covered > 0.95).tolist()
    assert 50 < terminated.sum() < 500


@pytest.mark.parametrize("friction", [0.0, 0.4])
def test_pushes_agree_with_the_push_kernel(friction):
    """Its error-controlled steps are another algorithm. Some of these end in a notch."""
    random = np.random.default_rng(1)
    angles, bearings = random.uniform(-np.pi, np.pi, (2, 200))
    tips = 256 + 100 * heading(bearings)
    poses = np.column_stack([256 - 45 * heading(angles + np.pi / 2), angles])
    ways = -110 * heading(bearings + random.uniform(-0.4, 0.4, 200))
    actions = (tips + np.minimum(np.arange(1, 9) / 5, 1)[:, None, None] * ways).swapaxes(0, 1)
    envs = started(np.column_stack([tips, poses]), friction=friction)
    ends = [envs.step(actions[:, step])[0] for step in range(8)][-1][:, 2:]
    paths = np.array(
        [Tip(tip, np.zeros(2)).path(own) for tip, own in zip(tips, actions, strict=True)]
    )
    model = np.array([[0, 0.045, tee.GYRATION * arena.PIXEL, friction]])
    wanted = arena.engine().run(poses * SCALE, paths * arena.PIXEL, models=model)[0] / SCALE
    assert np.median(corner_gaps(wanted, poses)) > 50
    assert np.percentile(corner_gaps(ends, wanted), (50, 90)) == pytest.approx((0, 0), abs=0.3)


def test_a_tip_in_the_notch_holds_both_faces():
    envs = started([[286, 295, 256, 250, 0]])
    for step in range(1, 6):
        seen = envs.step([[286 - 12 * step, 295 - 8 * step]])[0][0]
        assert to_table(seen[2:], (30, 45)) == pytest.approx(seen[:2], abs=0.02)
    assert seen[0] < 250


def test_a_wall_turns_the_block_as_the_many_contact_solver_does():
    wall = {"box": [0.02, 1], "at": [0.514, 0.25], "height": 0.05, "friction": 0}
    block = arena.scene().objects[0].replace(com=(0, 0.045), friction_length=0.001 * tee.GYRATION)
    scene = arena.scene().replace(objects=[block], obstacles=[wall])
    angles, bearings = np.random.default_rng(2).uniform((-np.pi, 0.5), (np.pi, 1.1), (300, 2)).T
    poses = np.column_stack([(426, 220) - 45 * heading(angles + np.pi / 2), angles])
    tips, ways = (426, 220) - 95 * heading(bearings), 110 * heading(bearings)
    envs = started(np.column_stack([tips, poses]))
    for share in np.minimum(np.arange(1, 17) / 6, 1):
        seen = envs.step(tips + share * ways)[0]
    starts, paths = poses * SCALE, np.stack([tips, seen[:, :2]], axis=1) * arena.PIXEL
    swept = crowd_of(scene).run(starts[:, None], paths)
    wanted, unwalled = swept.poses[:, 0] / SCALE, arena.engine().run(starts, paths)[0] / SCALE
    slid = (swept.reached == 1) & (corner_gaps(wanted, unwalled) > 10)
    assert slid.sum() > 50
    assert np.percentile(corner_gaps(seen[:, 2:], wanted)[slid], 90) < 1


@pytest.mark.parametrize("settings", [{}, {"friction": (0, 2), "friction_length": (10, 90)}])
def test_nothing_forces_the_block_through_a_wall(settings):
    envs, act = gymnasium.make_vec(OURS, 300, **settings), bench.chase(300)
    seen, _ = envs.reset(seed=0, options={"reset_to_state": [30, 30, 256, 256, 2]})
    nearest = np.inf
    for step in range(120):
        wild = np.random.default_rng(step).normal(0, 1e4 * (step > 100), (300, 2))
        seen = envs.step(act(seen, None) + wild)[0]
        corners = to_table(seen[:, None, 2:], tee.OUTLINE)
        nearest = min(nearest, corners.min() - 7, 504 - corners.max())
    assert nearest == pytest.approx(0, abs=1e-6)


def test_overlaps_are_undone_at_gym_pushts_pace():
    states, still = np.array([[256, 190, 256, 200, 0], [99, 99, 256, 392, 0.0]]), np.ones((6, 1, 1))
    ours, theirs = (bench.replayed(name, states, still * states[:, :2]) for name in (OURS, PEER))
    assert corner_gaps(ours[..., 2:], theirs[..., 2:]).max() < 0.2
    assert ours[-1, :, 3] == pytest.approx((204.8, 384.3), abs=0.1)


def test_a_run_stays_near_gym_pushts():
    seen, actions, _ = bench.peer_runs(bench.wander(60), 60, 10)
    moved = corner_gaps(seen[-1, :, 2:], seen[0, :, 2:]) > 10
    ours = bench.replayed(OURS, seen[0], actions)
    assert ours[..., :2] == pytest.approx(seen[1:, :, :2], abs=1e-9)
    assert np.median(corner_gaps(ours[-1, :, 2:], seen[-1, :, 2:])[moved]) < 5


def test_friction_is_drawn_for_each_episode():
    envs, ends = gymnasium.make_vec(OURS, 20, friction=(0, 0.3)), []
    for seed in (0, None):
        envs.reset(seed=seed, options={"reset_to_state": [200, 180, 256, 200, 0]})
        ends += [envs.step(np.tile([400, 300], (20, 1)))[0][:, 4]]
    assert len(np.unique(ends)) == 40


def test_the_policy_solves_it():
    env, policy = gymnasium.make(OURS), Policy()
    assert all(play(env, policy, seed).solved for seed in range(10))
