import numpy as np
import pytest
import shapely
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.optimize import nnls

import ungrasp
from tests.mechanics.parts import TRIPOD, T, U, part
from ungrasp import mechanics as m
from ungrasp.world.poses import rotate
from ungrasp.world.shape import Shape

SQUARE = [[-1, -1], [1, -1], [1, 1], [-1, 1]]


def test_a_disc_a_square_and_a_ring():
    assert m.friction_length(part(disc=0.05, at=[0.3, 0.1])) == 2 * 0.05 / 3
    assert m.friction_length(part(box=[1, 1])) == pytest.approx(
        (np.sqrt(2) + np.arcsinh(1)) / 6, rel=1e-13
    )
    ring = 2 * (0.05**3 - 0.04**3) / (3 * (0.05**2 - 0.04**2))
    assert m.friction_length(part(ring=[0.04, 0.05])) == pytest.approx(ring, rel=1e-5)


@pytest.mark.parametrize("box", [[0.08, 0.05], [2.0, 0.001]])
def test_a_rectangle_matches_its_closed_form(box):
    assert m.friction_length(part(box=box)) == pytest.approx(m.box_length(*box), rel=1e-11)


def test_a_given_length_wins_then_feet_then_the_base():
    base = {"disc": 0.03}
    assert m.friction_length(part(base=base)) == pytest.approx(0.02)
    assert m.friction_length(part(base=base, feet=np.multiply(SQUARE, 0.01))) == pytest.approx(
        0.01 * 2**0.5
    )
    assert m.friction_length(part(base=base, feet=TRIPOD, friction_length=0.07)) == 0.07


@given(st.floats(-7, 7), st.sampled_from([1, -1]), st.sampled_from([(0.0, 0.04), (0.035, 0.07)]))
def test_turning_mirroring_and_shifting_change_nothing(angle, mirror, com):
    def moved(points):
        return rotate(np.multiply(points, (mirror, 1)), angle) + np.array([0.5, -0.2])

    length = m.friction_length(part(outline=moved(T), com=moved(com)))
    assert length == pytest.approx(m.friction_length(part(outline=T, com=com)), rel=1e-12)


@pytest.mark.parametrize("offset", [0.1, 1 / 3, 0.5, 0.9, 0.9999])
def test_an_offset_load_on_a_square_follows_the_middle_third_rule(offset):
    """The pressure is a trapezoid until the load leaves the middle third, and then a wedge."""
    start = max(-1, 3 * offset - 2)
    x, y = np.meshgrid(*[(np.arange(1000) + 0.5) / 1000] * 2)
    x = start + x * (1 - start)
    pressure = 1 + 3 * offset * x if offset <= 1 / 3 else x - start
    expected = np.average(np.hypot(x - offset, y), weights=pressure)
    patch = m.Patch(Shape(shapely.Polygon(SQUARE)), [offset, 0])
    assert patch.length == pytest.approx(expected, rel=5e-6)


@pytest.mark.parametrize("centre", [(0, 0.035), (0.03, 0.09), (-0.048, 0.004)])
def test_a_base_in_pieces_agrees_with_a_dense_grid_of_feet(centre):
    geometry = shapely.Polygon(U) - shapely.box(-0.01, -1, 0.01, 1)
    axis = (np.arange(400) + 0.5) * 0.00025
    grid = np.stack(np.meshgrid(axis - 0.05, axis), axis=-1).reshape(-1, 2)
    feet = m.Feet.under(grid[shapely.contains_xy(geometry, *grid.T)], centre)
    assert m.Patch(Shape(geometry), centre).length == pytest.approx(feet.length, rel=3e-3)


def test_three_feet_carry_the_barycentric_coordinates():
    loads = np.array([0.6, 0.3, 0.1])
    assert m.Feet.under(TRIPOD, loads @ TRIPOD).loads == pytest.approx(loads)


@given(
    st.lists(
        st.tuples(st.integers(-6, 6), st.integers(-6, 6), st.sampled_from([1e-4, 0.1, 1, 30])),
        min_size=3,
        max_size=9,
    )
)
def test_more_feet_store_the_least_energy_without_pulling(rows):
    points, weights = np.array(rows)[:, :2], np.array(rows)[:, 2]
    assume(np.linalg.matrix_rank(points - points[0]) == 2)
    centre = weights @ points / weights.sum()
    feet = m.Feet.under(points, centre)
    assert feet.centre == pytest.approx(centre, abs=1e-9)
    balance = 1e6 * np.vstack([np.ones(len(points)), (points - centre).T])
    matrix = np.vstack([balance, np.eye(len(points))])
    assert feet.loads == pytest.approx(nnls(matrix, 1e6 * np.eye(len(matrix))[0])[0], abs=1e-6)


def test_with_even_friction_the_centre_of_friction_is_under_the_mass_whatever_the_feet():
    for feet in (TRIPOD, np.multiply(SQUARE, 0.03)):
        support = m.support_of(part(feet=feet, com=[0.01, -0.004]))
        assert m.centre_of_friction(support.points, support.loads) == pytest.approx([0.01, -0.004])


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: m.Feet.under(TRIPOD, [1, 0]), "inside the support's convex hull"),
        (lambda: m.Feet.under([[0, 0], [1, 1], [2, 2]], [1, 1]), "inside the support's"),
        (lambda: m.Feet(TRIPOD, [1, 0, 0]), "two or more points"),
        (lambda: m.Feet(TRIPOD, [1, -1, 1]), r"loads\[1\] = -1"),
        (lambda: m.Feet([TRIPOD]), r"must be \(N, 2\)"),
        (lambda: m.Patch(part().shape, [0.04, 0]), "inside the support's"),
    ],
)
def test_impossible_supports_are_refused(build, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        build()
