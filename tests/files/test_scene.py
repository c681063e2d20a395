import math
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ungrasp
from ungrasp import InvalidInput, load_scene

LEAST = """\
[table]
friction = 0.3

[[objects]]
name = "part"
box = ["80 mm", "50 mm"]
height = 0.03
mass = 0.4
"""
DEFAULTS = """
[pusher]
radius = 0.005
friction = 0.3
max_speed = 0.05
max_force = 50
can_lift = true
lift_time = 2.0
stop_time = 0.3
[camera]
noise = [0.0003, 0.005]
delay = 0.3
period = 0.1
[task]
tolerance = [0.002, 0.035]
safety_factor = 1.5
[gripper]
stroke = 0.085
finger = [0.022, 0.012]
"""
EVERYTHING = """\
[table]
surface = "plywood"
bounds = [-0.4, -0.4, "40 cm", 0.4]
frame = "base_link"
[pusher]
radius = "9 mm"
friction = [0.2, 0.4]
min_height = "12 mm"
max_speed = "30 mm/s"
max_force = "20 N"
can_lift = false
lift_time = 3
stop_time = "200 ms"
reach = { ring = [0.2, 0.8], at = [-0.5, 0] }
body = [[0.05, 0.02], [0.1, "45 mm"]]
[camera]
noise = ["1 mm", "1 deg"]
delay = 0
period = 0
[task]
tolerance = ["5 mm", "3 deg"]
safety_factor = 2
target = "part"
[gripper]
stroke = 0.14
finger = [0.02, 0.01]
[[objects]]
name = "part"
outline = [[0, 0], [0.1, 0], [0, 0.1]]
holes = [{ disc = 0.005, at = [0.02, 0.02] }]
base = [[0, 0], [0.09, 0], [0, 0.09]]
feet = [[0.01, 0.01], [0.07, 0.01], [0.01, 0.07]]
height = "3 in"
mass = "400 g"
com = [0.03, 0.03, 0.01]
com_uncertainty = 0.002
table_friction = [0.3, 0.5]
pusher_friction = 0.6
friction_length = 0.03
symmetry = 2
pose = [-0.1, 0, 0]
goal = [0.2, 0.1, "90 deg"]
fragile = true
may_topple = true
may_be_hidden = true
[[objects]]
name = "cup"
disc = 0.03
height = 0.1
mass = 0.2
keep_still = true
[[obstacles]]
outline = [[0.1, -0.4], [0.12, -0.4], [0.12, 0], [0.1, 0]]
height = 0.06
friction = 0.1
"""


def test_the_defaults(write):
    scene = load_scene(write(LEAST))
    assert scene == load_scene(write(LEAST + DEFAULTS))
    assert scene.pusher.lowest_contact == 0.007
    assert (scene.table.frame, scene.table.bounds, scene.task.target) == ("table", None, None)


def test_every_key_builds_the_same_in_python(write):
    part = ungrasp.Object(
        name="part", outline=[[0, 0], [0.1, 0], [0, 0.1]],
        holes=[ungrasp.Region(disc=0.005, at=[0.02, 0.02])],
        base=ungrasp.Region(outline=[[0, 0], [0.09, 0], [0, 0.09]]),
        feet=[[0.01, 0.01], [0.07, 0.01], [0.01, 0.07]], height=0.0762, mass=0.4,
        com=[0.03, 0.03, 0.01], com_uncertainty=0.002, table_friction=(0.3, 0.5),
        pusher_friction=0.6, friction_length=0.03, symmetry=2, pose=(-0.1, 0, 0),
        goal=(0.2, 0.1, math.pi / 2), fragile=True, may_topple=True, may_be_hidden=True,
    )  # fmt: skip
    pusher = ungrasp.Pusher(
        radius=0.009, friction=[0.2, 0.4], min_height=0.012, max_speed=0.03, max_force=20,
        can_lift=False, lift_time=3, stop_time=0.2, body=[[0.05, 0.02], [0.1, 0.045]],
        reach=ungrasp.Region(ring=[0.2, 0.8], at=[-0.5, 0]),
    )  # fmt: skip
    wall = [[0.1, -0.4], [0.12, -0.4], [0.12, 0], [0.1, 0]]
    built = ungrasp.Scene(
        table=ungrasp.Table(surface="plywood", bounds=[-0.4, -0.4, 0.4, 0.4], frame="base_link"),
        pusher=pusher,
        camera=ungrasp.Camera(noise=[0.001, math.radians(1)], delay=0, period=0),
        task=ungrasp.Task(tolerance=[0.005, math.radians(3)], safety_factor=2, target="part"),
        gripper=ungrasp.Gripper(stroke=0.14, finger=[0.02, 0.01]),
        objects=[
            part,
            {"name": "cup", "disc": 0.03, "height": 0.1, "mass": 0.2, "keep_still": True},
        ],
        obstacles=[ungrasp.Obstacle(outline=wall, height=0.06, friction=0.1)],
    )
    assert len({load_scene(write(EVERYTHING)), built}) == 1


def test_a_file_saved_on_windows(write):
    assert load_scene(write("\ufeff" + LEAST.replace("\n", "\r\n"))) == load_scene(write(LEAST))


