import copy
import pickle
import threading

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import ungrasp
from benchmarks.parts import random_pushes
from ungrasp import SURFACES, InvalidInput, Object, Obstacle, Pusher, Region, Scene, Table
from ungrasp.world.poses import separation, to_object, to_table
from ungrasp.world.scene import Cell

BOX = Object(name="part", box=[0.08, 0.05], height=0.03, mass=0.4)
SCENE = Scene(table=Table(friction=0.3, bounds=[-0.4, -0.4, 0.4, 0.4]), objects=[BOX])


def test_an_objects_defaults():
    triangle = BOX.replace(box=None, outline=[[0, 0], [0.15, 0], [0, 0.15]])
    assert_allclose(triangle.centre_of_mass, [0.05, 0.05, 0.015])
    assert triangle.com_spread == pytest.approx(0.2 * np.sqrt(0.15**2 / 2 / np.pi))
    assert triangle.base_shape == triangle.section(0.01) == triangle.footprint == triangle.shape
    assert (BOX.symmetry, BOX.pose, BOX.goal, BOX.friction_length) == (1, None, None, None)
    assert not any([BOX.fragile, BOX.may_topple, BOX.keep_still, BOX.may_be_hidden, BOX.is_round])


def test_a_given_centre_of_mass_is_certain_unless_it_says_otherwise():
    part = BOX.replace(com=[0.01, 0])
    assert (*part.centre_of_mass, part.com_spread) == (0.01, 0, 0.015, 0)
    part = BOX.replace(com=[0.01, 0, 0.02], com_uncertainty="3 mm")
    assert (*part.centre_of_mass, part.com_spread) == (0.01, 0, 0.02, 0.003)


def test_a_base_carries_the_weight_and_the_shape_meets_the_pusher():
    bottle = BOX.replace(box=None, disc=0.035, base={"ring": [0.02, 0.025]})
    assert bottle.is_round
    assert bottle.section(0.01).circle == bottle.footprint.circle == (0, 0, 0.035)
    assert_allclose(np.hypot(*bottle.support_hull.T), 0.025)
    assert bottle.com_spread == pytest.approx(0.2 * 0.015, rel=1e-4)


def test_a_base_that_sticks_out_widens_the_footprint():
    assert BOX.replace(base={"box": [0.02, 0.1]}).footprint.area == pytest.approx(0.005)


def test_feet_give_the_support():
    part = BOX.replace(feet=[[0, 0.02], [0.03, -0.02], [0, 0], [-0.03, -0.02]])
    assert shapely.LinearRing(part.support_hull).is_ccw
    assert shapely.Polygon(part.support_hull).area == pytest.approx(0.0012)


def test_the_centre_of_mass_may_lie_in_a_notch():
    ell = BOX.replace(
        box=None, outline=np.array([[0, 0], [9, 0], [9, 1], [1, 1], [1, 9], [0, 9]]) / 100
    )
    assert not shapely.contains_xy(ell.shape.geometry, *ell.centre_of_mass[:2])


def test_an_objects_frictions_come_before_the_scenes():
    own = BOX.replace(table_friction=[0.5, 0.7], pusher_friction=0)
    assert (SCENE.table_friction(BOX), SCENE.pusher_friction(BOX)) == ((0.3, 0.3), (0.3, 0.3))
    assert (SCENE.table_friction(own).middle, SCENE.pusher_friction(own)) == (0.6, (0, 0))


@pytest.mark.parametrize(
    ("surface", "measured"),
    [
        ("ABS", (0.13, 0.15)),
        ("delrin", (0.12, 0.16)),
        ("plywood", (0.24, 0.28)),
        ("polyurethane", (0.29, 1)),
    ],
)
def test_a_preset_covers_what_was_measured_with_steel(surface, measured):
    table = Table(surface=surface)
    assert measured[0] - 0.07 < table.friction_range.low < measured[0]
    assert measured[1] <= table.friction_range.high < measured[1] + 0.03
    assert SURFACES[table.surface].measured_with == "steel"


def test_numpy_values_build_the_same_object():
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) / 128
    keys = {
        "name": np.str_("part"),
        "box": np.array([0.08, 0.05]),
        "height": np.float32(0.125),
        "mass": np.array(2),
        "holes": square[None],
        "base": (square - 1 / 256) * 4,
        "pose": np.arange(3),
        "symmetry": np.int64(2),
        "fragile": np.True_,
    }
    assert len({Object(**keys), Object(**{key: v.tolist() for key, v in keys.items()})}) == 1


def test_an_object_keeps_no_link_to_the_callers_array():
    size = np.array([0.08, 0.05])
    part = BOX.replace(box=size)
    size[:] = 1
    assert part == BOX
    with pytest.raises(ValueError, match="read-only"):
        part.shape.rings[0][0] = 0
    with pytest.raises(ValueError, match="frozen"):
        part.mass = 1


@pytest.mark.parametrize("change", [Object.replace, lambda p, **keys: p.model_copy(update=keys)])
def test_a_changed_copy_is_checked_and_derived_afresh(change):
    assert change(BOX, box=[0.1, 0.1]).shape.area == pytest.approx(0.01)
    assert BOX.shape.area == pytest.approx(0.004)
    with pytest.raises(InvalidInput, match="mass = -1"):
        change(BOX, mass=-1)


def test_the_lowest_contact_follows_a_changed_radius():
    assert Pusher().replace(radius=0.01).lowest_contact == pytest.approx(0.012)
    assert Pusher(min_height=0).lowest_contact == 0


