"""The records that the footing kernel shares with its callers. Needs no Numba.

A footing is a row of `WIDTH` numbers: x, y and the share of the weight for each of three feet,
then `PAD`, `FRICTION` and `SOFTNESS`. To slide at the twist (v, ω) takes the power
Σ share √(|v at the foot|² + pad² ω²). With no pad that is Coulomb's law on three points. With all
the feet in one place it is the ellipsoid, and the pad is its c.

A tip that slips at s, as a share of its speed, feels friction · s / √(s² + softness²) of the
normal force. With no softness, that is Coulomb's law too.
"""

from ungrasp.kernels.layout import record

PAD, FRICTION, SOFTNESS, WIDTH = range(9, 13)
FIRM = 0.02
"""The softness of a contact that sticks."""

EDGE = record("x y tx ty length", "previous next")
"""A piece of the outline, grown by the tip's radius: its start, and its direction. The part is on
its left."""

TOUCH = record("px py nx ny slant way slide turn", "stroke")
"""A stretch of a stroke that has been made, in the part's frame.

The contact was at p, with the normal n, and the tip moved `slant` along the face for each metre
along n. The part's own point there went `way` along n and `slide` along the face, as it turned.
"""

PRIOR = record("x y spread tail stance length low high", "random")
"""The footings that a part could have. Each is a point of the unit cube of `AXES` dimensions.

The centre of friction is within `spread` of (x, y) or, rarely, `tail` further. The feet hold it
`stance` inside their triangle. Their mean distance from it is `length`, unless that is 0. The
pusher's friction is from `low` to `high`.
"""
AXES = 9
