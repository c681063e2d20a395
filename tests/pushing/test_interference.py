"""Pushes among other things: against closed forms, and against the same push on an open table."""

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp import Mode, Status
from ungrasp.world.poses import heading, to_object, to_table

BOX, ORIGIN = SHAPES["box"], (0.0, 0.0, 0.0)
OPEN = scene_of(BOX)
SLIDING_FORCE = 0.3 * 0.4 * 9.81
THROUGH = [(-0.05, 0), (0.2, 0)]


def wall(x, **keys):
    return {"box": (0.001, 0.6), "at": (x + 0.0005, 0), "height": 0.05} | keys


def walled(x, shape=BOX, **keys):
    return scene_of(shape, obstacles=[wall(x, **keys)])


def several(*parts, **tables):
    common = {"height": 0.03, "mass": 0.4}
    objects = [common | {"name": f"part {i}"} | part for i, part in enumerate(parts)]
    return ungrasp.Scene(objects=objects, **{"table": {"friction": 0.3}} | tables)


def test_a_part_jams_against_a_thin_wall():
    run = ungrasp.simulate(walled(0.1), ORIGIN, THROUGH)
    assert run.poses == pytest.approx((0.06, 0, 0), abs=1e-5)
    assert run.status == Status.TOUCHED | Status.CROWDED | Status.JAMMED
    assert run.stopped
    assert run.pusher[-1] == pytest.approx((0.015, 0), abs=1e-5)
    assert run.forces[10] == pytest.approx((SLIDING_FORCE, 0), abs=1e-3)
    assert np.linalg.norm(run.forces[-1]) == pytest.approx(50)
    assert abs(run.forces[-1, 1]) <= 0.3 * run.forces[-1, 0]
    assert np.array_equal(run.poses, ungrasp.predict(walled(0.1), ORIGIN, THROUGH))


def test_a_crooked_part_is_squared_by_the_wall():
    end = ungrasp.predict(walled(0.06, friction=0.1), (0, 0, 0.1), THROUGH)
    assert end[[0, 2]] == pytest.approx((0.02, 0), abs=1e-4)


@pytest.mark.parametrize("friction", [0.1, 0.3, 0.6])
@pytest.mark.parametrize("margin", [-0.03, 0.03])
def test_a_blade_wedges_a_part_just_when_the_friction_cones_overlap(friction, margin):
    """The wall is `angle` off square. A wedge holds if that is within both friction angles."""
    angle = np.arctan(0.3) + np.arctan(friction) + margin
    wedge = [(-0.02, -0.05), (0.04, -0.05), (0.04 - 0.06 * np.tan(angle), 0.01), (-0.02, 0.01)]
    face = np.array(wedge[1]) + np.outer([-0.5, 0.5], heading(np.pi / 2 + angle))
    slope = {"outline": [*face, face[1] + (0.1, 0)], "height": 0.05, "friction": friction}
    if angle > 0.7:
        wedge = [*wedge[:2], (-0.02, 0.06 / np.tan(angle) - 0.05)]
    pusher = {"tool": {"kind": "blade", "width": 0.04}}
    scene = scene_of({"outline": wedge}, pusher=pusher, obstacles=[slope])
    run = ungrasp.simulate(scene, ORIGIN, [(-0.022, -0.045), (-0.017, -0.045)])
    assert run.stopped == (margin < 0)
    way = (0, 0, 0) if margin < 0 else (0.005, -0.005 / np.tan(angle), 0)
    assert run.poses[:2] == pytest.approx(way[:2], abs=1e-4)
    assert run.poses[2] == pytest.approx(0, abs=np.radians(0.1))


