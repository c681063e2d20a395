"""Whether to attempt a push at all, and at what height."""

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.mechanics.forces import heaviest_pushable, push_force
from ungrasp.mechanics.safety import least_safe_height, safe_height
from ungrasp.world.errors import Declined
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene


def push_height(scene: Scene, part: Object, directions: ArrayLike | None = None) -> float:
    """The height, in metres, for level pushes along `directions` (default: all): the lowest.

    Raises:
        Declined: If even that may tip the part, or passes over it, or the part is too heavy.
    """
    if directions is None:
        safe = least_safe_height(scene, part)
    else:
        safe = float(np.min(safe_height(scene, part, directions), initial=np.inf))
    if reasons := objections(scene, part, safe):
        raise Declined(f"{part.name!r} cannot be pushed. {' '.join(reasons)}")
    return scene.pusher.lowest_contact


def objections(scene: Scene, part: Object, safe: float, pitch: float = 0.0) -> list[str]:
    """Each reason not to push a part whose safe height is `safe`, with its remedy."""
    lowest, most = scene.pusher.lowest_contact, scene.pusher.max_force
    friction = scene.table_friction(part).high
    reasons = []
    if lowest > part.top:
        reasons.append(
            f"It is {mm(part.top)} high, and the pusher reaches no lower than {mm(lowest)}. Use a"
            " tool that reaches lower (pusher.min_height), or drag it with a pad."
        )
    if safe <= 0:
        reasons.append(
            "No height is safe from tipping. Give it a wider base, push another way, or measure"
            " its centre of mass (com, com_uncertainty)."
        )
    elif lowest > safe:
        reasons.append(
            f"It is safe from tipping only up to {mm(safe, down=True)}, and the pusher reaches no"
            f" lower than {mm(lowest)}. Use a tool that reaches lower (pusher.min_height), or a"
            " more slippery table."
        )
    if (force := float(push_force(part.mass, friction, pitch=pitch))) > most:
        reasons.append(
            f"It may need {force:.1f} N, and pusher.max_force is {most:g} N, which is sure to move"
            f" only {heaviest_pushable(most, friction, pitch=pitch):.3g} kg. Raise that limit if"
            " the arm allows, or use a more slippery table."
        )
    return reasons


def mm(metres: float, *, down: bool = False) -> str:
    """A length as a message spells it. A safe limit is rounded `down`, so that it stays safe."""
    if np.isinf(metres):
        return "no height"
    tenths = np.floor(metres * 1e4 + 1e-6) if down else np.rint(metres * 1e4)
    return f"{tenths / 10:,.1f}".removesuffix(".0") + " mm"
