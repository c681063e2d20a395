"""Outlines from MuJoCo's depth, against the shapes that MuJoCo was given."""

import numpy as np
import pytest
import shapely
import trimesh

import ungrasp
from benchmarks.perception import SHAPES, outline_error, random_part, views
from examples.depth import CELL, INTRINSICS, simulated
from ungrasp.perception import Found, Intrinsics, Tracker, View, find_parts
from ungrasp.robots.depth import DepthCamera
from ungrasp.world.poses import heading

BOX = {"name": "part", "box": (0.12, 0.07), "height": 0.04, "mass": 0.4, "pose": (0.05, 0, 0.5)}


def look(scene, **options):
    return View.of_depth(scene, simulated(scene)[1].read(), INTRINSICS, **options)


@pytest.fixture(scope="module")
def camera():
    return simulated(CELL.with_object(**BOX))[1]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_keeps_its_notches_holes_and_symmetry(shape):
    part = random_part(7, shape=shape)
    (found,) = find_parts(look(CELL.with_object(part)))
    mean, worst = outline_error(found.footprint, part.footprint.placed(part.pose))
    assert mean < 0.0006
    assert worst < 0.005
    made = found.as_object("part", 0.4)
    assert made.top == pytest.approx(part.top, abs=0.0005)
    assert (len(made.holes), made.symmetry) == (len(part.holes), part.symmetry)
    assert outline_error(made.footprint.placed(made.pose), found.footprint)[1] < 1e-5


def test_the_walls_fatten_the_outline_in_no_form_of_input(camera):
    """The camera sees 28 mm of wall beside this top."""
    true = ungrasp.Object(**BOX).footprint.placed(BOX["pose"])
    for form, make in views(camera, BOX["height"]).items():
        (found,) = find_parts(make())
        assert abs(found.shape.area - true.area) / true.length < 0.0007, form
        assert found.pose == pytest.approx(BOX["pose"], abs=0.01), form
        assert found.pose[:2] == pytest.approx(BOX["pose"][:2], abs=0.001), form


@pytest.mark.parametrize(("lean", "noise"), [(0, 0.0025), (20, 0), (50, 0.002)])
def test_any_lean_of_the_camera(lean, noise):
    at = 0.8 * np.array([np.sin(np.radians(lean)), 0, np.cos(np.radians(lean))])
    angles = (np.radians(lean - 180), 0, np.pi / 2)
    frames = {"camera": {"name": "c", "position": at, "roll_pitch_yaw": angles}}
    scene = CELL.replace(frames=frames).with_object(**BOX)
    arm = simulated(scene)[0]
    arm.data.joint("pusher_y").qpos = 2
    depth = DepthCamera(arm.model, arm.data, scene.frames.camera, INTRINSICS, noise=noise).read()
    (found,) = find_parts(View.of_depth(scene, depth, INTRINSICS))
    assert outline_error(found.footprint, scene.object().footprint.placed(BOX["pose"]))[0] < 0.0006


def test_depth_is_the_same_in_any_unit_and_with_any_spelling_of_no_reading(camera):
    depth = camera.read()
    (expected,) = find_parts(View.of_depth(CELL, depth, INTRINSICS))
    gaps = np.random.default_rng(0).choice([np.nan, np.inf, -np.inf, 0], depth.shape)
    for image, unit in [
        (np.where(depth, depth / 1000, gaps), None),
        (depth.astype("f4")[..., None], "mm"),
        (depth * 4, 0.00025),
    ]:
        before = image.copy()
        (found,) = find_parts(View.of_depth(CELL, image, INTRINSICS, unit=unit))
        assert outline_error(found.footprint, expected.footprint)[0] < 2e-5
        assert np.array_equal(image, before, equal_nan=True)


def test_several_parts_are_told_from_each_other_from_obstacles_and_from_the_arm():
    scene = (
        CELL.with_obstacle(box=(0.3, 0.02), at=(0, 0.2), height=0.05)
        .with_object(**BOX)
        .with_object(name="disc", disc=0.035, height=0.02, mass=0.1, pose=(-0.15, -0.1, 0))
        .with_object(name="small", box=(0.025, 0.025), height=0.06, mass=0.1, pose=(-0.1, 0.1, 0))
    )
    arm, camera = simulated(scene)
    arm.data.qpos[-3:] = (0.25, -0.15, 0.12)
    box, disc, small = find_parts(View.of_depth(scene, camera.read(), INTRINSICS))
    assert disc.as_object("disc", 0.1).disc == pytest.approx(0.035, abs=0.0005)
    assert (box.symmetry, small.symmetry) == (2, 4)
    assert small.pose[:2] == pytest.approx((-0.1, 0.1), abs=0.001)


def test_a_symmetry_that_is_stated_is_made_exact():
    dented = shapely.box(0, 0, 0.12, 0.07) - shapely.box(0.03, -1, 0.06, 0.004)
    found = Found.of(dented, 0.03, True, 0.0015, "")
    shape = found.as_object("part", 0.4, symmetry=2).shape
    assert found.symmetry == 1
    assert outline_error(shape.geometry, shape.placed((0, 0, np.pi)))[1] < 1e-4
    assert outline_error(shape.geometry, found.shape.geometry)[1] < 0.003


