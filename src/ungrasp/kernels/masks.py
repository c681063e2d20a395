"""Sets as bits. A loop over one's members mispredicts once, where testing each would often."""

from numba.cpython.unsafe.numbers import trailing_zeros

from ungrasp.kernels.compiling import inlined


@inlined
def pop(mask: int) -> tuple[int, int]:
    """The lowest member, and the rest."""
    return trailing_zeros(mask), mask & (mask - 1)  # type: ignore[call-arg]
