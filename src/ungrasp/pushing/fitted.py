"""Pushing a part under its fit.

The correction never moves the part itself. It changes the centre of friction, c and the pusher's
friction from one stride to the next, so every result is that of a lawful push, however long.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.kernels.fit import layout
from ungrasp.kernels.fit.layout import Field, Legs
from ungrasp.kernels.layout import COORDINATE_LIMIT, INVALID, Batch, Track
from ungrasp.pushing.engine import NO_TRACE, Engine, kernel
from ungrasp.world.arrays import Array
from ungrasp.world.correction import Correction, Layer
from ungrasp.world.errors import InvalidInput
from ungrasp.world.fit import Physics

_MARGIN = 2
"""Empty knots round a grid, over which it fades to nothing."""
_VECTOR = 16
"""A knot's weights are padded to a multiple of this, which the kernel blends much faster."""


@cache
def _advance() -> Callable[..., int]:
    from ungrasp.kernels.fit.advance import advance

    return advance


@dataclass(frozen=True)
class FittedEngine(Engine):
    """An `Engine` that applies a learned correction to whichever models it is given."""

    field: Field
    shift: Array

    @cached_property
    def physical(self) -> Engine:
        return Engine(self.track, self.model, self.step_error, offset=self.offset)

    def _push(self, poses: Array, paths: Array, *rest: Any) -> int:
        batch = Batch(poses, paths, *rest)
        if any(count < 0 for _, count in self.legs(batch, 0)):
            return INVALID
        return int(np.bitwise_or.reduce(batch.status))

    def legs(self, batch: Batch, seen: int) -> Iterator[tuple[Legs, int]]:
        """Fill `batch`, yielding each round's legs, once pushed, and their count; -1 if invalid.

        `seen` is the number of rows, to keep each one's features, or else 0.
        """
        models = batch.models.copy()
        models[:, :2] += self.shift[:2]
        models[:, 2:] *= np.exp(self.shift[2:])
        whole = (batch.poses, batch.paths + self.offset, models, *batch[3:])
        rows, points = len(batch.ends), batch.paths.shape[1]
        points = min(points, 3 + points // 8, 12)
        pushes = (
            *(np.empty((rows, *shape)) for shape in ((3,), (points, 2), (4,), (3,))),
            np.empty(rows, np.uint8),
            np.empty((rows, points, 7)) if len(batch.trace) else NO_TRACE,
        )
        legs = (
            np.empty((rows, 4), np.int64),
            np.empty(rows),
            np.empty((seen, layout.SEEN)),
            *pushes,
        )
        advance, push, count = _advance(), kernel(), 0
        track, field = tuple(self.track), tuple(self.field)
        while (count := advance(track, field, whole, legs, count)) > 0:
            if push(*track, self.step_error, *(each[:count] for each in pushes)) & INVALID:
                raise InvalidInput(f"a push goes past {COORDINATE_LIMIT:g} m from the origin")
            yield Legs(*legs), count
        if count < 0:
            yield Legs(*legs), count


def fitted_engine(
    physics: Physics, correction: Correction | None, track: Track, step_error: float
) -> Engine:
    """`track` is that of the scene's outline, for the fitted radius."""
    plain = physical_engine(physics.vector, track, step_error)
    if correction is None:
        return plain
    layers = correction.layers
    field = pack(layers, [layer.weights for layer in layers], correction.stride)
    return corrected_engine(plain, field, np.array(correction.shift))


def physical_engine(vector: Array, track: Track, step_error: float) -> Engine:
    """For a `Physics.vector`."""
    model = np.array([[*vector[:2], *np.exp(vector[2:4])]])
    x, y = vector[5:7].tolist()
    return Engine(_placed(track, *vector[7:].tolist()), model, step_error, offset=(x, y))


def corrected_engine(plain: Engine, field: Field, shift: Array) -> FittedEngine:
    return FittedEngine(
        plain.track, plain.model, plain.step_error, field, shift, offset=plain.offset
    )


def _placed(track: Track, x: float, y: float, turn: float) -> Track:
    """The track, shifted in the part's frame, and turned about the centroid."""
    pieces, nodes, factor = track.pieces.copy(), track.nodes.copy(), np.exp(1j * turn)
    for records, prefixes in ((pieces, ("", "n", "start_")), (nodes, ("", "a"))):
        for prefix in prefixes:
            turned = (records[f"{prefix}x"] + 1j * records[f"{prefix}y"]) * factor
            records[f"{prefix}x"], records[f"{prefix}y"] = turned.real, turned.imag
    return Track(pieces, nodes, track.radius, track.origin_x - x, track.origin_y - y)


@lru_cache(64)
def term_codes(terms: tuple[str, ...]) -> Any:
    """(Q, 4), as in `Field.terms`."""
    words = [[*term.split(), "1", "1", "1"] for term in terms]
    codes = [[layout.CHANNELS.index(w[0]), *map(layout.FEATURES.index, w[1:4])] for w in words]
    return np.array(codes, np.uint8)


def pack(layers: Sequence[Layer], tables: Sequence[ArrayLike], stride: float) -> Field:
    """`tables` are the layers' weights."""
    grids, terms, weights, first, start = [], [], [], 0, 0
    for layer, table in zip(layers, tables, strict=True):
        place, count = layout.PLACES.get(layer.over, 0), len(layer.terms)
        knots, used = np.array(layer.knots) + _MARGIN, count
        count += -count % _VECTOR if place and count > _VECTOR else 0
        dense = np.zeros((*knots.max(axis=0) + _MARGIN + 1, count))
        dense[*knots.T, :used] = table
        terms.append(term_codes(layer.terms + layer.terms[:1] * (count - used)))
        corner = np.subtract(layer.origin, _MARGIN * layer.spacing)
        grids.append((*corner, layer.spacing, place, *dense.shape[:2], first, count, start))
        weights.append(dense.ravel() if place else dense.sum(axis=(0, 1)))
        first, start = first + count, start + len(weights[-1])
    return Field(
        np.array(grids, layout.GRID), np.concatenate(terms), np.concatenate(weights), stride
    )


def shares(layer: Layer, places: Array) -> Array:
    """(..., K) how much each of a layer's knots counts at places (..., 2). At most 1 in all."""
    away = np.abs((places[..., None, :] - layer.origin) / layer.spacing - np.array(layer.knots))
    outer = layout.spline(1 - np.minimum(away, 1.5))[2]
    both: Array = np.where(away < 0.5, layout.spline(away)[1], outer)
    return both[..., 0] * both[..., 1]
