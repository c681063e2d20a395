"""Choosing the pushes from which a fit would learn the most."""

import numpy as np
import shapely
from numpy.typing import NDArray

from ungrasp.pushing.calibration.basis import Basis
from ungrasp.pushing.calibration.noise import usual_noise
from ungrasp.pushing.calibration.physics import COUNT, RADIUS, Family, ends_of
from ungrasp.pushing.calibration.pushes import Block, blocks_of
from ungrasp.pushing.calibration.regression import Linear, Regression, usual_sizes
from ungrasp.pushing.calibration.selection import require_round
from ungrasp.pushing.calibration.terms import GROUPS
from ungrasp.pushing.control.admission import handling
from ungrasp.pushing.control.noise import Noise
from ungrasp.pushing.engine import Engine
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue
from ungrasp.world.log import Log
from ungrasp.world.objects import Object
from ungrasp.world.poses import rotate, to_table
from ungrasp.world.scene import Scene

MOST = 1000
_CANDIDATES, _TRIALS = 1000, 24
_REACH, _SLANT = 1.5, 1.2
"""How far a push goes past the touch, in units of c, and the most radians off the normal."""


def suggest(scene: Scene, count: int, *, object: str | None = None, seed: int = 0) -> Array:
    """The straight pushes that would most improve a fit, given any that the object has.

    Returns:
        (count, 2, 2) each one's start and end for the tip's centre, in the object's own frame,
        since every push moves it. A start is clear of the object despite the camera's noise.

    Raises:
        Declined: If no height or speed is safe for pushing the object.
    """
    require_round(scene)
    check_count(count, seed)
    syllabus = Syllabus(scene, scene.object(object), np.random.default_rng(seed))
    return np.array([syllabus.take(int(syllabus.gains().argmax())) for _ in range(count)])


def check_count(count: int, seed: int) -> None:
    for name, value, least, most in (("count", count, 1, MOST), ("seed", seed, 0, 2**63)):
        if not isinstance(value, int | np.integer) or not least <= value <= most:
            raise BadValue(name, value, f"must be a whole number from {least} to {most:,}")


class Syllabus:
    """Candidate pushes, and how much each would still shrink the errors of predicting them all.

    Attributes:
        paths: (C, 2, 2) in the object's frame.
    """

    def __init__(self, scene: Scene, part: Object, random: np.random.Generator) -> None:
        family = Family(scene, part, handling(scene, part).stroke.height)
        standoff = Noise(scene, part, scene.task.tolerance).standoff
        self.paths = _candidates(part, family, scene.pusher.radius + standoff, standoff, random)
        # The pushes face every way, so that the offset on the table is told from the outline's.
        poses = random.uniform(-np.pi, np.pi, (len(self.paths), 1)) * (0, 0, 1)
        log = Log.of(poses, to_table(poses[:, None], self.paths), poses + 1)
        (block,), fit = blocks_of(log, part, family.length), scene.fit(part)
        vector = fit.physics.vector if fit else family.mean
        basis = Basis(family.engine(vector), [block], family.length)
        vector = np.append(vector, np.zeros(len(basis.groups)))
        state = Regression(family, basis, vector, usual_noise(scene.camera.noise, 2), usual_sizes())
        linear = state.linearised(block)._replace(weights=np.ones(len(block)))
        linear = _with_kinks(linear, state, block, random)
        own = np.array([group.over in ("nothing", "rim") for group in GROUPS.values()])
        kept = np.append(np.ones(COUNT, bool), own[basis.groups])
        self._design = state.whitened(linear, linear.weights)[1][:, kept].reshape(len(block), 3, -1)
        # A mean error falls with each variance, over the error itself.
        slopes = (linear.slopes * state.prior[1] * [[1], [1], [family.length]])[..., kept]
        sizes = np.linalg.norm(slopes, axis=(1, 2), keepdims=True)
        slopes /= np.sqrt(np.maximum(sizes, sizes**2 / np.median(sizes)) + 1e-9)
        self._worth = np.einsum("nij,nik->jk", slopes, slopes, optimize=True)
        self._unknown = np.eye(kept.sum())
        if fit:
            self._unknown[:COUNT, :COUNT] = fit.covariance / np.outer(family.spread, family.spread)
        self._open = _surely_move(state.engine(), block, standoff / 2)

    def gains(self) -> Array:
        """(C,) how much that push would shrink the mean error of predicting them all."""
        reach = self._design @ self._unknown
        surprise = np.eye(3) + reach @ self._design.mT
        gains = np.linalg.solve(surprise, reach @ self._worth @ reach.mT)
        return np.asarray(np.trace(gains, axis1=1, axis2=2) * np.where(self._open, 1, 1e-9))

    def take(self, index: int) -> Array:
        """Note that a push has been made, and return it."""
        reach = self._design[index] @ self._unknown
        self._unknown -= reach.T @ np.linalg.solve(np.eye(3) + reach @ self._design[index].T, reach)
        self._open[index] = False
        return np.asarray(self.paths[index])


