import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from ungrasp import InvalidInput
from ungrasp.files.table import Column, read_table
from ungrasp.world import limits

WANTED = {
    "x0": Column("m", required=True),
    "pusher_x": Column("m", required=True),
    "theta0": Column("rad"),
    "name": Column(text=True),
}
CLEAN = "x0,pusher_x,theta0,name\n0.25,-0.003,1.5,a\n1.234,0,,b\n"
DEGREES = repr(float(np.degrees(1.5)))
SPELLINGS = {
    "clean": CLEAN,
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs, decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "quoted decimal commas": 'x0,pusher_x,theta0,name\n"0,25","-0,003","1,5",a\n"1,234",0,,b',
    "markdown": "|x0|pusher_x|theta0|name|\n|--|--|--|--|\n|.25|-.003|1.5|a|\n|1.234|0| |b|",
    "savetxt": "# x0 pusher_x theta0 name\n2.5e-01  -3e-03 1.5 a\n1.234 0 nan b\n",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": 'sep=,\nPushes of the 3" part; x0 in m\nname,Ann\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "comment": CLEAN.replace("\n1", "\n# after lunch, slower\n1"),
    "two files joined": CLEAN.replace("\n1", "\nx0,pusher_x,theta0,name\n1"),
    "case and spaces": ' X0 , "Pusher X",θ0 ,NAME\n 0.25 , −0.003 ,+1.5, a \n1.234\xa0,0, N/A ,b\n',
    "order, other columns": ",name,x0_raw,theta0,pusher_x,x0\n0,a,?,1.5,-3e-3,.25\n1,b,,,0,1.234",
    "look-alikes": "theta0_deg,x0 (raw),X0," + CLEAN.replace("\n", "\n86,7,8,", 2),
    "ragged": "name,x0,pusher_x,theta0\na,0.25,-0.003,1.5,,\nb,1.234,0\n",
    "note of two lines": 'x0,pusher_x,theta0,name,note\n.25,-.003,1.5,a,"so,\nso"\n1.234,0,,b,',
    "units": f"x0 [mm],pusher_x(CM),theta0 (°),name (text)\n250,-0.3,{DEGREES},a\n1234,0,,b",
    "unit suffixes": f"x0_mm,pusher_x in cm,theta0 / deg,name\n250,-0.3,{DEGREES},a\n1234,0,,b",
    "row of units": f"x0,pusher_x,theta0,name\n[mm],cm,deg,-\n250,-0.3,{DEGREES},a\n1234,0,,b",
    "units in cells": "x0 [cm],pusher_x,theta0,name\n250 mm,-3mm,1.5 rad,a\n123.4,0,,b",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_columns(spelling, write):
    table = read_table(write(SPELLINGS[spelling], "table.csv"), WANTED)
    expected = [[0.25, -0.003, 1.5], [1.234, 0, np.nan]]
    assert_allclose(table.numbers("x0", "pusher_x", "theta0"), expected, rtol=1e-15)
    assert table.cells["name"].tolist() == ["a", "b"]


def test_rows_keep_their_lines_across_blocks(write):
    rows = "".join(f'{index},0,"a\nb"\n\n' for index in range(5000))
    table = read_table(write("Title\nx0,pusher_x,note\n" + rows, "table.csv"), WANTED)
    assert table.lines.tolist() == list(range(3, 15_003, 3))
    assert table.cells["x0"].tolist() == list(range(5000))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "needs a header|x0, pusher_x"),
        ("1,2,3,4,5\nx0,pusher_x\n1,2", "needs a header, at its top"),
        ("Title\nx0,pusher_y\n1,2", "row 2|lacks pusher_x"),
        ("x0,pusher_x\n\n", "no rows"),
        ("x0,pusher_x,x0\n1,2,3", "row 1, column x0|twice"),
        ("x0 [m],pusher_x,X0 [mm]\n1,2,3", "row 1, column x0|twice"),
        ("x0 [kg],pusher_x\n1,2", "row 1, column x0|'kg'|mm"),
        ("x0,pusher_x\n1,2\n\n3,", "row 4, column pusher_x|no value"),
        ("x0,pusher_x\n1,2\nnan,2", "row 3, column x0|no value"),
        ("x0,pusher_x\n1,inf", "row 2, column pusher_x = 'inf'|finite"),
        ("x0,pusher_x\n1,1_0", "row 2, column pusher_x = '1_0'"),
        ("x0,pusher_x\n1,2\n#DIV/0!,#REF!", "row 3, column x0 = '#DIV/0!'"),
        ("x0,pusher_x\n1,2\n# 3,4", "row 3, column x0 = '# 3'"),
        ("x0,pusher_x\n0,25,0,5", "row 2 has 4 cells|header has 2"),
        ("x0;pusher_x\n0,5;1\n2;1.234", "row 2, column x0|row 3, column pusher_x|one decimal mark"),
        ("x0\tpusher_x\n1,234\t5", "row 2, column x0 = '1,234'|decimals or thousands"),
        ("x0;pusher_x\n1.234,5;5", "row 2, column x0 = '1.234,5'|thousands"),
        ('x0,pusher_x,note\n1,2,"big\n3,4,\n5,6,done"\n7,8,', "row 2|quote is not closed"),
        ('x0,pusher_x,note\n1,2,"big\n3,4,[\n', "row 2|quote is not closed"),
        ("note,x0,pusher_x\n,1,2\n,1,2\nTotal,2,4", "row 4|'Total'|row of totals"),
    ],
)
def test_a_mistake_names_the_row_the_column_and_the_cause(text, words, write):
    with pytest.raises(InvalidInput, match=".*".join(map(re.escape, words.split("|")))):
        read_table(write(text, "table.csv"), WANTED)


def test_excels_unicode_text_is_read(tmp_path):
    (tmp_path / "table.txt").write_text(CLEAN.replace(",", "\t") + "0\t0\t0\té", encoding="utf-16")
    assert read_table(tmp_path / "table.txt", WANTED).cells["name"].tolist() == ["a", "b", "é"]


def test_an_undeclared_encoding_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text(CLEAN + "0,0,0,a\n" * 5000 + "0,0,0,é", encoding="cp1252")
    with pytest.raises(InvalidInput, match="Save it as UTF-8"):
        read_table(tmp_path / "table.csv", WANTED)


def test_the_size_limits(write):
    path = write(CLEAN + "\n" * limits.TABLE_LINES, "table.csv")
    with pytest.raises(InvalidInput, match="2,000,000 lines"):
        read_table(path, WANTED)
    with path.open("wb") as file:
        file.truncate(limits.TABLE_BYTES + 1)
    with pytest.raises(InvalidInput, match="500 MB"):
        read_table(path, WANTED)
    with pytest.raises(InvalidInput, match=r"row 4.*limit"):
        read_table(write(CLEAN + "0,0,0," + "a" * (limits.CELL_CHARACTERS + 1)), WANTED)
