"""Round parts: the room that they are given to roll, and seeing them at rest."""

import re
from dataclasses import replace

import numpy as np
import pytest
import shapely
import trimesh

import ungrasp
from benchmarks.toppling import Rolling, lies, random_task, run_task
from tests.pregrasp.test_toppling import TABLE, Untouchable, among, block, mesh_of, tall
from ungrasp.pregrasp.toppling import options
from ungrasp.world.poses import heading

EVEN = {"disc": 0.03, "height": 0.2, "com_uncertainty": 0, "pose": (0, 0, 0)}
SMALL = TABLE | {"bounds": (-0.27, -0.27, 0.27, 0.27)}


def tray(height, gap=0.0):
    """Walls round the small table, each with a gap at its middle."""
    sizes, middle = np.array([0.265 - gap / 2, 0.01]), 0.1325 + gap / 4
    return [
        {"box": sizes[::turn], "at": (along * middle, side * 0.26)[::turn], "height": height}
        for turn in (1, -1)
        for side in (1, -1)
        for along in (1, -1)
    ]


@pytest.mark.parametrize("obstacles", [[], tray(0.005), tray(0.04, gap=0.2)])
def test_with_room_to_fall_but_not_to_roll_it_is_declined(obstacles):
    scene = tall(EVEN | {"height": 0.18}, table=SMALL, obstacles=obstacles)
    with pytest.raises(ungrasp.Declined, match="could roll off the table"):
        ungrasp.topple(scene, Untouchable(scene))


def test_a_tray_fences_it_in():
    scene = tall(EVEN | {"height": 0.18}, table=SMALL, obstacles=tray(0.04, gap=0.02))
    assert not run_task(scene, 0, resistance=0.002).trouble


def test_it_falls_so_as_to_roll_along_the_table():
    option = options(tall(EVEN, table=TABLE | {"bounds": (-0.6, -0.28, 0.6, 0.28)}))[0]
    assert abs(np.sin(option.direction)) > 0.85


def test_it_does_not_roll_into_a_neighbour_that_no_wall_shields():
    def ways(**tables):
        scene = among(block("cup", 0.12, 0.25), part=EVEN, **tables)
        return [each.direction for each in options(scene)]

    assert ways()
    assert 0 not in ways()
    assert 0 in ways(obstacles=[{"box": (1.2, 0.01), "at": (0, 0.2), "height": 0.04}])


def test_a_cone_rolls_round_its_apex():
    cone = trimesh.creation.revolve([(0, 0), (0.03, 0), (0.01, 0.24), (0, 0.24)], sections=48)
    keys = {"com_uncertainty": 0, "pose": (0, 0, 0), "table_friction": 0.5}
    option = options(tall(mesh_of(cone) | keys))[0]
    apex, radius = 0.03 + np.hypot(0.03, 0.36), 0.36 - option.fall.part.centre_of_mass[2]
    angle = (2 * np.pi * 0.03 * radius / 0.36 + 0.096) / radius  # a turn, and the run-out
    end = np.array([apex - radius * np.cos(angle), radius * np.sin(angle)])
    furthest = end @ heading(np.radians(25))
    assert option.fall.roll.course.geometry.bounds[2] == pytest.approx(furthest, abs=0.015)


def test_a_bottle_is_pushed_under_its_shoulder():
    side = np.array([(0, 0), (38, 0), (38, 195), (30, 215), (15, 235), (14, 300), (0, 300)])
    wine = mesh_of(trimesh.creation.revolve(side / 1000, sections=48))
    scene = tall(wine, table=TABLE | {"friction": (0.3, 0.5)})
    assert options(scene)[0].stroke.height < 0.196


def test_a_refusal_says_where_it_would_have_room():
    scene = tall({"disc": 0.03, "pose": (0.5, 0.4, 0)})
    with pytest.raises(ungrasp.Declined, match="would have room") as refusal:
        ungrasp.topple(scene, Untouchable(scene))
    x, y = map(float, re.search(r"room at \((.*?), (.*?)\)", str(refusal.value)).groups())
    assert options(scene, (x / 1000, y / 1000, 0))


def test_a_part_that_rocks_is_steadied_before_it_is_called_done():
    scene = tall({"disc": 0.03})
    robot = Rolling(tall({"disc": 0.03, "com": (-0.002, 0.003)}), exact=True)
    outcome = ungrasp.topple(scene, robot, direction=0)
    assert outcome
    assert any("steadies" in step.note for step in outcome.history)
    assert set(robot.faults) == {"'part' fell"}
    ended = robot.data.xipos[1].copy()
    robot.wait(1.0)
    assert lies(robot)
    assert robot.data.xipos[1] == pytest.approx(ended, abs=0.003)


@pytest.mark.parametrize("kind", ["even", "bottle", "tapered"])
def test_each_kind_stays_in_its_room(kind):
    ran = run_task(random_task(1, kind)[0], 1)
    assert not ran.trouble
    assert ran.strayed < 0.002


@pytest.mark.parametrize(
    ("velocity", "words"), [((0, 0.0015, 0), "keeps rolling"), ((0, 0.2, -0.006), "rolled off")]
)
def test_a_part_that_is_seen_to_go_on_is_no_success(velocity, words):
    scene = tall(EVEN)
    robot, landed = ungrasp.SimulatedRobot(scene), []
    observe = robot.observe

    def drifting():
        reading = observe()["part"]
        if np.ndim(reading.pose) == 1:
            return {"part": reading}
        landed.append(robot.now())
        matrix = np.array(reading.pose)
        matrix[:3, 3] += np.multiply(velocity, robot.now() - landed[0])
        return {"part": replace(reading, pose=matrix)}

    robot.observe = drifting
    outcome = ungrasp.topple(scene, robot)
    assert not outcome
    assert words in outcome.reason
    assert outcome.scene is None


def test_only_a_round_part_has_a_roll():
    assert options(tall())[0].roll.is_empty
    option = options(tall(EVEN))[0]
    assert option.roll.contains(shapely.Point(option.pose[:2]))
