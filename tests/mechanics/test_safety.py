import numpy as np
import pytest

import ungrasp
from tests.mechanics.parts import TRIPOD, T, U, scene
from ungrasp import mechanics as m
from ungrasp.world.poses import heading

AROUND = np.linspace(-np.pi, np.pi, 721)
SHAPES = [{}, {"outline": T}, {"outline": U}, {"feet": TRIPOD}, {"disc": 0.03, "com": [0.01, 0]}]


def test_head_on_it_is_the_gap_less_the_spread_over_the_friction_and_the_factor():
    cell = scene(com_uncertainty=0.01)
    assert m.safe_height(cell, cell.object(), 0) == pytest.approx(0.03 / 0.4 / 1.5)


def test_the_force_may_lean_as_far_as_the_friction_cone():
    cell, cone = scene(com=[0, 0], pusher={"friction": [0.1, 0.3]}), np.arctan(0.3)
    heights = m.safe_height(cell, cell.object(), [cone - 0.01, cone + 0.2])
    assert heights * 0.4 * 1.5 == pytest.approx([0.04, 0.04 / np.cos(0.2)])


@pytest.mark.parametrize("pitch", [-0.5, 0.0, 0.3])
@pytest.mark.parametrize("keys", [{"box": [0.08, 0.05]}, {"outline": T}, {"feet": TRIPOD}])
def test_it_is_the_worst_of_a_search_over_centres_and_forces(keys, pitch):
    cell = scene(com_uncertainty=0.006, **keys)
    part, directions = cell.object(), np.array([0.3, 1.9, 4.4])
    behind = m.distance_behind(part, directions, 0.01)
    leans = np.linspace(-1, 1, 41) * np.arctan(0.3)
    share, found = 0.4 * np.tan(pitch), []
    for direction, back in zip(directions, behind, strict=True):
        contact = part.centre_of_mass[:2] - back * heading(direction)
        centres = part.centre_of_mass[:2] + 0.006 * heading(np.radians(np.arange(0, 360, 10)))
        loads = (1 - share) * centres + share * contact
        reach = [m.distance_ahead(part.replace(com=at), direction + leans).min() for at in loads]
        found.append(min(reach) / 0.4 / 1.5)
    safe = m.safe_height(cell, part, directions, pitch=pitch, behind=behind)
    assert np.all(safe <= np.array(found) + 1e-12)
    assert safe == pytest.approx(found, rel=0.005)  # The search's centres are 10° apart.


@pytest.mark.parametrize("keys", SHAPES)
def test_the_least_height_is_the_minimum_over_directions(keys):
    cell = scene(**keys)
    least = m.safe_height(cell, cell.object(), AROUND).min()
    assert m.least_safe_height(cell, cell.object()) == pytest.approx(least, rel=1e-12)


@pytest.mark.parametrize("keys", SHAPES)
@pytest.mark.parametrize("pitch", [-1.3, -0.4, 0, 0.4, 1.1, 1.3])
def test_it_never_passes_the_critical_height_over_the_factor(keys, pitch):
    rows = ungrasp.check(scene(**keys), pitch=pitch).directions
    assert np.all((rows.safe_height >= 0) & (rows.safe_height <= rows.slides_below / 1.5 + 1e-12))


def test_no_height_is_safe_towards_an_edge_that_the_centre_may_be_on():
    cell = scene(com=[0.035, 0], com_uncertainty=0.01)
    part = cell.object()
    assert m.safe_height(cell, part, [0, np.pi / 2]).tolist() == [0, 0]
    assert m.safe_height(cell, part, np.pi) == pytest.approx(0.065 / 0.6)
    assert m.least_safe_height(cell, part) == m.safe_speed(cell, part, 0.007) == 0
    assert m.safe_speed(cell, part, 0.007, np.pi) > 0


def test_directions_keep_their_shape():
    cell = scene()
    for shape in [(), (0,), (3, 1, 2), (9000,)]:
        assert m.safe_height(cell, cell.object(), np.zeros(shape)).shape == shape


@pytest.mark.parametrize(
    "keys", [{"outline": T}, {"outline": U}, {"outline": [[0, 0], [0.1, 0], [0.05, 0.06]]}]
)
def test_low_parts_go_at_the_pushers_full_speed(keys):
    cell = scene(height=0.03, **keys)
    assert m.safe_speed(cell, cell.object(), 0.007) == 0.05


def test_a_slippery_table_limits_the_speed_by_the_coast():
    cell = scene([0.05, 0.1], height=0.03)
    assert m.coast_distance(m.safe_speed(cell, cell.object(), 0.007), 0.05) == pytest.approx(0.001)


def test_a_tall_part_goes_slower_and_slower_still_when_pushed_high():
    cell = scene(box=[0.045, 0.045])
    speeds = [m.safe_speed(cell, cell.object(), height) for height in (0.007, 0.025, 0.05)]
    assert 0.05 > speeds[0] > 0.03 > speeds[1] > speeds[2] == 0


def test_both_sides_of_the_decline():
    safe = 0.04 / 0.4 / 1.5
    low, high = (scene(com=[0, 0], pusher={"min_height": safe + by}) for by in (-1e-6, 1e-6))
    assert m.push_height(low, low.object()) == safe - 1e-6
    with pytest.raises(ungrasp.Declined, match=r"only up to 66\.6 mm.*no lower than 66\.7 mm"):
        m.push_height(high, high.object())
    assert m.push_height(high, high.object(), [np.pi / 4]) == safe + 1e-6


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"mass": 13}, r"may need 51\.0 N.*max_force is 50 N.*only 12\.7 kg"),
        ({"height": 0.004}, "is 4 mm high.*no lower than 7 mm"),
        ({"com_uncertainty": 0.05}, "No height is safe"),
    ],
)
def test_other_reasons_to_decline(keys, words):
    cell = scene(**keys)
    with pytest.raises(ungrasp.Declined, match=words):
        m.push_height(cell, cell.object())
