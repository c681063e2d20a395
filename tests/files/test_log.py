import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from ungrasp import InvalidInput, load_log

START = "x0,y0,theta0,pusher_x0,pusher_y0,pusher_x1,pusher_y1"
HEADER = START + ",x1,y1,theta1"
ROW = "0.1,0.2,0.3,0.04,0.2,0.09,0.21"
IS_ANGLE = np.array(["theta" in name for name in HEADER.split(",")])


@pytest.fixture
def load(write):
    def run(header, rows):
        lines = [row if isinstance(row, str) else ",".join(map(str, row)) for row in rows]
        return load_log(write("\n".join([header, *lines]), "log.csv"))

    return run


def pushes(count=40, offset=0.0):
    """Rows of 50 mm strokes that turn the object by up to 40°, with wrapped angles."""
    rng = np.random.default_rng(0)
    start = rng.uniform(-1, 1, (count, 3)) * (0.2, 0.2, np.pi) + (offset, -offset, 0)
    end = start + rng.uniform(-1, 1, (count, 3)) * (0.03, 0.03, 0.7)
    end[:, 2] = np.angle(np.exp(1j * end[:, 2]))
    return np.hstack([start, start[:, :2] - (0.06, 0.07), start[:, :2] - 0.03, end])


def test_every_column(load):
    header = HEADER + ",object,height [mm],speed,force_x,force_y,path,note"
    curve = '"[[0.04, 0.2], [0.06, 0.22], [0.09, 0.21]]"'
    log = load(header, [f"{ROW},0.13,0.2,0.4,lid,8,0.05,3,-1,{curve},fine", "", ROW])
    nan = np.nan
    assert_array_equal(log.poses, [[0.1, 0.2, 0.3]] * 2)
    assert_array_equal(log.paths[0], [[0.04, 0.2], [0.06, 0.22], [0.09, 0.21]])
    assert_array_equal(log.paths[1], [[0.04, 0.2], [0.09, 0.21], [0.09, 0.21]])
    assert_array_equal(log.ends, [[0.13, 0.2, 0.4], [nan] * 3])
    assert_array_equal(np.c_[log.heights, log.speeds, log.forces], [[8e-3, 0.05, 3, -1], [nan] * 4])
    assert (log.objects.tolist(), log.lines.tolist()) == (["lid", ""], [2, 4])
    assert log.measured.tolist() == [True, False]


def test_a_long_path_alone_with_its_unit(load):
    points = np.linspace([0, 0], [100, 50], 8000)
    log = load("x0,y0,theta0,path [mm]", [f'0,0,0,"{json.dumps(points.tolist())}"'])
    assert_allclose(log.paths, [points / 1000])
    assert not log.measured.any()


@pytest.mark.parametrize("nothing", ["", "[]", "NA", "nan", "None", "null"])
def test_a_row_with_no_path_is_straight(nothing, load):
    log = load(START + ",path", [f"{ROW},{nothing}"])
    assert_array_equal(log.paths, [[[0.04, 0.2], [0.09, 0.21]]])


def test_stated_units_give_the_same_log(load):
    rows = pushes()
    header = ",".join(f"{n} (deg)" if "theta" in n else f"{n} [mm]" for n in HEADER.split(","))
    log = load(header, rows * np.where(IS_ANGLE, 180 / np.pi, 1000))
    assert_allclose(np.hstack([log.poses, log.paths.reshape(-1, 4), log.ends]), rows)


@pytest.mark.parametrize("unwrapped", [[], [2], [2, 9]])
def test_far_positions_unwrapped_angles_and_a_wild_reading_are_fine(unwrapped, load):
    rows = pushes(offset=1000)
    rows[:, unwrapped] += 2 * np.pi * np.arange(40)[:, None]
    rows[5, 7:] = 0
    assert_array_equal(load(HEADER, rows).ends, rows[:, 7:])


@pytest.mark.parametrize(("start", "end"), [(6.2, -0.3), (0.1, 6.7), (25.2, 0.3)])
def test_a_short_log_may_count_whole_turns_differently_at_each_end(start, end, load):
    log = load(HEADER, [f"0,0,{start},-0.06,0.01,0,0.01,0.04,0,{end}"])
    assert (log.poses[0, 2], log.ends[0, 2]) == (start, end)


@pytest.mark.parametrize(("column", "wild"), [(4, -2.5), (8, 5.0), (9, 40.0)])
def test_one_wild_value_is_no_unit_even_where_no_other_row_changes(column, wild, load):
    rows = np.tile([0, 0, 0, -0.06, 0, 0, 0, 0.045, 0, 0], (10, 1))
    rows[7, column] = wild
    log = load(HEADER, rows)
    assert_array_equal(np.hstack([log.poses, log.paths.reshape(-1, 4), log.ends]), rows)


