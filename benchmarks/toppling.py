"""Toppling in MuJoCo, under conditions that the controller is not told."""

import time
from collections import Counter
from typing import NamedTuple

import numpy as np
import shapely
import trimesh

import ungrasp
from benchmarks.parts import ELL, TEE, YOU, ellipse, polar, scene_of
from ungrasp.pregrasp.toppling import options
from ungrasp.pregrasp.toppling.lying import moved
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.robots.hidden import hidden_conditions
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import heading, to_table

FIRST_SEED = 200_000
OUTLINES = {
    "triangle": [(0, 0), (1, 0), (0, 0.75)],
    "pentagon": polar(lambda _: 1.0, 5),
    "hexagon": polar(lambda _: 1.0, 6),
    "ellipse": ellipse(48),
    "T": TEE,
    "L": ELL,
    "U": YOU,
}


def bottle(radius, height, taper=0.0):
    """`taper` is the share by which its shoulder is narrower than its foot."""
    shoulder = (1 - taper, 0.72)
    side = [(0, 0), (0.93, 0), (1, 0.01), shoulder, (0.4, 0.86), (0.4, 1), (0, 1)]
    solid = trimesh.creation.revolve(np.multiply(side, (radius, height)), sections=96)
    return ungrasp.Mesh(np.array(solid.vertices), np.array(solid.faces))


def random_task(seed, kind="tall"):
    """`kind` is tall (boxes), face (those, with a side to expose), prism, round, even (round, with
    a centre of mass that is known to 0.5 mm), bottle, tapered or marginal. Marginal boxes are 100
    to 220 mm high, so that many cannot be toppled.
    """
    random = np.random.default_rng(seed)
    width, depth = random.uniform(0.045, 0.07, 2)
    shape = {"box": (width, depth), "at": random.uniform(-0.03, 0.03, 2)}
    if kind in ("round", "even"):
        shape = {"disc": width / 2, "at": shape["at"]}
        shape |= {"com_uncertainty": 5e-4} if kind == "even" else {}
    if kind == "prism":
        outline = np.array(list(OUTLINES.values())[seed % len(OUTLINES)])
        shape = {"outline": outline * width / np.ptp(outline, axis=0).min()}
    height = random.uniform(*((0.1, 0.22) if kind == "marginal" else (0.2, 0.3)))
    if kind in ("bottle", "tapered"):
        shape = {"mesh": bottle(width / 2, height, 0.3 * (kind == "tapered"))}
    pose = random.uniform(-1, 1, 3) * (0.15, 0.15, np.pi)
    table = {
        "friction": (0.2, 0.4),
        "bounds": (-0.5, -0.5, 0.5, 0.5),
    }
    scene = scene_of(
        shape | {"height": height, "pose": pose}, table=table, camera={"delay": 0, "period": 0}
    )
    return scene, ("+x", "+y", "-x", "-y")[seed % 4] if kind == "face" else None


class Rolling(MujocoRobot):
    """`resistance` is the table's coefficient of rolling friction, for a radius of 30 mm."""

    def __init__(self, scene, resistance=0.0, **keys):
        super().__init__(scene, **keys)
        if resistance:
            self.model.geom_condim[0] = 6
            self.model.geom_friction[0, 1:] = 0.03 * resistance


class Planar:
    """A robot whose camera gives only (x, y, theta), even for a part that has fallen."""

    def __init__(self, robot):
        self.push, self.now, self.wait, self._robot = robot.push, robot.now, robot.wait, robot

    def observe(self):
        self.wait(0.01)  # so that each reading has its own noise
        seen = {name: np.asarray(each.pose) for name, each in self._robot.observe().items()}
        return {
            name: (*pose[:2, 3], np.arctan2(pose[1, 0], pose[0, 0])) if pose.ndim == 2 else pose
            for name, pose in seen.items()
        }


class Run(NamedTuple):
    """`trouble` is empty for a success, and `outcome` is None if the task was declined.

    `strayed` is how far the part ever was outside the region that was cleared for it.
    """

    outcome: ungrasp.Outcome | None
    trouble: str
    strayed: float = 0.0


def true_matrix(robot):
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = robot.data.xmat[1].reshape(3, 3), robot.data.xpos[1]
    return matrix


def lies(robot):
    """Whether the part is truly on its side, on the table."""
    return abs(robot.data.xmat[1, 8]) < 0.1 and robot.data.xipos[1, 2] > 0


