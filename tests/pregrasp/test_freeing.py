"""`make_graspable`, judged on MuJoCo's true poses or with the built-in robot."""

import re
from pathlib import Path

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks import freeing
from benchmarks.freeing import boxed_in, by_a_wall, run_task
from ungrasp.pregrasp.grasping import find_grasp
from ungrasp.robots.mujoco import MujocoRobot

EXAMPLES = Path(__file__).parents[2] / "examples" / "free"
TABLE = {"friction": (0.2, 0.4), "bounds": (-0.4, -0.4, 0.4, 0.4)}
BLOCK = {"name": "block", "box": (0.05, 0.05), "height": 0.03, "mass": 0.2, "pose": (0, 0, 0)}
TOTE = {"box": (0.6, 0.56), "holes": [{"box": (0.56, 0.52)}], "height": 0.06}


def example(name):
    return ungrasp.load_scene(EXAMPLES / f"{name}.toml")


def changed(scene, name, **keys):
    parts = [part.replace(**keys) if part.name == name else part for part in scene.objects]
    return scene.replace(objects=parts)


class Recorded(ungrasp.SimulatedRobot):
    """Keeps each stroke, with the true poses before it. `edit` changes what the camera shows."""

    def __init__(self, scene, edit=None, **options):
        super().__init__(scene, **options)
        self.strokes, self.edit = [], edit or (lambda seen, robot: seen)

    def observe(self):
        return self.edit(super().observe(), self)

    def push(self, stroke):
        self.strokes.append((stroke, self.poses))
        return super().push(stroke)


@pytest.mark.parametrize(
    ("make", "seed"),
    [
        (boxed_in, 0),
        (boxed_in, 1),
        (by_a_wall, 0),
        (freeing.in_a_pile, 0),
        (freeing.hemmed, 0),
        (freeing.in_a_corner, 0),
        (freeing.in_a_corner, 1),
        (freeing.too_wide, 0),
        (freeing.card, 0),
    ],
)
def test_each_move_leaves_a_true_grasp_and_harms_nothing(make, seed):
    run = run_task(make(seed), seed)
    assert run.faults == []
    assert 1 <= run.lowerings <= 2


def test_the_judge_refuses_a_grasp_with_no_room():
    scene = boxed_in(0)
    part = scene.object()
    grasp = ungrasp.Grasp(part.name, part.pose[:2], part.pose[2], part.box[0])
    assert freeing.fault_of(grasp, MujocoRobot(scene)) == "no room for a finger"


@pytest.mark.parametrize("tool", ["blade", "fingers", "hook", "pad"])
def test_every_tool_breaks_up_a_pile(tool):
    assert run_task(boxed_in(2, pusher={"tool": tool}), 2).faults == []


def test_nothing_moves_if_a_grasp_exists():
    scene = ungrasp.Scene(table=TABLE, objects=[BLOCK])
    outcome = ungrasp.make_graspable(scene, robot := Recorded(scene))
    assert outcome.reached
    assert not robot.strokes
    assert outcome.grasp.object == "block"
    assert outcome.grasp.width == pytest.approx(0.05)
    assert outcome.grasp.centre == pytest.approx((0, 0), abs=0.002)


def test_with_no_target_any_object_will_do():
    scene = boxed_in(0).replace(task={})
    run = run_task(scene, 0)
    assert run.faults == []
    assert len(run.strokes) <= 2


def test_one_lucky_look_is_not_a_grasp():
    scene = by_a_wall(0)
    frames = []

    def lucky(seen, robot):
        frames.append(seen)
        wrong = {"part 0": (0.0, 0.0, 0.0) - 0.2 * _towards_the_wall(scene)}
        return wrong if len(frames) <= 4 else seen

    outcome = ungrasp.make_graspable(scene, robot := Recorded(scene, lucky))
    assert robot.strokes
    assert outcome.pose == pytest.approx(robot.poses[0], abs=0.01)


def _towards_the_wall(scene):
    way = scene.obstacles[0].shape.centroid - scene.object().pose[:2]
    return np.append(way / np.hypot(*way), 0.0)