def test_the_force_along_a_wall_includes_its_friction():
    """Pushed into a wall at a steep angle, the tip sticks only if the part keeps up with it."""
    scene = scene_of(
        {"box": (0.02, 0.2)}, pusher={"friction": 2.0}, obstacles=[wall(0.01, friction=0.2)]
    )
    run = ungrasp.simulate(scene, ORIGIN, [(0.002, -0.105), (0.002, -0.055)])
    assert run.poses[1] == pytest.approx(0.05, abs=1e-4)
    across, along = run.forces[50]
    assert along >= SLIDING_FORCE * 0.999
    assert along - 0.2 * max(across, 0) <= SLIDING_FORCE * 1.02


def test_the_tip_stops_at_an_obstacle_unless_it_is_lower():
    path = [(0.07, 0.1), (0.2, 0.1)]
    run = ungrasp.simulate(walled(0.1), ORIGIN, path)
    assert (run.status, run.stopped) == (Status.BLOCKED, True)
    assert run.pusher[-1] == pytest.approx((0.095, 0.1))
    low = walled(0.1, height=0.005)
    assert ungrasp.simulate(low, ORIGIN, path).status == 0
    assert ungrasp.predict(low, ORIGIN, THROUGH)[0] == pytest.approx(0.06, abs=1e-5)
    assert ungrasp.simulate(walled(0.1, height=0.01), ORIGIN, path, height=0.02).status == 0
    assert ungrasp.simulate(walled(0.1), ORIGIN, [(0.1, 0.1), (0.2, 0.1)]).stopped


def test_a_part_can_leave_a_wall_that_it_touches():
    scene = walled(0.05, {"ring": (0.02, 0.05)})
    end = ungrasp.predict(scene, ORIGIN, [(0, 0), (-0.05, 0)])
    assert end[0] == pytest.approx(-0.035, abs=1e-5)


def test_only_the_pushes_that_meet_a_post_change():
    scene = scene_of(BOX, obstacles=[{"disc": 0.004, "at": (0.06, 0.02), "height": 0.05}])
    poses, paths = random_pushes(OPEN, 200, points=3)
    paths = to_object(poses[:, None], paths)
    free, post = ungrasp.simulate(OPEN, ORIGIN, paths, samples=200), shapely.Point(0.06, 0.02)
    gaps = np.minimum(
        shapely.distance(OPEN.object().shape.placed(free.trajectory), post).min(axis=1) - 0.004,
        shapely.distance(shapely.linestrings(paths), post) - 0.009,
    )
    assert 25 < np.sum(gaps < 0) < 175
    run = ungrasp.simulate(scene, ORIGIN, paths, samples=200)
    assert np.array_equal(run.poses[gaps > 5e-4], free.poses[gaps > 5e-4])
    assert np.array_equal(run.forces[gaps > 5e-4], free.forces[gaps > 5e-4])
    assert np.all(run.status[gaps < -5e-4] & (Status.CROWDED | Status.BLOCKED))
    assert shapely.distance(OPEN.object().shape.placed(run.trajectory), post).min() > 0.0038


def test_objects_that_do_not_meet_move_each_as_if_alone():
    poses, path = [ORIGIN, (0.0, 0.2, 0.3)], [(-0.05, 0), (0, 0), (-0.07, 0.2), (0, 0.2)]
    run = ungrasp.simulate(several(BOX, BOX), [poses] * 3, path, samples=9)
    assert run.poses.shape == (3, 2, 3)
    assert run.trajectory.shape == (3, 9, 2, 3)
    assert run.status.all()
    assert np.array_equal(run.poses[0], ungrasp.predict(OPEN, poses, path))


