"""Friction, patch radius and the gripper's delay, from where throws landed."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import kinds, number
from ungrasp.throwing.derivatives import gradients
from ungrasp.throwing.models import Model
from ungrasp.throwing.records import Measured
from ungrasp.throwing.releasing import hold_until_open
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined, InvalidInput

_NAMES = ("friction", "patch_radius", "delay")
_PRIOR = np.array([0.7, 0.7, 0.25])
"""How far the guesses may be out, as standard deviations: of two logarithms, and in seconds."""
_USEFUL = np.array([0.1, 0.1, 0.002])
"""Likewise, how well each must be known to be of use alone."""
_NOISE = np.array([0.005, 0.03, 0.005, 0.002])
"""A first guess at the noise in a landing's x, angle and time, and at the delay's jitter."""
_WILD = 40.0
"""A throw is left out if its squared miss is this many variances."""


class Estimate(NamedTuple):
    """A fitted value, and its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class GripFit:
    """What measured landings say of a gripper.

    Attributes:
        friction, patch_radius, delay: Each an `Estimate`.
        torsion: Friction times patch radius, which governs the pivot and is known best.
        jitter: The delay's standard deviation from throw to throw.
        inseparable: Pairs of names that the landings only fix together.
        undetermined: Names of which they say next to nothing, and which stay near the guess.
        outliers: Indices of the throws that were left out.
        grip: With the fitted values.
        misses: (N, 3): each fitted landing less the measured one, in x, angle and time.
        notes: The warnings, in words.
    """

    friction: Estimate
    patch_radius: Estimate
    delay: Estimate
    torsion: Estimate
    jitter: float
    inseparable: tuple[tuple[str, str], ...]
    undetermined: tuple[str, ...]
    outliers: tuple[int, ...]
    grip: Grip = field(repr=False)
    misses: Array = field(repr=False)
    notes: tuple[str, ...]


class _Throws:
    """The measured throws, as a function of log friction, log patch radius and delay."""

    def __init__(self, body: Body, grip: Grip, measured: Measured, model: str | Model) -> None:
        self.body, self.grip, self.measured, self.model = body, grip, measured, model
        self.seen = np.column_stack([measured.x, measured.angle, measured.time])
        self.known = np.isfinite(self.seen)
        self.groups: dict[Any, list[int]] = {}
        for row, hand in enumerate(measured.hands):
            self.groups.setdefault(hand, []).append(row)
        ends = np.array([hand.times[[0, -1]] for hand in measured.hands])
        room = ends - measured.open_at[:, None] - grip.times[0] - grip.fade[0][[0, -1]]
        self.delays = max(room[:, 0].max(), -0.05), min(room[:, 1].min(), 1.0)
        if self.delays[1] - self.delays[0] < 1e-3:
            raise InvalidInput(
                "each hand's path must run from open_at until after the grip is gone"
            )

    def __call__(self, p: Array) -> tuple[Array, Array]:
        """The misses (N, 3), which are 0 where nothing was measured, and their slopes (N, 3, 3)."""
        grip = self.grip.replace(friction=np.exp(p[0]), patch_radius=np.exp(p[1]))
        misses, slopes = np.empty_like(self.seen), np.empty((len(self.seen), 3, 3))
        for hand, rows in self.groups.items():
            delay, z = self.measured.open_at[rows] + p[2], self.measured.z[rows]
            found = gradients(self.body, grip, hand, self.model, delay=delay, height=z, poses=False)
            misses[rows] = found.value[:, [0, 2, 6]] - self.seen[rows]
            misses[rows, 2] += delay + grip.times[-1]
            by = found.friction * grip.friction, found.patch_radius * grip.patch_radius, found.delay
            slopes[rows] = np.stack(by, axis=-1)[:, [0, 2, 6]]
        slopes[:, 2, 2] += 1.0
        misses[:, 1] = (misses[:, 1] + np.pi) % (2 * np.pi) - np.pi
        known = self.known
        return np.nan_to_num(misses, nan=3.0) * known, np.nan_to_num(slopes) * known[..., None]

    def whitening(self, slopes: Array, noise: Array) -> Array:
        """(N, 3, 3) that makes each throw's misses independent. Jitter moves all three together."""
        by_delay = noise[3] * slopes[..., 2:]
        alone = np.where(self.known, noise[:3], 1.0)[..., None] ** 2 * np.eye(3)
        return np.linalg.inv(np.linalg.cholesky(alone + by_delay * by_delay.swapaxes(1, 2)))


def _information(white: Array, slopes: Array) -> Array:
    flat = (white @ slopes).reshape(-1, 3)
    return np.asarray(flat.T @ flat + np.diag(_PRIOR**-2))


def _fit_noise(
    throws: _Throws, p: Array, noise: Array, kept: NDArray[np.bool_], robust: bool
) -> Array:
    """By restricted maximum likelihood, with heavy tails while wild throws may be among them."""
    from scipy.optimize import minimize

    misses, slopes = throws(p)

    def cost(logs: Array) -> float:
        white = throws.whitening(slopes, np.exp(logs))[kept]
        size = np.sum((white @ misses[kept, :, None]) ** 2, axis=(1, 2))
        size = (4 + throws.known[kept].sum(axis=1)) * np.log1p(size / 4) if robust else size
        volume = np.linalg.slogdet(_information(white, slopes[kept]))[1]
        prior = np.sum((logs - np.log(_NOISE)) ** 2) / 9
        return float(size.sum() - 2 * np.linalg.slogdet(white)[1].sum() + volume + prior)

    bounds = [(np.log(each / 300), np.log(each * 100)) for each in _NOISE]
    return np.asarray(np.exp(minimize(cost, np.log(noise), bounds=bounds, tol=1e-6).x))


