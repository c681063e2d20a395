"""What both Gymnasium environments promise, judged by Gymnasium's own checker and vectoriser."""

import copy
import pickle
import re
import runpy
import subprocess
import sys
import warnings
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import wrappers
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

import ungrasp
from benchmarks.gym import OURS, SCENE, chase, shove, strewn

ROOT = Path(__file__).parents[2]
WORLDS = {
    "pusht": (OURS, {}),
    "rough": (OURS, {"friction": (0.1, 0.6), "friction_length": (40, 60)}),
    "keypoints": (OURS, {"obs_type": "environment_state_agent_pos"}),
    "pixels": (OURS, {"obs_type": "pixels_agent_pos", "observation_width": 40}),
    "scene": (SCENE, {"scene": strewn(4, 2), "random_friction": True, "step_time": 1}),
    "blade": (SCENE, {"scene": ROOT / "examples/tools/blade.toml", "step_time": 1}),
}
every_world = pytest.mark.parametrize("world", WORLDS)
both = pytest.mark.parametrize("world", ["pusht", "scene"])


def single(world, **more):
    return gymnasium.make(WORLDS[world][0], **WORLDS[world][1], **more)


def vector(world, count, **more):
    return gymnasium.make_vec(WORLDS[world][0], count, **WORLDS[world][1], **more)


def actions(env, steps):
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(steps)]


def same(one, other):
    return data_equivalence(one, other, exact=True)


