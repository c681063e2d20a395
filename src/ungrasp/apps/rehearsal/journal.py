"""The file that keeps a job's runs: a line of JSON that names the job, and then one for each run.

It is only ever added to. A line that was cut short is passed over, and its run is made again. A
run is the same whoever makes it, so two commands may add to one journal at once.
"""

import hashlib
import json
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ungrasp.apps.rehearsal.identity import cache_folder, differences
from ungrasp.apps.rehearsal.job import MOST_RUNS
from ungrasp.apps.rehearsal.runs import Cause, Run
from ungrasp.apps.rehearsal.summary import Rehearsal, Tally
from ungrasp.files.access import blaming, named
from ungrasp.world.errors import InvalidInput

_FORMAT, _VERSION = "ungrasp rehearsal", 1
_LONGEST = 65_536
_KINDS = (int, str | None, str, float | int, int, str)


def default_path(header: dict[str, Any]) -> Path:
    name = hashlib.sha256(_first_line(header)).hexdigest()[:24]
    return cache_folder() / "rehearsals" / f"{name}.jsonl"


class Journal:
    """Opens the journal of the job that `header` names, or starts it."""

    def __init__(self, path: str | os.PathLike[str], header: dict[str, Any]) -> None:
        self.path, wanted = Path(path), _first_line(header)
        with blaming(self.path):
            if self.path.exists() and not self.path.is_file():
                raise InvalidInput("is not a file. Choose a new name for the journal")
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.open("ab").close()
            except OSError as error:
                advice = "Name another journal with --journal, or keep none with --no-journal"
                raise InvalidInput(f"{error.strerror}. {advice}") from None
            with self.path.open("rb") as file:
                if wanted.startswith(first := file.readline(_LONGEST)) and first != wanted:
                    lacking = wanted[len(first) :]
                else:
                    _check_same(_header(first), header)
                    file.seek(-1, os.SEEK_END)
                    lacking = b"" if file.read() == b"\n" else b"\n"
            self._file = self.path.open("ab", buffering=0)
        try:
            self._write(lacking)
        except InvalidInput:
            self.close()
            raise

    def runs(self) -> Iterator[Run]:
        with blaming(self.path), self.path.open("rb") as file:
            yield from _runs(file)

    def add(self, run: Run) -> None:
        self._write(json.dumps(run._asdict()).encode() + b"\n")

    def close(self) -> None:
        self._file.close()

    def _write(self, data: bytes) -> None:
        try:
            while data:
                data = data[self._file.write(data) :]
        except OSError as error:
            raise InvalidInput(
                f"{self.path}: {error.strerror}. The journal keeps the runs so far, and the same"
                " command resumes from them"
            ) from None


def load_journal(path: str | os.PathLike[str]) -> Rehearsal:
    """The result of the runs in a journal, whichever version of ungrasp made them."""
    with blaming(path), named(path).open("rb") as file:
        settings = dict(_header(file.readline(_LONGEST))["settings"])
        tally, doubtful = Tally(settings.pop("seed") * MOST_RUNS, MOST_RUNS), list[Run]()
        for run in _runs(file):
            (tally.add if run.is_final else doubtful.append)(run)
        for run in doubtful:  # each counts only if no later try got through
            tally.add(run)
        if not tally.done:
            raise InvalidInput("has no runs yet")
    return tally.rehearsal(settings, tally.done, Path(path))


def _first_line(header: dict[str, Any]) -> bytes:
    return json.dumps({"format": _FORMAT, "version": _VERSION} | header).encode() + b"\n"


def _parsed(line: bytes) -> dict[str, Any]:
    try:
        found = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}


def _header(line: bytes) -> dict[str, Any]:
    found = _parsed(line)
    if found.get("format") == _FORMAT and found.get("version") != _VERSION:
        raise InvalidInput("is a journal from a later release of ungrasp. Upgrade to read it")
    whole = all(isinstance(found.get(key), dict) for key in ("settings", "code"))
    if (
        found.get("format") != _FORMAT
        or not whole
        or type(found["settings"].get("seed")) is not int
    ):
        raise InvalidInput("is not a rehearsal's journal, and was left as it is")
    return found


def _check_same(found: dict[str, Any], header: dict[str, Any]) -> None:
    if found.get("scene") != header["scene"]:
        what = "another scene"
    elif words := differences(found["settings"], header["settings"]):
        what = f"other settings ({words})"
    elif words := differences(found["code"], header["code"]):
        what = f"another version of the code ({words})"
    else:
        return
    raise InvalidInput(f"is the journal of {what}. Choose a new name")


def _runs(file: BinaryIO) -> Iterator[Run]:
    while line := file.readline(_LONGEST):
        fields = _parsed(line)
        values: list[Any] = [fields.get(key, ...) for key in Run._fields]
        if all(map(isinstance, values, _KINDS)) and values[1] in (None, *Cause):
            run = Run(*values)._replace(cause=values[1] and Cause(values[1]))
            if 0 <= run.time < math.inf and 0 <= run.strokes < 2**31:
                yield run