@pytest.mark.parametrize("masses", [(0.4, 0.4, 0.4), (0.005, 5.0, 0.1), (3.0, 0.01, 1.0)])
def test_a_train_takes_the_sum_of_its_forces(masses):
    scene = several(*(BOX | {"mass": mass} for mass in masses), BOX)
    poses = [ORIGIN, (0.09, 0, 0), (0.17, 0, 0), (0.1, 0.05, 0)]
    run = ungrasp.simulate(scene, poses, [(-0.045, 0), (-0.005, 0)])
    moved = [(0.04, 0, 0), (0.12, 0, 0), (0.2, 0, 0)]
    assert run.poses[:3, :2] == pytest.approx(np.array(moved)[:, :2], abs=2e-4)
    assert run.poses[:3, 2] == pytest.approx(0, abs=np.radians(0.1))
    assert run.poses[3] == pytest.approx(poses[3], abs=1e-4)
    assert run.pusher_force[10, 0] == pytest.approx(0.3 * 9.81 * masses[0], rel=0.01)
    assert run.pusher_force[-1, 0] == pytest.approx(0.3 * 9.81 * sum(masses), rel=0.01)
    assert list(run.modes[-1]) == [Mode.STICKING, *[Mode.APART] * 3]


def test_a_heavy_neighbour_that_is_leant_on_does_not_creep():
    scene = several({"disc": 0.02, "mass": 0.05}, {"box": (0.05, 0.3), "mass": 5.0})
    poses = np.array([ORIGIN, (0.06, -0.05, -1.2)])
    run = ungrasp.simulate(scene, poses, [(-0.026, 0), (0.1, 0)])
    assert run.status[1] & Status.CROWDED
    assert np.array_equal(run.poses[1], poses[1])


def test_a_part_slides_over_the_seam_of_two_walls():
    whole = [{"box": (0.4, 0.02), "at": (0, -0.035), "height": 0.05}]
    halves = [{"box": (0.2, 0.02), "at": (x, -0.035), "height": 0.05} for x in (-0.1, 0.1)]
    path, start = [(-0.105, 0.01), (-0.03, 0.005)], (-0.06, 0, 0)
    runs = [ungrasp.simulate(scene_of(BOX, obstacles=o), start, path) for o in (whole, halves)]
    assert runs[0].status == runs[1].status == Status.TOUCHED | Status.CROWDED
    assert runs[1].poses == pytest.approx(runs[0].poses, abs=1e-4)


def test_starts_that_overlap_by_noise_neither_jam_nor_jump():
    channel = [{"box": (0.6, 0.02), "at": (0, y), "height": 0.05} for y in (-0.0348, 0.0348)]
    poses = [ORIGIN, (0.0795, 0, 0), (-0.2, 0, 0), (-0.279, 0, 0)]
    run = ungrasp.simulate(
        several(*[BOX] * 4, obstacles=channel), poses, [(-0.0447, 0), (0.005, 0)]
    )
    assert not run.stopped
    assert run.poses[:2, 0] == pytest.approx((0.05, 0.13), abs=8e-4)
    assert np.array_equal(run.poses[2:], poses[2:])


def test_a_tip_that_starts_inside_a_part_cannot_put_it_in_a_wall():
    run = ungrasp.simulate(walled(0.041), ORIGIN, [(-0.035, 0), (-0.06, 0)])
    assert run.status & Status.OVERLAPPED
    assert run.poses[0] < 0.0012


def test_the_result_turns_and_shifts_with_the_scene():
    parts = SHAPES["T"], {"disc": 0.03}, BOX
    poses, frame = np.array([ORIGIN, (0.1, 0.0, 0), (0.09, -0.08, 0.2)]), (0.7, -1.3, 2.1)
    outline = np.array([(0.14, -0.3), (0.25, -0.3), (0.25, 0.3), (0.2, 0.3)])
    path = np.array([(-0.07, 0.01), (0.0, -0.01), (0.02, -0.03)])
    ends = []
    for at in (ORIGIN, frame):
        scene = several(*parts, obstacles=[{"outline": to_table(at, outline), "height": 0.05}])
        starts = np.column_stack([to_table(at, poses[:, :2]), poses[:, 2] + at[2]])
        end = ungrasp.predict(scene, starts, to_table(at, path))
        ends.append(np.column_stack([to_object(at, end[:, :2]), end[:, 2] - at[2]]))
    assert np.all(np.abs(ends[0] - poses).max(axis=1) > 0.003)
    assert ends[1] == pytest.approx(ends[0], abs=1e-9)


