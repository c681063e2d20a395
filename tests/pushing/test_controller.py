"""The closed loop's options: stepping it, learning, hovering, confirming, logging, diagnosing."""

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.cell import random_task, run_task
from benchmarks.parts import random_pushes
from ungrasp import Controller, Reading, Region, SimulatedRobot, push_to_pose
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import separation


def own_loop(controller, robot, wait=None):
    while controller.outcome is None:
        if stroke := controller.step(robot.observe()):
            controller.finished(robot.push(stroke))
        else:
            robot.wait(controller.pause if wait is None else wait)
    return controller.outcome


def test_a_loop_of_ones_own_gives_the_same_run(task):
    robot = SimulatedRobot(task())
    stepped = own_loop(Controller(task(), clock=robot.now), robot)
    assert stepped.reached
    assert stepped.as_dict() == push_to_pose(task(), SimulatedRobot(task())).as_dict()


def test_a_loop_that_polls_bare_poses_at_its_own_rate_still_waits_out_the_delay(task):
    class Bare(SimulatedRobot):
        def observe(self):
            return {"part": super().observe()["part"].pose}

    robot, truths = Bare(task()), []
    controller = Controller(
        task(), clock=robot.now, on_step=lambda _: truths.append(robot.poses[0])
    )
    outcome = own_loop(controller, robot, wait=0.004)
    assert outcome.reached
    assert separation([step.after for step in outcome.history], truths)[0].max() < 0.001


def test_stepping_out_of_turn_is_refused(task):
    robot = SimulatedRobot(task())
    controller = Controller(task(), clock=robot.now)
    with pytest.raises(ungrasp.InvalidInput, match="no stroke is under way"):
        controller.finished()
    while not (stroke := controller.step(robot.observe())):
        robot.wait(controller.pause)
    with pytest.raises(ungrasp.InvalidInput, match="still under way"):
        controller.step(robot.observe())
    controller.finished(ungrasp.Stopped(stroke.path[0], "light curtain"))
    assert controller.outcome.reason == "light curtain"
    assert controller.step(robot.observe()) is None


def tour(scene, robot, seed=0):
    """Four tasks, each starting from what the last has learnt."""
    learned = None
    for goal in [(0.1, 0.05, 1.5), (-0.1, -0.1, -1), (0.1, -0.1, 0), (0, 0.1, 3)]:
        outcome = push_to_pose(scene, robot, goal=goal, learned=learned, seed=seed)
        assert outcome.reached
        learned = outcome.learned
    return outcome


def test_it_learns_the_part_and_carries_that_into_the_next_call(task):
    scene, truth = task(), task({"com": (0.005, -0.004), "friction_length": 0.035})
    robot = SimulatedRobot(truth, exact=True)
    outcome = tour(scene, robot)
    learned = outcome.learned["part"]
    assert learned.centre_of_friction == pytest.approx((0.005, -0.004), abs=0.0025)
    assert learned.friction_length == pytest.approx(0.035, rel=0.15)

    def first_miss(**options):
        outcome = push_to_pose(scene, SimulatedRobot(truth, exact=True), max_strokes=1, **options)
        return separation(outcome.history[0].predicted, outcome.history[0].after)[1]

    assert first_miss(learned=outcome.learned) < 0.5 * first_miss()
    with pytest.raises(ungrasp.InvalidInput, match="another shape"):
        push_to_pose(task({"box": (0.09, 0.05)}), robot, learned=outcome.learned)


def test_it_learns_that_the_tip_is_slippery(task):
    def estimate(true, seed):
        robot = SimulatedRobot(task(pusher={"friction": true}), exact=True, seed=seed)
        return (
            tour(task(pusher={"friction": (0.05, 0.6)}), robot, seed)
            .learned["part"]
            .pusher_friction
        )

    low, high = (np.median([estimate(true, seed) for seed in range(5)]) for true in (0.05, 0.6))
    # A tip that sticks shows only a lower bound, so that estimate stays near the prior's 0.27.
    assert low < 0.2 < 0.25 < high


