"""A UR5 in MuJoCo pushes a T to its goal. Run: python examples/arm.py [PICTURE.png]

`ArmRobot.push`, in src/ungrasp/robots/arm/robot.py, is the part to copy for an arm of your own.
"""

import sys

import numpy as np

import ungrasp
from ungrasp.robots.arm import ArmRobot

TEE = [(-15, 0), (15, 0), (15, 90), (60, 90), (60, 120), (-60, 120), (-60, 90), (-15, 90)]
scene = ungrasp.Scene(
    table={"friction": (0.2, 0.4), "bounds": (-0.4, -0.4, 0.4, 0.4)},
    objects=[
        {
            "name": "T",
            "outline": np.divide(TEE, 1000),
            "height": 0.03,
            "mass": 0.4,
            "pose": (0.1, -0.15, 0),
            "goal": (0, 0.1, "90 deg"),
        }
    ],
)
robot = ArmRobot(scene, seed=0)
outcome = ungrasp.push_to_pose(scene, robot)
miss = np.hypot(*(robot.poses[0, :2] - scene.object().goal[:2]))
print(f"{outcome.reason}, {miss * 1e3:.1f} mm off, in {robot.now():.0f} s of the arm's time")

if len(sys.argv) > 1:  # with no display, set MUJOCO_GL=egl
    import mujoco
    from PIL import Image

    view, look = mujoco.MjvCamera(), robot.model.vis
    view.lookat, view.distance, view.azimuth, view.elevation = (-0.2, 0, 0.17), 1.1, 108, -20
    look.global_.offwidth, look.global_.offheight, look.headlight.ambient = 1920, 1080, 0.1
    with mujoco.Renderer(robot.model, 1080, 1920) as renderer:
        renderer.update_scene(robot.data, view)
        pixels = renderer.render()
    pixels[~pixels.any(axis=2)] = 250, 250, 252  # the sky
    Image.fromarray(pixels).reduce(2).save(sys.argv[1])
