import numpy as np
import pytest
import shapely
import trimesh

import ungrasp
from benchmarks.crowd import pile
from benchmarks.parts import SHAPES, ellipse, scene_of
from ungrasp.pregrasp.grasping import find_grasp, grasp_margin
from ungrasp.world.poses import to_table

SHARP = {"noise": (0, 0)}
LONG = {"box": (0.2, 0.05)}
TABLE = {"friction": 0.3, "bounds": (-0.3, -0.3, 0.3, 0.3)}
CARD = {"box": (0.086, 0.054), "height": 0.001, "mass": 0.005}


def wall(height=0.06):
    return {"box": (1, 0.001), "at": (0, 0.1005), "height": height}


def fingers(grasp):
    """Both, open, 1 mm off the faces."""
    ring = np.array([(0.001, -0.011), (0.013, -0.011), (0.013, 0.011), (0.001, 0.011)])
    ring[:, 0] += grasp.width / 2
    frame = (*grasp.centre, grasp.angle)
    return shapely.MultiPolygon([shapely.Polygon(to_table(frame, s * ring)) for s in (1, -1)])


def test_a_lone_box_is_pinched_across_its_middle():
    grasp = find_grasp(scene_of(LONG), (0.1, 0.2, 0.3))
    assert (grasp.object, grasp.kind) == ("part", "pinch")
    assert (*grasp.centre, grasp.width, grasp.margin) == pytest.approx((0.1, 0.2, 0.05, 0.01))
    assert np.cos(grasp.angle - 0.3) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("shape", "width"),
    [
        ({"disc": 0.03}, 0.06),
        ({"outline": ellipse(360, (0.07, 0.03))}, 0.06),
        (SHAPES["T"], 0.03),
        ({"ring": (0.08, 0.09)}, 0.01),
        ({"box": (0.1, 0.081)}, 0.081),
        ({"box": (0.1, 0.084)}, None),
        ({"outline": [(0, 0), (0.06, 0), (0.03, 0.052)]}, None),
        (LONG | {"mass": 5.1}, None),
        (CARD, None),
    ],
)
def test_which_shapes_can_be_pinched(shape, width):
    grasp = find_grasp(scene_of(shape))
    assert (grasp and grasp.width) == pytest.approx(width, abs=1e-3)


def test_the_margin_is_the_room_for_a_finger_less_the_cameras_doubt():
    gaps = np.array([0.001, 0.008, 0.012, 0.014, 0.02, 0.07])
    poses = np.column_stack([0 * gaps, 0.075 - gaps, 0 * gaps])
    margins = grasp_margin(scene_of(LONG, obstacles=[wall()], camera=SHARP), poses)
    assert margins[1:] == pytest.approx(np.minimum(gaps - 0.013, 0.01)[1:])
    assert margins[0] < 0
    noisy = grasp_margin(scene_of(LONG, obstacles=[wall()]), poses)
    assert np.all((margins - noisy > 0.001)[2:5] & (margins - noisy < 0.002)[2:5])


def test_a_tall_wall_is_in_the_way_of_the_grippers_body():
    pose = (0, 0.05, 0)
    assert find_grasp(scene_of(LONG, obstacles=[wall()]), pose)
    assert not find_grasp(scene_of(LONG, obstacles=[wall(0.2)]), pose)


def test_a_heavy_part_is_held_only_near_its_centre_of_mass():
    post = {"box": (0.12, 0.01), "at": (0, 0.032), "height": 0.03}
    assert abs(find_grasp(scene_of(LONG, obstacles=[post])).centre[0]) > 0.07
    assert find_grasp(scene_of(LONG | {"mass": 1.5}))
    assert not find_grasp(scene_of(LONG | {"mass": 1.5}, obstacles=[post]))


def test_a_grasp_must_be_within_reach():
    scene = scene_of({"disc": 0.02}, pusher={"reach": {"disc": 0.3}}, camera=SHARP)
    assert grasp_margin(scene, [(0.35, 0, 0), (0.295, 0, 0)]) == pytest.approx(
        (-0.05, 0.005), abs=1e-3
    )


def test_a_card_is_taken_where_it_overhangs_but_would_not_fall():
    scene = scene_of(CARD, table=TABLE)
    overhangs = np.array([-0.1, 0.01, 0.025, 0.04])
    poses = np.column_stack([0.257 + overhangs, 0 * overhangs, 0 * overhangs])
    margins = grasp_margin(scene, poses)
    assert margins[0] < margins[1] < 0 < margins[2]
    assert margins[3] < 0
    grasp = find_grasp(scene, poses[2])
    assert (grasp.kind, grasp.width, abs(grasp.angle)) == ("overhang", 0.001, pytest.approx(np.pi))
    assert grasp.centre == pytest.approx((0.3175, 0))


def test_a_cup_takes_a_flat_top_that_it_can_seal_on_and_lift():
    cup = {"tool": "suction", "radius": 0.01}
    assert find_grasp(scene_of(CARD, pusher=cup)).kind == "suction"
    assert not find_grasp(scene_of(CARD | {"mass": 2}, pusher=cup))
    assert not find_grasp(scene_of(CARD | {"holes": [{"box": (0.07, 0.04)}]}, pusher=cup))


@pytest.mark.parametrize("seed", [0, 1])
def test_in_a_pile_the_fingers_have_the_room_that_is_claimed(seed):
    scene = pile(12, seed).replace(camera=SHARP)
    shapes = [part.shape.placed(part.pose) for part in scene.objects]
    grasps = [find_grasp(scene, object=part.name) for part in scene.objects]
    assert None in grasps
    assert any(grasps)
    for index, grasp in enumerate(grasps):
        if grasp:
            gaps = shapely.distance(fingers(grasp), shapes)
            assert 0 < gaps[index] < 0.002
            assert np.delete(gaps, index).min() >= grasp.margin - 1e-4
    assert find_grasp(scene).margin == max(grasp.margin for grasp in grasps if grasp)


def test_bad_poses_are_refused():
    with pytest.raises(ungrasp.InvalidInput, match="finite"):
        grasp_margin(scene_of(LONG), (0, np.nan, 0))
    with pytest.raises(ungrasp.InvalidInput, match="grasp_margin"):
        find_grasp(scene_of(LONG), np.zeros((2, 3)))


def _turned(profile, mass=0.2):
    """A scene with one solid of revolution, from (radius, height) pairs."""
    solid = trimesh.creation.revolve([(0, 0), *profile, (0, profile[-1][1])], sections=48)
    mesh = ungrasp.Mesh(solid.vertices, solid.faces, "turned")
    part = {"name": "turned", "mesh": mesh, "mass": mass}
    return ungrasp.Scene(table={"friction": 0.3}, objects=[part])


def test_a_mesh_is_pinched_where_the_fingers_can_meet_upright_faces():
    assert find_grasp(_turned([(0.03, 0), (0.005, 0.04)])) is None
    bottle = _turned([(0.05, 0), (0.05, 0.1), (0.012, 0.13), (0.012, 0.2)])
    assert find_grasp(bottle).width == pytest.approx(0.024, abs=0.001)
    barrel = _turned([(0.01, 0), (0.03, 0.015), (0.03, 0.025), (0.005, 0.05)])
    assert find_grasp(barrel).width == pytest.approx(0.06, abs=0.001)
