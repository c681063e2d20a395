"""The Gymnasium environments: their speed, and how far PushT is from the gym-pusht package."""

import time
from pathlib import Path

import gymnasium
import numpy as np

import ungrasp
import ungrasp.robots.gym
from benchmarks.pusht import SEEDS, play
from ungrasp.kernels.gym.tee import CENTRE, OUTLINE
from ungrasp.robots.pusht import Policy
from ungrasp.world.poses import rotate, to_table

OURS, PEER, SCENE = "ungrasp/PushT-v0", "gym_pusht:gym_pusht/PushT-v0", "ungrasp/Scene-v0"
ROWS = 1024
_REPEATS = 3
_EXAMPLES = Path(__file__).parents[1] / "examples"


def wander(count, seed=0):
    """Uniform actions. Like each actor, it maps observations and fresh starts to actions."""
    random = np.random.default_rng(seed)
    return lambda seen, fresh: random.uniform(0, 512, (count, 2))


def chase(count, seed=0):
    """Aims near the block's middle, and so spends most steps forcing it against a wall."""
    random = np.random.default_rng(seed)
    return lambda seen, fresh: random.normal(to_table(seen[:, 2:], CENTRE), 30).clip(0, 512)


def solve(count, seed=0):
    policies = [Policy() for _ in range(count)]

    def act(seen, fresh):
        for row in np.flatnonzero(fresh):
            policies[row].reset()
        return [policy.act(each) for policy, each in zip(policies, seen, strict=True)]

    return act


ACTORS = {"random": wander, "policy's": solve, "jamming": chase}


def record(envs, actor, steps):
    """The actions (T, N, A) from seed 0, and the infos. Seeded environments replay them exactly."""
    seen, actions, infos = envs.reset(seed=0)[0], [], []
    fresh, done = np.ones(envs.num_envs, bool), np.zeros(envs.num_envs, bool)
    for _ in range(steps):
        actions.append(np.array(actor(seen, fresh), np.float32))
        seen, _, terminated, truncated, info = envs.step(actions[-1])
        fresh, done = done, terminated | truncated
        infos.append(info)
    return np.array(actions), infos


def time_vector(envs, actions):
    """Seconds a step. Autoresets are timed, but not counted as steps. Rows repeat to fill it."""
    rows = np.arange(envs.num_envs) % actions.shape[1]
    actions, ends = np.ascontiguousarray(actions[:, rows]), []
    envs.reset(seed=rows.tolist())
    began = time.thread_time()
    for action in actions:
        ends.append(envs.step(action)[2:4])
    return (time.thread_time() - began) / (len(actions) * len(rows) - np.any(ends[:-1], 1).sum())


def time_single(env, actions):
    """Likewise for one environment, which plays each row in turn."""
    began, steps = time.thread_time(), 0
    for row in range(actions.shape[1]):
        _, done = env.reset(seed=row), False
        for action in actions[:, row]:
            if done:
                _, done = env.reset(), False
            else:
                _, _, terminated, truncated, _ = env.step(action)
                done, steps = terminated or truncated, steps + 1
    return (time.thread_time() - began) / steps


def _least(*timings):
    """The least of each, taken in turns, so that a busy moment slows them all alike."""
    return np.min([[timing() for timing in timings] for _ in range(_REPEATS)], axis=0)


def _race(name, rows, steps, **settings):
    actor = ACTORS[name]
    theirs, _ = record(gymnasium.make_vec(PEER, 4), actor(4), steps)
    ours, infos = record(gymnasium.make_vec(OURS, rows), actor(rows), steps)
    peer, single = (gymnasium.make(each, **settings) for each in (PEER, OURS))
    vector = gymnasium.make_vec(OURS, ROWS, **settings)
    slow, one, many = _least(
        lambda: time_single(peer, theirs),
        lambda: time_single(single, ours[:, :16]),
        lambda: time_vector(vector, ours),
    )
    label = f"{name} actions" + "".join(f", {value}" for value in settings.values())
    touching = np.mean([info["n_contacts"] for info in infos])
    yield f"{label}: gym-pusht", f"{1e6 * slow:.0f} µs a step; {touching:.0%} of ours touch"
    yield "  one environment", f"{1e6 * one:.1f} µs, {slow / one:.1f}x"
    yield f"  {ROWS:,} environments", f"{1e6 * many:.3f} µs, {slow / many:,.0f}x"


