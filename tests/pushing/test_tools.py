"""Each tool, against closed forms."""

import re
from pathlib import Path

import numpy as np
import pytest

import ungrasp
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp import Mode, Status
from ungrasp.mechanics.dragging import drag_force, least_press
from ungrasp.world.poses import heading

BOX, ORIGIN = SHAPES["box"], (0.0, 0.0, 0.0)
DRAG = [(0, 0), (-0.1, 0)]


def with_tool(tool, shape=BOX, radius=0.005, **tables):
    return scene_of(shape, pusher={"tool": tool, "radius": radius}, **tables)


@pytest.mark.parametrize(("tool", "behind"), [("blade", 0.002), ("fingers", 0.005)])
def test_a_flat_tool_squares_a_part_and_holds_it_steady(tool, behind):
    scene = with_tool(tool, BOX | {"com": (0, 0.005)})
    run = ungrasp.simulate(scene, (0, 0, 0.05), [(-0.06, 0), (0.2, 0)])
    assert run.poses[[0, 2]] == pytest.approx((0.24 + behind, 0), abs=2e-5)
    assert run.forces[-1] == pytest.approx((0.3 * 0.4 * 9.81, 0), abs=1e-3)
    assert run.modes[-1] == Mode.STICKING
    assert np.all(run.angles == 0)


@pytest.mark.parametrize(("slope", "sticks"), [(0.29, True), (0.31, False)])
def test_a_blade_carries_a_part_sideways_within_the_friction_cone(slope, sticks):
    path = [(-0.042, 0), (0.058, 0.1 * slope)]
    end = ungrasp.predict(with_tool("blade"), ORIGIN, path, angles=0)
    assert end == pytest.approx((0.1, 0.1 * (slope if sticks else 0.3), 0), abs=1e-4)


def test_a_blade_steers_a_part_round_a_gentle_arc():
    turns = np.linspace(0, 0.8, 30)
    path = (-0.042, 0.3) + 0.3 * heading(turns - np.pi / 2)
    end = ungrasp.predict(with_tool("blade"), ORIGIN, path, angles=turns)
    assert end == pytest.approx((*path[-1] + 0.042 * heading(0.8), 0.8), abs=2e-4)


def test_a_blade_that_turns_on_the_spot_sweeps_and_stops_at_a_wall():
    post = {"disc": 0.003, "at": (0.05, 0), "height": 0.05}
    scene = with_tool({"kind": "fence", "width": 0.2}, {"disc": 0.01}, obstacles=[post])
    run = ungrasp.simulate(scene, (-0.03, 0.06, 0), [(0, 0)] * 2, angles=[0, 3])
    assert run.status == Status.TOUCHED | Status.BLOCKED
    assert run.angles[-1] == pytest.approx(np.pi / 2 - np.arcsin(0.005 / 0.05), abs=1e-3)
    assert run.poses[1] < 0.0


def test_a_hook_in_a_hole_pulls_the_part_into_line_behind_it():
    part = BOX | {"holes": [{"disc": 0.008, "at": (0.025, 0)}], "com": (0, 0)}
    end = ungrasp.predict(with_tool("hook", part, 0.003), ORIGIN, [(0.025, 0), (0.025, 0.6)])
    assert end[:2] == pytest.approx((0.025, 0.57), abs=0.003)
    # The pull is tangent to the hole's friction circle.
    lag = np.arcsin(0.008 * np.sin(np.arctan(0.3)) / 0.025)
    assert end[2] == pytest.approx(np.pi / 2 - lag, abs=0.005)


@pytest.mark.parametrize(("share", "drags"), [(0.98, False), (1.02, True)])
def test_a_pad_drags_just_when_it_presses_hard_enough(share, drags):
    press = share * least_press(0.4, 0.3, 0.8)
    run = ungrasp.simulate(with_tool("pad"), ORIGIN, DRAG, press=press)
    assert run.modes[10] == (Mode.STICKING if drags else Mode.SLIDING)
    force = drag_force(0.4, 0.3, press) if drags else 0.8 * press
    assert run.forces[10] == pytest.approx((-force, 0), abs=2e-3)
    assert run.poses == pytest.approx((-0.1 * drags, 0, 0), abs=1e-4 * drags + 1e-300)
    assert run.modes[-1] == (Mode.STICKING if drags else Mode.APART)