def _surely_move(engine: Engine, block: Block, error: float) -> NDArray[np.bool_]:
    """Which pushes move the part, and do not glance off it if they are `error` to either side."""
    ways, c = block.paths[:, 1] - block.paths[:, 0], engine.model[0, 2]
    aside = error * rotate(ways, np.pi / 2) / np.linalg.norm(ways, axis=1, keepdims=True)
    moves = []
    for side, friction in ((0, 1.0), (-1, 0.5), (1, 0.5), (0, 1.5)):
        paths, models = block.paths + side * aside[:, None], engine.model * (1, 1, 1, friction)
        ends = engine.run(block.poses, paths, models=models, workers=1)[0]
        moves.append(np.linalg.norm(block.change(block.poses, ends) * (1, 1, c), axis=1))
    return np.asarray(np.min(moves, axis=0) > np.maximum(0.1 * c, 0.5 * np.max(moves, axis=0)))


def _with_kinks(
    linear: Linear, state: Regression, block: Block, random: np.random.Generator
) -> Linear:
    """With more noise where ends do not follow the parameters smoothly, as on a corner's edge.

    Such a push looks most telling, but a fit cannot tell what it says.
    """
    family, middle = state.family, state.vector[:COUNT]
    changes = 0.5 * family.spread * random.standard_normal((_TRIALS, COUNT))
    changes[:, RADIUS] = 0.0
    usual, *ends = (ends_of(family.engine(middle + each), block) for each in (0, *changes))
    kinks = (
        block.change(usual, np.array(ends)).transpose(1, 2, 0)
        - linear.slopes[..., :COUNT] @ changes.T
    )
    shapes = linear.shapes.copy()
    shapes[:, 0] += kinks @ kinks.mT / _TRIALS / np.exp(state.noise.value[0])
    return linear._replace(shapes=shapes)


def _candidates(
    part: Object, family: Family, clear: float, standoff: float, random: np.random.Generator
) -> Array:
    """Pushes from all round the outside, that start `clear` of the part."""
    grown = shapely.get_parts(part.footprint.geometry.buffer(1.01 * clear))
    rim = shapely.multilinestrings(shapely.get_exterior_ring(grown))
    shares = (np.arange(_CANDIDATES) + random.random()) / _CANDIDATES
    places = shapely.line_interpolate_point(rim, shares, normalized=True)
    lines = shapely.get_coordinates(shapely.shortest_line(places, family.shape.geometry))
    starts, inwards = lines[::2], lines[1::2] - lines[::2]
    slants = random.uniform(-_SLANT, _SLANT, _CANDIDATES)
    ways = rotate(inwards / np.linalg.norm(inwards, axis=1, keepdims=True), slants)
    lengths = standoff / np.cos(slants) + _REACH * family.length
    return np.stack([starts, starts + lengths[:, None] * ways], axis=1)
