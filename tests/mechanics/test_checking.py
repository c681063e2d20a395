import numpy as np
import pytest
import trimesh

import ungrasp
from tests.mechanics.parts import TRIPOD, T, scene
from ungrasp import mechanics as m
from ungrasp.world.poses import rotate


def words(cell, **push):
    return " ".join(m.describe(ungrasp.check(cell, **push)).split())


def blocks(*bounds):
    solid = trimesh.util.concatenate([trimesh.creation.box(bounds=each) for each in bounds])
    return scene(mesh=ungrasp.Mesh(solid.vertices, solid.faces), height=None)


@pytest.mark.parametrize(
    ("height", "verdict"),
    [
        (0, "slides"),
        (0.0999, "slides"),
        (0.1001, "undecided"),
        (0.1999, "undecided"),
        (0.2001, "tips"),
    ],
)
def test_the_three_bands(height, verdict):
    answer = ungrasp.check(scene(), direction=0, height=height)
    assert answer.verdict == verdict
    assert (answer.slides_below, answer.tips_above, answer.topple_above) == pytest.approx(
        (0.1, 0.2, 0.212)
    )


def test_neither_mass_nor_the_parts_own_height_nor_its_pose_matters():
    for keys in ({"mass": 9}, {"height": 0.02}, {"pose": [1, 2, 3]}):
        assert ungrasp.check(scene(**keys), direction=0).slides_below == pytest.approx(0.1)


def test_an_objects_own_frictions_win():
    answer = ungrasp.check(scene(table_friction=0.5, pusher_friction=[0.1, 0.6]), direction=0)
    assert (answer.tips_above, answer.topple_above) == pytest.approx((0.08, 0.08 + 0.04 * 0.6))


@pytest.mark.parametrize(
    ("slope", "verdict"), [(2.49, "slides"), (2.51, "undecided"), (5.01, "jams")]
)
def test_it_jams_if_the_lowest_friction_does_and_is_undecided_if_only_the_highest(slope, verdict):
    answer = ungrasp.check(scene(mass=0.01), direction=0, pitch=np.arctan(slope))
    assert answer.verdict == verdict
    assert answer.pushable == (answer.safe_height > 0) == (verdict == "slides")
    assert answer.tips_back_below == 0


def test_no_height_is_safe_on_the_very_edge_of_a_jam():
    answer = ungrasp.check(scene(1.0), direction=0, pitch=np.pi / 4)
    assert (answer.verdict, answer.safe_height) == ("jams", 0)


def test_a_steep_upward_force_tips_it_from_the_table_up():
    answer = ungrasp.check(scene(), direction=0, height=0, pitch=-1.4)
    assert (answer.verdict, answer.slides_below, answer.tips_above) == ("tips", 0, 0)


def test_pressing_on_an_overhang_tips_it_backward():
    cell = scene(box=[0.2, 0.1], feet=TRIPOD, com=[0, 0])
    verdicts = [ungrasp.check(cell, direction=0, height=h, pitch=1.0) for h in (0.05, 0.1, 0.11)]
    assert [each.verdict for each in verdicts] == ["tips", "undecided", "slides"]
    assert verdicts[0].tips_back_below == pytest.approx(0.1 * np.tan(1.0) - 0.02 / 0.4)
    assert "tips backward" in m.describe(verdicts[0])


def test_all_directions_gives_the_exact_worst():
    cell = scene(outline=rotate(T, 0.123456))
    answer = ungrasp.check(cell)
    assert answer.direction == pytest.approx(1.5 * np.pi + 0.123456)
    assert answer.height == cell.pusher.lowest_contact
    assert answer.slides_below == pytest.approx(
        ungrasp.check(scene(outline=T)).slides_below, rel=1e-12
    )
    assert answer.safe_height == pytest.approx(m.least_safe_height(cell, cell.object()), rel=1e-12)
    one = ungrasp.check(cell, direction=answer.direction)
    assert (one.tips_above, one.topple_above) == pytest.approx(
        (answer.tips_above, answer.topple_above)
    )
    assert one.directions is None


