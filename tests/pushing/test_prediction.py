"""`predict` against closed forms and an independent integrator."""

import numpy as np
import pytest
import trimesh
from scipy.integrate import solve_ivp

import ungrasp
from benchmarks import accuracy
from benchmarks.parts import SHAPES, ellipse, random_pushes, scene_of
from benchmarks.reference import reference_ends
from ungrasp.pushing.preparation import engines
from ungrasp.world.poses import to_object

BOX = {"box": (0.08, 0.05)}
ORIGIN = (0.0, 0.0, 0.0)


def errors(first, second):
    """In millimetres or degrees, whichever is worse."""
    return accuracy.errors(np.atleast_2d(first), second).max(axis=1)


@pytest.mark.parametrize("shape", [BOX, {"disc": 0.04}])
def test_a_push_through_the_centre_of_friction_is_a_translation(shape):
    end = ungrasp.predict(scene_of(shape), ORIGIN, [(-0.06, 0), (0.055, 0)])
    assert end == pytest.approx((0.1, 0, 0), abs=1e-9)


def test_that_push_is_unstable():
    offsets = np.array([1e-6, 2e-6])
    paths = [[(-0.045, y), (0.255, y)] for y in offsets]
    ends = ungrasp.predict(scene_of(BOX), ORIGIN, paths)
    assert np.all(np.abs(ends[:, 1]) > 50 * offsets)
    assert ends[1, 2] == pytest.approx(2 * ends[0, 2], rel=0.01)


def test_a_sticking_point_turns_the_part_as_a_tractrix():
    scene = scene_of(BOX | {"friction_length": 0.03}, pusher={"radius": 1e-4, "friction": 5})
    arm, start = np.hypot(0.04, 0.01), np.arctan2(0.01, 0.04)
    # The angle between the path and the line to the centre obeys φ' = arm sin φ / (c² + arm²).
    turned = 2 * np.arctan(np.tan(start / 2) * np.exp(0.06 * arm / (0.03**2 + arm**2))) - start
    end = ungrasp.predict(scene, ORIGIN, [(-0.0401, -0.01), (0.0199, -0.01)])
    assert end[2] == pytest.approx(turned, abs=1e-3)  # the tip's rolling is worth half of this


def test_a_frictionless_tip_slides_round_a_disc_without_turning_it():
    scene, reach, offset = scene_of({"disc": 0.04}, friction=0.0), 0.045, 0.3
    touch = -reach * np.array([np.cos(offset), np.sin(offset)])
    end = ungrasp.predict(scene, ORIGIN, [touch, touch + np.array([0.05, 0])])
    angle = 2 * np.arctan(np.tan(offset / 2) * np.exp(0.05 / reach))
    centre = touch + (0.05, 0) + reach * np.array([np.cos(angle), np.sin(angle)])
    assert end == pytest.approx((*centre, 0), abs=2e-5)


def test_a_frictionless_notch_is_a_pin():
    vee = [(0, 0), (-0.03, 0.03), (0.08, 0.05), (0.08, -0.03), (-0.03, -0.03)]
    scene = scene_of({"outline": vee, "friction_length": 0.04, "com": (0.04, 0.005)}, friction=0.0)
    pin = np.array([-0.005 * np.sqrt(2), 0])
    x, y = pin - (0.04, 0.005)

    def turning(_, theta):
        return (-x * np.sin(theta) - y * np.cos(theta)) / (0.04**2 + x * x + y * y)

    end = ungrasp.predict(scene, ORIGIN, [pin, pin + np.array([0.06, 0])])
    assert end[2] == pytest.approx(
        solve_ivp(turning, (0, 0.06), [0.0], rtol=1e-9).y[0, -1], abs=1e-4
    )
    assert to_object(end, pin + np.array([0.06, 0])) == pytest.approx(pin, abs=1e-9)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(("friction", "points"), [(0.3, 2), (0.8, 5)])