@every_world
def test_the_checker_finds_nothing(world):
    env = single(world).unwrapped
    env.reset(seed=0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(env)
    # Any action space of 0 to 512, such as gym-pusht's, draws this one piece of advice.
    advised = ["symmetric and normalized" in str(each.message) for each in caught]
    assert advised == [True] * (WORLDS[world][0] == OURS)


@every_world
@pytest.mark.parametrize("mode", AutoresetMode)
def test_it_equals_gymnasiums_vector_of_single_environments(world, mode):
    native = vector(world, 5, max_episode_steps=7, autoreset_mode=mode)
    plain = {"vectorization_mode": "sync", "vector_kwargs": {"autoreset_mode": mode}}
    plain = vector(world, 5, max_episode_steps=7, **plain)
    assert not isinstance(native, gymnasium.vector.SyncVectorEnv)
    assert native.metadata == plain.metadata
    assert native.observation_space == plain.observation_space
    assert same(native.reset(seed=3), plain.reset(seed=3))
    for step, action in enumerate(actions(native, 30)):
        got = native.step(action)
        assert same(got, plain.step(action))
        mask = (got[2] | got[3]) & (mode is AutoresetMode.DISABLED)
        mask[1] |= step == 2
        if mask.any():
            assert same(*(each.reset(options={"reset_mask": mask}) for each in (native, plain)))


@pytest.mark.parametrize("world", ["pusht", "rough", "scene"])
def test_a_row_in_contact_does_not_depend_on_the_others(world):
    many, few = vector(world, 203), vector(world, 2)
    act, rows = shove(many) if world == "scene" else chase(203), [5, 202]
    seen, _ = many.reset(seed=10)
    few.reset(seed=[15, 212])
    for _ in range(60):
        action = act(seen, None)
        seen, rewards, *_ = many.step(action)
        assert same((seen[rows], rewards[rows]), few.step(action[rows])[:2])


def test_starts_go_on_matching_over_many_episodes():
    envs, env = vector("pusht", 2), single("pusht")
    assert same(envs.reset(seed=4)[0][1], env.reset(seed=5)[0])
    assert all(same(envs.reset()[0][1], env.reset()[0]) for _ in range(150))
    assert not same(vector("pusht", 9).reset()[0], vector("pusht", 9).reset()[0])


@every_world
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_carries_on_alike_and_apart(world, clone):
    for env in (single(world), vector(world, 3, max_episode_steps=6)):
        env.reset(seed=1)
        first, *rest = actions(env, 12)
        env.step(first)
        frame, twin = env.render(), clone(env)
        assert same(frame, twin.render())
        runs = [[each.step(action) for action in rest] + [each.reset()] for each in (env, twin)]
        assert same(*runs)


def spoil(value):
    if isinstance(value, dict | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            spoil(each)
    elif isinstance(value, np.ndarray):
        value[...] = 1


@every_world
def test_what_is_returned_belongs_to_the_caller(world):
    for make in (lambda: single(world), lambda: vector(world, 3, max_episode_steps=3)):
        keeper, vandal = make(), make()
        kept = [keeper.reset(seed=2)]
        copies = copy.deepcopy(kept)
        spoil(vandal.reset(seed=2))
        for action in actions(keeper, 9):
            kept.append(keeper.step(action))
            copies.append(copy.deepcopy(kept[-1]))
            got = vandal.step(action)
            assert same(got, copies[-1])
            spoil(got)
        assert same(kept, copies)


@both
def test_a_bad_action_is_named_and_changes_nothing(world):
    env, envs = single(world), vector(world, 3, max_episode_steps=1)
    for each, good, bad in (
        (env, [1, 1], {"finite": [np.nan, 0], "shape": [[1, 1]], "real numbers": "up"}),
        (envs, np.ones((3, 2)), {r"\[2, 1\] = inf": [[0, 0]] * 2 + [[0, np.inf]], "shape": [1, 1]}),
    ):
        each.reset(seed=0)
        each.step(np.array(good))
        twin = copy.deepcopy(each)
        for words, action in bad.items():
            with pytest.raises(ungrasp.InvalidInput, match=words):
                each.step(action)
        assert same(each.step(good), twin.step(good))


@both
def test_calls_out_of_order_are_refused(world):
    envs = vector(world, 2, max_episode_steps=1, autoreset_mode="Disabled")
    with pytest.raises(ResetNeeded):
        envs.step(np.ones((2, 2)))
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset()
    assert envs.step(np.ones((2, 2)))[3].all()
    with pytest.raises(ResetNeeded, match="reset_mask"):
        envs.step(np.ones((2, 2)))


@pytest.mark.parametrize(
    ("name", "key", "value"),
    [
        (OURS, "obs_type", "keypoints"),
        (OURS, "num_envs", 0),
        (OURS, "friction", (0.5, 0.1)),
        (OURS, "friction_length", np.nan),
        (OURS, "damping", 0.5),
        (OURS, "block_cog", 3),
        (OURS, "observation_width", 1.5),
        (OURS, "autoreset_mode", "next"),
        (OURS, "render_mode", "human"),
        (OURS, "max_episode_steps", 0),
        (SCENE, "scene", None),
    ],
)
def test_a_bad_setting_is_named(name, key, value):
    with pytest.raises(ungrasp.InvalidInput, match=key):
        gymnasium.make_vec(name, **{key: value})


@pytest.mark.parametrize(
    ("words", "call"),
    [
        ("seed", {"seed": -1}),
        ("list of 2", {"seed": [1]}),
        ("reset_mask", {"options": {"reset_mask": [0, 1]}}),
        ("Did you mean", {"options": {"reset_state": np.ones(5)}}),
        (r"\(5,\), or \(2, 5\)", {"options": {"reset_to_state": np.ones(4)}}),
        ("finite", {"options": {"reset_to_state": [np.nan] * 5}}),
    ],
)
def test_a_bad_reset_is_named(words, call):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        vector("pusht", 2).reset(**call)


@both
def test_the_standard_wrappers(world):
    envs = wrappers.vector.RecordEpisodeStatistics(vector(world, 4, max_episode_steps=5))
    envs = wrappers.vector.NormalizeObservation(wrappers.vector.ClipAction(envs))
    envs = wrappers.vector.DictInfoToList(wrappers.vector.NormalizeReward(envs))
    envs.reset(seed=0)
    infos = [envs.step(np.zeros((4, 2), np.float32))[4][3] for _ in range(12)]
    assert [info["episode"]["l"] for info in infos if "episode" in info] == [5, 5]

    env = wrappers.FrameStackObservation(single(world, render_mode="rgb_array_list"), 3)
    env = wrappers.RescaleAction(env, np.float32(0), np.float32(1))
    env.reset(seed=0)
    assert env.step(env.action_space.sample())[0] in env.observation_space
    assert len(env.render()) == 2


def test_it_needs_neither_pymunk_nor_pygame():
    code = (
        "import sys, gymnasium; sys.modules.update(pymunk=None, pygame=None, cv2=None);"
        "env = gymnasium.make('ungrasp.robots.gym:ungrasp/PushT-v0', obs_type='pixels');"
        "env.reset(); env.step(env.action_space.sample()); print(env.render().shape)"
    )
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert ran.stdout == "(680, 680, 3)\n"


def test_the_guide(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    for block in re.findall(
        r"```python\n(.*?)```", Path("docs/gymnasium.md").read_text("utf-8"), re.S
    ):
        exec(block, names)
    assert names["rewards"].shape == (1024,)
    assert names["frame"].ndim == 3


def test_the_example_learns():
    before, after = runpy.run_path(str(ROOT / "examples/train_in_gym.py"))["train"](rounds=50)
    assert after[0] < 0.5 * before[0]
    assert after[1] > 2 * before[1]


def test_the_torch_example_learns_through_gymnasiums_wrappers():
    shares = runpy.run_path(f"{ROOT}/examples/train_with_torch.py")["train"](rounds=100)
    assert max(next(shares) for _ in range(6)) < 0.5  # a puck can start on its goal
    assert any(share > 0.5 for share in shares)