def test_a_round_part_has_no_worst_direction_to_single_out():
    assert ungrasp.check(scene(disc=0.03)).direction == 0


def test_a_mesh_is_met_at_its_section_and_tips_over_its_sole():
    mushroom = blocks(
        [[-0.02, -0.02, 0], [0.02, 0.02, 0.1]], [[-0.05, -0.05, 0.1], [0.05, 0.05, 0.12]]
    )
    for height, behind in ((0, 0.02), (0.05, 0.02), (0.11, 0.05), (0.5, 0.05)):
        answer = ungrasp.check(mushroom, direction=0, height=height)
        assert (answer.ahead, answer.behind) == pytest.approx((0.02, behind))
    assert "on an upright face above 115 mm" in words(mushroom, direction=0, height=0.11)


def test_a_line_between_two_legs_meets_nothing():
    legs = [[[-0.02, y, 0], [0.02, y + 0.01, 0.1]] for y in (-0.05, 0.04)]
    bridge = blocks(*legs, [[-0.02, -0.05, 0.1], [0.02, 0.05, 0.11]])
    answer = ungrasp.check(bridge, direction=0)
    assert (answer.as_dict()["behind"], answer.slides_below) == (None, pytest.approx(0.05))
    assert "passes through a gap" in words(bridge, direction=0)


@pytest.mark.parametrize(
    ("cell", "push", "said", "unsaid"),
    [
        (scene(height=0.03), {}, "Go ahead: push at 7 mm, at up to 50 mm/s", "tilt test"),
        (scene(), {"height": 0.08}, "too little margin. Push at 7 mm", "Go ahead"),
        (scene(), {"height": 0.15}, "tilt test", "Go ahead"),
        (scene(), {"height": 0.15}, "Measure it and give `com`", "preset"),
        (scene(com=[0, 0]), {"height": 0.15}, "may tip first", "give `com`"),
        (scene([0.28, 0.3]), {"height": 0.14}, "Instead, push at 7 mm", "tilt test"),
        (scene(), {"height": 0.25}, "To topple it on purpose", "tilt test"),
        (scene(fragile=True), {"height": 0.25}, "fragile", "To topple"),
        (scene(height=0.1, may_topple=True), {}, "No push this way is sure to topple", "To topple"),
        (scene(height=0.03), {"height": 0.05}, "a pusher at 50 mm passes over it", "Go ahead"),
        (scene(), {"height": 0.002}, "its lowest contact is 7 mm", "Go ahead"),
        (scene(mass=20), {}, "pusher.max_force is 50 N", "push at 7 mm"),
        (scene(box=[0.1, 0.01]), {}, "The best is 0°", "Go ahead"),
        (scene(), {"pitch": 1.5}, "pitched down by 68.2° or more", "slides below"),
        (scene(), {"direction": 90}, 'write --direction "90 deg"', "5156"),
        (scene(), {"direction": -6}, "towards -343.8°", "whole turn"),
        (scene(com=[0, 0]), {"pitch": -1.4}, "A level push is safe up to 66.6 mm", "Go ahead"),
        (scene(), {"pitch": -0.1}, "Go ahead", "A level push"),
        (scene("plywood"), {}, "measured with a steel part", "rises with speed"),
        (scene("polyurethane"), {}, "rises with speed", "plywood"),
        (scene("plywood", table_friction=0.3), {}, "Go ahead", "steel"),
    ],
)
def test_the_words_say_what_to_do_next(cell, push, said, unsaid):
    text = words(cell, **push)
    assert said in text
    assert unsaid not in text


@pytest.mark.parametrize(
    "push",
    [{"direction": [0, 1]}, {"height": -0.01}, {"height": 30}, {"pitch": 2}, {"object": "x"}],
)
def test_a_bad_argument_is_named(push):
    with pytest.raises(ungrasp.InvalidInput, match=f"^{next(iter(push))}"):
        ungrasp.check(scene(), **push)
