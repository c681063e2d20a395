"""The many-contact solver, against MuJoCo and against the one-contact kernel."""

import signal
import threading
import time

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.crowd import Replayer, boxes, crush, overlaps, pile
from benchmarks.parts import SHAPES, random_pushes, scene_of
from ungrasp.pushing.crowd import Crowd, crowd_of
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import heading, separation, to_table
from ungrasp.world.shape import Shape
from ungrasp.world.stroke import facing

BOX = SHAPES["box"]


@pytest.mark.parametrize("name", ["box", "T", "U", "star", "frame"])
def test_with_one_contact_it_agrees_with_the_other_kernel(name):
    scene = scene_of(SHAPES[name])
    poses, paths = random_pushes(scene, 200, seed=5, points=3)
    ends = crowd_of(scene).run(poses[:, None], paths).poses[:, 0]
    distance, angle = separation(ends, ungrasp.predict(scene, poses, paths))
    assert np.percentile(distance, 90) < 2e-4
    assert np.percentile(angle, 90) < np.radians(0.2)


def test_threads_and_batches_do_not_change_a_result():
    scene = pile(8, 0)
    paths = heading(np.linspace(0, 6, 40))[:, None] * np.array([[-0.15], [0.0]])
    ends = ungrasp.predict(scene, scene.start_poses(), paths, workers=1)
    assert np.array_equal(ends, ungrasp.predict(scene, scene.start_poses(), paths, workers=3))
    assert np.array_equal(ends[17], ungrasp.predict(scene, scene.start_poses(), paths[17]))


@pytest.mark.parametrize("tool", ["tip", "fingers"])
def test_sharp_corners_in_a_noisy_pile_do_not_pass_through_each_other(tool):
    scene, random = pile(15, 2).replace(pusher={"tool": tool}), np.random.default_rng(0)
    poses = scene.start_poses() + random.normal(0, (5e-4, 5e-4, 0.01), (150, 15, 3))
    paths = heading(random.uniform(0, 7, (150, 1))) * np.array([[-0.22], [0.0]])
    ends = ungrasp.predict(scene, poses, paths)
    cores = [Shape(part.shape.geometry.buffer(-0.002)) for part in scene.objects]
    shapes = np.stack([core.placed(ends[:, index]) for index, core in enumerate(cores)])
    first, second = np.triu_indices(15, 1)
    assert not shapely.intersects(shapes[first], shapes[second]).any()


def test_a_row_stops_at_its_own_force_limit():
    scene = scene_of(BOX)
    scene = scene.replace(objects=[scene.object(), scene.object().replace(name="other")])
    poses, path = np.array([[(0, 0, 0), (0.1, 0, 0)]]), np.array([[(-0.045, 0), (0.005, 0)]])
    swept = crowd_of(scene).run(poses, path, max_force=[1.0, 2.0, 3.0])
    assert swept.reached == pytest.approx((0, 0.4, 1), abs=2e-3)
    assert swept.peak_force == pytest.approx((1, 2, 2 * 0.3 * 0.4 * 9.81), rel=0.02)


def test_a_swept_heap_ends_near_mujocos():
    errors = []
    for seed in (200, 201):
        scene, path = boxes(3, 3, seed)
        ends = ungrasp.predict(scene, scene.start_poses(), path)
        errors += list(separation(ends, Replayer(scene, steady=True)(path))[0])
    assert np.median(errors) < 0.003


def test_a_part_turns_and_slides_along_a_wall_as_in_mujoco():
    wall = {"outline": [(0.0, -0.07), (0.3, 0.03), (0.3, -0.07)], "height": 0.05}
    scene, path = scene_of(BOX, obstacles=[wall]), np.array([(-0.046, 0.0), (0.09, 0.012)])
    run = ungrasp.simulate(scene, (0, 0, 0), path)
    distance, angle = separation(run.poses, Replayer(scene)(path)[0])
    assert run.status == ungrasp.Status.TOUCHED | ungrasp.Status.CROWDED
    assert distance < 0.003
    assert angle < np.radians(3)


@pytest.mark.parametrize("tool", ["blade", "fingers"])
def test_a_flat_tool_steers_as_in_mujoco(tool):
    scene, turns = (
        scene_of(BOX | {"pose": (0, 0, 0.1)}, pusher={"tool": tool}),
        np.linspace(0, 0.6, 9),
    )
    path = (-0.055, 0.35) + 0.35 * heading(turns - np.pi / 2)
    end = ungrasp.predict(scene, (0, 0, 0.1), path, angles=turns)
    distance, angle = separation(end, Replayer(scene, steady=True)(path, turns)[0])
    assert distance < 0.003
    assert angle < np.radians(1)


def test_a_hook_pulls_as_in_mujoco():
    part = BOX | {"holes": [{"box": (0.016, 0.016), "at": (0.025, 0)}]}
    scene = scene_of(part, pusher={"tool": "hook", "radius": 0.003})
    path = np.array([(0.025, 0), (0.15, 0.08)])
    distance, angle = separation(ungrasp.predict(scene, (0, 0, 0), path), Replayer(scene)(path)[0])
    assert distance < 0.003
    assert angle < np.radians(5)


