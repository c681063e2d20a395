"""Drawing throws from samples of the body and the grip, and from the gripper's delay."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import batch_shape, number, numbers
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import InvalidInput

DRAWS = 2000


def draw(body: Body, grip: Grip, delay: tuple[float, ...], seed: int) -> tuple[Body, Grip, Array]:
    """`DRAWS` throws, in a random order: samples of the batch, each with a delay."""
    from scipy.special import ndtri

    random, shape = np.random.default_rng(seed), batch_shape(body=body.shape, grip=grip.shape)
    if not math.prod(shape):
        raise InvalidInput("the batch is empty")
    rows = np.resize(random.permutation(math.prod(shape)), DRAWS)
    late = ndtri((random.permutation(DRAWS) + 0.5) / DRAWS)
    return *take(body, grip, rows), delay[0] + delay[1] * late


def take(body: Body, grip: Grip, rows: Any) -> tuple[Body, Grip]:
    """Those rows of the flattened batch."""
    shape = batch_shape(body=body.shape, grip=grip.shape)

    def pick(values: Array, *tail: int) -> Array:
        return np.asarray(np.broadcast_to(values, (*shape, *tail)).reshape(-1, *tail)[rows])

    own = {name: pick(getattr(body, name)) for name in ("mass", "inertia", "drag")}
    pads = {name: pick(getattr(grip, name)) for name in ("friction", "patch_radius")}
    return body.replace(com=pick(body.com, 2), **own), grip.replace(**pads)


def read_delay(delay: ArrayLike) -> tuple[float, ...]:
    """The mean and the standard deviation."""
    given = finite("delay", delay)
    pair = numbers(
        "delay", given if given.ndim else np.append(given, 0), "mean, standard deviation"
    )
    return number("the delay", pair[0], 0, 5, "s"), number(
        "the delay's deviation", pair[1], 0, 0.2, "s"
    )
