"""Find a part that has no model in a depth image, add it to a scene, and push it to a goal.

The cell is MuJoCo's, seen by a noisy 640 x 480 camera that leans 35°. For your own, replace
`arm` and `camera`, and load the scene that `ungrasp frames` filled in.

    python examples/depth.py
"""

import numpy as np

import ungrasp
from ungrasp.perception import Intrinsics, Tracker, View, find_parts
from ungrasp.robots.depth import DepthCamera
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.scene import Cell

INTRINSICS = Intrinsics(fx=570, fy=570, cx=319.5, cy=239.5)
CELL = Cell(
    table={"friction": (0.2, 0.4), "bounds": (-0.4, -0.34, 0.4, 0.4)},
    pusher={"body": [(0.004, 0.004), (0.1, 0.02), (0.3, 0.02)]},  # a rod, then its holder
    camera={"delay": 0, "period": 1 / 30},
    frames={
        "camera": {
            "name": "optical",
            "position": (0, -0.5, 0.7),
            "roll_pitch_yaw": ("-145 deg", 0, 0),
        }
    },
)


class Seeing:
    """A `Robot` made of an arm and a depth camera."""

    def __init__(self, scene, arm, camera):
        self.scene, self.arm, self.camera, self.tracker = scene, arm, camera, Tracker(scene)
        self.push, self.now, self.wait = arm.push, arm.now, arm.wait

    def observe(self):
        view = View.of_depth(self.scene, self.camera.read(), INTRINSICS)
        seen = self.tracker.locate(view, time=self.now())
        if self.tracker.declined:  # the arm may hide the part. The task will look again
            self.arm.rise()
        return seen


def find_and_push(arm, camera, goal):
    """All that it is told of the part is a guess at its mass."""
    (found,) = find_parts(View.of_depth(CELL, camera.read(), INTRINSICS))  # add all that it finds
    scene = CELL.with_object(found.as_object("part", mass=0.5, goal=goal))
    return found, ungrasp.push_to_pose(scene, Seeing(scene, arm, camera))


class Arm(MujocoRobot):
    rises = 0

    def rise(self):
        """Go straight up, out of view. The next stroke comes down again at its start."""
        if self.data.joint("pusher_z").qpos < 0.9:
            self.data.joint("pusher_z").qpos, self.rises = 1.0, self.rises + 1
            self.wait(self.truth.pusher.lift_time)


def simulated(truth, seed=0):
    """An arm, raised out of view, and a camera, in a world that holds what `truth` says."""
    arm = Arm(truth, seed=seed)
    arm.rise()
    return arm, DepthCamera(arm.model, arm.data, truth.frames.camera, INTRINSICS, seed=seed)


def main():
    bracket = [(0, 0), (130, 0), (130, 40), (85, 40), (85, 25), (45, 25), (45, 110), (0, 110)]
    truth = CELL.with_object(
        name="unknown",
        outline=np.divide(bracket, 1000),
        height=0.03,
        mass=0.4,
        pose=(-0.15, 0, 0.4),
    )
    found, outcome = find_and_push(*simulated(truth), goal=(0.12, -0.05, np.pi / 2))
    print(f"Found a part {found.shape.size * 1000:.0f} mm long, {found.height * 1000:.0f} mm high")
    print(outcome)
    return outcome


if __name__ == "__main__":
    main()
