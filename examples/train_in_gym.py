"""Evolve a small network that pushes the T onto its goal, in 2,048 environments at once.

Each round tries 128 variations of the network on the same 16 starts, and moves towards the better
ones. It needs only NumPy and the `gym` extra. Run: python examples/train_in_gym.py
"""

import gymnasium
import numpy as np

import ungrasp.robots.gym  # noqa: F401

VARIATIONS, STARTS, STEPS = 128, 16, 40
INPUTS, HIDDEN = 9, 24
GOAL_TURN = np.exp(1j * np.pi / 4)  # points and turns are complex numbers
GOAL = 256 + 256j + 45j * GOAL_TURN  # for the block's centre of gravity


def from_the_block(seen: np.ndarray) -> tuple[np.ndarray, ...]:
    """The block's turn; and the pusher, the goal and the goal's turn, as the block sees them."""
    turn = np.exp(1j * seen[:, 4])
    centre = seen[:, 2] + 1j * seen[:, 3] + 45j * turn
    tip = seen[:, 0] + 1j * seen[:, 1]
    return turn, (tip - centre) / turn, (GOAL - centre) / turn, GOAL_TURN / turn


def play(envs: gymnasium.vector.VectorEnv, networks: np.ndarray, seeds: list[int]) -> np.ndarray:
    """For each network, its mean least miss in pixels, and its mean best coverage."""
    first = networks[:, : INPUTS * HIDDEN].reshape(-1, INPUTS, HIDDEN).astype(np.float32)
    second = networks[:, INPUTS * HIDDEN :].reshape(-1, HIDDEN, 2).astype(np.float32)
    seen, _ = envs.reset(seed=seeds * len(networks))
    miss, coverage = np.inf, 0.0
    for _ in range(STEPS):
        turn, tip, goal, twist = from_the_block(seen)
        miss = np.minimum(miss, abs(goal) + 20 * abs(twist - 1))
        points = np.stack([tip / (40 + abs(tip)), goal / (40 + abs(goal)), twist / 2, tip / 200], 1)
        inputs = np.column_stack([points.view(float), np.ones(len(seen))]).astype(np.float32)
        hidden = np.tanh(inputs.reshape(len(networks), -1, INPUTS) @ first)
        move = 100 * turn * (np.tanh(hidden @ second).reshape(-1, 2) @ [1, 1j])
        actions = seen[:, :2] + np.column_stack([move.real, move.imag])
        seen, _, _, _, info = envs.step(actions.clip(0, 512))
        coverage = np.maximum(coverage, info["coverage"])
    return np.reshape([miss, coverage], (2, len(networks), -1)).mean(axis=2)


def train(rounds: int = 250) -> tuple[np.ndarray, np.ndarray]:
    """The miss and the coverage, on starts that it never trains on, before and after."""
    envs = gymnasium.make_vec("ungrasp/PushT-v0", num_envs=VARIATIONS * STARTS)
    random, unseen = np.random.default_rng(0), list(range(10**6, 10**6 + envs.num_envs))
    network = np.append(random.normal(0, 1, INPUTS * HIDDEN), np.zeros(2 * HIDDEN))
    scales, momentum = np.append(np.full(INPUTS * HIDDEN, 0.15), np.full(2 * HIDDEN, 0.05)), 0.0
    before = play(envs, network[None], unseen)[:, 0]
    for turn in range(rounds):
        changes = scales * random.standard_normal((VARIATIONS // 2, len(network)))
        changes = np.concatenate([changes, -changes])
        misses, _ = play(envs, network + changes, list(range(turn * STARTS, (turn + 1) * STARTS)))
        ranks = 0.5 - misses.argsort().argsort() / (VARIATIONS - 1)
        momentum = 0.7 * momentum + ranks @ changes / VARIATIONS
        network += 6 * (1 - turn / rounds) * momentum
    return before, play(envs, network[None], unseen)[:, 0]


if __name__ == "__main__":
    for when, (miss, coverage) in zip(("Before", "After"), train(), strict=True):
        print(f"{when}: at its best, {miss:.0f} px from the goal and covering {coverage:.0%} of it")
