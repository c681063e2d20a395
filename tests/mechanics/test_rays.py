import numpy as np
import pytest
import shapely

from tests.mechanics.parts import TRIPOD, T, U, part
from ungrasp import mechanics as m
from ungrasp.world.poses import heading


def test_an_oblique_ray_is_longer_than_the_gap_to_the_edge():
    box = part(box=[0.08, 0.05], com=[0.01, 0])
    expected = [0.03, 0.03 / np.cos(0.4), 0.025, 0.05]
    assert m.distance_ahead(box, [0, 0.4, np.pi / 2, np.pi]) == pytest.approx(expected)


def test_only_the_support_counts_ahead_and_only_the_outline_behind():
    for support, ahead in (({"feet": TRIPOD}, 0.02), ({"base": {"ring": [0.02, 0.025]}}, 0.025)):
        stool = part(box=[0.12, 0.12], **support)
        assert m.distance_ahead(stool, np.pi) == pytest.approx(ahead)
        assert m.distance_behind(stool, np.pi, 0.01) == pytest.approx(0.06)


def test_a_concave_part_agrees_with_shapely_in_every_direction():
    tee, directions = part(outline=T), np.linspace(-4, 4, 60)
    centre, outline = tee.centre_of_mass[:2], shapely.Polygon(T)
    for direction, ahead, behind in zip(
        directions,
        m.distance_ahead(tee, directions),
        m.distance_behind(tee, directions, 0.01),
        strict=True,
    ):
        way = heading(direction)
        line = shapely.LineString([centre - way, centre + way])
        assert ahead == pytest.approx(
            max((shapely.get_coordinates(line & outline.convex_hull) - centre) @ way)
        )
        assert -behind == pytest.approx(
            min((shapely.get_coordinates(line & outline) - centre) @ way)
        )


def test_in_the_mouth_of_a_u_the_contact_is_ahead_of_the_centre_of_mass():
    cup = part(outline=U, com=[0, 0.04])
    assert m.distance_behind(cup, [-np.pi / 2, np.pi / 2], 0.01) == pytest.approx([-0.03, 0.04])
    assert m.distance_ahead(cup, np.pi / 2) == pytest.approx(0.06)


def test_a_ring_is_met_on_its_outside():
    assert m.distance_behind(part(ring=[0.03, 0.04]), [0, 1, 2], 0.01) == pytest.approx(
        0.04, rel=1e-5
    )


def test_a_line_through_a_corner_meets_it():
    diagonals = np.pi / 4 + np.arange(4) * np.pi / 2
    assert m.distance_behind(part(), diagonals, 0.01) == pytest.approx(0.04 * np.sqrt(2))
