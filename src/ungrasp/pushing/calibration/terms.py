"""What a correction may be made of, and how large each piece is likely to be.

A support's limit surface is the same for a twist and its reverse. So c depends on even harmonics
of the direction of motion, or on odd ones times the turn; a shift across that direction, the
other way round. A part's own high spots fix these harmonics in its frame, and a table's ridges
and grain fix them in the table's.
"""

from typing import Literal, NamedTuple

Pattern = dict[str, float]
"""Terms, as in `Layer.terms`, that share one weight, and each one's share of it."""


class Group(NamedTuple):
    """Patterns whose weights share one prior.

    Attributes:
        over: As in `Layer`, or "region": one weight for all of the table that the log covers.
        spread: The weights' standard deviation, until the data says otherwise.
    """

    over: Literal["nothing", "region", "table", "rim"]
    spread: float
    patterns: list[Pattern]


def _waves(stem: str, angle: str, *orders: int) -> list[Pattern]:
    return [{f"{stem} {wave}{n}_{angle}": 1.0} for n in orders for wave in ("cos", "sin")]


def _stretch(angle: str) -> list[Pattern]:
    """A support that is longer one way: turning moves its centre of friction across and along."""
    cos, sin = f"turn cos2_{angle}", f"turn sin2_{angle}"
    return [
        {f"across {cos}": 1.0, f"along {sin}": 1.0},
        {f"across {sin}": 1.0, f"along {cos}": -1.0},
    ]


def _shift(angle: str) -> list[Pattern]:
    """A shift of the centre of friction that is fixed in the frame of that angle."""
    cos, sin = f"cos1_{angle}", f"sin1_{angle}"
    return [
        {f"along {cos}": 1.0, f"across {sin}": -1.0},
        {f"along {sin}": 1.0, f"across {cos}": 1.0},
    ]


def _each(*terms: str) -> list[Pattern]:
    return [{term: 1.0} for term in terms]


GROUPS = {
    # The limit surface's shape.
    "roundness": Group("nothing", 0.2, _each("length turn turn", "across turn")),
    "stretch": Group("nothing", 0.2, _stretch("heading")),
    "stretch of c": Group("nothing", 0.08, _waves("length", "heading", 2)),
    "lopsidedness": Group("nothing", 0.1, _waves("length turn", "heading", 1, 3)),
    "lopsided shift": Group(
        "nothing",
        0.05,
        _waves("across turn turn", "heading", 1, 3) + _waves("along turn turn", "heading", 1, 3),
    ),
    "corners": Group(
        "nothing",
        0.04,
        _waves("length", "heading", 4)
        + _waves("length turn turn", "heading", 2, 4)
        + _waves("across turn", "heading", 4)
        + _waves("along turn", "heading", 2, 4),
    ),
    "lean": Group("nothing", 0.04, _each("along", "along turn turn", "length turn", "across")),
    # The contact.
    "grip": Group(
        "nothing",
        0.15,
        _each(
            "friction slant slant",
            "friction slip",
            "friction slip turn",
            "friction reach",
            "friction turn turn",
            "friction slip slant",
        ),
    ),
    "contact": Group(
        "nothing",
        0.04,
        _each(
            "across slant",
            "across slip",
            "across arm",
            "length reach",
            "length slip turn",
            "length slant slant",
            "across slant reach",
            "across turn reach",
        ),
    ),
    "sides": Group("nothing", 0.08, _waves("friction slip", "heading", 1, 2)),
    "rim shift": Group("rim", 0.03, _each("across")),
    "rim c": Group("rim", 0.05, _each("length")),
    "rim friction": Group("rim", 0.1, _each("friction")),
    # The table as a whole, and the sides of the tip.
    "grain": Group("region", 0.2, _stretch("way")),
    "grain of c": Group("region", 0.06, _waves("length", "way", 2)),
    "grain slip": Group("region", 0.1, _waves("friction slip", "way", 2)),
    "tip": Group(
        "region", 0.08, _waves("friction", "normal", 1, 2) + _waves("friction slip", "normal", 1)
    ),
    # The table from place to place.
    "hollows": Group("table", 0.3, _each("length")),
    "ridges": Group("table", 0.15, _stretch("way")),
    "rocking": Group("table", 0.1, _stretch("heading")),
    "ridges crossed": Group("table", 0.12, _waves("length", "angle", 2)),
    "ridges crossed, odd": Group("table", 0.04, _waves("length", "angle", 1, 3)),
    "patches": Group("table", 0.04, _shift("way")),
    "rocking slip": Group("table", 0.2, _waves("friction slip turn", "heading", 1)),
    "patchy grain": Group("table", 0.1, _waves("friction slip", "way", 2)),
}
