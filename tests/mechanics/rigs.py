"""Tall boxes pushed in MuJoCo, which knows nothing of the closed forms."""

import mujoco
import numpy as np

from ungrasp.world.poses import heading

STEP = 0.0005


def _model(part, friction, more="", pairs=""):
    (width, depth), half = part.box, part.top / 2
    x, y, z = part.centre_of_mass
    inertia = (
        part.mass * (width**2 + depth**2 + part.top**2 - np.square([*part.box, part.top])) / 12
    )
    feet = [
        f'<geom name="foot{i}" size="0.001" pos="{fx} {fy} 0.001"/>'
        for i, (fx, fy) in enumerate(part.feet or ())
    ]
    soles = [f"foot{i}" for i in range(len(feet))] or ["box"]
    pairs += "".join(
        f'<pair geom1="table" geom2="{sole}" friction="{friction} {friction} 0 0 0"/>'
        for sole in soles
    )
    return mujoco.MjModel.from_xml_string(f"""
        <mujoco>
          <option timestep="{STEP}" cone="elliptic" impratio="10"/>
          <default>
            <geom contype="0" conaffinity="0"/>
            <pair condim="3" solref="0.004 1"/>
          </default>
          <worldbody>
            <geom name="table" type="plane" size="1 1 1"/>
            <body>
              <freejoint/>
              <inertial pos="{x} {y} {z}" mass="{part.mass}"
                        diaginertia="{" ".join(map(str, inertia))}"/>
              <geom name="box" type="box" size="{width / 2} {depth / 2} {half}" pos="0 0 {half}"/>
              {"".join(feet)}
            </body>
            {more}
          </worldbody>
          <contact>{pairs}</contact>
        </mujoco>""")


def _tilt(data):
    return float(np.arccos(min(1.0, data.xmat[1, 8])))


def tips_under_force(part, friction, direction, height, behind, pitch=0.0):
    """Whether a force of fixed direction tilts the part, as it moves the contact 6 mm slowly."""
    model = _model(part, friction)
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 100)
    way = np.append(heading(direction), 0.0)
    line = way * np.cos(pitch) - (0, 0, np.sin(pitch))
    spot = np.append(part.centre_of_mass[:2], height) - behind * way
    start = last = spot @ way
    for step in range(3000):
        contact = data.xpos[1] + data.xmat[1].reshape(3, 3) @ spot
        lag = 0.005 * step * STEP - (contact @ way - start)
        force = line * max(0.0, 3000 * lag + 60 * (0.005 - (contact @ way - last) / STEP))
        last = contact @ way
        data.qfrc_applied = 0
        mujoco.mj_applyFT(model, data, force, np.zeros(3), contact, 1, data.qfrc_applied)
        mujoco.mj_step(model, data)
        if _tilt(data) > 0.005:
            return True
    assert last - start > 0.003, "it neither slid nor tipped"
    return False


def tilt_under_pusher(part, friction, pusher_friction, height, speed, travel, rest=0.0):
    """The greatest tilt, as a heavy rod moves level along +x into the part, and then rests."""
    rod = f"""
        <body pos="{-part.box[0] / 2 - 0.0011} 0 {height}">
          <joint type="slide" axis="1 0 0"/>
          <geom name="left" size="0.001" pos="0 0.01 0" mass="1e5"/>
          <geom name="right" size="0.001" pos="0 -0.01 0" mass="1e5"/>
        </body>"""
    pairs = "".join(
        f'<pair geom1="{end}" geom2="box" friction="{pusher_friction} {pusher_friction} 0 0 0"/>'
        for end in ("left", "right")
    )
    model = _model(part, friction, rod, pairs)
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 100)
    most = 0.0
    for velocity, seconds in ((speed, travel / speed), (0.0, rest)):
        data.qvel[6] = velocity
        for _ in range(round(seconds / STEP / 10)):
            mujoco.mj_step(model, data, 10)
            most = max(most, _tilt(data))
    return most
