"""The peer: MuJoCo pushing a T on three spherical feet, with no Python in its loop."""

import mujoco
import numpy as np
from mujoco import rollout

from benchmarks.parts import TEE, TEE_FEET, scene_of
from ungrasp.world.poses import heading

LENGTH, SPEED, STEP = 0.1, 0.05, 0.01

# Two boxes, since MuJoCo collides those faster than the meshes that `to_mjcf` writes.
_MODEL = """
<mujoco>
  <option timestep="{step}" cone="elliptic" impratio="10"/>
  <worldbody>
    <geom type="plane" size="0 0 1" friction="0.3" contype="0" conaffinity="1"/>
    <body>
      <freejoint/>
      <inertial pos="{com[0]} {com[1]} 0.015" mass="0.4" diaginertia="5.2e-4 3.2e-4 7.8e-4"/>
      <geom type="box" size="0.06 0.015 0.0145" pos="0 0.015 0.0155" {side}/>
      <geom type="box" size="0.015 0.045 0.0145" pos="0 -0.045 0.0155" {side}/>
      {feet}
    </body>
    <body pos="0 0 0.007">
      <joint type="slide" axis="1 0 0"/>
      <joint type="slide" axis="0 1 0"/>
      <geom type="sphere" size="0.005" mass="1e5" friction="0.3" contype="2" conaffinity="0"/>
    </body>
  </worldbody>
</mujoco>
"""
_FOOT = '<geom size="0.002" pos="{} {} 0.002" friction="0.3" contype="1" conaffinity="0"/>'


def tee_scene():
    return scene_of({"outline": TEE, "feet": TEE_FEET})


def tee_pushes(count, seed=0):
    """From within 40 mm of the middle of the bar's outer face, within 0.4 rad of its normal."""
    random = np.random.default_rng(seed)
    start = np.column_stack([random.uniform(-0.04, 0.04, count), np.full(count, 0.0351)])
    way = heading(-np.pi / 2 + random.uniform(-0.4, 0.4, count))
    return np.zeros((count, 3)), np.stack([start, start + LENGTH * way], axis=1)


class Peer:
    """Runs `tee_pushes`. The pusher is so heavy that it keeps its first velocity."""

    def __init__(self):
        text = _MODEL.format(
            step=STEP,
            com=tee_scene().object().centre_of_mass,
            side='friction="0.3" contype="0" conaffinity="2"',
            feet="".join(_FOOT.format(*foot) for foot in TEE_FEET),
        )
        self.model = mujoco.MjModel.from_xml_string(text)
        self.data = mujoco.MjData(self.model)

    def __call__(self, paths):
        states = np.zeros((len(paths), 1 + self.model.nq + self.model.nv))
        states[:, 4], states[:, 8:10] = 1.0, paths[:, 0]
        states[:, -2:] = (paths[:, 1] - paths[:, 0]) * SPEED / LENGTH
        steps = round(LENGTH / SPEED / STEP)
        ends = rollout.rollout(self.model, self.data, states, nstep=steps)[0][:, -1]
        return np.column_stack([ends[:, 1:3], 2 * np.arctan2(ends[:, 7], ends[:, 4])])
