import pickle

import numpy as np
import pytest
import shapely
import trimesh
from numpy.testing import assert_allclose

from ungrasp import InvalidInput, Mesh, Object
from ungrasp.world import limits


def block(low, high):
    return trimesh.creation.box(bounds=np.array([low, high]) / 1000)


def turned(profile, sections=96):
    return trimesh.creation.revolve(np.array(profile) / 1000, sections=sections)


def flipped(body, which=slice(None)):
    faces = body.faces.copy()
    faces[which] = faces[which, ::-1]
    return trimesh.Trimesh(body.vertices, faces, process=False)


def part(*bodies, **keys):
    """An object of loose triangles, as an STL file holds them."""
    corners = np.concatenate([body.triangles for body in bodies]).reshape(-1, 3)
    mesh = Mesh(corners, np.arange(len(corners)).reshape(-1, 3))
    return Object(name="part", mesh=mesh, mass=0.4, **keys)


def differ(shape, geometry):
    """The area, in mm², that only one of them covers. `geometry` is in millimetres."""
    return shapely.transform(shape.geometry, lambda p: p * 1000).symmetric_difference(geometry).area


CUBE = block((-20, -20, 0), (20, 20, 40))
BAR = block((-60, 0, 0), (60, 30, 30))
TEE = shapely.box(-60, 0, 60, 30) | shapely.box(-15, -90, 15, 0)
BOTTLE = [(0, 8), (24, 8), (24, 0), (30, 0), (30, 150), (12, 190), (12, 220), (0, 220)]


def test_a_cube_is_the_same_as_a_box():
    cube, box = part(CUBE), Object(name="part", box=[0.04, 0.04], height=0.04, mass=0.4)
    for shape in (cube.shape, cube.base_shape, *map(cube.section, (0, 0.007, 0.04))):
        assert_allclose(shape.rings, box.shape.rings, atol=1e-12)
    assert_allclose(cube.centre_of_mass, box.centre_of_mass, atol=1e-12)
    assert cube.top == pytest.approx(0.04)


def test_it_stands_on_its_lowest_point_and_keeps_its_origin():
    cube = part(block((500, 200, -70), (540, 240, -30)))
    assert_allclose(cube.centre_of_mass, [0.52, 0.22, 0.02])


@pytest.mark.parametrize("reach", [0, 20, 30], ids=["touching", "overlapping", "flush"])
@pytest.mark.parametrize("flips", [(), (0,), (1,), (0, 1)])
def test_a_tee_of_two_bodies_keeps_its_notches_and_counts_their_overlap_once(reach, flips):
    bodies = [BAR, block((-15, -90, 0), (15, reach, 30))]
    tee = part(*[flipped(body) if i in flips else body for i, body in enumerate(bodies)])
    for shape in (tee.shape, tee.base_shape, tee.section(0.01)):
        assert differ(shape, TEE) < 1e-6
        assert len(shape.rings[0]) == 8
    assert_allclose(tee.centre_of_mass * 1000, [0, TEE.centroid.y, 15], atol=1e-6)


@pytest.mark.parametrize("angle", np.linspace(0.1, 3, 8))
def test_rounding_leaves_no_crack_between_bodies_that_touch(angle):
    tee = trimesh.util.concatenate(BAR, block((-15, -90, 0), (15, 0, 30)))
    tee.apply_transform(trimesh.transformations.rotation_matrix(angle, [0, 0, 1]))
    tee.vertices = tee.vertices.astype(np.float32)
    for shape in (part(tee).shape, part(tee).section(0.011)):
        assert [len(ring) for ring in shape.rings] == [8]


def test_bodies_that_share_a_face():
    cells = [(0, 0), (20, 0), (0, 20)]
    ell = part(*[block((x, y, 0), (x + 20, y + 20, 10)) for x, y in cells])
    assert ell.section(0.005).area == pytest.approx(3 * 0.02**2)
    assert_allclose(ell.centre_of_mass * 1000, [50 / 3, 50 / 3, 5])


@pytest.mark.parametrize("which", [slice(None), slice(0, 1), slice(0, None, 2), slice(2, None)])
def test_flipped_normals_change_nothing(which):
    body = turned(BOTTLE)
    good, bad = part(body), part(flipped(body, which))
    assert_allclose(bad.centre_of_mass, body.center_mass, atol=1e-12)
    assert bad.section(0.05) == good.section(0.05)


def test_a_bottle_stands_on_its_ring_and_narrows_at_its_neck():
    bottle = part(turned(BOTTLE))
    polygon = 48 * np.sin(np.pi / 48)  # a 96-gon's area over its radius squared
    assert bottle.base_shape.area == pytest.approx(polygon * (0.03**2 - 0.024**2), rel=1e-5)
    assert len(bottle.base_shape.rings) == 2
    for height, radius in [(0.05, 0.03), (0.17, 0.021), (0.2, 0.012)]:
        assert bottle.section(height).area == pytest.approx(polygon * radius**2, rel=1e-4)
    assert bottle.shape.area == pytest.approx(polygon * 0.03**2, rel=1e-5)


