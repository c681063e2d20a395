"""How a rigid part shares its weight among equal springs that cannot pull."""

from collections.abc import Callable

import numpy as np

from ungrasp.world.arrays import Array

_BALANCED = np.array([1.0, 0.0, 0.0])


def settle(touching: Callable[[Array], tuple[Array, Array]]) -> Array:
    """The plane (a, bx, by) for which the pressure max(0, a + b · x) carries a unit weight at 0.

    Args:
        touching: Points (N, 2) and their areas (N,) where a given plane is positive. The
            origin must lie inside the support's convex hull, and its size be about 1.

    The plane minimises the springs' energy less the weight's work, which is convex. Newton's
    method reaches it exactly, in one step if nothing lifts off.
    """

    def stiffness(plane: Array) -> Array:
        points, areas = touching(plane)
        basis = np.column_stack([np.ones(len(points)), points])
        return np.asarray(basis.T @ (areas[:, None] * basis))

    def energy(plane: Array, matrix: Array) -> float:
        return float(plane @ matrix @ plane / 2 - plane[0])

    whole = stiffness(_BALANCED)
    plane = np.linalg.solve(whole, _BALANCED)
    matrix = stiffness(plane)
    for _ in range(200):
        error = _BALANCED - matrix @ plane
        if np.all(np.abs(error) <= 1e-14 * (1 + np.abs(matrix) @ np.abs(plane))):
            break
        # On two feet the part is free to roll, so a trace of the whole support steers the step.
        step = np.linalg.solve(matrix + 1e-14 * matrix[0, 0] / whole[0, 0] * whole, error)
        allowed = energy(plane, matrix) + 1e-12 * plane[0]
        for _ in range(80):
            matrix = stiffness(plane + step)
            if energy(plane + step, matrix) <= allowed:
                break
            step /= 2
        plane = plane + step
    return plane
