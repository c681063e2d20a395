"""The default model against a pinch grasp in MuJoCo.

Each pad is either one contact with torsional friction, which is an ellipsoid too, or 24 contacts
of plain Coulomb friction, each pressed alike, whose mean radius is the model's c r.
"""

import mujoco
import numpy as np

from benchmarks.throwing.reference import Swing
from ungrasp.throwing import Body, Grip, release

_STEP, _SETTLE, _HAND = 2e-5, 0.03, 1e5
GRIP = Grip(0.8, 0.0075, times=[0, 0.05], forces=[80, 0])
_PLANAR = (
    '<joint type="slide" axis="1 0 0"/><joint type="slide" axis="0 0 1"/><joint axis="0 -1 0"/>'
)


def _model(body, spread):
    lever, points = 0.6 * float(GRIP.patch_radius), np.zeros(1, complex)
    if spread:  # at equal shares of a disc's area
        radii = np.repeat(np.sqrt((np.arange(4) + 0.5) / 4), 6)
        points = (
            radii
            / radii.mean()
            * lever
            * np.exp(2j * np.pi * (np.arange(24) / 6 + np.arange(24) // 6 / 24))
        )
    pads = "".join(
        f'<body pos="{p.real} {side * 0.011} {p.imag}"><joint type="slide" axis="0 {-side} 0"/>'
        f'<geom size="0.001" mass="{1e-3 / len(points)}" contype="1" conaffinity="0"/></body>'
        for side in (1, -1)
        for p in points
    )
    hand, bar = (
        f'{_PLANAR}<inertial pos="0 0 0" mass="{mass}" diaginertia="{f"{inertia} " * 3}"/>'
        for mass, inertia in ((_HAND, _HAND), (body.mass, body.inertia))
    )
    return mujoco.MjModel.from_xml_string(f"""
    <mujoco><option timestep="{_STEP}" cone="elliptic" impratio="10" tolerance="1e-12"
      noslip_iterations="30" noslip_tolerance="1e-14"/>
    <default><geom condim="{3 if spread else 4}" solref="0.0002 1"
      friction="{GRIP.friction} {GRIP.friction * lever} 0"/></default>
    <worldbody><body>{hand}{pads}</body>
      <body>{bar}<geom type="box" size="0.13 0.01 0.02" contype="0" conaffinity="1"/></body>
    </worldbody></mujoco>""")


def pinched(body, swing, spread):
    """MuJoCo's state when the grip is gone. The pads settle first, with the bar carried rigidly."""
    model = _model(body, spread)
    data, times = mujoco.MjData(model), np.arange(-_SETTLE, 0.05 + _STEP / 2, _STEP)
    hand = swing.path(np.linspace(-_SETTLE, 0.051, 82))
    poses, speeds, pushes = (hand.at(times, n) for n in range(3))
    forces = np.interp(times + _STEP / 2, GRIP.times, GRIP.forces) * 2 / (model.nq - 6)
    for n in range(len(times) - 1):
        data.qpos[:3], data.qvel[:3] = poses[n], speeds[n]
        data.qfrc_applied[:3], data.qfrc_applied[3:-3] = (
            _HAND * np.add(pushes[n], (0, 9.81, 0)),
            forces[n],
        )
        if times[n] < _STEP / 2:
            arm = complex(*body.com) * np.exp(1j * poses[n, 2])
            data.qpos[-3:] = np.add(poses[n], (arm.real, arm.imag, 0))
            data.qvel[-3:] = speeds[n] + speeds[n, 2] * np.array([-arm.imag, arm.real, 0])
        mujoco.mj_step(model, data)
    return np.concatenate([data.qpos[-3:], data.qvel[-3:]]), release(body, GRIP, hand).state


def pinch():
    swings = {
        "drop": Swing(0.6, 0.0, 0.0),
        "speeding up": Swing(spin_rate=20.0),
        "braking": Swing(spin_rate=-30.0),
    }
    for name, swing in swings.items():
        for offset in (0.02, 0.1):
            body, rigid = Body(0.2, 5e-4, (offset, 0)), swing.spin + 0.05 * swing.spin_rate
            (one, ours), (many, _) = (pinched(body, swing, spread) for spread in (False, True))
            spins = "ours {:+.3f}, one contact {:+.3f}, 24 contacts {:+.3f}".format(
                *(s[5] - rigid for s in (ours, one, many))
            )
            gaps = [np.hypot(*(s - ours)[3:5]) * 1000 for s in (one, many)]
            yield (
                f"{name}, {offset * 1000:.0f} mm: spin gained",
                spins + "; velocities {:.1f}, {:.1f} mm/s apart".format(*gaps),
            )
