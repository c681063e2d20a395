"""`push_to_pose`: reaching goals, declining, and giving up with a reason."""

import numpy as np
import pytest
import shapely
import trimesh

import ungrasp
from benchmarks.cell import random_task, run_task
from benchmarks.parts import TEE
from ungrasp import SimulatedRobot, push_to_pose
from ungrasp.pushing.planning.edges import edge_room
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import separation


class Untouchable:
    """A robot that fails the test if it is asked to move."""

    def __init__(self, pose=(-0.1, 0, 0.2)):
        self.pose = pose

    def observe(self):
        return {"part": self.pose}

    def wait(self, seconds):
        pass

    def push(self, stroke):
        pytest.fail("the robot was told to move")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("kind", ["open", "doorway", "no lift", "tall"])
def test_it_reaches_goals_in_mujoco_under_hidden_conditions(kind, seed):
    outcome, truly, faults, _ = run_task(random_task(seed, kind), seed)
    assert truly, (outcome, faults)


class Stiff(MujocoRobot):
    """Its contacts hardly damp a part's rocking, which goes on while it waits."""

    def __init__(self, scene, seed):
        super().__init__(scene, seed=seed)
        for solref, solimp in (self._softness, (self.model.geom_solref, self.model.geom_solimp)):
            solref[:], solimp[:, :2] = (0.004, 1), (0.99, 0.999)

    def wait(self, seconds):
        self._advance(max(round(seconds / self.model.opt.timestep), 1))


@pytest.mark.parametrize("seed", range(3, 8))
def test_a_slim_round_part_is_not_rocked_over_by_stiff_contacts(task, seed):
    random = np.random.default_rng(seed)
    start, goal = random.uniform(-1, 1, (2, 3)) * (0.08, 0.08, 3)
    part = {"box": None, "disc": random.uniform(0.0225, 0.027), "height": random.uniform(0.27, 0.3)}
    scene = task(part | {"pose": start, "goal": goal}, camera={"delay": 0, "period": 0})
    assert push_to_pose(scene, robot := Stiff(scene, seed)).reached
    assert not robot.faults


def test_strokes_leave_nothing_to_guess(task):
    scene = task()
    robot, seen = SimulatedRobot(scene), []
    outcome = push_to_pose(scene, robot, on_step=seen.append)
    assert outcome.reached
    assert np.all(np.less(separation(robot.poses[0], scene.object().goal), (0.002, 0.035)))
    assert seen == list(outcome.history)
    for step in seen:
        stroke, part = step.stroke, scene.object().shape
        assert (stroke.height, stroke.speed) == (0.007, 0.05)
        assert 0.4 * 0.4 * 9.81 < stroke.max_force <= 50
        assert stroke.travel_height - 0.005 > 0.03
        assert (
            not stroke.lift
            or part.placed(step.before).distance(shapely.Point(stroke.path[0])) > 0.008
        )
    assert part.placed(robot.poses[0]).distance(shapely.Point(stroke.path[-1])) > 0.005


def test_the_same_seed_gives_the_same_run(task):
    first, second = (push_to_pose(task(), SimulatedRobot(task()), seed=3) for _ in range(2))
    assert first.as_dict() == second.as_dict()


def test_a_part_at_its_goal_is_left_alone(task):
    assert push_to_pose(task(), Untouchable((0.1, 0.05, np.pi / 2 + 4 * np.pi))).history == ()


@pytest.mark.parametrize(
    ("part", "pose"),
    [({"symmetry": 2}, (0.1, 0.05, -np.pi / 2)), ({"box": None, "disc": 0.04}, (0.1, 0.05, 0.3))],
)
def test_angles_that_count_the_same_are_not_corrected(task, part, pose):
    assert push_to_pose(task(part), Untouchable(pose)).reached


@pytest.mark.parametrize(
    "part",
    [
        {"box": None, "disc": 0.04},
        {"box": (0.02, 0.012), "height": 0.01, "mass": 0.01},
        {"box": (0.3, 0.2)},
        {"at": (0.1, 0.05)},
        {"box": None, "outline": TEE, "com": (0.005, -0.01)},
    ],
)
def test_it_moves_all_sorts_of_part(task, part):
    scene = task(part)
    robot = SimulatedRobot(scene, seed=1)
    assert push_to_pose(scene, robot).reached
    assert np.hypot(*(robot.poses[0] - scene.object().goal)[:2]) < 0.0025


