"""The errors that ungrasp raises."""

import reprlib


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


_brief = reprlib.Repr()
_brief.maxstring = _brief.maxother = 120
_brief.maxlist = _brief.maxtuple = 8