@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize(
    ("columns", "factor", "words"),
    [
        (~IS_ANGLE, 1000, r"pusher_x1 = .*spans 30 m.*millimetres.*pusher_x1 \[mm\]"),
        ([0, 1, 7, 8], 1000, r"x1 = .*object moves by.*millimetres"),
        (IS_ANGLE, 180 / np.pi, r"theta1 = .*turns by.*degrees.*theta1 \[deg\]"),
    ],
)
def test_an_unstated_unit_is_refused(columns, factor, words, count, load):
    rows = pushes()[-count:]
    rows[:, columns] *= factor
    with pytest.raises(InvalidInput, match=r"log\.csv: row \d+, column " + words):
        load(HEADER, rows)


@pytest.mark.parametrize("turn", [None, 0.1], ids=["no ends", "slight turns"])
def test_degrees_are_refused_without_a_large_turn(turn, load):
    rows = pushes()
    rows[:, 9] = rows[:, 2] + (turn or 0) * np.linspace(-1, 1, 40)
    rows[:, IS_ANGLE] *= 180 / np.pi
    with pytest.raises(InvalidInput, match=r"row 2, column theta0 = .*theta0 \[deg\]"):
        load(HEADER, rows) if turn else load(START, rows[:, :7])


def test_a_typed_angle_is_in_degrees_and_an_unwrapped_run_is_not(load):
    with pytest.raises(InvalidInput, match=r"row 3, column theta0 = 90.*degrees"):
        load(START, [ROW.replace("0.3", angle) for angle in ("0", "90", "0")])
    rows = pushes()[:, :7]
    rows[:, 2] = 20.3 + 0.7 * np.arange(40)
    assert_array_equal(load(START, rows).poses, rows[:, :3])


def test_one_row_in_millimetres_is_found(load):
    rows = pushes()
    rows[17, ~IS_ANGLE] *= 1000
    with pytest.raises(InvalidInput, match=r"row 19, column pusher_x1.*millimetres"):
        load(HEADER, rows)


def test_stating_si_units_overrules_the_suspicion(load):
    header = ",".join(f"{n} [rad]" if "theta" in n else f"{n} [m]" for n in HEADER.split(","))
    assert load(header, ["0,0,0,-1,0,0.1,0,0.1,0,90", "0,0,0,-1,0,20,0,20,0,0"]).ends[0, 2] == 90


@pytest.mark.parametrize(
    ("header", "row", "words"),
    [
        (HEADER, ROW + ",0.1,0.2,", "row 2, column theta1|has no value"),
        (START + ",x1,y1,thetal", ROW + ",0.1,0.2,0.3", "column theta1|not in the header"),
        ("x0,y0,theta0", "0,0,0", "pusher_x0, pusher_y0, pusher_x1, pusher_y1, or else path"),
        (START, "0,0,0", "row 2, column pusher_x0|no value"),
        (
            START + ",path",
            ROW + ',"[[0, 0], [0.09, 0.21]]"',
            "column path|disagrees with pusher_x0",
        ),
        (START + ",path", ROW + ",[[0,0],[1,1]]", "row 2 has 11 cells|quotes"),
        ("x0,y0,theta0,path", '0,0,0,"[[0, 0], [50, 0]]"', "column path|millimetres"),
        *[
            ("x0,y0,theta0,path", f'0,0,0,"{path}"', "row 2, column path|JSON list")
            for path in ["[[0,0]]", "[[0,0],[1]]", "[[0,0],[NaN,0]]", "(0,0)", "7", "[" * 9999]
        ],
        (START + ",height", ROW + ",10", 'row 2, column height = 10.0|"height [mm]"'),
        (START + ",speed", ROW + ",50", 'row 2, column speed = 50.0|"speed [mm/s]"'),
        (START + ",speed", ROW + ",-0.05", "column speed|from 0 to 3 m/s"),
        (START, "3000,0,0,3000,0,3000.05,0", "row 2, column x0 = 3000.0|2000 m"),
        (START, "0,0,0,-1e308,0,1e308,0", "row 2, column pusher_x"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_names_the_file_the_row_and_the_column(header, row, words, load):
    pattern = ".*".join(map(re.escape, ["log.csv: ", *words.split("|")]))
    with pytest.raises(InvalidInput, match=pattern):
        load(header, [row])


def test_measured_logs_are_read_as_numpy_reads_them(data):
    for path in sorted((data / "mit_pushes").glob("*.csv")):
        log, rows = load_log(path), np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(10))
        assert_array_equal(np.hstack([log.poses, log.paths.reshape(-1, 4), log.ends]), rows)
