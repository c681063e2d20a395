"""What a fit has learnt beyond its physical parameters, as plain data."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ungrasp.kernels.fit.layout import CHANNELS, FEATURES
from ungrasp.world.errors import BadValue
from ungrasp.world.section import Section

Real = Annotated[float, Field(ge=-1e6, le=1e6)]
Positive = Annotated[float, Field(ge=1e-9, le=1e6)]
MOST_KNOTS = 128
"""Along each side of a layer."""
_Index = Annotated[int, Field(ge=0, lt=MOST_KNOTS)]
_Change = Annotated[float, Field(ge=-5, le=5)]


class Layer(Section):
    """Terms that change how a part slides, with weights that vary smoothly from place to place.

    Attributes:
        over: What they vary over: nothing, the table, or the tip's place round the part's rim.
        terms: Each is a channel and up to three features, as in "length turn cos1_heading".
        origin, spacing: Knot (i, j) is at origin + spacing (i, j). Any not listed has no weight.
        weights: A row for each knot, and in it a number for each term.
    """

    over: Literal["nothing", "table", "rim"]
    terms: Annotated[tuple[str, ...], Field(min_length=1, max_length=256)]
    origin: tuple[Real, Real] = (0.0, 0.0)
    spacing: Positive = 1.0
    knots: Annotated[tuple[tuple[_Index, _Index], ...], Field(min_length=1)] = ((0, 0),)
    weights: tuple[tuple[Real, ...], ...]

    @model_validator(mode="after")
    def _check(self) -> Self:
        for index, term in enumerate(self.terms):
            channel, *features = term.split() or [""]
            if channel not in CHANNELS or len(features) > 3 or not set(features) <= set(FEATURES):
                raise BadValue(f"terms[{index}]", term, "must be a channel and up to 3 features")
        if [len(row) for row in self.weights] != [len(self.terms)] * len(self.knots):
            raise BadValue("weights", None, "must have a row a knot, and in it a number a term")
        return self


class Correction(Section):
    """How the centre of friction, c and the pusher's friction vary from contact to contact.

    Attributes:
        stride: Metres of path in contact for which one set of them holds.
        shift: Added first: to the centre, in metres, and to the logarithms of the other two.
    """

    stride: Annotated[float, Field(ge=1e-5, le=10)]
    shift: tuple[_Change, _Change, _Change, _Change] = (0.0, 0.0, 0.0, 0.0)
    layers: Annotated[tuple[Layer, ...], Field(min_length=1, max_length=8)]