@pytest.mark.parametrize(("share", "turns"), [(0.95, False), (1.05, True)])
def test_a_pad_turns_a_part_if_its_torsion_beats_the_tables(share, turns):
    """0.8 F (2/3) r against 0.3 (m g + F) (2/3) R."""
    press = share * 0.3 * 0.4 * 9.81 * 0.03 / (0.8 * 0.015 - 0.3 * 0.03)
    scene = with_tool("pad", {"disc": 0.03}, 0.015)
    end = ungrasp.predict(scene, ORIGIN, [(0, 0)] * 2, angles=[0, 1], press=press)
    assert end == pytest.approx((0, 0, 1.0 * turns), abs=2e-3)


def test_a_small_pad_off_centre_lets_the_part_trail():
    end = ungrasp.predict(with_tool("pad", radius=0.001), ORIGIN, [(0.03, 0), (0.03, 0.5)], press=4)
    assert end[2] == pytest.approx(np.pi / 2, abs=0.25)
    assert end[:2] + 0.03 * heading(end[2]) == pytest.approx((0.03, 0.5), abs=0.003)


def test_a_cup_drags_without_loading_the_table_if_it_seals():
    scene = with_tool("suction", radius=0.01)
    run = ungrasp.simulate(scene, ORIGIN, [DRAG, [(0.035, 0), (0.1, 0)]], suction=15)
    assert run.poses == pytest.approx(np.array([(-0.1, 0, 0), ORIGIN]), abs=1e-5)
    assert run.forces[0, 10] == pytest.approx((-0.3 * 0.4 * 9.81, 0), abs=2e-3)


def test_a_dragged_part_pushes_its_neighbour_and_the_pad_slips_at_a_wall():
    scene = with_tool("pad", obstacles=[{"box": (0.02, 0.3), "at": (-0.16, 0), "height": 0.02}])
    scene = scene.replace(objects=[scene.object(), scene.object().replace(name="other")])
    run = ungrasp.simulate(scene, [ORIGIN, (-0.09, 0, 0)], [(0, 0), (-0.05, 0)], press=10)
    assert run.poses[:, 0] == pytest.approx((-0.03, -0.11), abs=1e-4)
    assert not run.stopped
    assert run.pusher_force[-1] == pytest.approx((-8, 0), abs=0.05)


def test_a_pad_that_does_not_press_is_a_round_tip():
    poses, paths = random_pushes(scene_of(BOX), 20)
    ends = ungrasp.predict(with_tool("pad"), poses, paths, angles=0.3, press=0)
    assert np.array_equal(ends, ungrasp.predict(scene_of(BOX), poses, paths))


def test_angles_and_presses_broadcast():
    assert ungrasp.predict(with_tool("pad"), ORIGIN, DRAG, press=[[1, 5, 9]]).shape == (1, 3, 3)
    run = ungrasp.simulate(with_tool("blade"), ORIGIN, DRAG, angles=np.zeros((4, 1)), samples=5)
    assert run.angles.shape == (4, 5)


@pytest.mark.parametrize(
    ("tool", "options", "words"),
    [
        ("tip", {"press": 1}, "must be 0, since pusher.tool is a 'tip'"),
        ("pad", {"press": 21}, "max_press"),
        ("pad", {"suction": 1}, "must be 0"),
        ("suction", {"suction": 5}, "from 0 to 4.71"),
        ("blade", {"angles": [0, 1, 2]}, "must broadcast"),
        ("blade", {"angles": np.nan}, "finite"),
        ("spoon", {}, "pusher.tool = 'spoon': must be one of"),
        ({"kind": "pad", "width": 0.2}, {}, "pusher.tool.width = 0.2: is not for kind 'pad'"),
        ({"kind": "fingers", "spacing": 0.008}, {}, "at least 0.01 m"),
    ],
)
def test_what_a_tool_cannot_do_is_refused(tool, options, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        ungrasp.predict(with_tool(tool), ORIGIN, DRAG, **options)


def test_the_manuals_examples():
    page = (Path(__file__).parents[2] / "docs" / "contacts-and-tools.md").read_text("utf-8")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page, re.S):
        exec(block, names)
    assert names["run"].poses[:, 0] == pytest.approx((0.08, 0.16), abs=1e-4)
    assert names["run"].pusher[-1] == pytest.approx((0.038, 0), abs=1e-4)
    assert names["grasp"].width == pytest.approx(0.05)
