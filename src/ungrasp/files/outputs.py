"""The one rule for saving over a file that is there.

A result replaces only an earlier result of its own kind, which is known by a mark in the file. What
cannot be made again, such as a scene or a fit, replaces nothing unless that is asked for.
"""

import os
from pathlib import Path
from typing import NamedTuple

from ungrasp.files.access import blaming, check_writable, is_stream
from ungrasp.world.errors import InvalidInput

SIGNATURE = "Drawn by ungrasp"
"""What a picture's metadata says."""
_ENDS = 65_536
"""Bytes at each end of a file, in which its mark lies."""


class Kind(NamedTuple):
    """A kind of result, whose file holds one of the `marks`."""

    name: str
    suffixes: tuple[str, ...]
    marks: tuple[str, ...]

    def check(self, path: str | os.PathLike[str]) -> None:
        """Refuse a name that does not fit, cannot be written, or is that of another file."""
        check_writable(path)
        with blaming(path):
            if Path(path).suffix.lower() not in self.suffixes and not (
                len(self.suffixes) == 1 and is_stream(path)
            ):
                *others, last = self.suffixes
                endings = f"{', '.join(others)} or {last}" if others else last
                raise InvalidInput(f"{self.name}'s name must end in {endings}")
            if _holds_data(path) and not self._made(Path(path)):
                raise InvalidInput(
                    f"exists, and is not {self.name} that ungrasp saved."
                    " Choose a new name, or delete it"
                )

    def _made(self, path: Path) -> bool:
        with path.open("rb") as file:
            ends = file.read(_ENDS)
            file.seek(max(path.stat().st_size - _ENDS, 0))
            ends += file.read(_ENDS)
        return any(mark.encode() in ends for mark in self.marks)


PICTURE = Kind("a picture", (".png", ".svg", ".pdf"), (SIGNATURE,))
REPORT = Kind("a report", (".html", ".htm"), ('<span class="brand">ungrasp</span>',))
ANIMATION = Kind("an animation", (".gif",), (SIGNATURE,))
PLAN = Kind("a plan", (".json",), ('"ungrasp plan"',))
TRAJECTORY = Kind(
    "a trajectory", (".csv", ".json"), ('"ungrasp trajectory"', "time (s),phase,x (m)")
)
HAND = Kind("a hand path", (".csv",), ("angle (rad),vx (m/s),vz (m/s),omega (rad/s)",))
PREDICTIONS = Kind("a table", (".csv",), ("log,row,object,predicted_x1,",))


def check_new(path: str | os.PathLike[str], overwrite: bool) -> None:
    """Refuse to replace any file, unless told to `overwrite`."""
    check_writable(path)
    with blaming(path):
        if not overwrite and _holds_data(path):
            raise InvalidInput("exists already. Choose a new name, or pass overwrite=True")


def _holds_data(path: str | os.PathLike[str]) -> bool:
    return Path(path).exists() and not is_stream(path) and Path(path).stat().st_size > 0