@pytest.mark.parametrize("clone", [lambda s: pickle.loads(pickle.dumps(s)), copy.deepcopy])
def test_a_scene_is_copied_whatever_has_been_derived_from_it(clone):
    scene = SCENE.replace(objects=[BOX.replace(base=Region(disc=0.02))])
    scene.memo["unpicklable"] = threading.Lock()
    twin = clone(scene)
    assert len({scene, twin, Scene(**dict(scene)), Scene(**scene.model_dump()), SCENE}) == 2
    assert not twin.object().centre_of_mass.flags.writeable
    assert twin.replace(pusher={"radius": 0.01}).object().base_shape.circle == (0, 0, 0.02)


def test_choosing_an_object():
    pair = SCENE.replace(objects=[BOX, BOX.replace(name="lid")])
    assert SCENE.object() == pair.object("part") == BOX
    assert pair.replace(task={"target": "lid"}).object().name == "lid"
    for name in (None, "cap"):
        with pytest.raises(InvalidInput, match="must name one of 'part', 'lid'"):
            pair.object(name)


def test_things_may_touch_and_may_stand_in_a_hole():
    ring = BOX.replace(name="ring", box=None, ring=[0.05, 0.06], pose=[0, 0, 0])
    wall = Obstacle(box=[0.02, 0.4], at=[0.07, 0], height=0.05)
    scene = SCENE.replace(objects=[ring, BOX.replace(pose=[0, 0, 1])], obstacles=[wall])
    assert scene.obstacles[0].shape.geometry.distance(ring.shape.geometry) < 1e-12
    with pytest.raises(InvalidInput, match=r"'ring' overlaps obstacles\[0\]"):
        scene.replace(obstacles=[wall.replace(at=[0.0699, 0])])


@given(st.floats(-1000, 1000), st.floats(-1000, 1000), st.floats(-6.3, 6.3))
def test_sizes_are_judged_and_never_positions(x, y, theta):
    part = BOX.replace(at=[x, y], pose=[y, x, theta])
    centre = to_table(part.pose, part.centre_of_mass[:2])
    assert_allclose(to_object(part.pose, centre), [x, y], atol=1e-9)
    assert_allclose(part.shape.placed(part.pose).centroid.coords[0], centre, atol=1e-9)
    assert Scene(table={"friction": 0.3}, objects=[part]).object().pose == (y, x, theta)


def test_a_goal_is_on_the_table_if_the_centre_of_mass_is():
    far = BOX.replace(at=[5, 0])
    assert SCENE.replace(objects=[far.replace(goal=[5, 0, "180 deg"])]).object().goal[0] == 5
    with pytest.raises(InvalidInput, match="off the table"):
        SCENE.replace(objects=[far.replace(goal=[0, 0, 0])])


def test_separation_takes_the_short_way_round():
    assert separation([3, 0, 3.1], [0, 4, -3.1]) == pytest.approx((5, 2 * np.pi - 6.2))


def _two():
    table = {"friction": 0.3, "bounds": (-0.4, -0.4, 0.4, 0.4)}
    cell = Cell(table=table).with_obstacle(box=(0.02, 0.2), at=(0.3, 0), height=0.05)
    scene = cell.with_object(name="a", box=(0.08, 0.05), height=0.03, mass=0.4, pose=(0, 0, 0))
    return scene.with_object(scene.object(), name="b", pose=(0, 0.2, 0))


def test_objects_and_obstacles_come_and_go(tmp_path):
    scene = _two().replace(task={"target": "a", "safety_factor": 2})
    assert [each.name for each in scene.objects] == ["a", "b"]
    moved = scene.with_object(scene.object("a"), pose=(0.1, 0, 0))
    assert moved.start_poses().tolist() == [[0.1, 0, 0], [0, 0.2, 0]]
    assert scene.without("b").task.target == "a"
    left = scene.without(scene.object("a"), scene.obstacles[0])
    assert (left.object().name, left.obstacles) == ("b", ())
    assert (left.task.target, left.task.safety_factor) == (None, 2)
    ungrasp.save_scene(empty := left.without("b"), tmp_path / "cell.toml")
    assert ungrasp.load_scene(tmp_path / "cell.toml", objects=False) == empty
    assert empty.with_object(left.object()) == left
    for wrong, words in [
        (lambda: ungrasp.check(empty), "has no objects"),
        (lambda: scene.without("c"), "not in the scene. Its objects: 'a', 'b'"),
        (lambda: scene.with_object(scene.object("a"), name="c"), "overlaps"),
        (lambda: scene.with_obstacle(disc=0.02, height=0.1), "overlaps"),
        (lambda: scene.with_object("a"), "must be an Object"),
    ]:
        with pytest.raises(ungrasp.InvalidInput, match=words):
            wrong()


def test_a_fit_stays_only_with_the_part_that_it_was_made_for():
    scene = _two()
    poses, paths = random_pushes(alone := scene.without("b", *scene.obstacles), 12)
    log = ungrasp.Log.of(poses, paths, ungrasp.predict(alone, poses, paths))
    scene = ungrasp.calibrate(alone, log).with_object(scene.object("b"))
    assert scene.fit("a")
    assert scene.without("b").fit("a")
    assert scene.with_object(scene.object("a"), goal=(0.1, 0, 0)).fit("a")
    assert not scene.with_object(scene.object("a"), mass=1).fits
    assert not scene.without("a").fits
