"""The converged answer, by a method that shares nothing with the predictor.

It takes tiny first-order steps in the table's frame against the raw polygon. At each, it finds
the nearest one or two contacts and tries every combination of modes until one is consistent.
"""

import numba
import numpy as np

from ungrasp.mechanics import friction_length

OFF, STICK, LEFT, RIGHT = range(4)


def reference_ends(scene, poses, paths, step=1e-5):
    """End poses (N, 3) for the scene's only object. Paths must start clear of it."""
    part = scene.object()
    centre = part.centre_of_mass[:2]
    rings = [ring - centre for ring in part.shape.rings]
    edges = np.concatenate([np.hstack([ring, np.roll(ring, -1, axis=0)]) for ring in rings])
    model = (scene.pusher.radius, friction_length(part), scene.pusher_friction(part).middle)
    ends = np.empty((len(paths), 3))
    for row, (pose, path) in enumerate(zip(poses, paths, strict=True)):
        start = complex(*pose[:2]) + complex(*centre) * np.exp(1j * pose[2])
        at, theta = _push(edges, start, pose[2], path[:, 0] + 1j * path[:, 1], step, *model)
        at -= complex(*centre) * np.exp(1j * theta)
        ends[row] = at.real, at.imag, theta
    return ends


@numba.njit(cache=True, error_model="numpy")
def _push(edges, at, theta, path, step, radius, c, friction):
    rows, free = np.zeros((4, 3)), np.zeros(4)
    system, twist = np.zeros((4, 5)), np.zeros(3)
    near, listed, count = np.zeros(len(edges), np.int64), np.inf + 0j, 0
    for k in range(1, len(path)):
        steps = int(abs(path[k] - path[k - 1]) / step) + 1
        move = (path[k] - path[k - 1]) / steps
        for j in range(steps):
            facing = complex(np.cos(theta), np.sin(theta))
            tip = (path[k - 1] + j * move - at) / facing
            if abs(tip - listed) > 5e-4:
                listed, count = tip, 0
                for e in range(len(edges)):
                    if abs(_closest(edges, e, tip)[0] - tip) < radius + 1e-3:
                        near[count], count = e, count + 1
            found = _contacts(edges, near[:count], tip, move, facing, radius, c, rows, free)
            if found and _solve(rows, free, found, friction, system, twist):
                at += complex(twist[0], twist[1])
                theta += twist[2] / c
    return at, theta


@numba.njit(cache=True)
def _closest(edges, e, tip):
    start, end = complex(edges[e, 0], edges[e, 1]), complex(edges[e, 2], edges[e, 3])
    share = ((tip - start) / (end - start)).real
    return start + min(max(share, 0.0), 1.0) * (end - start), share


@numba.njit(cache=True)
def _contacts(edges, near, tip, move, facing, radius, c, rows, free):
    """Fill the Jacobian's rows, and the gap and slip that a part at rest would be left with."""
    first = 0j
    for slot in range(2):
        best, point = radius + 3 * abs(move), 0j
        for e in near:
            candidate, share = _closest(edges, e, tip)
            # A second contact must be on a face, or on a corner well away from the first.
            distinct = abs(candidate - first) > (1e-9 if 0 < share < 1 else 0.1 * radius)
            if (slot == 0 or distinct) and abs(candidate - tip) < best:
                best, point = abs(candidate - tip), candidate
        if best >= radius + 3 * abs(move):
            return slot
        first, arm, normal = point, point * facing, (point - tip) / best * facing
        for row, axis in ((2 * slot, normal), (2 * slot + 1, 1j * normal)):
            rows[row, 0], rows[row, 1] = axis.real, axis.imag
            rows[row, 2] = (arm.conjugate() * axis).imag / c
            free[row] = -(move / axis).real
        free[2 * slot] += best - radius
    return 2


@numba.njit(cache=True, error_model="numpy")
def _solve(rows, free, found, friction, system, twist):
    """Find impulses that obey Coulomb's law at each contact. Returns whether the part moves."""
    if free[0] >= 0 and (found == 1 or free[2] >= 0):
        return False
    size, least, best = 2 * found, np.inf, (0.0, 0.0, 0.0)
    for code in (1, 2, 3, 4, 8, 12, 10, 15, 11, 14, 6, 7, 9, 13):
        if found == 1 and code > 3:
            break
        system[:] = 0.0
        for slot in range(found):
            mode, n, t = code >> 2 * slot & 3, 2 * slot, 2 * slot + 1
            for row in (n, t):
                if mode == STICK or (mode != OFF and row == n):
                    for column in range(size):
                        for axis in range(3):
                            system[row, column] += rows[row, axis] * rows[column, axis]
                    system[row, 4] = -free[row]
                else:
                    system[row, row] = 1.0
            if mode >= LEFT:
                system[t, n] = -friction if mode == LEFT else friction
        _eliminate(system, size)
        twist[:] = 0.0
        for row in range(size):
            for axis in range(3):
                twist[axis] += rows[row, axis] * system[row, 4]
        wrong = 0.0
        for slot in range(found):
            mode, n, t = code >> 2 * slot & 3, 2 * slot, 2 * slot + 1
            gap, slip = free[n], free[t]
            for axis in range(3):
                gap, slip = gap + rows[n, axis] * twist[axis], slip + rows[t, axis] * twist[axis]
            wrong += max(-gap, 0) + max(abs(system[t, 4]) - friction * system[n, 4], 0)
            wrong += max(-system[n, 4], 0) + (mode >= LEFT) * max(
                slip if mode == LEFT else -slip, 0
            )
        if wrong < least and np.isfinite(twist[0] + twist[1] + twist[2]):
            least, best = wrong, (twist[0], twist[1], twist[2])
            if wrong < 1e-15:
                break
    twist[0], twist[1], twist[2] = best
    return True


@numba.njit(cache=True, error_model="numpy")
def _eliminate(system, size):
    for pivot in range(size):
        largest = pivot
        for row in range(pivot, size):
            if abs(system[row, pivot]) > abs(system[largest, pivot]):
                largest = row
        scale = system[largest, pivot]
        for column in range(5):
            value = system[largest, column] / scale
            system[largest, column] = system[pivot, column]
            system[pivot, column] = value
        for row in range(size):
            factor = system[row, pivot] * (row != pivot)
            for column in range(5):
                system[row, column] -= factor * system[pivot, column]