@pytest.mark.parametrize("goal", [(0.1, -0.1), Region(box=(0.12, 0.1), at=(0.1, -0.1))])
def test_goals_that_leave_the_angle_free(task, goal):
    robot = MujocoRobot(task({"goal": None}))
    assert push_to_pose(task({"goal": None}), robot, goal=goal).reached
    if isinstance(goal, Region):
        assert goal.shape.geometry.covers(task().object().footprint.placed(robot.poses[0]))
    else:
        assert np.hypot(*(robot.poses[0, :2] - goal)) < 0.0025


def test_a_part_that_someone_moves_is_fetched(task):
    robot = SimulatedRobot(task())

    def meddle(stroke, push=robot.push, count=iter(range(1000))):  # noqa: B008
        push(stroke)
        if next(count) == 2:
            robot.place((-0.2, -0.2, 2.0))

    robot.push = meddle
    outcome = push_to_pose(task(), robot)
    assert outcome.reached
    assert "something else may have moved it" in outcome.history[2].note
    assert outcome.history[3].stroke.length < 0.04


def neighbour(task, pose, **keys):
    other = {"name": "other", "disc": 0.03, "height": 0.05, "mass": 0.1, "pose": pose} | keys
    return task().replace(objects=[task().object(), other])


def test_a_bystander_that_is_put_in_the_way_is_gone_round(task):
    scene = neighbour(task, (0.3, -0.3, 0))
    robot, spot = SimulatedRobot(scene), []

    def meddle(stroke, push=robot.push):
        push(stroke)
        if not spot:
            spot.append((0.02, 0.03, 0.0))
            robot.place([robot.poses[0], spot[0]])

    robot.push = meddle
    assert push_to_pose(scene, robot).reached
    assert tuple(robot.poses[1]) == spot[0]


def test_a_hidden_bystander_is_taken_to_be_where_it_was(task):
    scene = neighbour(task, (0, 0.03, 0), may_be_hidden=True)
    robot = SimulatedRobot(scene)
    robot.observe = lambda see=robot.observe: {"part": see()["part"]}
    assert push_to_pose(scene, robot).reached
    assert tuple(robot.poses[1]) == (0, 0.03, 0)
    for told in (neighbour(task, None, may_be_hidden=True), neighbour(task, (0, 0.03, 0))):
        with pytest.raises(ungrasp.Declined, match="'other'"):
            push_to_pose(told, robot, goal=(0, -0.2))


def test_two_parts_swap_places_in_mujoco(task):
    first = task({"goal": (0.1, 0, 0), "pose": (-0.1, 0, 0)}).object()
    scene = task().replace(
        objects=[first, first.replace(name="b", pose=first.goal, goal=first.pose)]
    )
    robot = MujocoRobot(scene)
    assert push_to_pose(scene, robot).reason == "reached the goals"
    assert separation(robot.poses, [each.goal for each in scene.objects])[0].max() < 0.0025
    assert not robot.faults


def test_a_pusher_that_cannot_lift_starts_where_it_is_and_goes_round(task):
    walls = [{"box": (0.01, 0.3), "at": (-0.25, 0), "height": 0.05}]
    scene = task(pusher={"can_lift": False}, obstacles=walls)
    robot = MujocoRobot(scene, tip=(-0.33, 0.01))
    outcome = push_to_pose(scene, robot)
    assert outcome.reached
    assert not robot.faults
    assert tuple(outcome.history[0].stroke.path[0]) == (-0.33, 0.01)


@pytest.mark.parametrize(
    "wrong",
    [
        lambda p: p[[1, 0, 2]],
        lambda p: p * (-1, -1, 1),
        lambda p: p * (0.1, 0.1, 1),
        lambda p: p * (2.54, 2.54, 1),
    ],
)
def test_wrong_axes_or_units_stop_it_at_the_first_stroke(task, wrong):
    class Confused(SimulatedRobot):
        def observe(self):
            reading = super().observe()["part"]
            return {"part": Reading(wrong(reading.pose), time=reading.time)}

    scene = task({"pose": (0.0, 0.0, 0.0), "goal": (0.2, 0, 0)})
    outcome = push_to_pose(scene, Confused(scene))
    assert (outcome.reached, len(outcome.history)) == (False, 1)
    assert "frame and units" in outcome.reason


