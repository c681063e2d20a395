import ast
from pathlib import Path

import numpy as np
import pytest
import shapely
from scipy.stats import binomtest

import ungrasp
from benchmarks import freeing, toppling
from benchmarks.parts import TEE
from ungrasp.apps.rehearsal import Cause, Run, replay_run, trial
from ungrasp.apps.rehearsal.judging import REASONS, STOPS, cause_of
from ungrasp.apps.rehearsal.starts import scattered
from ungrasp.apps.rehearsal.summary import Tally


def stroke(path, height=0.01):
    keys = {"speed": 0.05, "max_force": 50, "lift": True, "travel_height": 0.5}
    return ungrasp.Stroke(path=path, height=height, **keys)


def claiming(monkeypatch, *strokes, grasp=None):
    """Replace the task by one that makes these strokes, and reports success."""

    def attempt(job, cell, seed):
        for each in strokes:
            cell.push(each)
        return ungrasp.Outcome(True, "done", np.zeros(3), (0, 0), 1.0, (), grasp=grasp)

    monkeypatch.setattr(trial, "_attempt", attempt)


@pytest.mark.parametrize("robot", ["sim", "mujoco"])
def test_each_task_is_implied_and_succeeds(scene, robot):
    tall = toppling.random_task(1)[0]
    tall = tall.replace(objects=[tall.object().replace(may_topple=True)])
    for each, task in ((scene, "push"), (freeing.by_a_wall(0), "free"), (tall, "topple")):
        made = replay_run(each, 0, robot=robot)
        assert (made.job.task, made.run.cause) == (task, None)
        assert made.run.time >= made.outcome.robot_time > 0
        assert made.draw().axes


@pytest.mark.parametrize(("miss", "cause"), [(0.0024, None), (0.0026, Cause.FALSE_SUCCESS)])
def test_a_push_is_judged_on_the_true_pose(scene, monkeypatch, miss, cause):
    claiming(monkeypatch)
    near = scene.replace(objects=[scene.object().replace(goal=(miss, 0, 0))])
    assert replay_run(near, 0).run.cause is cause


def test_a_false_grasp_or_topple_is_found_out(monkeypatch):
    walled = freeing.by_a_wall(0)
    claiming(monkeypatch, grasp=ungrasp.Grasp("part 0", walled.object().pose[:2], 0.0, 0.05))
    assert "the gripper lacks" in replay_run(walled, 0).run.reason
    assert replay_run(walled.replace(obstacles=[]), 0).run.cause is None
    assert replay_run(walled, 0, task="topple").run.cause is Cause.FALSE_SUCCESS
    claiming(monkeypatch, grasp=ungrasp.Grasp("part 0", (0.3, 0.3), 0.0, 0.05))
    assert "is not on" in replay_run(walled.replace(obstacles=[]), 0).run.reason


@pytest.mark.parametrize("robot", ["sim", "mujoco"])
@pytest.mark.parametrize(
    ("changes", "made", "cause"),
    [
        ({"pose": (0.27, 0, 0)}, stroke([(0.21, 0), (0.3, 0)]), Cause.OFF_TABLE),
        ({"height": 0.4}, stroke([(-0.06, 0), (0.1, 0)], 0.38), Cause.FELL),
        ({}, stroke([(0, 0), (0.01, 0)]), Cause.COLLISION),
        ({"mass": 100}, stroke([(-0.06, 0), (0, 0)]), Cause.FORCE),
        ({"keep_still": True, "goal": None}, stroke([(-0.06, 0), (-0.04, 0)]), Cause.DISTURBED),
    ],
)
def test_harm_is_a_failure_whatever_is_reported(scene, monkeypatch, robot, changes, made, cause):
    claiming(monkeypatch, made)
    part = scene.object().replace(com=(0, 0), feet=np.c_[[3, 3, -3, -3], [2, -2, 2, -2]] / 100)
    assert (
        replay_run(scene.replace(objects=[part.replace(**changes)]), 0, robot=robot).run.cause
        is cause
    )


def test_a_tool_left_against_the_part_is_a_failure(scene, monkeypatch):
    loose = scene.replace(task={"tolerance": (0.05, 1)}, pusher={"tool": "blade"})
    claiming(monkeypatch, stroke([(-0.06, 0), (-0.03, 0)]))
    assert replay_run(loose, 0).run.cause is Cause.TOUCHING


def test_the_tasks_own_reasons_have_causes(scene):
    class Stuck(ungrasp.SimulatedRobot):
        def push(self, stroke):
            self.wait(1.0)

    class Blinded(ungrasp.SimulatedRobot):
        def observe(self):
            return {} if self.poses.any() else super().observe()

    named = scene.replace(objects=[scene.object().replace(name="stalled:")])
    for robot, budget, cause in (
        (ungrasp.SimulatedRobot, 1, Cause.BUDGET),
        (Stuck, None, Cause.SURPRISE),
        (Blinded, None, Cause.UNSEEN),
    ):
        reason = ungrasp.push_to_pose(named, robot(named), max_strokes=budget).reason
        assert cause_of(named, reason) is cause
    assert cause_of(named, "something new") is Cause.GAVE_UP


