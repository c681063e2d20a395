"""What must hold of every push, on shapes and paths that include the singular ones."""

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import ungrasp
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp.world.poses import separation, to_object, to_table

SCENES = {name: scene_of(shape) for name, shape in SHAPES.items()}
ORIGIN = (0.0, 0.0, 0.0)

names = st.sampled_from(list(SHAPES))
# On a 5 mm grid, the pusher starts on corners and in notches, and runs exactly along faces.
coordinates = st.integers(-20, 30).map(lambda n: n * 0.005) | st.floats(-0.1, 0.15)
paths = st.lists(st.tuples(coordinates, coordinates), min_size=1, max_size=6).map(np.array)


@st.composite
def tilings(draw):
    """Scenes of a random polyomino, with slots and holes as wide as the pusher, or half that."""
    cells = np.array(draw(st.lists(st.tuples(*[st.integers(0, 5)] * 2), min_size=12, max_size=40)))
    union = shapely.union_all(shapely.box(*cells.T, *(cells + 1).T))
    largest = max(shapely.get_parts(union), key=lambda part: part.area)
    size = draw(st.sampled_from([0.005, 0.01, 0.02]))
    outline, *holes = (size * np.array(ring.coords) for ring in shapely.get_rings(largest))
    return scene_of({"outline": outline, "holes": holes}, draw(st.sampled_from([0, 0.3, 3])))


@settings(max_examples=300)
@given(names.map(SCENES.get) | tilings(), paths)
def test_the_pusher_never_penetrates(scene, path):
    run = ungrasp.simulate(scene, ORIGIN, path, samples=40)
    tips = shapely.points(to_object(run.trajectory, run.pusher))
    assert shapely.distance(scene.object().shape.geometry, tips).min() > 0.005 - 1e-5
    assert np.isfinite(run.forces).all()


@given(names, paths, st.floats(-3, 3))
def test_without_contact_the_pose_is_exactly_the_same(name, path, theta):
    pose = np.array([0.013, -0.021, theta])
    shape, line = SCENES[name].object().shape.placed(pose), shapely.linestrings([*path, path[-1]])
    # Shift the path until it clears the part, by as little as a hundredth of a millimetre.
    shifts = np.linspace(0, 0.7, 141)[:, None, None] * (1, 0)
    gaps = shapely.distance(shape, shapely.linestrings(shapely.get_coordinates(line) + shifts))
    run = ungrasp.simulate(SCENES[name], pose, path + shifts[gaps > 0.00501], samples=8)
    assert len(run.poses)
    assert np.all(run.trajectory == pose)
    assert not run.status.any()
    assert not run.forces.any()


def test_running_exactly_along_a_face_moves_nothing():
    end = ungrasp.predict(SCENES["box"], ORIGIN, [(-0.1, 0.03), (0.1, 0.03)])
    assert np.all(end == 0)


@given(names, st.floats(-50, 50), st.floats(-700, 700), st.floats(-700, 700))
def test_moving_the_world_moves_the_prediction(name, turn, x, y):
    poses, lines = random_pushes(SCENES[name], 30, points=3)

    def moved(poses):
        return np.column_stack([to_table((x, y, turn), poses[:, :2]), poses[:, 2] + turn])

    ends = ungrasp.predict(SCENES[name], moved(poses), to_table((x, y, turn), lines))
    expected = moved(ungrasp.predict(SCENES[name], poses, lines))
    assert ends == pytest.approx(expected, abs=1e-8)


@pytest.mark.parametrize(
    "name", ["triangle", "L", "ellipse, 360 vertices", "flower, 1,000 vertices"]
)
def test_a_mirrored_push_is_mirrored(name):
    mirrored = {key: np.multiply(value, (1, -1)) for key, value in SHAPES[name].items()}
    poses, lines = random_pushes(SCENES[name], 300, points=3)
    ends = ungrasp.predict(scene_of(mirrored), poses * (1, -1, -1), lines * (1, -1))
    expected = ungrasp.predict(SCENES[name], poses, lines) * (1, -1, -1)
    assert ends == pytest.approx(expected, abs=1e-7)


def test_an_origin_far_from_the_part_changes_nothing():
    offset = np.array([30.0, -40.0])
    far = scene_of({"outline": np.add(SHAPES["T"]["outline"], offset)})
    poses, lines = random_pushes(SCENES["T"], 100)

    def shifted(poses):
        return np.column_stack([to_table(poses, -offset), poses[:, 2]])

    expected = shifted(ungrasp.predict(SCENES["T"], poses, lines))
    assert ungrasp.predict(far, shifted(poses), lines) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", SHAPES)
def test_splitting_a_path_changes_nothing(name):
    scene = SCENES[name]
    poses, lines = random_pushes(scene, 500)
    shares = np.random.default_rng(0).random((500, 1))
    split = np.insert(lines, 1, lines[:, 0] + shares * (lines[:, 1] - lines[:, 0]), axis=1)
    whole = ungrasp.predict(scene, poses, lines)
    in_two_calls = ungrasp.predict(scene, ungrasp.predict(scene, poses, split[:, :2]), split[:, 1:])
    for ends in (ungrasp.predict(scene, poses, split), in_two_calls):
        distance, angle = separation(ends, whole)
        assert np.quantile(distance, 0.99) < 2e-4
        assert np.quantile(angle, 0.99) < np.radians(0.2)


@given(names, paths)
def test_repeated_points_change_nothing(name, path):
    path = np.vstack([(0.5, 0.5), path])
    doubled = ungrasp.predict(SCENES[name], ORIGIN, np.repeat(path, 2, axis=0))
    assert doubled == pytest.approx(ungrasp.predict(SCENES[name], ORIGIN, path), abs=1e-9)


@pytest.mark.parametrize("name", SHAPES)
def test_a_batch_gives_what_its_rows_give_alone(name):
    poses, lines = random_pushes(SCENES[name], 150, points=3)
    alone = [ungrasp.predict(SCENES[name], *row) for row in zip(poses, lines, strict=True)]
    assert ungrasp.predict(SCENES[name], poses, lines) == pytest.approx(np.array(alone), abs=1e-10)


@settings(max_examples=200)
@given(names.map(SCENES.get) | tilings(), coordinates, coordinates)
def test_an_overlap_is_undone_by_the_shortest_way(scene, x, y):
    run = ungrasp.simulate(scene, ORIGIN, [(x, y)])
    # Just under the radius, so that a slot as wide as the pusher counts as a way out.
    grown = scene.object().shape.geometry.buffer(0.005 - 1e-7, quad_segs=64)
    depth = grown.boundary.distance(shapely.Point(x, y)) * shapely.contains_xy(grown, x, y)
    assert run.poses[2] == 0
    # A hole with no room to move in is no way out, and Shapely's buffer is good to 0.06 mm.
    roomy = all(ring.length > 1e-4 for ring in grown.interiors)
    assert not roomy or np.hypot(*run.poses[:2]) == pytest.approx(depth, abs=1e-4)
    if abs(depth - 1e-4) > 1e-4 - 1e-9:
        assert bool(run.status & ungrasp.Status.OVERLAPPED) == (depth > 1e-4)
