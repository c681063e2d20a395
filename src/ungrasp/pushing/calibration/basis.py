"""The correction as a linear model: its weights, and how they move the ends."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from ungrasp.kernels.fit.layout import HEADING, PLACES, SEEN, Field
from ungrasp.kernels.layout import Batch
from ungrasp.pushing.calibration.knots import knots_over
from ungrasp.pushing.calibration.pushes import Block
from ungrasp.pushing.calibration.terms import GROUPS
from ungrasp.pushing.engine import NO_TRACE, Engine
from ungrasp.pushing.fitted import FittedEngine, corrected_engine, pack, shares, term_codes
from ungrasp.world.arrays import Array, Indices
from ungrasp.world.correction import Correction, Layer
from ungrasp.world.poses import rotate, to_table

STRIDE = 0.45
"""In units of c."""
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
        self._stride = STRIDE * length
        seen, weights = _visits(plain, blocks, self._stride)
        self._layers: list[Layer] = []
        self._parts: list[_Part] = []
        self.groups = np.empty(0, int)
        self._add("nothing", {"knots": [(0, 0)]})
        self._add(
            "table",
            knots_over(seen[:, PLACES["table"] :][:, :2], weights, "table", length),
            "region",
        )
        self._add("rim", knots_over(seen[:, PLACES["rim"] :], weights, "rim", length))
        self._codes = [term_codes(layer.terms) for layer in self._layers]

    def _add(self, over: Any, grid: dict[str, Any], *also: str) -> None:
        """A layer, with the groups that are `over` it and those that are `also` to go in it."""
        found = {
            kind: [
                (i, p) for i, g in enumerate(GROUPS.values()) if g.over == kind for p in g.patterns
            ]
            for kind in (over, *also)
        }
        terms = sorted({term for each in found.values() for _, pattern in each for term in pattern})
        for kind, patterns in found.items():
            ties = np.array([[pattern.get(term, 0.0) for term in terms] for _, pattern in patterns])
            everywhere, first = kind not in PLACES, len(self.groups)
            groups = [index for index, _ in patterns] * (1 if everywhere else len(grid["knots"]))
            self.groups = np.append(self.groups, groups)
            columns = slice(first, len(self.groups))
            self._parts.append(_Part(len(self._layers), everywhere, ties, columns))
        blank = ((0.0,) * len(terms),) * len(grid["knots"])
        self._layers.append(Layer(over=over, terms=tuple(terms), weights=blank, **grid))

    def _tables(self, weights: Array) -> list[Array]:
        tables = [np.zeros((len(layer.knots), len(layer.terms))) for layer in self._layers]
        for part in self._parts:
            tables[part.layer] += weights[part.columns].reshape(-1, len(part.ties)) @ part.ties
        return tables

    def correction(self, weights: Array, shift: Array) -> Correction:
        pairs = zip(self._layers, self._tables(weights), strict=True)
        layers = tuple(layer.replace(weights=table.round(5).tolist()) for layer, table in pairs)
        return Correction(stride=self._stride, shift=shift.tolist(), layers=layers)

    def field(self, weights: Array) -> Field:
        return pack(self._layers, self._tables(weights), self._stride)

    def slopes(self, engine: FittedEngine, block: Block) -> Array:
        """(n, 3, F) how each end moves with each weight, by the chain rule from the last leg."""
        slopes = np.zeros((len(block), 3, len(self.groups)))
        chain = np.tile(np.eye(3), (len(block), 1, 1))
        for leg in reversed(list(_legs(engine, block))):
            local = chain[leg.rows] @ _leg_slopes(engine.physical, block, leg)
            chain[leg.rows], pieces = local[..., 4:], []
            for part in self._parts:
                layer, codes = self._layers[part.layer], self._codes[part.layer]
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


def _visits(plain: Engine, blocks: list[Block], stride: float) -> tuple[Array, Array]:
    """What is seen (n, SEEN) in each leg of the uncorrected pushes, and their weights (n,)."""
    nothing = Layer(over="nothing", terms=("along",), weights=((0.0,),))
    probe = corrected_engine(plain, pack([nothing], [nothing.weights], stride), np.zeros(4))
    visits = [(leg.seen, each.weights[leg.rows]) for each in blocks for leg in _legs(probe, each)]
    visits = visits or [(np.zeros((1, SEEN)), np.ones(1))]  # a fit may find that all missed
    seen, weights = (np.concatenate(each) for each in zip(*visits, strict=True))
    return seen, weights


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
