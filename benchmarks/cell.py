"""The closed loop's judge: a MuJoCo robot, under conditions that the controller is not told."""

import mujoco
import numpy as np
import shapely

import ungrasp
from benchmarks.parts import ELL, TEE, YOU, ellipse, scene_of
from ungrasp.world.poses import heading, separation
from ungrasp.world.shape import Shape

OUTLINES = {
    "box": [(0, 0), (0.12, 0), (0.12, 0.08), (0, 0.08)],
    "triangle": [(0, 0), (0.15, 0), (0, 0.11)],
    "ellipse": ellipse(48),
    "T": TEE,
    "L": ELL,
    "U": YOU,
}


class MujocoRobot:
    """Follows strokes in a model from `ungrasp.to_mjcf`, and notes anything unsafe in `faults`."""

    def __init__(self, scene, seed=0):
        self.scene, self.random, self.faults = scene, np.random.default_rng(seed), []
        self.model = mujoco.MjModel.from_xml_string(ungrasp.to_mjcf(scene))
        self.data = mujoco.MjData(self.model)
        self.body = self.data.body(scene.object().name)
        self.wait(0.1)

    @property
    def pose(self):
        return np.array([*self.body.xpos[:2], np.arctan2(self.body.xmat[3], self.body.xmat[0])])

    def clearance(self, tip):
        outline = self.scene.object().footprint.placed(self.pose)
        return outline.distance(shapely.Point(tip)) - self.scene.pusher.radius

    def now(self):
        return self.data.time

    def wait(self, seconds):
        self.data.ctrl[:] = 0
        mujoco.mj_step(self.model, self.data, max(round(seconds / self.model.opt.timestep), 1))

    def observe(self):
        noise = self.random.normal(0, np.take(self.scene.camera.noise, (0, 0, 1)))
        return {self.scene.object().name: self.pose + noise}

    def push(self, stroke):
        tip, step = self.data.qpos[-3:], self.model.opt.timestep
        if stroke.lift:
            if self.clearance(stroke.path[0]) < 0:
                self.faults.append("lowered onto the part")
            tip[:] = (*stroke.path[0], stroke.height)
        for point in stroke.path[1:]:
            way = point - tip[:2]
            steps = int(np.linalg.norm(way) / stroke.speed / step) + 1
            self.data.ctrl[:2] = way / (steps * step)
            mujoco.mj_step(self.model, self.data, steps)
        self.wait(0.1)
        if self.body.xmat[8] < 0.98 or self.body.xpos[2] < -0.005:
            self.faults.append("fell")
            return ungrasp.Stopped(tip[:2].copy(), "the part fell")
        return None


def random_task(seed, tall=False):
    """What the controller is told, and the truth: three random feet under an off-centre mass."""
    random = np.random.default_rng(seed)
    if tall:
        shape = {"box": random.uniform(0.045, 0.07, 2), "height": random.uniform(0.2, 0.3)}
    else:
        outline = np.array(list(OUTLINES.values())[seed % len(OUTLINES)])
        shape = {"outline": outline * random.uniform(0.85, 1.3) + random.uniform(-0.02, 0.02, 2)}
    start, goal = random.uniform(-1, 1, (2, 3)) * (0.15, 0.15, np.pi)
    told = scene_of(
        shape | {"pose": start, "goal": goal},
        table={"friction": (0.2, 0.4), "bounds": (-0.5, -0.5, 0.5, 0.5)},
        camera={"delay": 0, "period": 0},
    )
    part = told.object()
    truth = part.replace(
        **_support(part.shape, random),
        table_friction=random.uniform(0.2, 0.4),
        pusher_friction=random.uniform(0.15, 0.45),
    )
    return told, told.replace(objects=[truth])


def _support(shape: Shape, random):
    radius = shape.equal_area_radius
    com = shape.centroid + 0.2 * radius * np.sqrt(random.random()) * heading(random.uniform(0, 7))
    points = random.uniform(shape.hull.min(axis=0), shape.hull.max(axis=0), (60_000, 2))
    points = points[shapely.contains_xy(shape.geometry, points)]
    feet = points[: len(points) // 3 * 3].reshape(-1, 3, 2)
    holds = shapely.contains_xy(shapely.polygons(feet), *com)
    holds &= shapely.distance(shapely.linearrings(feet), shapely.Point(com)) > 0.3 * radius
    return {"com": com, "feet": feet[holds][0]}


def run_task(seed, tall=False):
    """The outcome, and whether it truly succeeded: within 2.5 mm and 2.5°, with nothing unsafe."""
    told, truth = random_task(seed, tall)
    robot = MujocoRobot(truth, seed)
    outcome = ungrasp.push_to_pose(told, robot)
    distance, angle = separation(robot.pose, told.object().goal)
    if outcome.history and robot.clearance(outcome.history[-1].stroke.path[-1]) <= 0:
        robot.faults.append("ended against the part")
    close = distance < 0.0025 and angle < np.radians(2.5)
    return outcome, bool(outcome.reached and close and not robot.faults), robot.faults


def closed_loop():
    for name, runs, tall in (("30 mm parts", 300, False), ("Tall parts", 100, True)):
        results = [run_task(seed, tall) for seed in range(10_000, 10_000 + runs)]
        outcomes, successes, faults = zip(*results, strict=True)
        strokes = [len(outcome.history) for outcome in outcomes]
        seconds = np.median([outcome.robot_time for outcome in outcomes])
        yield (
            f"{name}, in MuJoCo",
            f"{sum(successes)} of {runs} reached, {sum(map(bool, faults))} unsafe; median"
            f" {np.median(strokes):.0f} strokes (at most {max(strokes)}) and {seconds:.1f} s",
        )
