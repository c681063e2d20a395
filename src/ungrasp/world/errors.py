"""The errors that ungrasp raises."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


class Error(Exception):
    """Base of every error that ungrasp raises."""


class InvalidInput(Error, ValueError):
    """A file, an argument or a reading is malformed, implausible or past a limit."""


class Declined(Error):
    """The request is unsafe or impossible, and nothing has moved."""


class BadValue(InvalidInput):
    """An `InvalidInput` that knows its key, so that an enclosing table can lengthen the key."""

    def __init__(self, key: str, value: object, allowed: str) -> None:
        super().__init__(key, value, allowed)
        self.key, self.value, self.allowed = key, value, allowed

    def __str__(self) -> str:
        if self.value is None:
            return f"{self.key}: {self.allowed}"
        return f"{self.key} = {_brief.repr(self.value)}: {self.allowed}"


class _Brief(reprlib.Repr):
    """Shortens a value, and spells tuples and NumPy's types as a file would."""

    def repr1(self, x: Any, level: int) -> str:
        if hasattr(x, "tolist"):
            x = (x[: self.maxlist + 1] if getattr(x, "ndim", 0) else x).tolist()
        if isinstance(x, int) and x.bit_length() > 128:
            return "a huge number"
        return super().repr1(list(x) if isinstance(x, tuple) else x, level)


_brief = _Brief()
_brief.maxstring = _brief.maxother = 120
_brief.maxlist = 8
_brief.maxlevel = 3


@contextmanager
def keyed(key: str, value: object) -> Iterator[None]:
    """Give any `InvalidInput` the key and the value that caused it."""
    try:
        yield
    except InvalidInput as error:
        raise BadValue(key, value, str(error)) from None
