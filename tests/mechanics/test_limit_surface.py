import numpy as np
import pytest
from scipy.integrate import cubature
from scipy.special import ellipe, ellipk

from tests.mechanics.parts import TRIPOD, T, U, part
from ungrasp import mechanics as m
from ungrasp.world.poses import cross, heading

DISC = m.support_of(part(disc=0.05))
TWISTS = np.random.default_rng(2).normal(size=(40, 3)) * (1, 1, 30)
SUPPORTS = {
    "T": m.support_of(part(outline=T)),
    "U, leaning": m.support_of(part(outline=U, com=[0.03, 0.08])),
    "three feet": m.Feet(TRIPOD, [5, 3, 2]),
    "seven feet": m.Feet(0.04 * heading(np.arange(7.0)), np.arange(1, 8)),
}


def test_a_uniform_disc_resists_with_two_thirds_of_mu_m_g_r():
    force = m.push_force(1, 0.25)
    spin, slide = m.exact_wrench(DISC, [[0, 0, 1], [3, 4, 0]], force)
    assert spin == pytest.approx([0, 0, 2 / 3 * 0.25 * 9.81 * 0.05], rel=1e-5, abs=1e-12)
    assert slide == pytest.approx([0.6 * force, 0.8 * force, 0], abs=1e-12)


@pytest.mark.parametrize("ratio", [0.1, 0.5, 0.9])
def test_a_disc_that_slides_and_spins_follows_the_elliptic_integrals(ratio):
    """Farkas, Bartels, Unger and Wolf's closed form, for v / (R ω) under 1."""
    e, k = ellipe(ratio**2), ellipk(ratio**2)
    force = 4 / 3 * ((ratio**2 + 1) * e + (ratio**2 - 1) * k) / (ratio * np.pi)
    moment = 4 / 9 * ((4 - 2 * ratio**2) * e + (ratio**2 - 1) * k) / np.pi
    wrench = m.exact_wrench(DISC, [ratio * 0.05, 0, 1], 1.0)
    assert wrench == pytest.approx([force, 0, moment * 0.05], rel=2e-5, abs=1e-12)


@pytest.mark.parametrize("pivot", [(0.01, -0.004), (0.035, 0.025), (0.2, 0.1), (1.5, 0), (3, 1)])
def test_a_tilted_pressure_agrees_with_adaptive_integration(pivot):
    offset = 0.005  # Within the middle third, so the pressure is linear all over.
    support = m.support_of(part(box=[0.08, 0.05], com=[offset, 0]))

    def friction(points):
        pressure = (1 + 12 * offset * points[:, 0] / 0.08**2) / (0.08 * 0.05)
        arms = points - (offset, 0)
        slip = (arms - pivot)[:, ::-1] * (-1, 1)
        slip /= np.linalg.norm(slip, axis=1, keepdims=True)
        return pressure[:, None] * np.column_stack([slip, cross(arms, slip)])

    expected = cubature(friction, [-0.04, -0.025], [0.04, 0.025], rtol=0, atol=1e-9).estimate
    assert m.exact_wrench(support, [pivot[1], -pivot[0], 1], 1.0) == pytest.approx(
        expected, abs=1e-8
    )


@pytest.mark.parametrize("name", SUPPORTS)
def test_each_wrench_dissipates_the_most_for_its_own_twist(name):
    wrenches = m.exact_wrench(SUPPORTS[name], TWISTS, 3.0)
    power = TWISTS @ wrenches.T
    assert np.all(power.diagonal() >= power.max(axis=1) - 1e-12)
    assert m.exact_wrench(SUPPORTS[name], -5 * TWISTS, 3.0) == pytest.approx(-wrenches)


@pytest.mark.parametrize("name", SUPPORTS)
def test_the_twist_of_a_wrench_undoes_the_wrench_of_a_twist(name):
    support = SUPPORTS[name]
    twists = np.vstack([TWISTS, np.eye(3), [1, 1, 1e-3]])
    scale = (1, 1, support.length)
    twists /= np.linalg.norm(twists * scale, axis=1, keepdims=True)
    on = m.exact_wrench(support, twists, 3.0)
    sliding, stuck = m.exact_twist(support, [on, 0.999999 * on], 3.0)
    assert sliding * scale == pytest.approx(twists * scale, abs=1e-6)
    assert not stuck.any()
    assert m.exact_load(support, on / 4, 3.0) == pytest.approx(0.25, rel=1e-9)


def test_no_wrench_is_no_load_and_no_motion():
    assert m.exact_load(SUPPORTS["T"], [0, 0, 0], 1.0) == 0
    assert not m.exact_twist(SUPPORTS["T"], [0, 0, 0], 1.0).any()


@pytest.mark.parametrize("foot", range(3))
def test_a_whole_facet_of_wrenches_pivots_about_one_foot(foot):
    feet = SUPPORTS["three feet"]
    arms = feet.points - feet.centre
    slip = (arms - arms[foot])[:, ::-1] * (-1, 1)
    others = np.arange(3) != foot
    forces = np.zeros((4, 3, 2))
    forces[:, others] = slip[others] / np.linalg.norm(slip[others], axis=1, keepdims=True)
    forces[:, foot] = [[0, 0], [0.5, 0.2], [-0.6, -0.79], [0.3, -0.9]]  # within its limit
    forces *= feet.loads[:, None]
    wrenches = np.column_stack([forces.sum(axis=1), cross(arms, forces).sum(axis=1)])
    pivots = m.centre_of_rotation(m.exact_twist(feet, wrenches, 1.0))
    assert pivots == pytest.approx(np.tile(arms[foot], (4, 1)), abs=1e-8)


def test_the_ellipsoid_is_within_a_tenth_of_a_discs_surface():
    angles = np.linspace(0, np.pi / 2, 30)
    twists = np.column_stack([np.cos(angles), 0 * angles, np.sin(angles) / DISC.length])
    loads = m.ellipsoid_load(m.exact_wrench(DISC, twists, 1.0), 1.0, DISC.length)
    assert loads[[0, -1]] == pytest.approx(1, rel=1e-5)
    assert np.all((loads > 0.9) & (loads < 1 + 1e-9))
