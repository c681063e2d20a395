import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ungrasp import mechanics as m
from ungrasp.world.poses import cross, heading, rotate

UP, C = (0, 1), 0.03
arms = st.tuples(st.floats(-0.1, 0.1), st.floats(-0.1, 0.1))


def contact_velocity(contact, twist):
    return twist[..., :2] + twist[..., 2:] * rotate(contact, np.pi / 2)


def test_steel_on_steel_gives_a_28_degree_window():
    assert np.degrees(m.cone_half_angle(0.25)) == pytest.approx(14.0, abs=0.05)
    right, left = m.friction_cone([0, 5], 0.25)
    assert np.degrees(np.arcsin(cross(right, left))) == pytest.approx(28, abs=0.1)
    assert right + left == pytest.approx([0, 2 / np.hypot(1, 0.25)])


def test_pushing_on_the_left_turns_it_clockwise_and_through_the_centre_not_at_all():
    twists = m.force_twist([[-0.02, 0], [0, -0.04], [0.02, 0]], [0, 3], C)
    assert twists[:, 2] * C**2 == pytest.approx([-0.02 * 3, 0, 0.02 * 3])


def test_the_motion_cone_is_wider_than_the_friction_cone():
    """From straight behind, a sideways force also spins the part: tan = μ (1 + r²/c²)."""
    right, left = m.motion_cone([0, -0.04], UP, 0.25, C)
    assert right[0] / right[1] == pytest.approx(0.25 * (1 + 0.04**2 / C**2))
    assert left == pytest.approx(right * (-1, 1))
    assert m.sticks([0, -0.04], UP, heading(np.radians(90 - 30)), 0.25, C)


def test_more_friction_widens_it():
    edges = m.motion_cone([0.01, -0.04], UP, [0, 0.25, 0.8], C)
    none, steel, rubber = np.sum(edges[:, 0] * edges[:, 1], axis=-1)
    assert none == pytest.approx(1)
    assert none > steel > rubber


@pytest.mark.parametrize("side", [0, 1])
def test_both_sides_of_the_motion_cones_edge(side):
    contact, outward = np.array([0.012, -0.03]), 2 * side - 1
    edge = m.motion_cone(contact, UP, 0.3, C)[side]
    inside, outside, far = rotate(edge, outward * np.array([-1e-6, 1e-6, 0.3]))
    assert m.sticks(contact, UP, [inside, outside], 0.3, C).tolist() == [True, False]

    stuck, slipping = m.push_twist(contact, UP, [inside, far], 0.3, C)
    assert contact_velocity(contact, stuck) == pytest.approx(inside)
    assert stuck[:2] != pytest.approx(inside, abs=0.01)
    assert contact_velocity(contact, slipping) == pytest.approx(edge * far[1] / edge[1])


def test_a_pusher_that_retreats_or_skims_moves_nothing():
    velocities = [[0.3, -1], [1, 0], [0, 0]]
    assert not m.push_twist([0.02, -0.03], UP, velocities, 0.3, C).any()
    assert not m.sticks([0.02, -0.03], UP, velocities, 0.3, C).any()
    assert not m.mason_vote([0.02, -0.03], UP, velocities, 0.3).votes.any()


@given(arms, st.floats(-1.5, 1.5), st.floats(0, 2), st.floats(-4, 4))
def test_turning_the_frame_turns_the_twist(contact, lean, friction, turn):
    vectors = np.array([contact, UP, rotate(UP, lean)])
    twist = m.push_twist(*vectors, friction, C)
    turned = m.push_twist(*rotate(vectors, turn), friction, C)
    assert turned == pytest.approx([*rotate(twist[:2], turn), twist[2]], abs=1e-8)


def test_unanimous_split_and_no_turn():
    vote = m.mason_vote([[-0.03, -0.04], [0.005, -0.04], [0, -0.04]], UP, UP, 0.25)
    assert vote.votes.tolist() == [[-1, -1, -1], [1, 1, -1], [1, 0, -1]]
    assert vote.sense.tolist() == [-1, 1, 0]
    assert vote.unanimous.tolist() == [True, False, False]


def test_the_cone_can_outvote_the_line_of_pushing():
    vote = m.mason_vote([0.03, -0.04], UP, [-2, 1], 0.25)
    assert (vote.votes.tolist(), vote.sense, vote.unanimous) == ([1, -1, 1], 1, False)


def test_the_vote_gives_the_sense_of_turning_for_any_ellipsoid():
    rng = np.random.default_rng(0)
    contact, friction = rng.uniform(-0.1, 0.1, (5000, 2)), rng.uniform(0, 1.5, 5000)
    angle = rng.uniform(-4, 4, 5000)
    push = (contact, heading(angle), heading(angle + rng.uniform(-1.5, 1.5, 5000)), friction)
    omega = m.push_twist(*push, [[0.005], [0.03], [0.3]])[..., 2]
    assert np.all(np.sign(omega) == m.mason_vote(*push).sense)
