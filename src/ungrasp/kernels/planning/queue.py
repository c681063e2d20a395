"""A binary heap of (key, item) rows, in an array that the caller owns."""

from typing import Any

from ungrasp.kernels.compiling import separate


@separate
def push(heap: Any, size: int, key: float, item: int) -> int:
    """Returns the new size."""
    at = size
    while at > 0 and heap[(at - 1) >> 1, 0] > key:
        above = (at - 1) >> 1
        heap[at, 0], heap[at, 1], at = heap[above, 0], heap[above, 1], above
    heap[at, 0], heap[at, 1] = key, item
    return size + 1


@separate
def pop(heap: Any, size: int) -> int:
    """Take out the item with the least key. The caller counts the size down."""
    least, at, last = int(heap[0, 1]), 0, size - 1
    while 2 * at + 1 < last:
        below = 2 * at + 1
        below += below + 1 < last and heap[below + 1, 0] < heap[below, 0]
        if heap[below, 0] >= heap[last, 0]:
            break
        heap[at, 0], heap[at, 1], at = heap[below, 0], heap[below, 1], below
    heap[at, 0], heap[at, 1] = heap[last, 0], heap[last, 1]
    return least