@pytest.mark.parametrize(
    ("tool", "press", "suction"), [("pad", 8, 0), ("pad", 1, 0), ("suction", 0, 15)]
)
def test_a_pad_or_a_cup_drags_as_in_mujoco(tool, press, suction):
    scene = scene_of(BOX | {"height": 0.01}, pusher={"tool": tool, "radius": 0.012})
    robot, path, hold = (
        MujocoRobot(scene, exact=True),
        [(0.005, 0), (-0.025, 0)],
        {"press": press, "suction": suction},
    )
    pace = {"speed": 0.05, "max_force": 50}  # MuJoCo lets a loaded part creep, by 0.5 mm a second
    robot.push(
        ungrasp.Stroke(path=path, height=0.01, lift=True, travel_height=0.05, **pace, **hold)
    )
    end = ungrasp.predict(scene, (0, 0, 0), path, **hold)
    assert end[:2] == pytest.approx(robot.poses[0, :2], abs=0.002)
    assert (end[0] < -0.025) == (press != 1)


@pytest.mark.parametrize(
    ("seed", "tool"), [(1, "tip"), (2, "blade"), (3, "fingers"), (4, "fingers")]
)
def test_a_pile_crushed_into_a_corner_jams_with_nothing_inside_anything(seed, tool):
    scene, paths = crush(seed, tool, 100)
    run = ungrasp.simulate(scene, scene.start_poses(), paths, samples=3)
    assert run.stopped.mean() > 0.6
    assert overlaps(scene, run.trajectory[:, 1:].reshape(200, -1, 3)).max() < 3e-4
    for tip in scene.pusher.tips:
        centres = shapely.points(to_table(np.c_[run.pusher[:, -1], facing(paths)[:, 0]], tip))
        for index, part in enumerate(scene.objects):
            gaps = shapely.distance(part.shape.placed(run.poses[:, index]), centres)
            assert gaps.min() > scene.pusher.radius - 3e-4


def test_the_measure_of_overlap_sees_a_corner_in_a_wall():
    scene = scene_of(BOX, obstacles=[{"box": (0.02, 1), "at": (0.05, 0), "height": 0.05}])
    depths = overlaps(scene, np.array([[(-0.001, 0, 0)], [(0.002, 0, 0)]]))
    assert depths == pytest.approx((0, 0.002), abs=3e-5)


def test_a_sharp_corner_comes_to_rest_in_a_notch():
    notch = [(0, 0), (-0.1, 0.1), (0.1, 0.1), (0.1, -0.1), (-0.1, -0.1)]
    dart = {"outline": [(0, 0), (-0.05, 0.015), (-0.05, -0.015)]}
    walls = [{"outline": notch, "height": 0.05, "friction": 0.05}]
    scene = scene_of(dart, pusher={"tool": {"kind": "blade", "width": 0.03}}, obstacles=walls)
    poses = np.column_stack([np.full(40, -0.02), np.linspace(-0.002, 0.002, 40), np.zeros(40)])
    run = ungrasp.simulate(scene, poses, [(-0.075, 0), (0, 0)], samples=2)
    assert run.stopped.all()
    assert np.abs(run.poses[:, :2]).max() < 2e-4


@pytest.mark.parametrize("tool", ["tip", "blade"])
def test_simulate_solves_a_crowded_push_once(tool, monkeypatch):
    scene, path = pile(8, 0).replace(pusher={"tool": tool}), [(-0.15, 0), (0, 0)]
    ends, calls, run = ungrasp.predict(scene, scene.start_poses(), path), [], Crowd.run
    monkeypatch.setattr(Crowd, "run", lambda *a, **k: calls.append(0) or run(*a, **k))
    assert np.array_equal(ungrasp.simulate(scene, scene.start_poses(), path).poses, ends)
    assert len(calls) == 1


def test_a_call_that_outlasts_its_allowance_gives_the_same_result(monkeypatch):
    scene, path = boxes(3, 3, 0)
    ends = ungrasp.predict(scene, scene.start_poses(), path)
    monkeypatch.setattr("ungrasp.pushing.crowd._PROMPT", 1000)
    assert np.array_equal(ungrasp.predict(scene, scene.start_poses(), path), ends)


@pytest.fixture
def interruptible():
    """A shell's background job starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("interruptible")
@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
@pytest.mark.parametrize("kind", ["crowd", "exact"])
def test_ctrl_c_ends_a_push_that_would_take_minutes(kind):
    circles = 0.5 * heading(np.arange(20_000) * 0.5)
    if kind == "crowd":
        cups = {"box": (0.3, 0.3), "holes": [{"box": (0.2, 0.2)}]}
        scene, options = scene_of(cups, pusher={"tool": "fingers"}), {"tolerance": 1e-7}
    else:
        scene, options = scene_of(SHAPES["frame"]), {"limit_surface": "exact", "workers": 2}
    ungrasp.predict(scene, (0.5, 0, 0), circles[:2], **options)
    timer = threading.Timer(1.0, signal.pthread_kill, (threading.get_ident(), signal.SIGINT))
    before, start = threading.active_count(), time.process_time()
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        ungrasp.predict(scene, [(0.5, 0, 0)] * 4, circles, **options)
    timer.join()
    assert time.process_time() - start < 10
    assert threading.active_count() == before
