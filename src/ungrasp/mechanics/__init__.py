"""The closed forms of pushing, pulling and toppling. They take arrays, and need no compiler."""

from ungrasp.mechanics.safety import least_safe_height, safe_height, safe_speed
from ungrasp.mechanics.support import friction_length

__all__ = ["friction_length", "least_safe_height", "safe_height", "safe_speed"]