def _fit_values(throws: _Throws, p: Array, guess: Array, white: Array) -> Array:
    from scipy.optimize import least_squares

    def misses(p: Array) -> Array:
        return np.append(white @ throws(p)[0][..., None], (p - guess) / _PRIOR)

    def slopes(p: Array) -> Array:
        return np.vstack([(white @ throws(p)[1]).reshape(-1, 3), np.diag(1 / _PRIOR)])

    bounds = np.array([np.log([0.01, 9.9]), np.log([1e-4, 0.2]), throws.delays]).T
    start = np.clip(p, *bounds)
    return np.asarray(
        least_squares(misses, start, slopes, bounds, x_scale=_USEFUL, ftol=1e-6, max_nfev=40).x
    )


def fit(
    body: Body,
    grip: Grip,
    measured: Measured,
    *,
    delay: float = 0.05,
    model: str | Model = "limit-surface",
) -> GripFit:
    """Fit a gripper to measured landings. The `grip` and the `delay` are first guesses.

    Throws that accelerate or brake through the release say the most. Those from `aim` say the
    least, since they are made not to depend on these numbers.
    """
    from scipy.special import stdtrit

    kinds(body=(body, Body), grip=(grip, Grip), measured=(measured, Measured))
    if body.shape or grip.shape:
        raise InvalidInput("fit takes one body and one grip, not a batch")
    if len(measured.hands) < 5:
        raise InvalidInput(f"a fit needs 5 or more throws, and there are {len(measured.hands)}")
    if grip.fade[1][-1] > 0:
        raise Declined(f"the grip never lets go: its last force is {grip.forces[-1]:g} N, not 0")
    throws, noise = _Throws(body, grip, measured, model), _NOISE
    guess = np.array(
        [np.log(grip.friction), np.log(grip.patch_radius), number("delay", delay, 0, 1, "s")]
    )
    tries = [np.array([*guess[:2], each]) for each in np.linspace(*throws.delays, 30)]
    p = min(tries, key=lambda p: np.abs(throws(p)[0] / _NOISE[:3]).sum() + abs(p[2] - delay))
    kept = np.ones(len(measured.hands), dtype=bool)
    for robust in (True, True, True, False, False):
        noise = _fit_noise(throws, p, noise, kept, robust)
        misses, slopes = throws(p)
        white = throws.whitening(slopes, noise)
        size = np.sum((white @ misses[..., None]) ** 2, axis=(1, 2))
        kept = kept if robust else size < max(_WILD, np.median(size))
        weights = (1 + size / 4) ** -0.5 if robust else kept * 1.0
        p = _fit_values(throws, p, guess, white * weights[:, None, None])
        if robust:
            kept = size < max(10 * _WILD, np.median(size))

    misses, slopes = throws(p)
    covariance = np.linalg.inv(_information(white[kept], slopes[kept]))
    width = stdtrit(max(kept.sum() - 2, 2), 0.975)
    rows = np.vstack([np.eye(3), [1, 1, 0]])
    errors = np.sqrt(np.einsum("ni,ij,nj->n", rows, covariance, rows))
    ranges = (rows @ p)[:, None] + width * errors[:, None] * [0, -1, 1]
    ranges[[0, 1, 3]] = np.exp(ranges[[0, 1, 3]])
    friction, radius, lateness, torsion = (Estimate(*each) for each in ranges.tolist())
    inseparable = tuple(
        (_NAMES[i], _NAMES[j])
        for i, j in combinations(range(3), 2)
        if abs(covariance[i, j]) > 0.9 * errors[i] * errors[j]
        and (errors[[i, j]] > _USEFUL[[i, j]]).any()
    )
    vague = errors[:3] > np.minimum(0.6 * _PRIOR, 10 * _USEFUL)
    undetermined = tuple(
        n for n, v in zip(_NAMES, vague, strict=True) if v and n not in sum(inseparable, ())
    )
    outliers = tuple(np.flatnonzero(~kept).tolist())
    notes = [
        f"These landings cannot separate {a} from {b}: only both together are fixed."
        for a, b in inseparable
    ]
    notes += [f"These landings say next to nothing about {name}." for name in undetermined]
    if outliers:
        notes.append(
            f"Left out as far from the rest: throw {', '.join(str(n + 1) for n in outliers)}."
        )
    if min(p[2] - throws.delays[0], throws.delays[1] - p[2]) < 1e-4:
        notes.append(
            "The delay is at the end of what the hand paths cover. Record them for longer."
        )
    if (noise[:3] > 8 * _NOISE[:3]).any():
        notes.append("The model does not explain these landings. Check the body, units and frames.")
    fitted = grip.replace(friction=friction.value, patch_radius=radius.value)
    opens = {hand: measured.open_at[rows] + p[2] for hand, rows in throws.groups.items()}
    if any(hold_until_open(body, fitted, hand, delays)[1] for hand, delays in opens.items()):
        notes.append(
            "With the fitted grip, the body slips on a path before the gripper opens, and the fit"
            " assumes that it did not. Grip harder, or throw more gently."
        )
    misses = np.where(throws.known, misses, np.nan)
    return GripFit(
        friction,
        radius,
        lateness,
        torsion,
        float(noise[3]),
        inseparable,
        undetermined,
        outliers,
        fitted,
        misses,
        tuple(notes),
    )