BOX = 'box = ["80 mm", "50 mm"]'
TABLE = "friction = 0.3"
MASS = "mass = 0.4"
OTHER = '\n[[objects]]\nname = "lid"\ndisc = 0.02\nheight = 0.01\nmass = 0.1\n'
# The line to replace, its replacement, and what the message holds, in order.
MISTAKES = [
    (
        BOX,
        "outline = [[0, 0], [0.1, 0.1], [0.1, 0], [0, 0.1]]",
        "objects[0].outline = [[0.0, 0.0], |must not cross itself|(0.05, 0.05)",
    ),
    (BOX, "outline = [[0, 0], [0.1, 0], [0.2, 0]]", "outline = |not in one line"),
    (BOX, "outline = [[0, 0], [0, 0], [0, 0]]", "outline = |not in one line"),
    (BOX, "outline = [[0, 0], [0.1, nan], [0, 0.1]]", "outline[1][1] = nan|finite"),
    (BOX, "outline = [[0, 0], [80, 0], [0, 50]]", 'outline = |is 80 m across|0.001 to 3 m|"80 mm"'),
    (BOX, "box = [80, 50]", 'objects[0].box = [80.0, 50.0]|0.001 to 3 m|"80 mm"'),
    (BOX, "box = [0.08]", "box = [0.08]|[x size, y size]"),
    (BOX, "disc = -0.02", "disc = -0.02|positive"),
    (BOX, "ring = [0.03, 0.02]", "ring = [0.03, 0.02]|[inner, outer]"),
    (BOX, "", "objects[0]|one of box, disc, ring, outline, mesh"),
    (BOX, BOX + "\nholes = [{ disc = 0.03 }]", "holes = [0.03]|inside the outline"),
    (BOX, BOX + "\nbase = { disc = 20 }", "base.disc = 20.0|40 m across"),
    (BOX, BOX + "\nbase = 0.02", "base = 0.02|{ disc = 0.02 }"),
    (BOX, BOX + "\nfeet = [[0, 0], [0.01, 0], [0.02, 0]]", "feet = |one line"),
    (BOX, BOX + '\nmesh_unit = "mm"', "mesh_unit = 'mm'|with a `mesh`"),
    ("height = 0.03", "height = 30", 'height = 30|to 3 m|"30 mm"'),
    ("height = 0.03", "", "objects[0].height: is required"),
    (MASS, "mass = -0.4", "objects[0].mass = -0.4|from 1e-06 to 10000 kg"),
    (MASS, "mass = nan", "objects[0].mass = nan|finite"),
    (MASS, "mass = 0x" + "f" * 5000, "objects[0].mass|finite"),
    (MASS, 'mass = "40 mm"', "mass = '40 mm'|kg, g or lb"),
    (MASS, "mas = 0.4", "objects[0].mas = 0.4|Did you mean 'mass'?"),
    (MASS, MASS + '\n"\\u001b[2J" = 1', r"'\x1b[2J' = 1|unknown key"),
    (MASS, MASS + "\ncom = [0.05, 0]", "com = [0.05, 0.0]|inside the support|-0.04 to 0.04"),
    (MASS, MASS + "\ncom = [0, 0, 0.04]", "com = [0.0, 0.0, 0.04]|0.03 m"),
    (MASS, MASS + "\nfeet = [[0.01, 0], [0.03, 0], [0.03, 0.02]]", "(0, 0)|inside the support"),
    (MASS, MASS + "\npose = [0, 0, 90]", 'pose[2] = 90|"90 deg"'),
    (MASS, MASS + "\nsymmetry = 1.5", "symmetry = 1.5|whole number"),
    (MASS, MASS + '\nfragile = "yes"', "fragile = 'yes'|true or false"),
    (
        MASS,
        MASS + "\ngoal = [0.5, 0, 0]",
        "goal = [0.5, 0.0, 0.0]|off the table|[-0.4, -0.4, 0.4, 0.4]",
    ),
    (MASS, MASS + "\ngoal = [0, 0, 0]\nkeep_still = true", "goal = |keep_still"),
    (
        MASS,
        f"{MASS}\npose = [0, 0, 0]{OTHER}pose = [0.05, 0, 0]",
        "objects[0].pose = [0.0, 0.0, 0.0]|'part' overlaps|'lid'",
    ),
    (MASS, f"{MASS}\ngoal = [0, 0, 0]{OTHER}goal = [0, 0, 0]", "objects[0].goal|overlaps the goal"),
    (MASS, MASS + OTHER.replace("lid", "part"), "objects[1].name = 'part'|differ"),
    (MASS, MASS + "\n[[obstacles]]\nbox = [20, 400]\nheight = 0.1", "obstacles[0].box|400 m"),
    (MASS, MASS + '\n[task]\ntarget = "prat"', "task.target = 'prat'|one of 'part'"),
    (MASS, MASS + "\n[task]\ntolerance = [2, 2]", 'task.tolerance[0] = 2|"2 mm"'),
    (MASS, MASS + "\n[pusher]\nradius = 5", 'pusher.radius = 5|"5 mm"'),
    (MASS, MASS + "\n[pusher]\nmax_speed = 50", 'pusher.max_speed = 50|"50 mm/s"'),
    (MASS, MASS + "\n[pusher]\nbody = [[0.1, 0.02], [0.05, 0.03]]", "pusher.body = |rising"),
    (MASS, MASS + "\n[camera]\ndelay = 300", 'camera.delay = 300|"300 ms"'),
    (MASS, MASS + "\n[puser]", "puser|Did you mean 'pusher'?"),
    (MASS, "mass = 400 g", "not valid TOML|line 9"),
    ("[[objects]]", "[objects]", "objects = |double brackets"),
    (TABLE, "", "table.friction: is required|plywood"),
    (TABLE, "friction = -0.1", "table.friction = -0.1|from 0 to 10"),
    (TABLE, "friction = [0.4, 0.2]", "table.friction = [0.4, 0.2]|write [0.2, 0.4]"),
    (TABLE, 'friction = "plywood"', "table.friction = 'plywood'|table.surface"),
    (TABLE, 'surface = "oak"', "table.surface = 'oak'|abs, delrin, plywood, polyurethane"),
    (TABLE, TABLE + '\nsurface = "abs"', "table.surface = 'abs'|either"),
    ("-0.4, -0.4, 0.4, 0.4", "-400, -400, 400, 400", "table.bounds = |800 m across"),
    ("-0.4, -0.4, 0.4, 0.4", "-0.4, 0.4, -0.4, 0.4", "table.bounds = |each min under its max"),
    (BOX, f"outline = {[[0, 0]] * 20_001}", "outline = |3 to 20,000|20,001"),
    (BOX, f"{BOX}\nholes = [{'{}, ' * 1001}]", "holes: may have 1,000|1,001"),
    (MASS, MASS + "\n[[objects]]" * 2000, "objects: may have 2,000|2,001"),
    (MASS, MASS + "\n#" + "x" * 4_000_000, "larger than the limit|4 MB"),
    (MASS, "mass = " + "[" * 5000 + "]" * 5000, "not valid TOML"),
]


