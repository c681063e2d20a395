"""Random numbers that a seed fixes, whichever thread asks for them."""

from ungrasp.kernels.compiling import inlined
from ungrasp.kernels.layout import Records


@inlined
def uniform(holder: Records) -> float:
    """The next number in [0, 1) from the linear congruential generator in `holder.random`."""
    holder.random = holder.random * 6364136223846793005 + 1442695040888963407
    return float(((holder.random >> 33) & 0x3FFFFFFF) * (1.0 / 0x40000000))