@pytest.mark.parametrize(
    ("table", "folders"), [(REASONS, ("pushing", "pregrasp")), (STOPS, ("robots",))]
)
def test_every_phrase_that_names_a_cause_is_still_said(table, folders):
    package, said = Path(ungrasp.__file__).parent, []
    for file in (file for folder in folders for file in (package / folder).rglob("*.py")):
        nodes = list(ast.walk(ast.parse(file.read_bytes())))
        docs = {node.value for node in nodes if isinstance(node, ast.Expr)}
        said += [str(a.value) for a in nodes if isinstance(a, ast.Constant) and a not in docs]
    text = "\n".join(said)
    assert [each for phrases in table.values() for each in phrases if each not in text] == []


def test_the_whole_arm_and_its_limits(scene):
    made = replay_run(scene, 0, robot="arm")
    assert made.run.cause is None
    assert made.run.time > made.outcome.robot_time  # it has to speed up and slow down
    far = scene.replace(frames={"base": {"name": "base_link", "position": (-1.2, 0, 0)}})
    assert replay_run(far, 0, robot="arm").run.cause in (Cause.ARM, Cause.DECLINED)


def test_starts_vary_within_their_limits_and_never_overlap():
    scene, random = freeing.beside_keep_still(1), np.random.default_rng(0)
    poses = np.array([scattered(scene, 0.02, 0.3, random).start_poses() for _ in range(10)])
    change = poses - scene.start_poses()
    assert 0.015 < np.hypot(*change.T[:2]).max() <= 0.02
    assert 0.2 < np.abs(change[..., 2]).max() <= 0.3
    assert not change[:, [part.keep_still for part in scene.objects]].any()
    shapes = [part.footprint.placed(at) for part, at in zip(scene.objects, poses[0], strict=True)]
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())


@pytest.mark.parametrize("successes", [0, 1, 37, 50])
def test_the_summary(successes):
    tally = Tally(100, 50)
    for at in np.random.default_rng(0).permutation(50).tolist() * 2:
        tally.add(Run(100 + at, None if at < successes else Cause.STALLED, f"run {at}", at))
    result = tally.rehearsal({}, 0, None)
    assert result.interval == pytest.approx(binomtest(successes, 50).proportion_ci(method="wilson"))
    assert result.times.tolist() == list(range(successes))
    found = [(each.count, each.seed, each.reason) for each in result.failures]
    assert found == [(50 - successes, 100 + successes, f"run {successes}")][: successes < 50]


def test_a_fits_offset_is_not_held_against_the_task(scene):
    fit = ungrasp.load_fit(Path(__file__).parents[2] / "files" / "tee.fit.json")
    tee = scene.object().replace(name="part", box=None, outline=TEE)
    fits = fit, fit.replace(physics=fit.physics.replace(offset=(0.008, 0)))
    near, far = (replay_run(scene.replace(objects=[tee], fits=[each]), 0).run for each in fits)
    assert near == far
    assert near.cause is None
    assert fit.correction
    plain = scene.replace(objects=[tee], fits=[fit.replace(correction=None)])
    assert replay_run(plain, 0).run == near


def test_mujoco_has_the_centre_and_the_friction_that_a_fit_found(scene, monkeypatch):
    fit = ungrasp.load_fit(Path(__file__).parents[2] / "files" / "tee.fit.json")
    tee = scene.object().replace(name="part", box=None, outline=TEE, com_uncertainty=0.03)
    found = fit.physics.replace(centre=np.add(tee.shape.centroid, (0.02, 0.01)), friction=0.16)
    steady = fit.scatter.replace(centre=0.01, friction=0.01)
    fitted, truths = (
        scene.replace(objects=[tee], fits=[fit.replace(physics=found, scatter=steady)]),
        [],
    )
    monkeypatch.setattr(trial, "_attempt", lambda _, cell, __: truths.append(cell.robot.truth))
    for seed in range(3):
        replay_run(fitted, seed, robot="mujoco")
        part = truths[seed].object()
        assert part.centre_of_mass[:2] == pytest.approx(found.centre, abs=0.004)
        assert part.pusher_friction.middle == pytest.approx(0.16, rel=0.2)


@pytest.mark.parametrize("robot", ["sim", "mujoco"])
def test_a_part_that_is_laid_down_to_be_grasped_is_judged_as_it_lies(robot):
    prism = {"outline": [(0, 0), (0.03, 0), (0.015, 0.026)], "height": 0.078, "may_topple": True}
    prism |= {"name": "prism", "mass": 0.1, "com": (0.015, 0.0087)}
    table = {"friction": (0.6, 0.7), "bounds": (-0.4, -0.4, 0.4, 0.4)}
    scene = ungrasp.Scene(table=table, objects=[prism], gripper={"force": 5})
    made = replay_run(scene, 0, robot=robot, task="free")
    assert (made.run.reason, made.ends[0].posture) == ("", "lying")
