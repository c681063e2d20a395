"""Work that pairs many rows with many edges, in blocks that stay in the processor's cache."""

from collections.abc import Callable

import numpy as np

from ungrasp.world.arrays import Array

_BLOCK = 16_384


def in_blocks(work: Callable[[Array], Array], rows: Array, width: int) -> Array:
    """`work` on rows (..., K), a few at a time, where one row needs `width` numbers of scratch."""
    flat = rows.reshape(-1, rows.shape[-1])
    step = max(1, _BLOCK // width)
    done = np.concatenate([work(flat[at : at + step]) for at in range(0, len(flat) or 1, step)])
    return done.reshape(rows.shape[:-1] + done.shape[1:])
