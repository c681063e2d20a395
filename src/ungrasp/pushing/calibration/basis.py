"""The correction as a linear model: where its knots lie, and how its weights move the ends."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ungrasp.kernels.fit.layout import HEADING, PLACES, SEEN, Field
from ungrasp.kernels.layout import Batch
from ungrasp.pushing.calibration.pushes import Block
from ungrasp.pushing.calibration.terms import GROUPS
from ungrasp.pushing.engine import NO_TRACE, Engine
from ungrasp.pushing.fitted import FittedEngine, corrected_engine, pack, shares, term_codes
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.correction import MOST_KNOTS, Correction, Layer
from ungrasp.world.poses import rotate, to_table

STRIDE = 0.45
_SPACINGS = {"table": 1.2, "rim": 0.9}
"""These and the stride are in units of c. Knots spread out until there are few enough."""
_KNOTS = {"table": 36, "rim": 36}
_STEPS = np.array([0.06, 0.06, 0.12, 0.25, 0.004, 0.004, 0.004])
"""For differences: in the four channels, then in the pose; lengths are in units of c."""


class _Part(NamedTuple):
    """The groups of one `over`, as weights on the terms of a layer."""

    layer: int
    everywhere: bool
    ties: Array
    """(patterns, terms)."""
    columns: slice


class Basis:
    """Every weight of a correction for the places that some pushes visit.

    Attributes:
        groups: (F,) the index in `GROUPS` of each weight.
    """

    def __init__(self, plain: Engine, blocks: list[Block], length: float) -> None:
        self.length, self.stride = length, STRIDE * length
        empty = Layer(over="nothing", terms=("along",), weights=((0.0,),))
        probe = corrected_engine(
            plain, pack(Correction(stride=self.stride, layers=(empty,))), np.zeros(4)
        )
        visits = [
            (leg.seen, block.weights[leg.rows]) for block in blocks for leg in _legs(probe, block)
        ]
        visits = visits or [(np.zeros((1, SEEN)), np.ones(1))]  # a fit may find that all missed
        seen, weights = (np.concatenate(each) for each in zip(*visits, strict=True))
        self.layers: list[Layer] = []
        self._parts: list[_Part] = []
        groups: list[int] = []
        for over, kinds in (("nothing", ()), ("table", ("region",)), ("rim", ())):
            own = {i: each for i, each in enumerate(GROUPS.values()) if each.over in (over, *kinds)}
            terms = tuple(sorted({t for each in own.values() for p in each.patterns for t in p}))
            grid = _grid(over, seen, weights, length) if over in PLACES else {"knots": ((0, 0),)}
            blank = np.zeros((len(grid["knots"]), len(terms))).tolist()
            self.layers.append(Layer(over=over, terms=terms, weights=blank, **grid))  # type: ignore[arg-type]
            for kind in (over, *kinds):
                found = [
                    (i, p) for i, each in own.items() if each.over == kind for p in each.patterns
                ]
                ties = np.array(
                    [[pattern.get(term, 0.0) for term in terms] for _, pattern in found]
                )
                everywhere, first = kind not in PLACES, len(groups)
                groups += [index for index, _ in found] * (1 if everywhere else len(blank))
                self._parts.append(
                    _Part(len(self.layers) - 1, everywhere, ties, slice(first, len(groups)))
                )
        self.groups = np.array(groups)
        self._codes = [term_codes(layer.terms) for layer in self.layers]

    def correction(self, weights: Array, shift: Array | None = None) -> Correction:
        tables = [np.zeros((len(layer.knots), len(layer.terms))) for layer in self.layers]
        for part in self._parts:
            tables[part.layer] += weights[part.columns].reshape(-1, len(part.ties)) @ part.ties
        layers = [
            a.replace(weights=b.round(5).tolist()) for a, b in zip(self.layers, tables, strict=True)
        ]
        return Correction(stride=self.stride, layers=tuple(layers)).replace(
            **{} if shift is None else {"shift": shift.tolist()}
        )

    def field(self, weights: Array) -> Field:
        return pack(self.correction(weights))

    def slopes(self, engine: FittedEngine, block: Block) -> Array:
        """(n, 3, F) how each end moves with each weight, by the chain rule from the last leg."""
        slopes = np.zeros((len(block), 3, len(self.groups)))
        chain = np.tile(np.eye(3), (len(block), 1, 1))
        for leg in reversed(list(_legs(engine, block))):
            local = chain[leg.rows] @ _leg_slopes(engine.physical, block, leg)
            chain[leg.rows], pieces = local[..., 4:], []
            for part in self._parts:
                layer, codes = self.layers[part.layer], self._codes[part.layer]
                terms = local[..., codes[:, 0]] * leg.seen[:, codes[:, 1:]].prod(axis=-1)[:, None]
                piece = terms @ part.ties.T
                if place := PLACES.get(layer.over):
                    knots = shares(layer, leg.seen[:, place : place + 2])
                    knots = knots.sum(axis=1, keepdims=True) if part.everywhere else knots
                    piece = knots[:, None, :, None] * piece[:, :, None]
                pieces.append(piece.reshape(len(piece), 3, -1))
            slopes[leg.rows] += np.concatenate(pieces, axis=-1)
        return slopes


class _Leg(NamedTuple):
    rows: Indices
    seen: Array
    poses: Array
    paths: Array
    models: Array
    c: float


def _legs(engine: FittedEngine, block: Block) -> Iterator[_Leg]:
    outputs = np.empty((len(block), 3)), np.empty(len(block), np.uint8), NO_TRACE
    batch = Batch(block.poses, block.paths, engine.model, *outputs)
    for legs, count in engine.legs(batch, len(block)):
        rows = legs.progress[:count, 0].copy()
        pushed = (
            each[:count].copy() for each in (legs.poses, legs.paths - engine.offset, legs.models)
        )
        yield _Leg(rows, legs.seen[rows], *pushed, engine.model[0, 2])  # type: ignore[call-arg]


def _leg_slopes(plain: Engine, block: Block, leg: _Leg) -> Array:
    """(n, 3, 7) how a leg's end moves with each channel, and with the leg's start."""
    steps = _STEPS * (1, 1, 1, 1, leg.c, leg.c, 1)
    changes = np.concatenate([-np.diag(steps), np.diag(steps)])[:, None]
    models = np.repeat(leg.models[None], len(changes), axis=0)
    way = np.arctan2(leg.seen[:, HEADING + 1], leg.seen[:, HEADING])
    models[..., :2] += leg.c * rotate(changes[..., :2], way)
    models[..., 2:] *= np.exp(changes[..., 2:4])
    poses = leg.poses + changes[..., 4:] * (0, 0, 1)
    centres = to_table(leg.poses, block.centre) + changes[..., 4:6]
    poses[..., :2] = centres - rotate(block.centre, poses[..., 2])
    paths = np.tile(leg.paths, (len(changes), 1, 1))
    ends = plain.run(poses.reshape(-1, 3), paths, models=models.reshape(-1, 4), workers=1)[0]
    low, high = ends.reshape(2, len(steps), -1, 3)
    return np.asarray(np.moveaxis(block.change(low, high), 0, -1) / (2 * steps))


def _grid(over: str, seen: Array, weights: Array, length: float) -> dict[str, Any]:
    """The finest knots, and few enough, that cover nearly all of the places that were seen."""
    places, spacing = seen[:, PLACES[over] :][:, :2], _SPACINGS[over] * length
    middle, half = np.median(places, axis=0), MOST_KNOTS // 2
    around = np.mgrid[-1:2, -1:2].reshape(2, -1).T
    while True:
        steps = (places - middle) / spacing
        knots = np.rint(steps)[:, None] + around
        mass = weights[:, None] * np.exp(-2 * ((knots - steps[:, None]) ** 2).sum(axis=-1))
        inside = (np.abs(knots) < half).all(axis=-1)
        codes = ((knots[inside] + half) @ (MOST_KNOTS, 1)).astype(int)
        totals = np.bincount(codes, mass[inside], MOST_KNOTS**2)
        best = np.argsort(-totals, kind="stable")[: _KNOTS[over]]
        if totals[best].sum() >= 0.98 * mass.sum():
            break
        spacing *= 1.15
    kept = np.column_stack(
        np.divmod(np.sort(best[totals[best] >= min(0.2, totals.max())]), MOST_KNOTS)
    )
    origin = middle + (kept.min(axis=0) - half) * spacing
    return {
        "origin": origin.tolist(),
        "spacing": spacing,
        "knots": (kept - kept.min(axis=0)).tolist(),
    }
