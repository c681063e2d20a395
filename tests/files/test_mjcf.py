import mujoco
import numpy as np
import pytest
import shapely
import trimesh

import ungrasp
from benchmarks.parts import SHAPES, scene_of
from ungrasp.files.convex import convex_pieces


def load(scene):
    model = mujoco.MjModel.from_xml_string(ungrasp.to_mjcf(scene))
    return model, mujoco.MjData(model)


def tip_frictions(model, data, point):
    """The friction of each contact that the tip would have, at `point`."""
    data.qpos[-3:] = point
    mujoco.mj_forward(model, data)
    return [each.friction[0] for each in data.contact if model.geom("tip").id in each.geom]


@pytest.mark.parametrize("name", SHAPES)
def test_convex_pieces_tile_the_shape(name):
    shape = scene_of(SHAPES[name]).object().shape
    pieces = [shapely.Polygon(piece) for piece in convex_pieces(shape)]
    assert sum(piece.convex_hull.area for piece in pieces) == pytest.approx(shape.area, rel=1e-9)
    assert shapely.union_all(pieces).symmetric_difference(shape.geometry).area < 1e-12


@pytest.mark.parametrize("name", ["T", "U", "ring", "frame", "star", "flower, 1,000 vertices"])
def test_notches_and_holes_stay_open(name):
    scene = scene_of(SHAPES[name] | {"pose": (0.1, -0.05, 0.7)})
    shape, (model, data) = scene.object().shape.placed(scene.object().pose), load(scene)
    points = np.random.default_rng(0).uniform(shape.bounds[:2], shape.bounds[2:], (200, 2))
    gaps = shapely.distance(shape, shapely.points(points)) - 0.005
    touches = np.array([bool(tip_frictions(model, data, (*point, 0.007))) for point in points])
    assert np.array_equal(touches[abs(gaps) > 1e-4], gaps[abs(gaps) > 1e-4] < 0)
    assert np.any(~touches & shapely.contains_xy(shape.convex_hull, points))


def test_a_whole_scene_stands_still_with_its_own_frictions():
    cup = trimesh.creation.annulus(0.02, 0.03, 0.05)
    common = {"height": 0.05, "mass": 0.2}
    feet = [(-0.02, -0.02), (0.02, -0.02), (0, 0.02)]
    parts = [
        {"name": 'a "<box>"', "box": (0.05, 0.05), "table_friction": 0.1, "pusher_friction": 0.7},
        {"name": "world", "disc": 0.03, "base": {"ring": (0.02, 0.025)}},
        {"name": "stool", "box": (0.05, 0.05), "feet": feet},
        {"name": "cup", "mesh": ungrasp.Mesh(cup.vertices, cup.faces)},
    ]
    scene = ungrasp.Scene(
        table={"friction": (0.4, 0.6), "bounds": (-0.1, -0.3, 0.5, 0.3)},
        pusher={"body": [(0.1, 0.02), (0.15, 0.04)]},
        objects=[common | part | {"pose": (0.1 * i, 0, 0)} for i, part in enumerate(parts)],
        obstacles=[{"box": (0.3, 0.02), "at": (0.1, 0.2), "height": 0.04, "friction": 0.2}],
    )
    model, data = load(scene)
    mujoco.mj_forward(model, data)
    start = data.xpos.copy()
    mujoco.mj_step(model, data, 250)
    assert data.qvel == pytest.approx(0, abs=1e-3)
    assert data.xpos == pytest.approx(start, abs=4e-4)  # soft contacts sink by up to this
    on_table = {(model.geom_bodyid[c.geom].max(), round(c.friction[0], 6)) for c in data.contact}
    assert on_table == {(1, 0.1), (2, 0.5), (3, 0.5), (4, 0.5)}
    assert set(tip_frictions(model, data, (-0.029, 0, 0.007))) == {0.7}
    assert set(tip_frictions(model, data, (0.1, 0.186, 0.007))) == {0.2}
    assert not tip_frictions(model, data, (0.3, 0, 0.02))


def test_a_boxs_inertia():
    model, _ = load(scene_of({"box": (0.08, 0.05), "at": (0.3, 0.1)}))
    x, y, z = np.square([0.08, 0.05, 0.03]) * 0.4 / 12
    assert sorted(model.body("part").inertia) == pytest.approx([y + z, x + z, x + y])
    assert model.body("part").ipos == pytest.approx((0.3, 0.1, 0.015))