@pytest.mark.parametrize("sides", [6, 8])
def test_a_regular_polygon_has_its_own_symmetry_and_can_be_followed(sides):
    corners = 0.045 * heading(np.arange(sides) * 2 * np.pi / sides)
    scene = CELL.with_object(name="nut", outline=corners, height=0.03, mass=1, pose=(0, 0, 0.2))
    (found,) = find_parts(view := look(scene))
    assert (found.symmetry, found.shape.circle) == (sides, None)
    assert Tracker(CELL.with_object(found.as_object("nut", 1))).locate(view)


def test_a_hole_that_the_table_does_not_show_through_is_not_filled():
    hole = np.add(0.012 * heading(np.arange(16) * np.pi / 8), (0.03, 0))
    box = ungrasp.Object(**BOX).shape.rings[0]
    part = ungrasp.Object(**BOX | {"box": None, "outline": box, "holes": [hole], "height": 0.05})
    for form, make in views(simulated(CELL.with_object(part))[1], 0.05, plain=False).items():
        (found,) = find_parts(make())
        if form == "mask and height":
            assert "cannot show a notch or a hole under 3" in found.doubt
        else:
            assert (len(found.shape.rings), found.symmetry, found.doubt) == (2, 1, ""), form


@pytest.mark.parametrize(("angle", "hidden"), [(-np.pi / 4, True), (np.pi / 4, False)])
def test_a_mask_is_in_doubt_only_if_it_hides_an_inside_corner(angle, hidden):
    ell = shapely.box(-0.05, -0.05, 0.05, 0.05) - shapely.box(-0.01, -0.01, 1, 1)
    keys = {
        "outline": np.array(ell.exterior.coords),
        "height": 0.04,
        "mass": 1,
        "pose": (0, 0, angle),
    }
    camera = simulated(CELL.with_object(name="part", **keys))[1]
    (found,) = find_parts(views(camera, 0.04)["mask and height"]())
    worst = outline_error(
        found.footprint, ungrasp.Object(name="a", **keys).shape.placed(keys["pose"])
    )[1]
    assert (worst > 0.005, "inside corner" in found.doubt) == (hidden, hidden)


def test_a_mask_parts_two_that_touch():
    other = BOX | {"name": "other", "box": (0.05, 0.05), "pose": (0.135, 0, 0)}
    scene = CELL.with_object(**BOX | {"pose": (0.05, 0, 0)}).with_object(**other)
    camera = simulated(scene)[1]
    depth = camera.read()
    assert len(find_parts(View.of_depth(scene, depth, INTRINSICS))) == 1
    (found,) = find_parts(View.of_depth(scene, depth, INTRINSICS, mask=camera.exact()[1] == 2))
    assert outline_error(found.footprint, shapely.box(0.11, -0.025, 0.16, 0.025))[0] < 0.0006


def test_a_cloud_without_its_table_or_with_wild_points(camera):
    depth = camera.read() / 1000
    cloud = CELL.frames.camera.to_table(
        (INTRINSICS.rays(depth.shape) * depth[..., None])[depth > 0]
    )
    wild = np.random.default_rng(0).uniform((-0.4, -0.3, 0), (0.4, 0.4, 0.3), (5000, 3))
    true, eye = ungrasp.Object(**BOX).footprint.placed(BOX["pose"]), CELL.frames.camera.position
    for points, options in [
        (np.vstack([cloud, wild, [np.nan] * 3]), {"eye": eye}),
        (cloud[cloud[:, 2] > 0.01], {"has_table": False, "eye": eye}),
        (cloud[cloud[:, 2] > 0.01], {"has_table": False}),
        (cloud[::5], {"eye": eye}),
    ]:
        (found,) = find_parts(View.of_points(CELL, points, frame="table", **options))
        assert not found.doubt
        # With no eye, a point stays where its noise put it, so the bound is the points' spacing.
        assert outline_error(found.footprint, true)[0] < (0.001 if "eye" in options else 0.0016)


def stepped():
    low, high = trimesh.creation.box((0.14, 0.08, 0.02)), trimesh.creation.box((0.05, 0.08, 0.03))
    both = trimesh.util.concatenate([low, high.apply_translation((0.045, 0, 0.025))])
    return ungrasp.Mesh(np.array(both.vertices), np.array(both.faces))


def test_a_part_with_a_step_is_outlined_whole_and_followed():
    scene = CELL.with_object(name="part", mesh=stepped(), mass=0.4, pose=(0, 0, 0.3), symmetry=1)
    (found,) = find_parts(look(scene))
    assert not found.flat
    assert found.height == pytest.approx(0.05, abs=0.003)
    assert outline_error(found.footprint, scene.object().footprint.placed((0, 0, 0.3)))[0] < 0.0015
    moved = scene.with_object(scene.object(), pose=(0.1, 0.05, -0.4))
    tracker = Tracker(CELL.with_object(found.as_object("part", 0.4)))
    assert tracker.locate(look(moved))["part"].pose[:2] == pytest.approx((0.1, 0.05), abs=0.002)