@pytest.mark.parametrize(("old", "new", "words"), MISTAKES, ids=[each[2] for each in MISTAKES])
def test_a_mistake_names_the_file_the_key_the_value_and_what_is_allowed(old, new, words, write):
    text = LEAST.replace(TABLE, TABLE + "\nbounds = [-0.4, -0.4, 0.4, 0.4]")
    path = write(text.replace(old, new))
    pattern = ".*".join(map(re.escape, [f"{path}: ", *words.split("|")]))
    with pytest.raises(InvalidInput, match=pattern) as caught:
        load_scene(path)
    assert len(str(caught.value)) < 600


def test_several_mistakes_get_a_line_each(write):
    with pytest.raises(InvalidInput, match=r"toml: table\.friction.*\n.*toml: objects\[0\]\.mass"):
        load_scene(write(LEAST.replace("0.3", "-1").replace("0.4", "-1")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_gives_the_encoding(encoding, write, tmp_path):
    text = LEAST + '\ngoal = [0, 0, "90°"]\n'
    (tmp_path / "marked.toml").write_text("\ufeff" + text, encoding=encoding, newline="\r\n")
    assert load_scene(tmp_path / "marked.toml") == load_scene(write(text))


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("height =\xa00.03", "Type it again"),
        ("name = “part”", "straight quotes"),
        (r'mesh = "cad\part.stl"', "forward slashes"),
        ("box = [80mm, 50mm]", "in quotes"),
        ("mass = 0,4", "decimal point"),
    ],
)
def test_a_slip_in_typing_is_named(line, advice, write):
    with pytest.raises(InvalidInput, match=f"at line 2.*{advice}"):
        load_scene(write(f"[[objects]]\r\n{line}\r\n"))


def test_what_cannot_be_read(tmp_path):
    (tmp_path / "old.toml").write_text(LEAST + "# 90°", encoding="cp1252")
    for name, cause in [("absent.toml", "No such"), ("", "Is a directory"), ("old.toml", "UTF-8")]:
        with pytest.raises(InvalidInput, match=cause):
            load_scene(tmp_path / name)


def test_a_plain_scene_loads_no_heavy_library(write):
    code = "import sys, ungrasp; ungrasp.load_scene(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, write(LEAST)], text=True)
    assert not {"pint", "trimesh", "numba", "scipy", "matplotlib"} & set(loaded.split())


def test_the_manual_covers_every_key_and_its_examples_run(write, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs" / "scene-file.md").read_text(encoding="utf-8")
    for table in (
        "Table",
        "Pusher",
        "Camera",
        "Task",
        "Gripper",
        "Object",
        "Obstacle",
        "Transform",
    ):
        for key in getattr(ungrasp, table).model_fields:
            assert f"`{key}`" in manual
    scene, *_ = re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    monkeypatch.chdir(write(scene).parent)
    names = {}
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0], names)
    assert names["scene"] == load_scene("scene.toml")
    exec(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[1], names)
    assert names["scene"].start_poses().tolist() == [[0, -0.2, 0]]