def run_task(scene, seed, face=None, planar=False, resistance=0.0):
    """It is judged 3 s after the task ends, or 10 s for a round part, which may roll away."""
    robot, solid, visited = Rolling(scene, resistance, seed=seed), solid_of(scene.object()), []
    record = robot.camera.record
    robot.camera.record = lambda *given: (visited.append(true_matrix(robot)), record(*given))
    try:
        outcome = ungrasp.topple(scene, Planar(robot) if planar else robot, face=face)
    except ungrasp.Declined as error:
        return Run(None, str(error))
    ended = robot.data.xipos[1].copy()
    robot.wait(3.0 if solid.axis is None else 10.0)
    corners = solid.corners[:: 1 + len(solid.corners) // 100]
    points = np.concatenate([moved(matrix, corners)[:, :2] for matrix in visited[::5]])
    cleared = shapely.union_all([(each.region, each.roll) for each in outcome.attempts])
    strayed = shapely.distance(cleared, shapely.points(points)).max()
    faults = [fault for fault in robot.faults if not fault.endswith("fell")]
    if not lies(robot):
        faults.append(f"it does not lie on the table: {outcome.reason}")
    elif not outcome.reached:
        faults.append(f"not reported: {outcome.reason}")
    elif (crept := np.linalg.norm(robot.data.xipos[1] - ended)) > 0.005:
        faults.append(f"it moved {crept * 1e3:.0f} mm after it was reported at rest")
    elif face and robot.data.xmat[1, 6 + "xy".index(face[1])] * float(face[0] + "1") < 0.99:
        faults.append("the wrong face is up")
    if len(robot.data.contact.geom) and robot.model.geom_bodyid[robot.data.contact.geom].max() > 1:
        faults.append("ended against the part")
    return Run(outcome, "; ".join(faults), strayed)


def search_topples(scene, seed, face=None):
    """Whether some stroke topples the true part at both ends of the table's friction range.

    It tries a long push square to each side, through the true centre of mass, at two heights.
    """
    truth = hidden_conditions(scene, np.random.default_rng([seed, 2]))  # as the robot draws it
    part = truth.object()
    ways = {"-x": 0, "-y": 1, "+x": 2, "+y": 3}
    for way in [ways[face]] if face else ways.values():
        line = np.outer((-0.06, 0.13), heading(way * np.pi / 2)) + part.centre_of_mass[:2]
        for height in (part.top - 0.002, 0.9 * part.top):
            keys = {"speed": 0.05, "max_force": 50, "lift": True, "travel_height": 0.5}
            stroke = ungrasp.Stroke(path=to_table(part.pose, line), height=height, **keys)
            if all(_fells(truth, friction, stroke) for friction in scene.table.friction):
                return True
    return False


def _fells(truth, friction, stroke):
    table, part = truth.table.replace(friction=friction), truth.object()
    scene = truth.replace(table=table, objects=[part.replace(table_friction=friction)])
    robot = MujocoRobot(scene, exact=True)
    robot.push(stroke)
    return robot.data.xmat[1, 8] < 0.5


def summary(kind, count, first=FIRST_SEED, planar=False, resistance=0.0):
    tasks = {seed: random_task(seed, kind) for seed in range(first, first + count)}
    runs = {
        seed: run_task(scene, seed, face, planar, resistance)
        for seed, (scene, face) in tasks.items()
    }
    tried = [run for run in runs.values() if run.outcome is not None]
    declined = [seed for seed, run in runs.items() if run.outcome is None]
    words = f"{sum(not run.trouble for run in tried)} of {len(tried)} toppled"
    attempts = Counter(len(run.outcome.attempts) for run in tried)
    words += f", {attempts[1]} at the first attempt; {len(declined)} declined"
    if declined and kind in ("tall", "face", "marginal"):
        # To count against the share that is declined, a part that was tried must pass too.
        able = {seed for seed, (scene, face) in tasks.items() if search_topples(scene, seed, face)}
        words += f", {len(able.intersection(declined))} of the {len(able)} that the search topples"
    outside = [run.strayed for run in tried if run.strayed > 0.001]
    return f"{words}; {len(outside)} left their region", runs


def toppling():
    for name, kind, count in (
        ("Tall boxes", "tall", 100),
        ("  with a face to expose", "face", 100),
        ("Other prisms", "prism", 70),
        ("Marginal boxes", "marginal", 100),
    ):
        words, runs = summary(kind, count)
        yield name, words
        if kind == "tall":
            distance, angle = np.median(
                [run.outcome.error for run in runs.values() if run.outcome], axis=0
            )
            yield (
                "  median miss of the landing",
                f"{distance * 1e3:.1f} mm, {np.degrees(angle):.1f}°",
            )
            yield "  seen only as (x, y, theta)", summary(kind, 50, planar=True)[0]


def rolling():
    for name, kind, count, resistance in (
        ("Cylinders", "round", 50, 0.002),
        ("  with no rolling friction", "round", 50, 0.0),
        ("  evenly filled, with none", "even", 30, 0.0),
        ("Bottles, as meshes, with none", "bottle", 20, 0.0),
        ("  tapered", "tapered", 20, 0.0),
    ):
        words, runs = summary(kind, count, FIRST_SEED + 100_000, resistance=resistance)
        yield name, words + "".join(f"\n    {run.trouble}" for run in runs.values() if run.trouble)


def choosing():
    options(random_task(0)[0])
    for kind in ("tall", "prism", "round"):
        times = []
        for seed in range(FIRST_SEED, FIRST_SEED + 21):
            scene, marks = random_task(seed, kind)[0], [time.thread_time()]
            for _ in range(2):
                options(scene)
                marks.append(time.thread_time())
            times.append(np.diff(marks))
        first, again = np.median(times, axis=0) * 1e3
        yield f"options, {kind}", f"median {first:.0f} ms, and then {again:.1f} ms"


SECTIONS = {"toppling": toppling, "rolling": rolling, "toppling-speed": choosing}