def test_a_table_stands_on_its_legs():
    legs = [block((x, y, 0), (x + 10, y + 10, 55)) for x in (-50, 40) for y in (-30, 20)]
    table = part(block((-50, -30, 50), (50, 30, 60)), *legs)
    assert len(table.base_shape.rings) == len(table.section(0.02).rings) == 4
    assert differ(table.section(0.057), shapely.box(-50, -30, 50, 30)) < 1e-6
    assert_allclose(np.abs(table.support_hull), [[0.05, 0.03]] * 4)
    assert table.centre_of_mass[2] * 1000 == pytest.approx((60_000 * 55 + 20_000 * 25) / 80_000)


def test_a_ring_keeps_its_hole():
    ring = part(trimesh.creation.annulus(0.02, 0.04, 0.01))
    assert len(ring.shape.rings) == len(ring.section(0.005).rings) == 2


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_cavity_is_empty(inside_out):
    bodies = [CUBE, flipped(block((0, -10, 10), (10, 10, 30)))]
    hollow = part(*(map(flipped, bodies) if inside_out else bodies))
    assert len(hollow.section(0.02).rings) == 2
    assert hollow.centre_of_mass[0] * 1000 == pytest.approx(-4000 * 5 / 60_000)


def test_curved_bodies_that_overlap():
    ball = trimesh.creation.icosphere(2, 0.01).apply_translation([0, 0, 0.04])
    half = ball.volume / 2  # The upper half sticks out, with its centroid 3/8 of the radius up.
    expected = (CUBE.volume * 0.02 + half * 0.04375) / (CUBE.volume + half)
    assert part(CUBE, ball).centre_of_mass[2] == pytest.approx(expected, abs=1e-5)


def without(body, normal):
    return trimesh.Trimesh(body.vertices, body.faces[body.face_normals @ normal < 0.9])


def test_an_open_mesh_needs_its_centre_of_mass_and_keeps_its_notches():
    bodies = [without(body, (0, 0, -1)) for body in (BAR, block((-15, -90, 0), (15, 20, 30)))]
    with pytest.raises(InvalidInput, match=r"not a closed surface.*give `com`"):
        part(*bodies)
    tee = part(*bodies, com=[0, -0.01])
    assert differ(tee.shape, TEE) < 1e-6
    assert differ(tee.base_shape, TEE) < 1e-6


def test_a_gap_in_the_side_is_refused():
    with pytest.raises(InvalidInput, match=r"mesh = 'mesh': at a height of 0\.0001 m.*gap"):
        part(without(CUBE, (1, 0, 0)), com=[0, 0])


def test_there_is_no_section_above_the_top():
    with pytest.raises(InvalidInput, match=r"at a height of 0\.05 m, of its 0\.04 m"):
        part(CUBE).section(0.05)


@pytest.mark.parametrize("scale", [(1, 1, 0), (0, 1, 1), (0, 0, 1)])
def test_a_flat_mesh_is_refused(scale):
    with pytest.raises(InvalidInput, match="encloses no"):
        part(trimesh.Trimesh(CUBE.vertices * scale, CUBE.faces, process=False), com=[0, 0])


def test_a_tangle_of_triangles_is_refused():
    corners = np.random.default_rng(0).uniform(0, 0.1, (15_000, 3))
    corners[:, 2] = np.tile([0, 0, 0.1], 5000)
    mesh = Mesh(corners, np.arange(len(corners)).reshape(-1, 3))
    with pytest.raises(InvalidInput, match="crosses itself too often"):
        Object(name="part", mesh=mesh, mass=1, com=[0.05, 0.05])


def test_a_fine_mesh_keeps_its_notches():
    fine = trimesh.util.concatenate(BAR, block((-15, -90, 0), (15, 20, 30)))
    for _ in range(6):
        fine = fine.subdivide()
    tee = part(fine)
    assert len(fine.faces) > 90_000
    assert differ(tee.shape, TEE) < 1e-6
    assert_allclose(tee.centre_of_mass * 1000, [0, TEE.centroid.y, 15], atol=1e-6)


def test_a_mesh_that_would_fall_is_refused():
    with pytest.raises(InvalidInput, match=r"centre of mass.*z up"):
        part(CUBE, block((-20, -20, 30), (200, 20, 40)))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"height": 0.08}, r"height = 0\.08: the mesh is 0\.04 m high"),
        ({"mesh_unit": "mm"}, r"is 4e-05 m across.*Check mesh_unit"),
        ({"mesh_unit": "kg"}, "mesh_unit = 'kg'"),
        ({"holes": [{"disc": 0.001}]}, "cannot take `holes`"),
        ({"box": [0.1, 0.1]}, "has box and mesh"),
    ],
)
def test_keys_that_conflict_with_the_mesh(keys, message):
    with pytest.raises(InvalidInput, match=message):
        part(CUBE, **keys)


@pytest.mark.parametrize(
    ("vertices", "faces", "message"),
    [
        (CUBE.vertices * np.nan, CUBE.faces, "must be finite"),
        (CUBE.vertices, CUBE.faces + 1, "names a vertex"),
        (CUBE.vertices, CUBE.faces / 2, "of integers"),
        (CUBE.vertices, np.zeros((limits.MESH_FACES + 1, 3), np.int8), "2,000,000 triangles"),
    ],
)
def test_malformed_arrays(vertices, faces, message):
    with pytest.raises(InvalidInput, match=message):
        Mesh(vertices, faces)


def test_meshes_compare_by_content_and_stay_frozen():
    copy = pickle.loads(pickle.dumps(part(CUBE)))
    assert len({copy, part(CUBE), part(BAR)}) == 2
    assert not copy.mesh.vertices.flags.writeable