class Swapped(SimulatedRobot):
    def observe(self):
        return {"part": super().observe()["part"].pose[[1, 0, 2]]}


def test_swapped_axes_stop_it_early_wherever_the_part_is():
    scenes = [random_task(seed) for seed in range(40)]
    strokes = [len(push_to_pose(scene, Swapped(scene)).history) for scene in scenes]
    assert set(strokes) == {1}


@pytest.mark.parametrize("off", [0.0, 0.1, 0.2, 0.3])
def test_swapped_axes_get_no_long_stroke_from_a_push_near_the_diagonal(task, off):
    way = np.pi / 4 + off
    start, goal = (-0.1, -0.1, way), (-0.1 + 0.3 * np.cos(way), -0.1 + 0.3 * np.sin(way), way)
    scene = task({"pose": start, "goal": goal})
    assert push_to_pose(scene, SimulatedRobot(scene)).reached
    outcome = push_to_pose(scene, robot := Swapped(scene))
    if outcome.reached:  # along the diagonal itself, the swap changes nothing
        assert off == 0
        assert separation(robot.poses[0], goal)[0] < 0.004
    else:
        assert sum(s.stroke.length > 0.01 for s in outcome.history) == 1 or off < 0.2
        assert max(np.hypot(*(s.predicted - s.before)[:2]) for s in outcome.history) < 0.03


@pytest.mark.parametrize("places", [[(0.1, -0.2, 0.2)], [(-0.1, 0.05, 2.5)], [(-0.2, -0.2, 0)] * 2])
def test_a_part_that_is_carried_off_during_its_first_stroke_is_fetched_once(task, places):
    robot, left = SimulatedRobot(task()), list(places)

    def meddle(stroke, push=robot.push):
        push(stroke)
        if left:
            robot.place(np.multiply(left.pop(), (1, 1 - 2 * len(left), 1)))

    robot.push = meddle
    outcome = push_to_pose(task(), robot)
    assert outcome.reached == (len(places) == 1)
    assert "something else may have moved it" in outcome.history[0].note
    assert np.hypot(*(outcome.history[1].predicted - outcome.history[1].before)[:2]) < 0.03


def test_a_frozen_image_from_a_noisy_camera_gets_only_short_strokes(task):
    scene = task(camera={"noise": (0.003, 0.05)}, task={"tolerance": (0.01, 0.2)})
    robot = SimulatedRobot(scene)
    robot.observe = lambda: {"part": scene.object().pose}
    outcome = push_to_pose(scene, robot)
    assert "camera is live" in outcome.reason
    assert max(np.hypot(*(s.predicted - s.before)[:2]) for s in outcome.history) < 0.03


def test_a_part_that_turns_the_wrong_way_is_reported_and_still_placed(task):
    part = {"box": (0.06, 0.12), "pose": (-0.2, 0, 0), "goal": (0.1, 0.1, 0.65)}
    outcome = push_to_pose(
        task(part), SimulatedRobot(task(part | {"com": (0, -0.022)}), exact=True)
    )
    assert outcome.reached
    assert any(
        "wrong way" in step.note and "centre of friction" in step.note for step in outcome.history
    )


@pytest.mark.parametrize(
    ("truth", "words"),
    [
        ({"part": {"table_friction": 8, "mass": 0.05}}, "should tip only at a table friction over"),
        ({"table": {"friction": 0.3, "bounds": (-0.4, -0.4, -0.05, 0.4)}}, "table.bounds"),
    ],
)
def test_a_fall_ends_the_task_with_its_likely_cause(task, truth, words):
    part = {"goal": None} | truth.pop("part", {})
    outcome = push_to_pose(task(), SimulatedRobot(task(part, **truth), exact=True))
    assert not outcome.reached
    assert "has fallen" in outcome.reason
    assert words in outcome.reason


