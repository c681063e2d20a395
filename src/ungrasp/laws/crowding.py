"""Friction between many parts, and under a tool that presses on one from above."""

from ungrasp.laws import Real


def sticking_pair(nn: Real, nt: Real, tt: Real, gap: Real, slip: Real) -> tuple[Real, Real]:
    """The normal and tangential force that leave a contact with no gap and no slip.

    `gap` and `slip` are what it would have with no force. [[nn, nt], [nt, tt]] is how far a
    unit force moves it.
    """
    scale = 1.0 / (nn * tt - nt * nt)
    return scale * (nt * slip - tt * gap), scale * (nt * gap - nn * slip)


def pressed_centre(centre: Real, weight: Real, pad: Real, press: Real) -> Real:
    """A coordinate of the centre of friction of a part that also carries a press at `pad`."""
    return (weight * centre + press * pad) / (weight + press)


def pressed_length(length: Real, shift: Real) -> Real:
    """The ellipsoid's c, once a press has moved the centre of friction by `shift`.

    The press tilts the pressure, which leaves its second moment about the old centre as it was,
    so c² falls by about shift². This form agrees to that order, and stays positive.
    """
    return length * length / (length * length + shift * shift) ** 0.5


def patch_length(radius: Real) -> Real:
    """The ellipsoid's c for a round pad under even pressure."""
    return 2.0 / 3.0 * radius
