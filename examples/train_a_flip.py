"""Train a small network, through the release, to land a bar at any place and angle in a range.

The hand arrives at a fixed speed. The network chooses how hard it pushes and turns as it lets go.
It needs the `torch` extra. Run: python examples/train_a_flip.py
"""

import numpy as np
import torch

from ungrasp.throwing import Body, Grip, HandPath, torch_release

BODY = Body.bar(mass=0.24, length=0.26, offset=0.06)
GRIP = Grip(friction=0.8, patch_radius=0.0075, times=[0, 0.05], forces=[80, 0])
TIMES = np.linspace(0, 0.05, 6)
STILL = HandPath(TIMES, np.zeros((6, 3)))  # only its times are used
NEAREST, FURTHEST = torch.tensor([0.8, 1.0]), torch.tensor([1.1, 2.0])  # x and angle


def landing(actions: torch.Tensor) -> torch.Tensor:
    """Where each bar lands, from a hand that pushes forward and turns as its action says."""
    t = torch.tensor(TIMES)[:, None]
    start, velocity = torch.tensor([0.0, 0.5, 0.0]), torch.tensor([1.5, 1.5, 2.5])
    push = torch.tensor([0.0, -4.0, 0.0]) + actions @ torch.tensor([[10.0, 0, 0], [0, 0, 60]])
    poses = start + velocity * t + push[:, None] * t**2 / 2
    return torch_release(BODY, GRIP, STILL, poses=poses, height=0.0)[:, [0, 2]]


def train(rounds: int = 200) -> tuple[np.ndarray, np.ndarray]:
    """The mean miss in x and in angle, on goals that it never trains on, before and after."""
    torch.manual_seed(0)
    policy = torch.nn.Sequential(torch.nn.Linear(2, 16), torch.nn.Tanh(), torch.nn.Linear(16, 2))
    optimiser = torch.optim.Adam(policy.parameters(), lr=0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, rounds)

    def misses(shares: torch.Tensor) -> torch.Tensor:
        return landing(policy(2 * shares - 1)) - torch.lerp(NEAREST, FURTHEST, shares)

    unseen = torch.rand(20, 2)
    before = misses(unseen).abs().mean(0)
    for _ in range(rounds):
        optimiser.zero_grad()
        (misses(torch.rand(4, 2)) / (FURTHEST - NEAREST)).square().mean().backward()
        optimiser.step()
        schedule.step()
    return before.detach().numpy(), misses(unseen).abs().mean(0).detach().numpy()


if __name__ == "__main__":
    for name, (x, angle) in zip(("Before", "After"), train(), strict=True):
        print(f"{name} training, it misses by {x * 1000:.1f} mm and {np.degrees(angle):.1f}°.")