@pytest.mark.parametrize("name", ["U", "star", "ring", "flower, 1,000 vertices"])
def test_nothing_ends_inside_anything(name):
    pen = {"box": (0.5, 0.4), "holes": [{"box": (0.498, 0.398)}], "height": 0.05}
    scene = several(SHAPES[name], SHAPES["T"], BOX, {"disc": 0.02}, obstacles=[pen])
    centre = scene.objects[0].shape.centroid
    poses = [(*-centre, 0), (0.15, 0.05, 0), (0, -0.12, 0.3), (-0.12, 0.05, 0)]
    ways = heading(np.random.default_rng(0).uniform(0, 2 * np.pi, (60, 1)))
    paths = np.concatenate([-0.19 * ways, 0.19 * ways], axis=1)
    run = ungrasp.simulate(scene, poses, paths, samples=2)
    assert run.stopped.any()
    shapes = [part.shape.placed(run.poses[:, i]) for i, part in enumerate(scene.objects)]
    assert shapely.box(-0.2495, -0.1995, 0.2495, 0.1995).covers(np.array(shapes)).all()
    for i, first in enumerate(shapes):
        for second in shapes[:i]:
            assert shapely.is_empty(
                shapely.buffer(shapely.intersection(first, second), -2e-4)
            ).all()


def test_the_tool_passes_over_a_low_object_which_a_tall_one_still_pushes():
    scene = several(BOX | {"height": 0.01}, BOX, BOX | {"height": 0.01})
    ends = ungrasp.predict(
        scene, [(-0.1, 0, 0), ORIGIN, (0.08, 0, 0)], [(-0.2, 0), (-0.025, 0)], height=0.02
    )
    assert ends[:, 0] == pytest.approx((-0.1, 0.02, 0.1), abs=1e-4)


def test_samples_jam_too():
    ends = ungrasp.sample(walled(0.06), ORIGIN, THROUGH, count=50)
    assert np.median(ends[:, 0]) == pytest.approx(0.02, abs=0.002)


def test_the_exact_limit_surface_is_only_for_one_contact():
    with pytest.raises(ungrasp.Declined, match="push 0 meets an obstacle"):
        ungrasp.predict(walled(0.06), ORIGIN, THROUGH, limit_surface="exact")


def test_several_objects_need_a_finite_pose_each():
    with pytest.raises(ungrasp.InvalidInput, match=r"\(\.\.\., 2, 3\)"):
        ungrasp.predict(several(BOX, BOX), ORIGIN, THROUGH)
    with pytest.raises(ungrasp.InvalidInput, match=r"poses\[1, 0\]"):
        ungrasp.predict(several(BOX, BOX), [ORIGIN, (np.nan, 0, 0)], THROUGH)
    assert ungrasp.predict(several(BOX, BOX), np.zeros((0, 2, 3)), THROUGH).shape == (0, 2, 3)


def test_a_wall_of_several_pieces_has_no_seams_to_catch_on():
    def scene(*spans):
        walls = [
            {"box": (b - a, 0.02), "at": ((a + b) / 2, -0.15), "height": 0.05} for a, b in spans
        ]
        return scene_of({"outline": [(0, 0), (0.15, 0), (0, 0.11)]}, obstacles=walls)

    whole, pieces = scene((-0.5, 0.5)), scene(*((x, x + 0.05) for x in np.arange(-10, 10) * 0.05))
    poses, paths = random_pushes(whole, 400, length=0.2)
    paths, poses[:, :2] = paths - poses[:, None, :2] + (0, 0.02), (0, 0.02)
    run = ungrasp.simulate(whole, poses, paths, samples=2)
    assert np.count_nonzero(run.status & ungrasp.Status.CROWDED) > 30
    assert ungrasp.predict(pieces, poses, paths) == pytest.approx(run.poses, abs=1e-3)
