"""Writing a push log as a task goes."""

import json
import os

from ungrasp.files.access import blaming, named
from ungrasp.files.log import log_of
from ungrasp.files.log_columns import COLUMNS, END, START, STROKE
from ungrasp.files.results import inert
from ungrasp.files.table import Column, Columns, read_table
from ungrasp.files.table.appending import append_cells, append_row
from ungrasp.world.errors import InvalidInput
from ungrasp.world.outcome import Step

_NUMBERS = (*START, *STROKE, *END, "height", "speed")
_NEEDED = ("object", *_NUMBERS, "path")


class LogWriter:
    """Adds a row to a push log for each step, as `on_step=LogWriter(path)`.

    Each row is on the disk before the next stroke begins. A log that is there is added to in its
    own separator, decimal mark, units and order of columns, even if a spreadsheet saves it again
    between two strokes. Any other file is refused. A stroke whose end was not seen is left out.
    So is all but a round tip's free push, since a fit would take it for one.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        with blaming(path):
            self.path = named(path)
            self._table, self._left_as = self._open(), self._stamp()

    def __call__(self, step: Step) -> None:
        stroke = step.stroke
        special = stroke.press or stroke.suction or stroke.until_force or stroke.angles is not None
        if step.after is None or special or stroke.height >= stroke.travel_height:
            return
        with blaming(self.path):
            if not self.path.exists() or self._stamp() != self._left_as:
                self._table = self._open()
            tips = *stroke.path[0], *stroke.path[-1]
            numbers = map(float, [*step.before, *tips, *step.after, stroke.height, stroke.speed])
            path = json.dumps((stroke.path / self._table.scales.get("path", 1.0)).tolist())
            texts = {"object": inert(step.object), "path": path, "note": inert(step.note)}
            append_row(self.path, self._table, dict(zip(_NUMBERS, numbers, strict=True)) | texts)
            self._left_as = self._stamp()

    def _open(self) -> Columns:
        """The log as it now is, which is begun if there is none."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:  # so one that cannot be written is refused at once
            is_new = not file.tell()
        if is_new:
            append_cells(self.path, [*_NEEDED, "note"])
        try:
            table = read_table(self.path, COLUMNS | {"note": Column(text=True)}, may_be_empty=True)
            if missing := [name for name in _NEEDED if name not in table.cells]:
                raise InvalidInput(f"the header lacks {', '.join(missing)}")
            if len(table.lines):
                log_of(table, self.path.name)
        except InvalidInput as error:
            refusal = (
                "is not a log that ungrasp wrote, or can add to. Mend it, or choose a new name"
            )
            raise InvalidInput(f"{refusal}\n{error}") from None
        return table

    def _stamp(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns
