"""Poses from MuJoCo's depth, against MuJoCo's own; and the closed loop on them."""

import re

import numpy as np
import pytest

import ungrasp
from benchmarks.perception import WRONG, pose_error, random_part, run, trial, views
from examples import depth as example
from examples.depth import CELL, INTRINSICS, simulated
from tests.test_manual import run as run_page
from ungrasp.perception import Tracker, View

BOX = ungrasp.Object(name="part", box=(0.12, 0.07), height=0.03, mass=0.4, symmetry=2)


def look(*parts, hide=None):
    """`hide` is a point of the table, round which something near the camera blocks the view."""
    scene = ungrasp.Scene(**dict(CELL) | {"objects": parts})
    depth = simulated(scene)[1].read()
    if hide is not None:
        x, y, z = CELL.frames.camera.from_table([*hide, parts[0].top])
        column, row = int(319.5 + 570 * x / z), int(239.5 + 570 * y / z)
        depth[row - 11 : row + 11, column - 11 : column + 11] = 500
    return View.of_depth(CELL, depth, INTRINSICS)


def close(part, seen, pose):
    return np.less(pose_error(part, seen[part.name].pose, pose), (0.001, 0.015)).all()


@pytest.mark.parametrize(
    ("kind", "least"), [("alone", 8), ("tool", 7), ("covered", 4), ("touching", 6), ("absent", 0)]
)
def test_a_pose_is_right_or_is_not_given(kind, least):
    given = [each for each in (trial(kind, seed) for seed in range(8)) if each]
    assert len(given) >= least
    assert all(np.less(each, WRONG).all() for each in given)


def test_every_form_of_input_places_a_part_whose_origin_is_far_off():
    part = random_part(4)
    part = part.replace(outline=np.add(part.outline, (0.2, 0.1)), pose=(-0.2, 0.05, -0.6))
    for form, make in views(simulated(CELL.with_object(part))[1], part.top).items():
        seen = Tracker(CELL.with_object(part, pose=None)).locate(make(), time=3.0)
        assert close(part, seen, part.pose), form
        assert (seen["part"].time, seen["part"].frame) == (3.0, "table")


def test_a_small_notch_decides_the_angle_and_without_it_there_is_no_pose():
    part = random_part(3, shape="notched").replace(pose=(0, 0, 0))
    ends = np.array([[1, 0], [-1, 0]]) * (part.shape.size / 2 - 0.005)
    tracker, turned = Tracker(CELL.with_object(part)), part.replace(pose=(0, 0, np.pi))
    assert close(part, tracker.locate(look(turned)), turned.pose)
    assert close(part, tracker.locate(look(turned, hide=ends[1])), turned.pose)  # it has not moved
    elsewhere = look(part.replace(pose=(0.1, 0, 0)), hide=ends[0] + (0.1, 0))
    assert close(part, tracker.locate(elsewhere), (0.1, 0, 0))  # the end in view has no notch
    elsewhere.z[
        elsewhere.through(ends[1] + (0.085, -0.015), ends[1] + (0.115, 0.015), part.top)
    ] = 1
    tracker = Tracker(CELL.with_object(part))
    assert tracker.locate(elsewhere) == {}
    assert "turned by 180°" in tracker.declined["part"]


def test_a_symmetric_part_turns_smoothly_and_must_say_that_it_is():
    tracker = Tracker(CELL.with_object(BOX, pose=(0, 0, 0)))
    for angle in (1.0, 2.0, 3.0, 4.0):
        seen = tracker.locate(look(BOX.replace(pose=(0.02 * angle, 0, angle))))
        assert seen["part"].pose[2] == pytest.approx(angle, abs=0.01)
    tracker = Tracker(CELL.with_object(BOX, symmetry=1, pose=(0, 0, 3)))
    for step in range(3):  # in frames that follow closely, it cannot have turned round
        pose = (0.01 * step, 0, 3 + 0.1 * step)
        seen = tracker.locate(look(BOX.replace(pose=pose)), time=step / 30)
        assert seen["part"].pose == pytest.approx(pose, abs=0.01)
    assert tracker.locate(look(BOX.replace(pose=(0.1, 0.1, 1))), time=5) == {}
    assert "symmetry" in tracker.declined["part"]


def test_a_disc_has_a_place_and_keeps_its_angle():
    disc = ungrasp.Object(name="part", disc=0.04, height=0.03, mass=0.2, pose=(0, 0, 0.7))
    seen = Tracker(CELL.with_object(disc)).locate(look(disc.replace(pose=(0.1, -0.1, 0))))
    assert seen["part"].pose == pytest.approx((0.1, -0.1, 0.7), abs=0.001)


def test_twins_are_told_apart_only_while_one_stays():
    a, b = BOX.replace(name="a", pose=(0, 0, 0)), BOX.replace(name="b", pose=(0, 0.07, 0))
    tracker = Tracker(CELL.with_object(a).with_object(b))
    seen = tracker.locate(look(a, b))
    assert close(a, seen, a.pose)
    assert close(b, seen, b.pose)
    seen = tracker.locate(look(moved := a.replace(pose=(-0.15, -0.1, 1)), b))
    assert close(a, seen, moved.pose)
    assert tracker.locate(look(a.replace(pose=(0.2, 0, 0)), b.replace(pose=(0, 0.2, 0)))) == {}
    assert set(tracker.declined.values()) == {"its outline fits in more than one place"}


@pytest.mark.parametrize(
    "other",
    [{"height": 0.045}, {"height": 0.018}, {"box": (0.2, 0.07)}, {"box": (0.105, 0.07)}],
    ids=str,
)
def test_another_part_in_its_place_is_not_taken_for_it(other):
    tracker = Tracker(CELL.with_object(BOX, pose=(0, 0, 0)))
    assert tracker.locate(look(BOX.replace(pose=(0, 0, 0), **other))) == {}
    assert tracker.declined["part"]


def test_bad_arguments_are_named():
    scene = CELL.with_object(BOX, pose=(0, 0, 0))
    with pytest.raises(ungrasp.InvalidInput, match="names = 3"):
        Tracker(scene, 3)
    with pytest.raises(ungrasp.InvalidInput, match="one number"):
        Tracker(scene).locate(look(scene.object()), time=[1, 2])


def test_a_corner_of_a_larger_part_is_not_taken_for_it():
    assert trial("absent", 100_057) is None  # a right triangle, and a plate of its height


def test_the_example_reaches_its_goal(capsys):
    assert example.main().reached
    assert re.search("(129|130|131) mm long, 30 mm high", capsys.readouterr().out)


@pytest.mark.parametrize("seed", [2, 21])
def test_an_unknown_part_truly_reaches_its_goal(seed):
    truly, errors, outcome, _ = run(seed)
    assert truly, (errors, outcome)


def test_the_guide(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ungrasp.save_scene(CELL, "cell.toml")
    arm, camera = simulated(CELL.with_object(random_part(3)))
    assert run_page("docs/depth.md", arm=arm, camera=camera)["outcome"].reached
