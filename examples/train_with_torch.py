"""PPO learns to push a puck to the table's middle. Run: python examples/train_with_torch.py

It needs `pip install ".[gym]" "gymnasium[torch]"`.
"""

import gymnasium
import torch
from gymnasium.wrappers.vector import NormalizeObservation, NumpyToTorch
from torch import nn

import ungrasp
import ungrasp.robots.gym

ROWS, STEPS, DISCOUNT, TRACE, CLIP = 512, 32, 0.97, 0.9, 0.2
SCENE = ungrasp.Scene(
    table={"friction": (0.2, 0.4), "bounds": (-0.15, -0.15, 0.15, 0.15)},
    pusher={"radius": 0.01},
    task={"tolerance": (0.015, 0.1)},
    objects=[{"name": "puck", "disc": 0.03, "height": 0.02, "mass": 0.1, "goal": (0, 0, 0)}],
)


def network(outputs):
    layers = nn.Linear(12, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs)
    return nn.Sequential(*layers)


def features(seen):
    """The observation, and the way from the tool to the puck."""
    return torch.cat([seen, 3 * (seen[:, 2:4] - seen[:, :2])], dim=1).float()


class Agent(nn.Module):
    def __init__(self):
        super().__init__()
        self.actor, self.critic, self.spread = network(2), network(1), nn.Parameter(torch.zeros(2))

    def policy(self, seen):
        normal = torch.distributions.Normal(self.actor(seen), self.spread.exp())
        return torch.distributions.Independent(normal, 1)

    def value(self, seen):
        return self.critic(seen)[..., 0]


@torch.no_grad()
def play(agent, envs, seen, over):
    """Steps to learn from, the share of episodes that succeeded, and where to go on from."""
    steps = []
    for _ in range(STEPS):
        action = agent.policy(seen).sample()
        after, reward, ended, cut, info = envs.step(action)
        after, real, over = features(after), ~over, ended | cut  # the step after an end is a reset
        target = reward.float() + DISCOUNT * agent.value(after) * ~ended
        steps.append((seen, action, target - agent.value(seen), over, real, info["is_success"]))
        seen = after
    states, actions, gains, overs, real, won = map(torch.stack, zip(*steps, strict=True))
    for step in reversed(range(STEPS - 1)):
        gains[step] += DISCOUNT * TRACE * gains[step + 1] * ~overs[step]
    states, actions, gains = states[real], actions[real], gains[real]
    odds, returns = agent.policy(states).log_prob(actions), gains + agent.value(states)
    batch = states, actions, odds, (gains - gains.mean()) / gains.std(), returns
    return batch, float(won[overs].float().mean()), (seen, over)


def train(rounds=100):
    """Yields each round's share of successes."""
    torch.manual_seed(0)
    options = {"step_time": 0.4, "max_episode_steps": 64, "random_friction": True}
    envs = gymnasium.make_vec("ungrasp/Scene-v0", ROWS, scene=SCENE, **options)
    envs, agent = NumpyToTorch(NormalizeObservation(envs)), Agent()
    optimiser = torch.optim.Adam(agent.parameters(), 3e-3)
    place = features(envs.reset(seed=0)[0]), torch.zeros(ROWS, dtype=bool)
    for _ in range(rounds):
        batch, share, place = play(agent, envs, *place)
        for rows in torch.randperm(len(batch[0])).repeat(2).chunk(16):
            states, actions, odds, gains, returns = (each[rows] for each in batch)
            ratio = (agent.policy(states).log_prob(actions) - odds).exp()
            gain = torch.min(ratio * gains, ratio.clamp(1 - CLIP, 1 + CLIP) * gains).mean()
            optimiser.zero_grad()
            (0.5 * (agent.value(states) - returns).square().mean() - gain).backward()
            optimiser.step()
        yield share


if __name__ == "__main__":
    torch.set_num_threads(1)
    for number, share in enumerate(train(), start=1):
        if number % 10 == 0:
            print(f"after {number * ROWS * STEPS:9,} steps, {share:4.0%} of episodes succeed")
