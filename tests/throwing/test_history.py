import numpy as np
import pytest

from benchmarks.throwing.reference import Swing
from ungrasp.throwing import Phase, release


@pytest.mark.parametrize(("pads", "pivot", "slide"), [(1, 15.94, 49.68), (2, 32.97, 49.84)])
def test_the_phases_of_a_drop(body, grip, still, pads, pivot, slide):
    phases = release(body, grip.replace(pads=pads), still, "sliding-pivot").phases()
    assert phases.kinds.tolist() == list(Phase)
    assert phases.times * 1000 == pytest.approx([0, pivot, slide, 50], abs=0.006)


def test_a_centred_body_goes_straight_to_sliding(body, grip, still):
    phases = release(body.replace(com=[(0, 0), (0.1, 0)]), grip, still, "sliding-pivot").phases()
    assert phases.named(0) == [
        ("stick", 0),
        ("slide", pytest.approx(0.05 * (1 - 0.2 * 9.81 / 128))),
        ("flight", 0.05),
    ]
    assert np.isnan(phases.first(Phase.PIVOT)).tolist() == [True, False]


def test_it_sticks_again(body, grip, still):
    # The torque's shortfall is a triangle, so the pivot stops when an equal area has been won back.
    squeeze = grip.replace(times=[0, 0.005, 0.01, 0.02], forces=[54.5, 13.625, 54.5, 54.5])
    names, times = zip(
        *release(body, squeeze, still, "sliding-pivot").phases().named(), strict=True
    )
    assert names == ("stick", "pivot", "stick")
    assert times[1:] == pytest.approx([0.01 / 3, 0.02 / 3 + 0.005 / 3 * np.sqrt(2)], abs=2e-6)


@pytest.mark.parametrize("model", ["limit-surface", "sliding-pivot", "smoothed", "lugre"])
def test_the_wrench_accounts_for_the_motion(body, grip, model):
    hand = Swing(spin_rate=20.0).path(np.linspace(0, 0.05, 20))
    done = release(body, grip, hand, model)
    run = done.trajectory(4001)
    assert np.array_equal(run.states[-1], done.state)
    d, (fx, fz, moment) = (run.states[:, :3] - hand.at(run.times)).T, run.wrench.T
    rates = fx / 0.2, fz / 0.2 - 9.81, (moment - d[0] * fz + d[1] * fx) / 5e-4
    assert np.trapezoid(rates, run.times) == pytest.approx(
        (run.states[-1] - run.states[0])[3:], abs=0.01
    )
    past = (
        run.states[:, 3:]
        + run.states[:, 5:] * np.column_stack([d[1], -d[0], 0 * fx])
        - hand.at(run.times, 1)
    )
    assert run.slip == pytest.approx(past, abs=1e-6)
    if model == "limit-surface":
        used = np.sqrt(fx**2 + fz**2 + (moment / 0.0045) ** 2)[:-1] / (
            128 * (1 - run.times[:-1] / 0.05)
        )
        stuck = run.phases[:-1] == Phase.STICK
        assert used[stuck].max() < 1.001
        assert used[~stuck] == pytest.approx(1, abs=0.01)
        assert not run.slip[:-1][stuck].any()


def test_only_explicit_steps_chatter(body, grip, still):
    def reversals(model):
        return np.sum(
            np.diff(np.sign(release(body, grip, still, model).trajectory(500).wrench[:-1, 1])) != 0
        )

    assert reversals("explicit") > 100
    assert reversals("limit-surface") == 0
