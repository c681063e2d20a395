import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from ungrasp import Region
from ungrasp.world.poses import cross, heading

TEE = [[-6, 0], [-1.5, 0], [-1.5, -9], [1.5, -9], [1.5, 0], [6, 0], [6, 3], [-6, 3]]
stars = st.lists(st.floats(0.02, 0.2), min_size=3, max_size=12).map(
    lambda radii: heading(np.arange(len(radii)) * 2 * np.pi / len(radii)) * np.c_[radii]
)


@given(st.just(np.array(TEE) / 100) | stars, st.sampled_from([0, 1, 1000]), st.data())
def test_every_spelling_of_an_outline_gives_the_identical_shape(outline, offset, data):
    outline = outline + offset
    points = []
    for start, end in zip(outline, np.roll(outline, -1, axis=0), strict=True):
        shares = data.draw(st.lists(st.sampled_from([0, 0.1, 1 / 3, 0.5]), max_size=3))
        points += [start + share * (end - start) for share in sorted([0, *shares])]
    points = np.roll(points, data.draw(st.integers(0, 40)), axis=0)
    points = points[:: data.draw(st.sampled_from([1, -1]))]
    if data.draw(st.booleans(), label="closed"):
        points = np.vstack([points, points[0]])
    assert len({Region(outline=points).shape, Region(outline=outline).shape}) == 1


def test_a_closing_point_that_is_off_by_rounding():
    points = 0.05 * heading(np.linspace(0, 2 * np.pi, 7))
    assert Region(outline=points).shape == Region(outline=points[::-1]).shape
    assert len(Region(outline=points).shape.rings[0]) == 6


def test_a_box_is_its_outline():
    corners = [[0.08, 0.05], [0.08, -0.0], [-0.0, 0], [0, 0.05]]
    assert (
        len({Region(box=[0.08, 0.05], at=[0.04, 0.025]).shape, Region(outline=corners).shape}) == 1
    )


def test_a_disc_and_a_ring():
    disc, ring = Region(disc=0.04, at=[0.1, 0]).shape, Region(ring=[0.03, 0.04]).shape
    assert disc.circle == (0.1, 0, 0.04)
    assert disc.centroid.tolist() == [0.1, 0]
    assert disc.equal_area_radius == pytest.approx(0.04, rel=1e-5)
    assert ring.area == pytest.approx(np.pi * (0.04**2 - 0.03**2), rel=2e-5)


def test_holes_stay_open_with_the_material_on_the_left():
    triangle = [[-0.03, 0], [-0.01, 0], [-0.03, 0.01]]
    shape = Region(box=[0.1, 0.1], holes=[triangle, {"box": [0.02, 0.02], "at": [0.02, 0]}]).shape
    areas = [cross(ring, np.roll(ring, -1, axis=0)).sum() / 2 for ring in shape.rings]
    assert_allclose(sorted(areas), [-4e-4, -1e-4, 1e-2])
    assert shape.area == pytest.approx(95e-4)


def test_a_plate_takes_many_round_holes():
    holes = [{"disc": 0.002, "at": [x / 100, y / 100]} for x in range(-5, 5) for y in range(-5, 5)]
    cut = 0.2**2 - Region(box=[0.2, 0.2], holes=holes).shape.area
    assert cut == pytest.approx(100 * np.pi * 0.002**2, rel=1e-3)
