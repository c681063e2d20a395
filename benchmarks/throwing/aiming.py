"""Aimed throws, judged on fresh draws by an integrator that shares nothing with ungrasp.

It takes first-order steps of 20 µs in the world's frame, from the start of the path, and reads
the hand from a cubic spline.
"""

import time

import numba
import numpy as np
from scipy.interpolate import CubicSpline

from ungrasp.throwing import Body, Grip, Limits, Target, aim

STEP = 2e-5
DELAY = (0.04, 0.01)
LIMITS = {"speed": 3.5, "acceleration": 20, "turn_rate": 6, "workspace": (-0.6, 0.1, 0.3, 1.0)}


def unknowns(count, seed):
    """Friction within ±25%, and an offset of 40 mm with a standard deviation of 10."""
    random = np.random.default_rng(seed)
    body = Body(0.24, 0.24 * 0.26**2 / 12, random.normal(0.04, 0.01, (count, 1)) * (1, 0))
    return body, Grip(
        0.8 * random.uniform(0.75, 1.25, count), 0.0075, times=[0, 0.05], forces=[80, 0]
    )


@numba.njit(cache=True)
def _impulse(a, b, c, mass, inertia, k, v):
    """-(W + k)⁻¹ v, by Cramer's rule, where W = diag(1, 1, 0) / mass + (a, b, c)² / inertia."""
    xx, zz, ss = 1 / mass + k + a * a / inertia, 1 / mass + k + b * b / inertia, k + c * c / inertia
    xz, xs, zs = a * b / inertia, a * c / inertia, b * c / inertia
    p, q, r = zz * ss - zs * zs, xs * zs - xz * ss, xz * zs - xs * zz
    s, t, u = xx * ss - xs * xs, xz * xs - xx * zs, xx * zz - xz * xz
    scale = -1 / (xx * p + xz * q + xs * r)
    x, z = scale * (p * v[0] + q * v[1] + r * v[2]), scale * (q * v[0] + s * v[1] + t * v[2])
    return x, z, scale * (r * v[0] + t * v[1] + u * v[2])


@numba.njit(cache=True)
def _throw(poses, mass, inertia, com, lever, times, limits):
    """The state when the grip is gone, and when the body first slipped."""
    x, z, theta = poses[0]
    x += com[0] * np.cos(theta) - com[1] * np.sin(theta)
    z += com[0] * np.sin(theta) + com[1] * np.cos(theta)
    vx, vz, omega, slipped = 0.0, 0.0, 0.0, np.inf
    for n in range(min(int(times[-1] / STEP), len(poses) - 1)):
        most = STEP * np.interp((n + 0.5) * STEP, times, limits)
        a, b = z - poses[n, 1], poses[n, 0] - x
        vz -= 9.81 * STEP
        ux = vx + a * omega - (poses[n + 1, 0] - poses[n, 0]) / STEP
        uz = vz + b * omega - (poses[n + 1, 1] - poses[n, 1]) / STEP
        free = ux, uz, lever * (omega - (poses[n + 1, 2] - poses[n, 2]) / STEP)
        p = _impulse(a, b, lever, mass, inertia, 0.0, free)
        if p[0] ** 2 + p[1] ** 2 + p[2] ** 2 > most**2:
            slipped, low, high = min(slipped, n * STEP), -25.0, 45.0
            for _ in range(36):
                middle = (low + high) / 2
                p = _impulse(a, b, lever, mass, inertia, np.exp(middle), free)
                low, high = (
                    (middle, high) if p[0] ** 2 + p[1] ** 2 + p[2] ** 2 > most**2 else (low, middle)
                )
        vx, vz = vx + p[0] / mass, vz + p[1] / mass
        omega += (a * p[0] + b * p[1] + lever * p[2]) / inertia
        x, z, theta = x + STEP * vx, z + STEP * vz, theta + STEP * omega
    return x, z, theta, vx, vz, omega, slipped


def judge(throw, target, body, grip, delays):
    """Each draw's miss along x and in angle, and whether it was held until the gripper opened."""
    hand, count = throw.hand, len(delays)
    poses = CubicSpline(hand.times, hand.poses)(np.arange(0, hand.times[-1], STEP))
    coms, frictions = np.broadcast_to(body.com, (count, 2)), np.broadcast_to(grip.friction, count)
    lever, opens = 0.6 * float(grip.patch_radius), throw.open_at + delays
    x, z, theta, vx, vz, omega, slipped = np.transpose(
        [
            _throw(
                poses,
                float(body.mass),
                float(body.inertia),
                com.copy(),
                lever,
                grip.times + at,
                2 * mu * grip.forces,
            )
            for com, mu, at in zip(coms, frictions, opens, strict=True)
        ]
    )
    flight = (vz + np.sqrt(vz**2 + 2 * 9.81 * (z - target.z))) / 9.81
    there = target.x + target.speed * (opens + grip.times[-1] + flight)
    turned = np.angle(np.exp(1j * (theta + omega * flight - (target.angle or 0))))
    return x + vx * flight - there, turned, slipped >= opens


def usage(hand, limits):
    """The greatest share of the speed, acceleration and turn rate, by differences of the poses."""
    speed = np.diff(hand.poses, axis=0) / np.diff(hand.times)[:, None]
    push = np.diff(speed, axis=0) / np.diff(hand.times)[1:, None]
    return max(
        np.hypot(*speed.T[:2]).max() / limits.speed,
        np.hypot(*push.T[:2]).max() / limits.acceleration,
        np.abs(speed[:, 2]).max() / max(limits.turn_rate, 1e-6),
    )


def aiming():
    random, costs = np.random.default_rng(1), []
    flip = {"half_width": 0.025, "angle": np.pi, "angle_tolerance": np.radians(5)}
    limits, samples = Limits(**LIMITS, tilt=np.radians(60)), unknowns(200, 0)
    aim(*samples, Target(0.9, 0.0, 0.01), limits, DELAY)
    for name, wanted in (("Any angle", {"half_width": 0.01}), ("A half-turn flip", flip)):
        hits, claims, misses, used = [], [], [], 0.0
        for seed, x in enumerate(np.linspace(0.5, 1.2, 15), start=1):
            target, start = Target(x, 0.0, **wanted), time.process_time()
            throw = aim(*samples, target, limits, DELAY)
            costs.append(time.process_time() - start)
            along, turned, held = judge(
                throw, target, *unknowns(400, seed), random.normal(*DELAY, 400)
            )
            turned *= target.angle is not None
            hits.append(
                np.mean(
                    held
                    & (abs(along) <= target.half_width)
                    & (abs(turned) <= target.angle_tolerance)
                )
            )
            claims.append(throw.hit_probability)
            misses.append(np.abs([along * 1000, np.degrees(turned)]))
            used = max(used, usage(throw.hand, limits))
        yield (
            f"{name}: hits",
            f"{np.mean(hits):.2%}; worst target {min(hits):.2%}; claimed {np.mean(claims):.2%}",
        )
        yield (
            f"{name}: 99% of misses are within",
            "{:.1f} mm, {:.1f}°".format(*np.quantile(np.hstack(misses), 0.99, axis=1)),
        )
        yield f"{name}: most of any limit used", f"{used:.1%}"
    yield (
        "aim, one target",
        f"median {np.median(costs) * 1000:.0f} ms, worst {max(costs) * 1000:.0f} ms",
    )