def test_it_converges_to_an_independent_integrator(name, friction, points):
    scene = scene_of(SHAPES[name], friction)
    poses, paths = random_pushes(scene, 20, seed=1, points=points)
    ends = ungrasp.predict(scene, poses, paths, tolerance=1e-7)
    misfit = errors(ends, reference_ends(scene, poses, paths))
    # The integrator is of first order, in steps of 0.01 mm, and unstable pushes magnify that.
    assert np.median(misfit) < 0.02
    assert np.quantile(misfit, 0.9) < 0.1


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize(("friction", "points"), [(0.1, 2), (0.3, 2), (0.8, 5)])
def test_99_in_100_pushes_are_within_the_default_tolerance(name, friction, points):
    scene = scene_of(SHAPES[name], friction)
    poses, paths = random_pushes(scene, 2000, seed=2, points=points)
    converged = ungrasp.predict(scene, poses, paths, tolerance=1e-7)
    assert np.quantile(errors(ungrasp.predict(scene, poses, paths), converged), 0.99) < 0.2


def test_a_finely_drawn_curve_is_a_few_arcs():
    leaves = [
        np.sum(engines(scene_of({"outline": ellipse(count)}))[0].track.nodes["child"] < 0)
        for count in (500, 20_000)
    ]
    assert max(leaves) < 150


def test_a_second_touch_moves_the_part_again():
    scene = scene_of(SHAPES["U"])
    path = [(0.06, 0.08), (0.03, 0.08), (0.11, 0.08)]  # inside the U: one arm, then the other
    run = ungrasp.simulate(scene, ORIGIN, path, samples=400)
    touching = run.modes != ungrasp.Mode.APART
    assert np.sum(np.diff(touching.astype(int)) == 1) == 2
    assert errors(run.poses, reference_ends(scene, np.zeros((1, 3)), np.array([path]))) < 0.05


@pytest.mark.parametrize(("width", "enters"), [(0.0099, False), (0.01, True), (0.0101, True)])
def test_the_tip_enters_a_slot_only_if_it_fits(width, enters):
    half = width / 2
    slot = [(0, half), (0.03, half), (0.03, -half), (0, -half)]
    scene = scene_of({"outline": [*slot, (0, -0.04), (0.08, -0.04), (0.08, 0.04), (0, 0.04)]})
    end = ungrasp.predict(scene, ORIGIN, [(-0.02, 0), (0.04, 0)])
    expected = 0.015 if enters else 0.04 + np.sqrt(0.005**2 - half**2)
    assert end == pytest.approx((expected, 0, 0), abs=5e-6)


def test_a_tip_in_a_hole_drags_the_part():
    scene = scene_of({"ring": (0.02, 0.05)})
    assert ungrasp.predict(scene, ORIGIN, [(0, 0), (0.1, 0)]) == pytest.approx(
        (0.085, 0, 0), abs=1e-5
    )


def test_theta_runs_on_unwrapped():
    path, scene = [(0.06, 0.02), (-0.02, 0.02)], scene_of(BOX)
    ends = ungrasp.predict(scene, [(0, 0, np.pi - 0.01), (0, 0, 41 * np.pi - 0.01)], path)
    assert ends[0, 2] > np.pi
    assert ends[1] - ends[0] == pytest.approx((0, 0, 40 * np.pi), abs=1e-9)


def test_a_mesh_is_pushed_at_its_cross_section():
    foot, neck = trimesh.creation.box((0.08, 0.08, 0.02)), trimesh.creation.box((0.04, 0.04, 0.06))
    solid = foot + neck.apply_translation((0, 0, 0.03))
    mesh = ungrasp.Mesh(solid.vertices, solid.faces)
    scene, path = scene_of({"mesh": mesh, "height": None}), [(-0.06, 0), (0, 0)]
    assert ungrasp.predict(scene, ORIGIN, path)[0] == pytest.approx(0.045, abs=1e-6)
    assert ungrasp.predict(scene, ORIGIN, path, height=0.05)[0] == pytest.approx(0.025, abs=1e-6)