def speed():
    yield from _race("random", ROWS, 620)
    yield from _race("policy's", 64, 120)
    yield from _race("jamming", ROWS, 620)
    yield from _race("random", ROWS, 30, obs_type="pixels")


def corner_gaps(one, other):
    """Pixels between two poses (..., 3) of the block, at its worst corner."""
    corners = [to_table(np.asarray(pose)[..., None, :], OUTLINE) for pose in (one, other)]
    return np.linalg.norm(corners[0] - corners[1], axis=-1).max(axis=-1)


def as_option(seen):
    """The `reset_to_state` (..., 5) that gives this observation."""
    centre = seen[..., 2:4] + rotate(CENTRE, seen[..., 4])
    return np.concatenate([seen[..., :2], centre - CENTRE, seen[..., 4:]], axis=-1)


def peer_runs(actor, count, steps):
    """gym-pusht's observations (1 + T, N, 5), actions (T, N, 2) and rewards, with no resets."""
    envs = [gymnasium.make(PEER).unwrapped for _ in range(count)]
    seen, actions, rewards = [[env.reset(seed=SEEDS[i])[0] for i, env in enumerate(envs)]], [], []
    for _ in range(steps):
        actions.append(np.array(actor(np.array(seen[-1]), np.zeros(count, bool)), np.float32))
        stepped = [env.step(action) for env, action in zip(envs, actions[-1], strict=True)]
        seen.append([each[0] for each in stepped])
        rewards.append([each[1] for each in stepped])
    return np.array(seen), np.array(actions), np.array(rewards)


def replayed(name, states, actions, **settings):
    """The observations (T, N, 5) from `states` (N, 5), at rest, with no resets."""
    env, seen = gymnasium.make(name, **settings).unwrapped, []
    for state, own in zip(states, actions.swapaxes(0, 1), strict=True):
        env.reset(options={"reset_to_state": as_option(state)})
        seen.append([env.step(action)[0] for action in own])
    return np.swapaxes(seen, 0, 1)


def _spread(gaps):
    return "{:.2f} px, {:.2f} px".format(*np.percentile(gaps, (50, 90)))


def agreement():
    """Errors are the median and the 90th percentile, over runs in which either block moved."""
    for name, actor in ACTORS.items():
        count, steps = (100, 15) if name == "policy's" else (100, 50)
        seen, actions, rewards = peer_runs(actor(count), count, steps)
        states, moves = seen[:-1].reshape(-1, 5), actions.reshape(1, -1, 2)
        pick = np.random.default_rng(0).permutation(len(states))[:1500]
        states, moves = states[pick], moves[:, pick]
        one = [replayed(each, states, moves)[0, :, 2:] for each in (PEER, OURS)]
        moved = np.maximum(*(corner_gaps(each, states[:, 2:]) for each in one)) > 0.5
        way = np.median(corner_gaps(one[0], states[:, 2:])[moved])
        yield (
            f"{name} actions: one step",
            f"{_spread(corner_gaps(*one)[moved])}; moves {way:.1f} px",
        )
        ours = replayed(OURS, seen[0], actions)
        nudged = replayed(PEER, seen[0] + [0, 0, 0.5, 0.5, 0], actions)
        for step in sorted({10, steps}):
            ends = seen[step, :, 2:], ours[step - 1, :, 2:]
            moved = np.maximum(*(corner_gaps(each, seen[0, :, 2:]) for each in ends)) > 0.5
            yield f"  {step} steps", _spread(corner_gaps(*ends)[moved])
            own = corner_gaps(ends[0], nudged[step - 1, :, 2:])
            yield "    gym-pusht, started 0.7 px off", _spread(own[moved])
        yield "  the pusher, at most", f"{np.abs(ours - seen[1:])[..., :2].max():.0e} px"
        yield "  reward on the same state, at most", f"{_reward_error(seen[1:], rewards):.0e}"
        if name == "policy's":
            for settings in ({"friction": 0.1}, {"friction_length": 50}, {"friction_length": 60}):
                gaps = corner_gaps(replayed(OURS, seen[0], actions, **settings)[-1, :, 2:], ends[0])
                yield f"  {steps} steps, {settings}", _spread(gaps[moved])


