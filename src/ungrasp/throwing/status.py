"""What can be unusual about one throw of a batch."""

from enum import IntFlag

from ungrasp.kernels.release import layout


class Status(IntFlag):
    """Bits of a row's status. Zero is an ordinary release."""

    WEAK = layout.WEAK
    """The grip could not hold the body at its first time, given the hand's acceleration."""
    HELD = layout.HELD
    """The grip never lets go: at its last time it holds the body, or could carry its weight."""
    LEFT = layout.LEFT
    """The pads slid off the body's outline while they still pressed, and flight began there."""
    UNRESOLVED = layout.UNRESOLVED
    """The steps could not meet the tolerance. Do not trust this row."""
    NO_LANDING = 16
    """The body never comes down through the height."""
