"""The layout of MIT's pushing data set, in HDF5 or JSON: arrays of (time, x, y, yaw)."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ungrasp.files.access import read_text
from ungrasp.files.series.streams import MOST_SAMPLES, Stream
from ungrasp.world import limits
from ungrasp.world.arrays import floats
from ungrasp.world.errors import InvalidInput
from ungrasp.world.extras import require_extra

Names = tuple[str | None, str | None]


def read_hdf5(path: str | os.PathLike[str], names: Names) -> tuple[Stream, Stream]:
    h5py = require_extra("h5py", "hdf5")
    with Path(path).open("rb") as content:
        try:
            with h5py.File(content) as file:
                return _streams(file, names)
        except OSError as error:
            raise InvalidInput(f"is not a whole HDF5 file: {error}") from None


def read_json(path: str | os.PathLike[str], names: Names) -> tuple[Stream, Stream]:
    text = read_text(path, limits.TABLE_BYTES)
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"is not valid JSON: {error}") from None
    return _streams(content if isinstance(content, dict) else {}, names)


def _streams(content: Mapping[str, Any], names: Names) -> tuple[Stream, Stream]:
    part, tip = names[0] or "object_pose", names[1] or "tip_pose"
    tips = _rows(content, tip, (3, 4))
    tips = np.column_stack([tips[:, :3], np.zeros(len(tips))])  # its yaw is no height
    return Stream.of(part, _rows(content, part, (4,))), Stream.of(tip, tips)


def _rows(content: Mapping[str, Any], name: str, widths: tuple[int, ...]) -> Any:
    if (rows := content.get(name)) is None:
        held = ", ".join(f"{key!r:.40}" for key in list(content)[:20]) or "nothing"
        raise InvalidInput(f"needs an array {name!r}, of (time, x, y, yaw). It holds {held}")
    if getattr(rows, "size", 0) > 4 * MOST_SAMPLES:
        raise InvalidInput(f"{name} has more than the limit of {MOST_SAMPLES:,} samples. Split it")
    if (rows := floats(name, rows)).ndim != 2 or rows.shape[1] not in widths:
        raise InvalidInput(f"{name} has shape {rows.shape}: it must be rows of (time, x, y, yaw)")
    return rows
