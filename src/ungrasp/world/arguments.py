"""Checks of a task's plain arguments, which come before anything moves."""

import inspect
from contextlib import suppress

import numpy as np

from ungrasp.world.errors import BadValue


def whole(key: str, value: object, least: int = 0, most: float = 2**64) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise BadValue(key, value, f"must be a whole number, at least {least}")
    if int(value) > most:
        raise BadValue(key, value, f"must be a whole number, at most {most:,}")
    return int(value)


def require_hook(key: str, hook: object, *arguments: str) -> None:
    """It must be None, or a function that can be called with those arguments."""
    if hook is None:
        return
    try:
        with suppress(ValueError):  # a compiled function may show no signature
            inspect.signature(hook, follow_wrapped=False).bind(*arguments)  # type: ignore[arg-type]
    except TypeError:
        raise BadValue(key, hook, f"must be a function of ({', '.join(arguments)})") from None


def require_hooks(on_step: object, confirm: object) -> None:
    require_hook("on_step", on_step, "step")
    require_hook("confirm", confirm, "stroke")