def test_what_the_camera_cannot_see_round_is_in_doubt():
    """A dome hides 10 mm of its far side, and a step hides its join with the rest."""
    dome = np.array(trimesh.creation.icosphere(3).vertices).clip((-1, -1, 0)) * (0.07, 0.045, 0.04)
    dome = trimesh.convex.convex_hull(dome)
    for mesh in (ungrasp.Mesh(np.array(dome.vertices), np.array(dome.faces)), stepped()):
        scene = CELL.with_object(name="part", mesh=mesh, mass=0.4, pose=(0, 0, -1.4))
        found = find_parts(look(scene))
        assert found
        assert all(each.doubt for each in found)


@pytest.mark.parametrize(
    ("pose", "tip", "words"),
    [
        ((0.05, 0, 0), (0.05, -0.045, 0.007), "arm"),
        ((0.38, 0.2, 0), (0, 0, 1), "table.bounds"),
        ((0.36, -0.29, 0), (0, 0, 1), "out of the image"),
    ],
)
def test_a_part_that_is_not_wholly_seen_makes_no_object(pose, tip, words):
    table = CELL.table.replace(bounds=(-1, -1, 1, 1))
    arm, camera = simulated(CELL.replace(table=table).with_object(**BOX | {"pose": pose}))
    arm.data.qpos[-3:] = tip
    cell = CELL.replace(table=table) if "image" in words else CELL
    found = find_parts(View.of_depth(cell, camera.read(), INTRINSICS))[0]
    with pytest.raises(ungrasp.Declined, match=words):
        found.as_object("part", 0.4)


def test_an_empty_table_and_an_empty_mask_hold_nothing():
    arm, camera = simulated(CELL.with_object(**BOX))
    arm.data.qpos[2] = -1
    depth, nothing = camera.read(), np.zeros((480, 640), bool)
    assert find_parts(View.of_depth(CELL, depth, INTRINSICS)) == []
    assert find_parts(View.of_depth(CELL, depth, INTRINSICS, mask=nothing)) == []
    assert find_parts(View.of_mask(CELL, nothing, INTRINSICS, 0.03)) == []


def test_bad_input_is_named(camera):
    depth, bodies = camera.read(), camera.exact()[1]

    def moved(**keys):
        return CELL.replace(frames={"camera": CELL.frames.camera.replace(**keys)})

    for arguments, options, words in [
        ((CELL, depth.astype(float), INTRINSICS), {}, 'unit="mm"'),
        ((CELL, depth * 4, INTRINSICS), {}, "table is not seen at z = 0"),
        ((CELL, depth * 0, INTRINSICS), {}, "no readings"),
        ((CELL, depth.astype("u1"), INTRINSICS), {}, "8 bits"),
        ((CELL, depth[::2, ::2], INTRINSICS), {}, "another size"),
        ((CELL, np.dstack([depth] * 3), INTRINSICS), {}, r"must be \(rows, columns\)"),
        ((CELL, "depth.png", INTRINSICS), {}, "array of real numbers"),
        ((CELL, depth, np.eye(3)), {}, "from_matrix"),
        ((CELL, depth, INTRINSICS), {"mask": bodies}, "several values"),
        ((CELL, depth, INTRINSICS), {"mask": bodies[::2] == 1}, "Align"),
        ((CELL, depth * (bodies != 1), INTRINSICS), {"mask": bodies == 1}, "of_mask"),
        ((CELL.replace(frames={}), depth, INTRINSICS), {}, "ungrasp frames"),
        ((moved(roll_pitch_yaw=(0, 0.6, 0)), depth, INTRINSICS), {}, "optical frame"),
        ((moved(roll_pitch_yaw=("-147 deg", 0, 0)), depth, INTRINSICS), {}, "camera has moved"),
        ((moved(roll_pitch_yaw=("-144.3 deg", 0, 0)), depth, INTRINSICS), {}, "slope by 0.7°"),
    ]:
        with pytest.raises(ungrasp.InvalidInput, match=words):
            View.of_depth(*arguments, **options)
    for points, frame, words in [
        (np.ones((9, 3)), "map", "'table', or 'optical'"),
        (np.ones((9, 3)), None, "frame"),
        (np.ones((3, 9)), "table", r"\(\.\.\., 3\)"),
        (np.zeros((0, 3)), "table", "no readings"),
    ]:
        with pytest.raises(ungrasp.InvalidInput, match=words):
            View.of_points(CELL, points, frame=frame)
    assert Intrinsics.from_matrix([570, 0, 319.5, 0, 570, 239.5, 0, 0, 1]) == INTRINSICS
    with pytest.raises(ungrasp.InvalidInput, match="fx, 0, cx"):
        Intrinsics.from_matrix([570, 0, 0, 0, 570, 0, 319.5, 239.5, 1])
