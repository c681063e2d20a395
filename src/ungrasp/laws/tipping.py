"""When a pushed part tips, and what it takes to topple it.

`ahead` runs from the centre of mass, along the horizontal force, to where that ray leaves the
support's convex hull. `behind` runs the other way, to the contact. `slope` is the tangent of
the force's pitch, which is positive downward.
"""

from ungrasp.laws import Real


def critical_height(ahead: Real, friction: Real, behind: Real, slope: Real) -> Real:
    """The contact height at which sliding puts the centre of pressure on the support's edge.

    While the part slides, that centre lies μ (h − behind × slope) ahead of the centre of mass.
    """
    return ahead / friction + behind * slope


def lift_to_balance(ahead: Real, com_height: Real) -> Real:
    """How far the centre of mass rises until it is over the pivot: √(d² + z²) − z."""
    return ahead * ahead / ((ahead * ahead + com_height * com_height) ** 0.5 + com_height)
