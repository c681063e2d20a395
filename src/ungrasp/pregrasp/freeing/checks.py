"""What a look can show to be wrong, so that the task must not go on."""

import numpy as np

from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.search import Move
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene

_SURELY = 0.008
"""Metres. A move that is this large in every simulated world cannot go unseen."""


def ways(scene: Scene, starts: Array, ends: Array) -> Array:
    """Metres (..., M) that each object has gone. A turn counts by how far it moves the bulk."""
    gone = np.empty(ends.shape[:-1])
    for index, part in enumerate(scene.objects):
        change = equivalent(part, ends[..., index, :], starts[index]) - starts[index]
        turn = np.abs(change[..., 2]) * part.shape.equal_area_radius
        gone[..., index] = np.hypot(change[..., 0], change[..., 1]) + turn
    return gone


def off_the_table(scene: Scene, layout: Layout) -> str:
    """Names an object that is seen where it could not stand; else empty."""
    centres = to_table(layout.poses, np.array([part.centre_of_mass[:2] for part in scene.objects]))
    low, high = np.reshape(scene.table.bounds or (), (2, 2))
    beyond = np.maximum(low - centres, centres - high).max(axis=1) > layout.standoffs
    for index in np.flatnonzero(beyond & ~layout.hidden).tolist():
        x, y = centres[index]
        return (
            f"{scene.objects[index].name!r} is seen at ({x:.4g}, {y:.4g}) m, beyond table.bounds."
            " Check that the poses are in metres, and in the table's frame"
        )
    return ""


def surprise(move: Move, after: Layout, name: str) -> str:
    """What is wrong with the result of a move that was mainly of the object `name`; else empty."""
    before, scene = move.access.layout, move.access.stance.scene
    seen = ~(before.hidden | after.hidden)
    radii = np.array([part.shape.equal_area_radius for part in scene.objects])
    errors = before.errors + after.errors
    noise = 5e-4 + 4 * (errors[:, 0] + errors[:, 2] * radii)
    moved = seen & (ways(scene, before.poses, after.poses) > noise)
    for part in (part for part, did in zip(scene.objects, moved, strict=True) if did):
        if part.keep_still:
            return f"{part.name!r} has keep_still, and it has moved"
    expected = (ways(scene, before.poses, move.ends) - 2 * noise) * seen
    if not moved.any() and expected.max(axis=1).min() > _SURELY:
        slipped = ", or that the tool grips it as well as the scene says" * (
            move.access.stance.held is not None
        )
        return (
            f"{name!r} should have moved, but nothing did. Check that the camera is live, and that"
            f" it and the robot share the table's frame and units{slipped}"
        )
    return ""
