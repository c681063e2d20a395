"""Importing a library that only an extra installs."""

from importlib import import_module
from types import ModuleType

from ungrasp.world.errors import Error


class MissingExtra(Error, ImportError):
    """A feature needs a library that is not installed."""


def require_extra(module: str, extra: str) -> ModuleType:
    """Import `module`, or raise an error that gives the command to install `extra`."""
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtra(
            f"this needs {error.name}, which is not installed. In ungrasp's folder, run:"
            f' pip install ".[{extra}]"'
        ) from None