@pytest.mark.parametrize("tool", ["pad", "hook"])
def test_what_is_out_of_reach_is_drawn_nearer(tool):
    scene = example("reach")
    if tool == "hook":
        hole = {"box": (0.024, 0.024), "at": (-0.08, 0)}
        scene = changed(scene, "bar", holes=[hole], pose=(0.06, 0, 0), mass=0.8)
        scene = scene.replace(pusher=scene.pusher.replace(tool="hook", radius=0.004))
    run = run_task(scene, 0)
    reach = scene.pusher.reach.shape.geometry
    assert run.faults == []
    assert run.strokes
    assert all(reach.covers(shapely.multipoints(each.path)) for each in run.strokes)
    assert reach.contains(shapely.Point(run.outcome.grasp.centre))


def test_a_neighbour_that_must_keep_still_is_worked_round():
    run = run_task(changed(boxed_in(12), "part 7", keep_still=True), 12)
    assert run.faults == []


def test_a_target_that_must_keep_still_is_freed_by_moving_the_others():
    assert run_task(changed(boxed_in(0), "part 0", keep_still=True), 0).faults == []


def test_a_pile_in_the_tables_corner_stays_on_the_table():
    scene = boxed_in(4)
    *_, x, y = shapely.total_bounds([part.footprint.placed(part.pose) for part in scene.objects])
    table = shapely.box(-0.4, -0.4, x + 0.004, y + 0.004)
    scene = scene.replace(table=scene.table.replace(bounds=table.bounds))
    robot = MujocoRobot(scene)
    assert ungrasp.make_graspable(scene, robot)
    for part, pose in zip(scene.objects, robot.poses, strict=True):
        assert table.contains(part.footprint.placed(pose))


@pytest.mark.parametrize("hidden", ["part 0", "part 2"])
def test_while_one_is_hidden_the_tip_is_lowered_outside_the_pile(hidden):
    truth = changed(boxed_in(0), hidden, may_be_hidden=True)
    index = truth.objects.index(truth.object(hidden))

    def covered(seen, robot):
        moved = np.abs(robot.poses - truth.start_poses())[index].max() > 0.005
        return {name: pose for name, pose in seen.items() if name != hidden or moved}

    robot = Recorded(truth, covered)
    outcome = ungrasp.make_graspable(changed(truth, hidden, pose=None), robot)
    assert outcome.reached
    stroke, poses = robot.strokes[0]
    shapes = [part.footprint.placed(at) for part, at in zip(truth.objects, poses, strict=True)]
    pile = shapely.union_all(shapes).convex_hull
    assert pile.distance(shapely.Point(stroke.path[0])) > 0.01


def test_a_pusher_that_cannot_lift_goes_round_and_leaves_the_gripper_room():
    scene = boxed_in(1, pusher={"can_lift": False})
    run = run_task(scene, 1)
    assert run.faults == []
    assert not any(each.lift for each in run.strokes)
    assert np.hypot(*run.strokes[-1].path[-1] - run.outcome.grasp.centre) > 0.075 / 2


def test_a_test_of_ones_own_decides():
    def crosswise(scene, poses):
        x, y, theta = poses["block"]
        return ungrasp.Grasp("block", (x, y), theta, 0.05) if x > 0.05 else None

    scene = ungrasp.Scene(table=TABLE, objects=[BLOCK])
    outcome = ungrasp.make_graspable(scene, robot := Recorded(scene), grasp_test=crosswise)
    assert outcome.reached
    assert robot.poses[0, 0] > 0.049
    assert outcome.grasp.centre == pytest.approx(robot.poses[0, :2], abs=0.001)


def test_the_built_in_test_can_stand_in_for_ones_own():
    assert run_task(boxed_in(0), 0, grasp_test=find_grasp).faults == []


def test_a_robot_is_given_only_what_it_can_execute():
    scene = boxed_in(0)
    robot, (x, *_) = Recorded(scene), scene.object().pose
    robot.can_execute = lambda stroke: stroke.path[0, 0] > x + 0.02
    assert ungrasp.make_graspable(scene, robot)
    assert all(robot.can_execute(stroke) for stroke, _ in robot.strokes)
    robot = Recorded(scene := by_a_wall(0))
    robot.can_execute = lambda _: False
    with pytest.raises(ungrasp.Declined, match="cannot execute"):
        ungrasp.make_graspable(scene, robot)


