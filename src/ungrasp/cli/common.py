"""The options and the output that the subcommands share."""

import errno
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, TextIO

import typer

from ungrasp.world.errors import InvalidInput, keyed

SceneFile = Annotated[Path, typer.Argument(metavar="SCENE", help="The scene file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of words.")]
ObjectName = Annotated[
    str | None, typer.Option("--object", metavar="NAME", help="Which object, if there are several.")
]
PictureFile = Annotated[
    Path | None, typer.Option("--plot", metavar="FILE", help="Save a picture: PNG, SVG or PDF.")
]


def quantity(option: str, text: str, si: str) -> float:
    """An option's number in `si`: bare, or with a unit, as in "30 deg"."""
    from ungrasp.world.units import to_si

    with keyed(option, text):
        return to_si(text, si)


def print_json(report: Any, show: Callable[[str], None] = print) -> None:
    """Print strict JSON: the caller turns what is infinite into None."""
    show(json.dumps(report, allow_nan=False))


def say(text: str, *, err: bool = False) -> None:
    """Print now, and never fail: a closed pipe or a full disk must not strand a moving robot.

    What standard output cannot take goes to standard error.
    """
    stream = sys.stderr if err else sys.stdout
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        _discard(stream)
        if not err:
            say(
                f"Standard output failed ({error.strerror}), so the rest is here.\n{text}", err=True
            )
            os.dup2(sys.stderr.fileno(), stream.fileno())


@contextmanager
def writing_output() -> Iterator[None]:
    """Round a whole command: output that cannot be written ends it without a traceback."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC, errno.EDQUOT) or error.filename:
            raise
        _discard(sys.stdout)
        if error.errno == errno.EPIPE:  # its reader has all that it wants
            sys.exit(1)
        raise InvalidInput(f"the output is cut short: {error.strerror}") from None


def _discard(stream: TextIO) -> None:
    """Drop what the stream still holds, or else Python fails on it again as it exits."""
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())
    stream.flush()
