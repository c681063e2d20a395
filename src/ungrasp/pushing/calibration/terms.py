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


def _shifts(stem: str, angle: str, *orders: int) -> list[Pattern]:
    """Shifts of the centre of friction that turn about the motion, `order` times as fast as it.

    A moment of the support gives one of its own order: 2 if it is long, 3 if it is triangular.
    """
    patterns = []
    for order in orders:
        cos, sin = (f"{stem} {wave}{abs(order)}_{angle}".strip() for wave in ("cos", "sin"))
        sense = 1.0 if order > 0 else -1.0
        patterns.append({f"across {cos}": 1.0, f"along {sin}": sense})
        patterns.append({f"across {sin}": 1.0, f"along {cos}": -sense})
    return patterns


def _each(*terms: str) -> list[Pattern]:
    return [{term: 1.0} for term in terms]


GROUPS = {
    # The limit surface's shape.
    "roundness": Group("nothing", 0.2, _each("length turn turn", "across turn")),
    "stretch": Group("nothing", 0.15, _shifts("turn", "heading", 2)),
    "triangle": Group("nothing", 0.14, _shifts("turn turn", "heading", 3)),
    "lopsidedness": Group("nothing", 0.1, _shifts("turn turn", "heading", 1, -1, -3)),
    "corners": Group("nothing", 0.07, _shifts("turn", "heading", -2, 4, -4)),
    "sides of c": Group("nothing", 0.05, _waves("length", "heading", 2, 4)),
    "lopsided c": Group("nothing", 0.08, _waves("length turn", "heading", 1, 3)),
    "corners of c": Group("nothing", 0.07, _waves("length turn turn", "heading", 2, 4)),
    "lean": Group("nothing", 0.04, _each("along", "along turn turn", "length turn", "across")),
    # The contact.
    "grip": Group(
        "nothing",
        0.17,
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
    "rim c": Group("rim", 0.055, _each("length")),
    "rim friction": Group("rim", 0.14, _each("friction")),
    # The table as a whole, and the sides of the tip.
    "grain": Group("region", 0.12, _shifts("turn", "way", 2)),
    "grain of c": Group("region", 0.03, _waves("length", "way", 2)),
    "grain slip": Group("region", 0.06, _waves("friction slip", "way", 2)),
    "tip": Group(
        "region", 0.05, _waves("friction", "normal", 1, 2) + _waves("friction slip", "normal", 1)
    ),
    # The table from place to place.
    "hollows": Group("table", 0.2, _each("length")),
    "ridges": Group("table", 0.18, _shifts("turn", "way", 2)),
    "rocking": Group("table", 0.1, _shifts("turn", "heading", 2)),
    "ridges crossed": Group("table", 0.085, _waves("length", "angle", 2)),
    "ridges crossed, odd": Group("table", 0.03, _waves("length", "angle", 1, 3)),
    "patches": Group("table", 0.04, _shifts("", "way", 1)),
    "rocking slip": Group("table", 0.15, _waves("friction slip turn", "heading", 1)),
    "patchy grain": Group("table", 0.08, _waves("friction slip", "way", 2)),
}