def test_hovering_touches_nothing(task):
    scene = task(obstacles=[{"disc": 0.02, "at": (0.3, 0.3), "height": 0.1}])
    robot = SimulatedRobot(scene)
    outcome = ungrasp.hover(scene, robot)
    assert outcome.reached
    assert len(outcome.history) > 3
    assert min(step.stroke.height for step in outcome.history) > 0.105
    assert np.array_equal(robot.poses, scene.start_poses())


def test_a_part_that_moves_while_a_stroke_awaits_confirmation_gets_another(task):
    robot, asked = SimulatedRobot(task()), []

    def confirm(stroke):
        asked.append(stroke)
        robot.wait(10)
        if len(asked) == 1:
            robot.place((*stroke.path[0], 0))  # right under the tip
        return len(asked) < 4

    outcome = push_to_pose(task(), robot, confirm=confirm)
    assert [step.stroke for step in outcome.history] == asked[1:3]
    assert outcome.reason == "a stroke was not confirmed"


def test_the_log_holds_every_push_of_an_interrupted_run(task, tmp_path):
    scene, path = task({"name": "=1+1"}), tmp_path / "log.csv"
    robot = SimulatedRobot(scene, exact=True)

    def push(stroke, working=robot.push, count=iter(range(1000))):  # noqa: B008
        if next(count) == 3:
            raise KeyboardInterrupt
        working(stroke)

    robot.push = push
    with pytest.raises(KeyboardInterrupt):
        push_to_pose(scene, robot, on_step=ungrasp.LogWriter(path))
    assert len(ungrasp.load_log(path).poses) == 3
    outcome = push_to_pose(scene, robot, on_step=ungrasp.LogWriter(path))
    log = ungrasp.load_log(path)
    assert len(log.poses) == 3 + len(outcome.history)
    assert "\n=" not in path.read_text()
    assert separation(ungrasp.replay(scene, log).poses, log.ends)[0].max() < 0.003


def test_drags_are_not_logged_as_pushes(task, tmp_path):
    scene, path = task(pusher={"tool": "pad", "radius": 0.012}), tmp_path / "log.csv"
    outcome = push_to_pose(scene, SimulatedRobot(scene), on_step=ungrasp.LogWriter(path))
    drags = sum(step.stroke.press > 0 for step in outcome.history)
    assert drags
    assert len(path.read_text().splitlines()) - 1 <= len(outcome.history) - drags


def test_the_log_is_never_written_over_another_file(write):
    path = write("mine", "notes.csv")
    with pytest.raises(ungrasp.InvalidInput, match="not a log that ungrasp wrote"):
        ungrasp.LogWriter(path)
    assert path.read_text() == "mine"


def test_the_textbook_loop_gets_there_in_short_pushes_and_slowly():
    runs = [run_task(random_task(3), 3, method=method) for method in ("textbook", "planner")]
    assert runs[0].truly
    assert max(step.stroke.length for step in runs[0].outcome.history) < 0.03
    assert runs[0].outcome.robot_time > 1.5 * runs[1].outcome.robot_time
    with pytest.raises(ungrasp.Declined, match="open table"):
        ungrasp.plan_push(random_task(3, "doorway"), method="textbook")


def test_a_fitted_offset_between_the_robot_and_the_camera_is_allowed_for(task):
    scene, offset = task(), np.array([0.004, -0.003])
    poses, paths = random_pushes(scene, 60, length=0.05)
    log = ungrasp.Log.of(poses, paths - offset, ungrasp.predict(scene, poses, paths))
    fitted = ungrasp.calibrate(scene, log)
    plan = ungrasp.plan_push(fitted)
    pose = scene.object().pose
    for stroke in plan.strokes:
        gap = scene.object().shape.placed(pose).distance(shapely.Point(stroke.path[0] + offset))
        assert not stroke.lift or gap == pytest.approx(0.005 + 0.0036, abs=4e-4)
        pose = ungrasp.predict(scene, pose, stroke.path + offset)
    assert separation(pose, scene.object().goal)[0] < 0.01
    assert plan.robot_time < 1.15 * ungrasp.plan_push(scene).robot_time
