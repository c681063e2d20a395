"""The compiled spline and table, against SciPy's spline."""

import math

import numpy as np
import pytest

import ungrasp
from ungrasp.throwing import HandPath, release


def wavy(times):
    return np.column_stack([np.sin(9 * times), 1 + np.cos(7 * times), 2 * np.sin(5 * times + 1)])


@pytest.mark.parametrize("uneven", [0.0, 0.4])
@pytest.mark.parametrize("count", [2, 3, 4, 5, 6, 7, 8, 9, 12, 200])
def test_the_pieces_and_the_table_follow_scipys_spline(count, uneven):
    times = (np.arange(count) + np.random.default_rng(0).uniform(-uneven, uneven, count)) / 100
    hand = HandPath(times + 3, np.asfortranarray(wavy(times)))
    pieces, table, rate, _ = hand.tables
    for n in range(6):
        theirs = hand.spline(hand.elapsed[:-1], n) / math.factorial(n)
        assert pieces[:, n] == pytest.approx(theirs, abs=1e-13 * 300**n)
    shares = np.linspace(0, 1, 21)
    nodes = (np.arange(len(table))[:, None] + shares) / rate
    ours = np.vander(shares, 4, increasing=True) @ table
    theirs = hand.channels(nodes.ravel()).reshape(-1, 21, 4)
    assert ours[..., :4] == pytest.approx(theirs, abs=1e-3)
    swept = np.cumsum(np.trapezoid(theirs[..., :2], nodes[..., None], axis=1), axis=0)
    assert ours[:, -1, 4:] == pytest.approx(swept, abs=1e-5)


def test_a_stray_short_gap_does_not_swell_the_table():
    times = np.sort(np.append(np.linspace(0, 1, 101), 0.5 + 1e-8))
    assert 1000 <= len(HandPath(times, wavy(times)).tables[1]) <= 4000


def test_a_still_hand_far_away_feels_only_gravity(body, grip, still):
    far = HandPath(np.linspace(0, 0.05, 5001), np.tile((90.0, 70.0, 0.0), (5001, 1)))
    assert release(body, grip, far).state[2:] == pytest.approx(release(body, grip, still).state[2:])


@pytest.mark.parametrize("times", [[0, np.inf, np.inf, 1], [0, np.nan, 1, 2], [-np.inf, 0, 1, 2]])
def test_times_must_be_finite(times):
    with pytest.raises(ungrasp.InvalidInput, match="finite"):
        HandPath(times, np.zeros((4, 3)))


@pytest.mark.parametrize("derivative", [-1, 1.5, "1"])
def test_a_bad_derivative(still, derivative):
    with pytest.raises(ungrasp.InvalidInput, match="derivative"):
        still.at(0, derivative)
