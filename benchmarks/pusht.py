"""The policy in the unmodified gym-pusht package, and the fit of the model that it plans with."""

import time
from importlib.metadata import version
from typing import NamedTuple

import gymnasium
import numpy as np
from scipy.optimize import least_squares

from ungrasp.robots.pusht import Policy, arena
from ungrasp.world.poses import heading, to_table

SEEDS = range(100_000, 100_500)
"""The policy was tuned on seeds under 10,000."""
_SCALE = np.array([arena.PIXEL, arena.PIXEL, 1.0])


class Episode(NamedTuple):
    solved: bool
    actions: np.ndarray
    seconds: np.ndarray


def make():
    """With its own rule of success, over 95% coverage, and its own limit of 300 steps."""
    return gymnasium.make("gym_pusht:gym_pusht/PushT-v0", obs_type="state")


def play(env, policy, seed=None, state=None):
    observation, _ = env.reset(seed=seed, options={"reset_to_state": state})
    policy.reset()
    actions, seconds, ended = [], [], False
    while not ended:
        began = time.process_time()
        actions.append(policy.act(observation))
        seconds.append(time.process_time() - began)
        observation, _, terminated, truncated, info = env.step(actions[-1])
        ended = terminated or truncated
    return Episode(bool(info["is_success"]), np.array(actions), np.array(seconds))


def success():
    env, policy = make(), Policy()
    episodes = [play(env, policy, seed) for seed in SEEDS]
    steps = [len(each.actions) for each in episodes]
    took = 1000 * np.concatenate([each.seconds for each in episodes])
    yield "World", f"gym-pusht {version('gym-pusht')}, pymunk {version('pymunk')}"
    yield "Rule", f"over 95% coverage within {env.spec.max_episode_steps} steps"
    yield "Seeds", f"{SEEDS[0]:,} to {SEEDS[-1]:,}"
    yield "Solved", f"{sum(each.solved for each in episodes)} of {len(episodes)}"
    yield (
        "Steps: median, 95%, most",
        "{:g}, {:g}, {:g}".format(*np.percentile(steps, (50, 95, 100))),
    )
    yield "One action: mean, most", f"{took.mean():.1f} ms, {took.max():.0f} ms"


def logged_pushes(count, seed, pace=2.0):
    """Straight pushes towards the block, at up to `pace` pixels a step, from rest to rest.

    Returns the block's poses before (N, 3), the pusher's paths (N, K, 2) and the poses after.
    """
    env, random, log = make(), np.random.default_rng(seed), []
    for _ in range(count):
        angle, bearing = random.uniform(-np.pi, np.pi, 2)
        start = (256, 256) + 100 * heading(bearing)
        way = -90 * heading(bearing + random.uniform(-0.5, 0.5))
        seen = [env.reset(options={"reset_to_state": [*start, 256, 211, angle]})[0]]
        for share in [*np.linspace(0, 1, 1 + int(np.ceil(90 / pace)))[1:], *[1.0] * 8]:
            seen.append(env.step((start + share * way).astype(np.float32))[0])
        log.append(seen)
    log = np.array(log)
    return log[:, 0, 2:] * _SCALE, log[:, :, :2] * arena.PIXEL, log[:, -1, 2:] * _SCALE


def corner_errors(pushes, model):
    """(N, 8, 2) From each logged corner of the block to the predicted one, in pixels."""
    before, paths, after = pushes
    predicted = arena.engine().run(before, paths, models=np.array([model]))[0]
    corners = arena.scene().objects[0].shape.rings[0]
    return (to_table(predicted[:, None], corners) - to_table(after[:, None], corners)) / arena.PIXEL


def fitted(pushes):
    """The centre of friction, c and friction. It starts from those of a block on a real table."""
    scale = np.array([arena.PIXEL] * 3 + [0.01])
    return least_squares(
        lambda model: corner_errors(pushes, model).ravel(),
        [*arena.scene().objects[0].shape.centroid, 0.042, 0.3],
        bounds=([-0.1, -0.1, 0.01, 0.0], [0.1, 0.1, 0.2, 1.0]),
        x_scale=scale,
        loss="soft_l1",
        f_scale=0.2,
    ).x


def fit():
    x, y, length, friction = model = fitted(logged_pushes(200, seed=0))
    yield "Centre of friction", f"({x / arena.PIXEL:z.1f}, {y / arena.PIXEL:.1f}) px"
    yield "c", f"{length / arena.PIXEL:.1f} px"
    yield "Pusher's friction", f"{friction:.3f}"
    for pace in (2, 15, 45):
        errors = np.linalg.norm(corner_errors(logged_pushes(100, 1, pace), model), axis=2)
        median, high = np.percentile(errors.max(axis=1), (50, 90))
        yield f"New pushes at {pace} px a step: median, 90%", f"{median:.2f} px, {high:.2f} px"


SECTIONS = {"pusht": success, "pusht-fit": fit}