def _reward_error(seen, rewards):
    """With the pusher far off, a step leaves the block as it is, unless it is in a wall."""
    states = seen.reshape(-1, 5).copy()
    states[:, :2] = -500
    envs = gymnasium.make_vec(OURS, len(states))
    envs.reset(options={"reset_to_state": as_option(states)})
    return np.abs(envs.step(states[:, :2])[1] - rewards.ravel()).max()


def policy():
    yield "Seeds", f"{SEEDS[0]:,} to {SEEDS[-1]:,}"
    for label, name in (("gym-pusht", PEER), (OURS, OURS)):
        env, player = gymnasium.make(name), Policy()
        episodes = [play(env, player, seed) for seed in SEEDS]
        steps = np.percentile([len(each.actions) for each in episodes], (50, 95, 100))
        yield f"{label}: solved", f"{sum(each.solved for each in episodes)} of {len(episodes)}"
        yield "  steps: median, 95%, most", "{:g}, {:g}, {:g}".format(*steps)


def strewn(count, obstacles):
    """Boxes and discs with no poses, about a sixth of the table's area, and a row of posts."""
    half = max(0.045 * count**0.5, 0.2)
    shapes = [{"box": [0.04, 0.03]}, {"disc": 0.018}]
    parts = [{"name": str(i), "height": 0.02, "mass": 0.05} | shapes[i % 2] for i in range(count)]
    places = np.linspace(-0.8 * half, 0.8 * half, obstacles)
    posts = [{"box": [0.02, 0.02], "at": [x, x / 2], "height": 0.05} for x in places]
    table = {"friction": [0.2, 0.4], "bounds": [-half, -half, half, half]}
    return ungrasp.Scene(table=table, objects=parts, obstacles=posts)


def shove(envs):
    """Heads for the first object, with some noise."""
    random, (count, size) = np.random.default_rng(0), envs.action_space.shape

    def act(seen, fresh):
        way, actions = (
            seen[:, 2 * size - 2 : 2 * size] - seen[:, :2],
            random.normal(0, 0.3, (count, size)),
        )
        actions[:, :2] += way / (np.linalg.norm(way, axis=1, keepdims=True) + 1e-9)
        return actions.clip(-1, 1)

    return act


def scenes():
    for label, scene in (
        ("one box", strewn(1, 0)),
        ("a box by a wall", _EXAMPLES / "free/wall.toml"),
        ("8 objects, a blade", _EXAMPLES / "tools/strewn.toml"),
        ("100 objects, 10 obstacles", strewn(100, 10)),
    ):
        single, vector = (
            gymnasium.make(SCENE, scene=scene),
            gymnasium.make_vec(SCENE, ROWS, scene=scene),
        )
        few = gymnasium.make_vec(SCENE, 128, scene=scene)
        shoves, infos = record(few, shove(few), 120)
        touching = np.mean([info["force"] > 0 for info in infos])
        wanders = np.random.default_rng(0).uniform(-1, 1, shoves.shape).astype(np.float32)
        for name, actions in (("random", wanders), (f"{touching:.0%} pushing", shoves)):
            one, many = time_single(single, actions[:, :32]), time_vector(vector, actions)
            yield f"{label}, {name}", f"{1e6 * one:.1f} µs alone, {1e6 * many:.2f} µs in {ROWS:,}"


SECTIONS = {"gym": speed, "gym-agreement": agreement, "gym-policy": policy, "gym-scenes": scenes}
