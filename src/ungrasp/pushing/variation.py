"""What a scene leaves unknown about how a part slides."""

import numpy as np

from ungrasp.mechanics.support import friction_length
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.poses import heading
from ungrasp.world.scene import Scene


def draw_models(scene: Scene, part: Object, count: int, random: np.random.Generator) -> Array:
    """Models (count, 4) that the part could truly have, as in `kernels.layout.Batch.models`.

    The centre of friction lies anywhere within `com_spread`. Unless the scene fixes c, or the feet
    that give it, it is from 0.45 to 1.9 times that of an even pressure, since real parts rest on a
    few high spots, in the middle or near the rim. The pusher's friction lies in its range, and one
    number is good to about a half.
    """
    offsets = part.com_spread * np.sqrt(random.random((count, 1)))
    centres = part.centre_of_mass[:2] + offsets * heading(random.uniform(0, 2 * np.pi, count))
    shares = (0.95, 1.0, 1.05) if part.friction_length or part.feet else (0.45, 1.1, 1.9)
    least, usual, most = np.log(shares)
    lengths = friction_length(part) * np.exp(random.triangular(least, usual, most, count))
    low, high = scene.pusher_friction(part)
    frictions = random.uniform(*(low, high) if low < high else (0.5 * low, 1.5 * low), count)
    return np.column_stack([centres, lengths, frictions])
