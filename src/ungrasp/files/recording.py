"""Writing a push log as a task goes."""

import csv
import json
import os
from collections.abc import Iterable
from pathlib import Path

from ungrasp.files.access import as_text, blaming
from ungrasp.files.log import END, START, STROKE
from ungrasp.files.results import inert
from ungrasp.world.errors import InvalidInput
from ungrasp.world.outcome import Step

_HEADER = ["object", *START, *STROKE, *END, "height", "speed", "path", "note"]


class LogWriter:
    """Adds a row to a push log for each step, as `on_step=LogWriter(path)`.

    Each row is on the disk before the next stroke begins. A log that this wrote before is added
    to, and any other file is refused. A stroke whose end was not seen is left out. So is all
    but a round tip's free push, since a fit would take it for one.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        with blaming(path):
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with self.path.open("a+b") as file:
                file.seek(0)
                first = file.readline(1000)
                file.seek(-bool(first), os.SEEK_END)
                ragged = file.read() not in (b"", b"\n")
            with as_text(first) as text:
                if first and text.read().strip() != ",".join(_HEADER):
                    raise InvalidInput(
                        "exists, and is not a log that ungrasp wrote. Choose a new name"
                    )
        if not first or ragged:
            self._write([] if first else _HEADER)

    def __call__(self, step: Step) -> None:
        stroke = step.stroke
        special = stroke.press or stroke.suction or stroke.until_force or stroke.angles is not None
        if step.after is not None and not special and stroke.height < stroke.travel_height:
            numbers = [*step.before, *stroke.path[0], *stroke.path[-1], *step.after]
            rest = stroke.height, stroke.speed, json.dumps(stroke.path.tolist()), step.note
            self._write([inert(step.object), *map(float, numbers), *rest])

    def _write(self, row: Iterable[object]) -> None:
        with blaming(self.path), self.path.open("a", encoding="utf-8", newline="") as file:
            csv.writer(file).writerow(row)
            file.flush()
            os.fsync(file.fileno())
