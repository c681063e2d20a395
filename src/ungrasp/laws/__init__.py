"""Each physical law once, as plain arithmetic that serves floats and arrays alike.

Nothing here checks its input or branches on a value, so `kernels` can compile these very
functions into vector loops and `mechanics` can call them on arrays.
"""

from typing import Any, TypeAlias

Real: TypeAlias = Any
"""A float, or a NumPy array of floats."""

GRAVITY = 9.81
"""m/s²."""
