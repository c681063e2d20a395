"""The gym-pusht policy, judged by the unmodified package."""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import ungrasp
from benchmarks import pusht
from ungrasp.robots.pusht import Policy, arena
from ungrasp.robots.pusht.servo import Tip

START = [100.0, 100.0, 300.0, 300.0, 1.0]


@pytest.fixture(scope="module")
def env():
    return pusht.make()


@pytest.fixture
def policy():
    return Policy()


def finish(env, policy, observation, change=lambda action: action):
    """Play on from an observation, and return the last."""
    while True:
        observation, _, solved, out_of_time, _ = env.step(change(policy.act(observation)))
        if solved:
            return observation
        assert not out_of_time


def test_it_solves_every_episode_quickly_with_allowed_actions(env, policy):
    episodes = [pusht.play(env, policy, seed) for seed in range(50_000, 50_060)]
    assert all(each.solved for each in episodes)
    assert np.median([len(each.actions) for each in episodes]) <= 25
    for action in np.concatenate([each.actions for each in episodes]):
        assert action.dtype == np.float32
        assert env.action_space.contains(action)


@pytest.mark.parametrize(
    "state",
    [
        pytest.param([200, 245, 200, 200, 0.0], id="the pusher is in the stem"),
        pytest.param([200, 230, 200, 200, 0.0], id="the pusher is on the seam of bar and stem"),
        pytest.param([215, 230, 200, 200, 0.0], id="the pusher is on an inner corner"),
        pytest.param([260, 215, 200, 200, 0.0], id="the pusher is on an edge"),
        pytest.param([100, 100, 250, 399, 0.0], id="the stem is in a wall"),
        pytest.param([262, 78, 100, 399, 2.0], id="the bar is in a wall, by a corner"),
        pytest.param([399, 449, 399, 399, 0.3], id="both are in something"),
        pytest.param([300, 300, 250, 8, 0.0], id="the bar lies along a wall"),
        pytest.param([100, 100, 256, 256, 3.93], id="the block is upside down by the goal"),
    ],
)
def test_awkward_starts(env, policy, state):
    episode = pusht.play(env, policy, state=state)
    assert episode.solved
    assert len(episode.actions) < 100


def test_an_episode_always_gives_the_same_actions(env, policy):
    first = pusht.play(env, policy, seed=1).actions
    pusht.play(env, policy, seed=2)
    assert np.array_equal(pusht.play(env, policy, seed=1).actions, first)
    assert np.array_equal(pusht.play(env, Policy(), seed=1).actions, first)


def test_it_notices_a_new_episode_without_a_reset(env, policy):
    expected = pusht.play(env, policy, state=START).actions[0]
    policy.reset()
    policy.act([450, 450, 200, 200, 4.0])
    assert np.array_equal(policy.act(env.reset(options={"reset_to_state": START})[0]), expected)


def test_it_leaves_a_solved_block_alone(env, policy):
    observation = finish(env, policy, env.reset(seed=3)[0])
    for _ in range(30):
        observation, _, solved, _, _ = env.step(policy.act(observation))
    assert solved
    before = observation[2:]
    for _ in range(10):
        observation = env.step(policy.act(observation))[0]
    assert observation[2:] == pytest.approx(before, abs=1e-6)


@pytest.mark.parametrize("when", [2, 6, 9])
def test_it_recovers_when_the_block_is_moved(env, policy, when):
    observation = env.reset(seed=4)[0]
    for _ in range(when):
        observation = env.step(policy.act(observation))[0]
    env.unwrapped.block.position = (150, 330)
    finish(env, policy, env.unwrapped.get_obs())


def test_it_copes_with_noise_on_its_actions(env, policy):
    random = np.random.default_rng(0)
    for seed in range(5):
        policy.reset()
        finish(env, policy, env.reset(seed=seed)[0], lambda action: action + random.normal(0, 2, 2))


def test_the_servo_is_that_of_the_world(env):
    observation = env.reset(options={"reset_to_state": START})[0]
    tip = Tip(observation[:2] * arena.PIXEL, np.zeros(2))
    for action in np.random.default_rng(0).uniform(0, 512, (20, 2)):
        observation, _, _, _, info = env.step(action)
        inferred = tip.action_to(observation[:2] * arena.PIXEL)
        tip = tip.after(inferred)
        assert inferred / arena.PIXEL == pytest.approx(action, abs=1e-6)
        assert tip.velocity / arena.PIXEL == pytest.approx(0.1 * info["vel_agent"], abs=1e-6)


def test_the_rule_of_success_is_that_of_the_world(env):
    verdicts = []
    for change in np.random.default_rng(0).normal(0, (1.5, 1.5, 0.02), (60, 3)):
        env.reset(options={"reset_to_state": [50, 50, 256, 256, np.pi / 4 + change[2]]})
        env.unwrapped.block.position = tuple(256 + change[:2])
        observation, _, solved, _, _ = env.step(np.array([50.0, 50.0]))
        assert arena.solved(observation[2:] * (arena.PIXEL, arena.PIXEL, 1)) == solved
        verdicts.append(solved)
    assert 10 < sum(verdicts) < 50


def test_a_fresh_fit_gives_the_stored_model():
    x, y, length, friction = pusht.fitted(pusht.logged_pushes(30, seed=5))
    assert (x, y, length) == pytest.approx((*arena.CENTRE, arena.LENGTH), abs=0.5 * arena.PIXEL)
    assert friction == pytest.approx(arena.FRICTION, abs=0.005)


@pytest.mark.parametrize(
    ("observation", "cause"),
    [
        (None, "finite"),
        ([1, 2, 3, 4], r"shape \(4,\)"),
        ([START, START], r"shape \(2, 5\)"),
        (np.zeros((96, 96, 3), np.uint8), 'obs_type="state"'),
        ({"agent_pos": [1, 2]}, 'obs_type="state"'),
        ((np.array(START), {}), "real numbers"),
        ([100, 100, np.nan, 300, 0], r"observation\[2\].*finite"),
        ([100, 100, 300, 300, np.inf], r"observation\[4\].*finite"),
        ([100, 1e9, 300, 300, 0], r"observation\[1\].*pixels"),
    ],
)
def test_a_bad_observation_is_refused_and_changes_nothing(policy, observation, cause):
    with pytest.raises(ungrasp.InvalidInput, match=cause):
        policy.act(observation)
    assert np.array_equal(policy.act(START), Policy().act(START))


@pytest.mark.parametrize(
    "observation",
    [[0, 0, 0, 0, 0], [512, 512, 512, 512, 6.28], [-300, 900, 256, 256, 1e300], [9, 9, 900, 9, 0]],
)
def test_any_observation_that_is_accepted_gives_an_allowed_action(env, policy, observation):
    assert env.action_space.contains(policy.act(observation))


def test_it_needs_neither_the_environment_nor_its_physics():
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['gym_pusht', 'gymnasium', 'pymunk']))\n"
        f"import ungrasp; print(ungrasp.robots.pusht.Policy().act({START}).shape)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "(2,)\n"


def test_the_manual():
    page, names = Path(__file__).parents[2] / "docs" / "gym-pusht.md", {}
    exec(re.search(r"```python\n(.*?)```", page.read_text("utf-8"), re.S)[1], names)
    assert names["solved"]