def test_only_what_may_topple_is_toppled():
    scene = example("topple")
    outcome = ungrasp.make_graspable(scene, robot := MujocoRobot(scene))
    assert outcome.grasp.object == "block"
    assert outcome.scene.object("carton").top == pytest.approx(0.04, abs=0.021)
    assert robot.data.body("carton").xmat[8] == pytest.approx(0, abs=0.05)
    for keys in ({"may_topple": False}, {"fragile": True}):
        careful = changed(scene, "carton", **keys)
        with pytest.raises(ungrasp.Declined, match="carton"):
            ungrasp.make_graspable(careful, MujocoRobot(careful))


def test_a_target_with_no_grasp_standing_is_laid_down():
    prism = {"outline": [(0, 0), (0.03, 0), (0.015, 0.026)], "height": 0.078, "may_topple": True}
    prism |= {"name": "prism", "mass": 0.1, "com": (0.015, 0.0087)}
    scene = ungrasp.Scene(
        table=TABLE | {"friction": (0.6, 0.7)}, objects=[prism], gripper={"force": 5}
    )
    outcome = ungrasp.make_graspable(scene, MujocoRobot(scene))
    assert outcome.grasp.width == pytest.approx(0.078, abs=0.001)


def test_the_sweep_is_straight_and_crosses_the_pile():
    scene = boxed_in(0)
    run = run_task(scene, 0, method="sweep")
    assert run.faults == []
    middle = shapely.Point(scene.object().pose[:2])
    assert shapely.LineString(run.strokes[0].path).distance(middle) < 0.002


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (ungrasp.Scene(table=TABLE, objects=[BLOCK | {"mass": 8}]), "payload"),
        (ungrasp.Scene(table=TABLE, objects=[BLOCK | {"box": (0.2, 0.1), "height": 0.1}]), "wide"),
        (example("edge").replace(obstacles=[TOTE]), "walls enclose"),
        (example("card").replace(pusher={}), "pad may be able"),
        (example("corner").replace(pusher={}), "obstacles"),
        (changed(example("card"), "card", max_press=0.001), "max_press"),
        (changed(by_a_wall(0), "part 0", keep_still=True), "keep_still"),
        (changed(by_a_wall(0), "part 0", symmetry=4), "symmetry"),
    ],
)
def test_what_cannot_be_done_is_declined_before_any_motion(scene, words):
    robot = Recorded(scene)
    with pytest.raises(ungrasp.Declined, match=words):
        ungrasp.make_graspable(scene, robot)
    assert not robot.strokes


def test_nothing_is_swept_while_nothing_is_seen():
    scene = ungrasp.Scene(table=TABLE, objects=[BLOCK | {"may_be_hidden": True}])
    with pytest.raises(ungrasp.Declined, match="no object is seen"):
        ungrasp.make_graspable(scene, Recorded(scene, lambda *_: {}))


def test_poses_in_millimetres_move_nothing():
    scene = by_a_wall(0)
    robot = Recorded(scene, lambda _, robot: {"part 0": robot.poses[0] * (1000, 1000, 1)})
    with pytest.raises(ungrasp.Declined, match="metres"):
        ungrasp.make_graspable(scene, robot)


def test_a_frozen_image_ends_the_task_after_one_stroke():
    scene = boxed_in(0)
    frozen = {part.name: part.pose for part in scene.objects}
    outcome = ungrasp.make_graspable(scene, Recorded(scene, lambda *_: frozen))
    assert (outcome.reached, outcome.grasp, len(outcome.history)) == (False, None, 1)
    assert "camera is live" in outcome.reason


def test_a_robot_that_stops_ends_the_task_with_its_reason():
    robot = Recorded(scene := by_a_wall(0))
    robot.push = lambda stroke: ungrasp.Stopped(stroke.path[0], "the guard door opened")
    outcome = ungrasp.make_graspable(scene, robot)
    assert (outcome.reached, outcome.reason) == (False, "the guard door opened")


def test_a_spent_budget_lifts_the_pad_and_says_so():
    outcome = ungrasp.make_graspable(scene := freeing.card(0), Recorded(scene), max_strokes=1)
    assert "budget of 1 strokes" in outcome.reason
    assert outcome.history[-1].stroke.height > 0.02