@pytest.mark.parametrize("seed", range(3))
def test_it_keeps_the_part_on_a_narrow_table(task, seed):
    bounds = (-0.2, -0.07, 0.2, 0.11)
    scene = task(table={"friction": 0.3, "bounds": bounds})
    outcome = push_to_pose(scene, SimulatedRobot(scene, seed=seed), seed=seed)
    assert outcome.reached
    assert min(edge_room(scene, scene.object(), step.after) for step in outcome.history) > 0


def test_it_stays_within_reach(task):
    scene = task(pusher={"reach": {"box": (0.36, 0.24), "at": (0, 0.02)}})
    outcome = push_to_pose(scene, SimulatedRobot(scene))
    assert outcome.reached
    points = np.concatenate([step.stroke.path for step in outcome.history])
    assert np.all(np.abs(points - (0, 0.02)) <= (0.18, 0.12))


@pytest.mark.parametrize(
    ("part", "tables", "words"),
    [
        (
            {"box": (0.02, 0.02), "height": 0.3},
            {"pusher": {"min_height": 0.05}},
            "safe from tipping",
        ),
        ({"height": 0.002}, {}, "reaches no lower"),
        ({"mass": 40}, {}, "max_force"),
        ({"goal": (0.37, 0, 0)}, {}, "inside the table's edge"),
        ({"base": {"box": (0.1, 0.1)}}, {}, "sticks out"),
        ({"table_friction": (0, 0.3)}, {}, "no speed is safe"),
        ({"symmetry": 4}, {}, "changes its outline"),
        ({}, {"task": {"tolerance": (1e-4, 0.035)}}, "cannot resolve"),
        ({}, {"pusher": {"can_lift": False}}, "must also return where the tip"),
        ({}, {"pusher": {"body": [(0.01, 0.04)]}}, "longer tip"),
        ({}, {"pusher": {"reach": {"disc": 0.05, "at": (-0.2, 0)}}}, "outside pusher.reach"),
        ({}, {"pusher": {"reach": {"disc": 0.05, "at": (0.1, 0)}}}, "no stroke within reach"),
        ({}, {"obstacles": [{"box": (0.01, 0.8), "height": 0.1}]}, "no gap"),
    ],
)
def test_it_declines_before_moving(task, part, tables, words):
    with pytest.raises(ungrasp.Declined, match=words):
        push_to_pose(task(part, **tables), Untouchable())


def test_it_declines_a_part_over_the_edge(task):
    with pytest.raises(ungrasp.Declined, match=r"beyond table\.bounds"):
        push_to_pose(task(), Untouchable((-100.0, 0, 0.2)))  # in millimetres


def test_it_needs_bounds_a_goal_and_a_robot(task):
    with pytest.raises(ungrasp.InvalidInput, match=r"table\.bounds"):
        push_to_pose(task(table={"friction": 0.3}), Untouchable())
    with pytest.raises(ungrasp.InvalidInput, match="goal"):
        push_to_pose(task({"goal": None}), Untouchable())
    with pytest.raises(ungrasp.InvalidInput, match="observe"):
        push_to_pose(task(), object())


@pytest.mark.parametrize("option", [{"on_step": 3}, {"confirm": lambda: 1}, {"max_strokes": ""}])
def test_a_bad_option_is_refused_before_anything_moves(task, option):
    with pytest.raises(ungrasp.InvalidInput, match=next(iter(option))):
        push_to_pose(task(), Untouchable(), **option)


def test_a_tip_that_cannot_lift_needs_a_place_to_start(task):
    reach = {"disc": 0.01, "at": task().objects[0].pose[:2]}
    with pytest.raises(ungrasp.Declined, match="no clear place"):
        SimulatedRobot(task(pusher={"can_lift": False, "reach": reach}))


def test_a_spent_budget_is_an_outcome(task):
    outcome = push_to_pose(task(), SimulatedRobot(task()), max_strokes=2)
    assert (outcome.reached, len(outcome.history)) == (False, 2)
    assert "budget of 2" in outcome.reason


def test_a_robot_that_stops_ends_the_task_with_its_reason(task):
    robot = SimulatedRobot(task())
    robot.push = lambda stroke: ungrasp.Stopped(stroke.path[0], "light curtain")
    outcome = push_to_pose(task(), robot)
    assert (outcome.reached, len(outcome.history)) == (False, 1)
    assert outcome.reason == "light curtain"


