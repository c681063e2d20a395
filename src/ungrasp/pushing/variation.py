"""What a scene leaves unknown about how a part slides."""

import numpy as np

from ungrasp.mechanics.support import friction_length
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading
from ungrasp.world.scene import Scene

FREEDOM = 4
"""Of the Student's t that errors follow: real pushes go astray more often than normal ones."""


def draw_models(scene: Scene, part: Object, count: int, random: np.random.Generator) -> Array:
    """Models (count, 4) that the part could truly have, as in `kernels.layout.Batch.models`.

    The centre of friction lies anywhere within `com_spread`. Unless the scene fixes c, or the feet
    that give it, it is from 0.45 to 1.9 times that of an even pressure, since real parts rest on a
    few high spots, in the middle or near the rim. The pusher's friction lies in its range, and one
    number is good to about a half.

    With a fit, they are what the next push could have: the posterior, and the scatter that the
    log showed from one push to the next.
    """
    if fit := scene.fit(part):
        scatter, c = fit.scatter, fit.physics.length
        spreads = (c * scatter.centre, c * scatter.centre, scatter.length, scatter.friction)
        unknown, varying = random.standard_normal((2, count, 4))
        return changed_models(fit.physics.vector[:4], unknown @ fit.root.T + varying * spreads)
    offsets = part.com_spread * np.sqrt(random.random((count, 1)))
    centres = part.centre_of_mass[:2] + offsets * heading(random.uniform(0, 2 * np.pi, count))
    shares = (0.95, 1.0, 1.05) if part.friction_length or part.feet else (0.45, 1.1, 1.9)
    least, usual, most = np.log(shares)
    lengths = friction_length(part) * np.exp(random.triangular(least, usual, most, count))
    low, high = scene.pusher_friction(part)
    frictions = random.uniform(*(low, high) if low < high else (0.5 * low, 1.5 * low), count)
    return np.column_stack([centres, lengths, frictions])


def changed_models(middle: Array, changes: Array) -> Array:
    """Models (N, 4), from a centre and logarithms of c and friction, and changes (N, 4) to them."""
    c = np.exp(middle[2])
    most = np.array([c, c, 1.2, 1.5])
    models: Array = middle + changes.clip(-most, most)
    models[:, 2:] = np.exp(models[:, 2:])
    return models


def stray_shapes(motion: Array, length: Array) -> Array:
    """(..., 3, 5) the ways in which an end strays from any ellipsoid's, at a scale of 1.

    They are `Scatter`'s shift (twice), drift, spin and swing, for a part whose c is `length` (...)
    and whose centre has shifted and turned by `motion` (..., 3).
    """
    x, y, turn = np.moveaxis(motion, -1, 0)
    shift = np.hypot(x, y) + 1e-30
    way = np.hypot(shift, length * turn)
    way /= np.sqrt(1 + way / length)  # over a long way, strays add up as a random walk
    left_x, left_y, zero = -y / shift * way, x / shift * way, 0 * way
    rows = [
        (way, zero, left_x, zero, left_x),
        (zero, way, left_y, zero, left_y),
        (zero, zero, zero, way / length, way / length),
    ]
    return np.stack([np.stack(row, axis=-1) for row in rows], axis=-2)
