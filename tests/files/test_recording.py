"""Adding to a log, whatever has happened to it since."""

import csv
import errno
import io
import os
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import ungrasp
from ungrasp.world.outcome import Step

SAVED = Path(__file__).with_name("pushes.csv")
"""Of `step(0)` and `step(1)`, as `LogWriter` wrote them. Every later release must open it."""


def step(number):
    path = np.array([(-0.06, 0.01), (-0.02, 0.0125), (0.0, 0.02)]) + 0.125 * number
    stroke = ungrasp.Stroke(
        path=path, lift=True, speed=0.05, height=0.007, travel_height=0.05, max_force=9
    )
    before = np.array([0.125 * number, 0.125 * number, 0.5])
    after = np.add(before, (0.0425, -0.0075, -0.25))
    return Step(stroke, before, after, after, "=Bügel", 'it "slipped"; a little')


def assert_holds(path, count):
    log, expected = ungrasp.load_log(path), ungrasp.Log.of_steps([*map(step, range(count))])
    for key in ("poses", "paths", "ends", "heights", "speeds"):
        assert_allclose(getattr(log, key), getattr(expected, key), atol=1e-15)
    assert log.objects.tolist() == ["=Bügel"] * count


def resave(path, separator=",", decimal=".", encoding="utf-8", edit=lambda rows: rows):
    rows = edit(list(csv.reader(io.StringIO(SAVED.read_text("utf-8")))))
    rows = [[cell if "[[" in cell else cell.replace(".", decimal) for cell in row] for row in rows]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    path.write_bytes(("\ufeff" + text.getvalue().rstrip()).encode(encoding))


def in_millimetres(rows):
    return [[r[0], "x0 [mm]" if r is rows[0] else f"{float(r[1]) * 1000}", *r[2:]] for r in rows]


def test_a_stored_log_opens_whole():
    assert_holds(SAVED, 2)


@pytest.mark.parametrize(
    "way",
    [
        {},
        {"separator": ";", "decimal": ","},
        {"separator": ";"},
        {"decimal": ","},
        {"separator": "\t", "decimal": ",", "encoding": "utf-16-le"},
        {"encoding": "utf-16-be"},
        {"edit": lambda rows: [["Monday"], [], *(["mine", *row[-2::-1]] for row in rows)]},
        {"edit": in_millimetres},
    ],
)
def test_a_log_that_a_spreadsheet_saved_is_added_to_in_its_own_way(way, tmp_path):
    running = ungrasp.LogWriter(path := tmp_path / "log.csv")
    running(step(0))
    resave(path, **way)
    before = path.read_bytes()
    running(step(2))
    ungrasp.LogWriter(path)(step(3))
    assert path.read_bytes().startswith(before)
    assert_holds(path, 4)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: text[:-8], "quote is not closed"),
        (lambda text: text.replace(",path,", ",way,"), "lacks path"),
        (lambda text: text.replace("-0.06,", "-60,"), "row 2, column"),
    ],
)
def test_a_spoilt_log_is_left_as_it_is(spoil, words, tmp_path):
    writer = ungrasp.LogWriter(path := tmp_path / "log.csv")
    path.write_bytes(content := spoil(SAVED.read_text("utf-8")).encode())
    with pytest.raises(ungrasp.InvalidInput, match=words):
        writer(step(2))
    assert path.read_bytes() == content


def test_a_full_disk_leaves_no_part_of_a_row(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    writer = ungrasp.LogWriter(path := tmp_path / "log.csv")
    writer(step(0))
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        with pytest.raises(ungrasp.InvalidInput, match=r"log\.csv: No space"):
            writer(step(1))
    writer(step(1))
    assert_holds(path, 2)