def test_a_part_that_is_put_back_each_time_ends_the_task(task):
    class Undone(SimulatedRobot):
        def push(self, stroke):
            start = self.poses
            super().push(stroke)
            self.place(start)

    outcome = push_to_pose(task(), Undone(task()))
    assert len(outcome.history) == 1
    assert "did not move" in outcome.reason


def test_a_goal_that_cannot_be_approached_ends_the_task(task):
    # A frictionless tip cannot turn a round part, though the scene says that it has friction.
    scene = task({"box": None, "outline": shapely.Point(0, 0).buffer(0.04, 64).exterior.coords[:]})
    truth = scene.replace(pusher={"friction": 0})
    outcome = push_to_pose(scene, SimulatedRobot(truth, exact=True))
    assert not outcome.reached
    assert len(outcome.history) < 40


def test_strokes_that_the_robot_cannot_execute_are_replaced(task):
    robot = SimulatedRobot(task())
    robot.can_execute = lambda stroke: int(stroke.path[0, 0] * 1e5) % 2 == 0
    outcome = push_to_pose(task(), robot)
    assert outcome.reached
    assert all(robot.can_execute(step.stroke) for step in outcome.history)
    robot = Untouchable()
    robot.can_execute = lambda stroke: False
    with pytest.raises(ungrasp.Declined, match="cannot execute"):
        push_to_pose(task(), robot)


@pytest.mark.parametrize("method", ["observe", "push"])
@pytest.mark.parametrize("error", [ConnectionError, ungrasp.Declined, ungrasp.InvalidInput])
def test_the_robots_own_exceptions_pass_through(task, method, error):
    robot = SimulatedRobot(task())
    working = getattr(robot, method)

    def failing(*arguments):
        if robot.now() > 3:
            raise error("from the driver")
        return working(*arguments)

    setattr(robot, method, failing)
    with pytest.raises(error, match="from the driver"):
        push_to_pose(task(), robot)


@pytest.mark.parametrize(
    "allowed", [lambda stroke: stroke.path[:, 0].min() > -0.13, lambda stroke: stroke.length < 0.06]
)
def test_a_robot_that_refuses_the_obvious_strokes_is_offered_others(task, allowed):
    robot = SimulatedRobot(task())
    robot.can_execute = allowed
    assert push_to_pose(task(), robot).reached


def turned(*profile):
    """The keys of a mesh that is turned from (radius, height) points."""
    solid = trimesh.creation.revolve([(0, 0), *profile, (0, profile[-1][1])], sections=6)
    return {"box": None, "height": None, "mesh": ungrasp.Mesh(solid.vertices, solid.faces)}


@pytest.mark.parametrize(
    ("profile", "least", "most"),
    [
        ([(0.05, 0), (0.04, 0.06)], 0.007, 0.007),
        ([(0.035, 0), (0.04, 0.01), (0.04, 0.1)], 0.008, 0.01),
        ([(0.06, 0), (0.062, 0.05)], 0.024, 0.03),
    ],
)
def test_a_mesh_is_pushed_at_the_lowest_height_clear_of_its_overhangs(task, profile, least, most):
    scene = task(turned(*profile))
    outcome = push_to_pose(scene, SimulatedRobot(scene))
    assert outcome.reached
    assert least <= outcome.history[0].stroke.height <= most


def test_a_tall_cup_that_the_tool_would_meet_at_its_rim_is_declined(task):
    with pytest.raises(ungrasp.Declined, match="sticks out above"):
        push_to_pose(task(turned((0.03, 0), (0.04, 0.1))), Untouchable())


def test_a_part_that_ends_against_the_tip_is_backed_away_from(task):
    class Clinging(SimulatedRobot):
        def push(self, stroke):
            super().push(stroke)
            self.tip = stroke.path[-1]
            if stroke.lift:
                self.place((self.tip[0] + 0.03, self.tip[1], np.pi / 2))

    robot = Clinging(task())
    outcome = push_to_pose(task(), robot, max_strokes=1)
    assert not outcome.history[-1].stroke.lift
    assert task().object().shape.placed(robot.poses[0]).distance(shapely.Point(robot.tip)) > 0.007