def test_the_same_seed_gives_the_same_strokes():
    scene = by_a_wall(3)
    first, second = (ungrasp.make_graspable(scene, Recorded(scene)) for _ in range(2))
    assert first.as_dict() == second.as_dict()


@pytest.mark.parametrize(
    "options",
    [
        {"method": "shake"},
        {"max_strokes": -1},
        {"seed": 0.5},
        {"grasp_test": "mine"},
        {"grasp_test": lambda scene, poses: True},
        {"grasp_test": lambda poses: None},
        {"on_step": lambda: None},
        {"confirm": True},
    ],
)
def test_bad_options_are_named(options):
    robot = Recorded(scene := by_a_wall(0))
    with pytest.raises(ungrasp.InvalidInput, match=next(iter(options))):
        ungrasp.make_graspable(scene, robot, **options)
    assert not robot.strokes


@pytest.mark.parametrize("frames", range(0, 24, 3))
def test_a_malformed_reading_after_a_topple_is_an_outcome(frames):
    later = []

    def spoil(seen, robot):
        later.extend([None] * (len(robot.strokes) >= 2))
        return dict.fromkeys(seen, "rubbish") if len(later) > frames else seen

    scene = example("topple")
    outcome = ungrasp.make_graspable(scene, Recorded(scene, spoil))
    assert len(outcome.history) == 2
    assert bool(outcome) == (len(later) <= frames)


def test_a_grasp_test_that_goes_wrong_after_a_stroke_is_an_outcome():
    robot = Recorded(scene := by_a_wall(0))
    outcome = ungrasp.make_graspable(scene, robot, grasp_test=lambda *_: robot.strokes or None)
    assert not outcome
    assert "grasp_test" in outcome.reason
    assert len(outcome.history) == 1


def test_a_target_is_freed_when_its_nearest_sixty_are_too_tight_for_the_tip():
    cells = sorted(np.ndindex(11, 11), key=lambda cell: np.hypot(*np.subtract(cell, 5)))
    block = BLOCK | {"box": (0.04, 0.04), "mass": 0.03}
    parts = [block | {"name": str(at), "pose": (*0.048 * np.subtract(at, 5), 0)} for at in cells]
    table = TABLE | {"bounds": (-1, -1, 1, 1)}
    scene = ungrasp.Scene(table=table, objects=parts, task={"target": "(5, 5)"})
    assert ungrasp.make_graspable(scene, Recorded(scene))


def test_a_table_needs_bounds():
    scene = ungrasp.Scene(table={"friction": 0.3}, objects=[BLOCK])
    with pytest.raises(ungrasp.InvalidInput, match="bounds"):
        ungrasp.make_graspable(scene, Recorded(scene))


def test_the_guide_runs(write, tmp_path, monkeypatch):
    guide = (EXAMPLES.parents[1] / "docs" / "making-it-graspable.md").read_text("utf-8")
    write(re.findall(r"```toml\n(.*?)```", guide, re.S)[0], "cell.toml")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in re.findall(r"```python\n(.*?)```", guide, re.S):
        exec(block, names)
    assert names["outcome"].history
    central = names["central"]
    assert np.hypot(*central.grasp.centre - central.pose[:2]) < 0.01


@pytest.mark.parametrize(
    "make", [freeing.tall_in_a_corner, freeing.behind_a_carton, freeing.on_end]
)
def test_what_would_tip_is_dragged_lengthwise_or_toppled(make):
    assert run_task(make(0), 0).faults == []


@pytest.mark.parametrize("thickness", [0.1, 0.002])
def test_a_pose_inside_an_obstacle_is_not_believed(thickness):
    kerb = {"box": (thickness, 0.04), "at": (0.2, 0), "height": 0.002}
    scene = ungrasp.Scene(table=TABLE, objects=[BLOCK], obstacles=[kerb])
    robot = Recorded(scene, lambda *_: {"block": (0.2, 0.0, 0.0)})
    with pytest.raises(ungrasp.Declined, match=r"inside obstacles\[0\]"):
        ungrasp.make_graspable(scene, robot)
