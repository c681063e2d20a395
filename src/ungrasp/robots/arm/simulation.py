"""The UR5 in MuJoCo: what a real arm's driver, sensors and safety system stand in for."""

import numpy as np

from ungrasp.pushing.control.admission import travel_height
from ungrasp.pushing.planning.surroundings import parking_spot
from ungrasp.robots.arm import ur5
from ungrasp.robots.arm.kinematics import Kinematics
from ungrasp.robots.mujoco_cell import GIVE, MujocoCell
from ungrasp.world.arrays import Array
from ungrasp.world.poses import wrap
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.stroke import Stroke

_DOWN = np.array([1.0, 0.0, 0.0, 0.0])


class SimulatedArm(MujocoCell):
    """It starts at the travel height; or beside the first object, if the tool cannot lift.

    Attributes:
        joints, joint_speeds: (6,) Live views of the arm's state.
        joint_ranges, speed_limits: (6, 2) and (6,), from the URDF.
        period: Seconds from one command to the next.
    """

    def __init__(self, scene: Scene, seed: int, exact: bool) -> None:
        require_scene(scene)
        self.speed_limits = ur5.speed_limits()
        self.kinematics = Kinematics(ur5.build(scene, bare=True), self.speed_limits)
        super().__init__(scene, seed, exact, ur5.build)
        self.period: float = self.model.opt.timestep
        self._tare = self.data.sensordata.copy()

    @property
    def tip(self) -> Array:
        """(x, y, z, angle) of the tool, in the table's frame.

        The angle counts the last joint's whole turns, so that the next lift can unwind them.
        """
        site, wound = self.data.site("tip"), -self.joints[-1]  # its axis points down
        return np.append(site.xpos, wound + wrap(np.arctan2(site.xmat[3], site.xmat[0]) - wound))

    @property
    def force(self) -> Array:
        """(3,) At the wrist, less the tool's weight. The last is along the tool."""
        return np.asarray(self.data.sensordata - self._tare)

    def servo(self, angles: Array, speeds: Array | float = 0.0) -> None:
        """Command the joints, and let one period pass."""
        self.data.ctrl[: len(angles)] = angles + ur5.LAG * speeds
        self._advance(1)

    def _ready_tool(self, stroke: Stroke, phase: str) -> str | None:
        """Switch a pad's press and a cup's suction on or off for a phase, or say why not."""
        if phase in ("lift", "approach") or not (stroke.press or stroke.suction):
            self._unload()
            return None
        # A cup is seated first: suction across a gap would snap it through a thin part.
        return self._load(
            stroke, pressing=phase != "lower", sucking=phase not in ("lower", "press")
        )

    def _trouble(self, stroke: Stroke, phase: str) -> str | None:
        low, high = self.joint_ranges.T
        outside = (self.joints < low) | (self.joints > high)
        if (outside | (np.abs(self.joint_speeds) > self.speed_limits)).any():
            return "a joint passed its limit"
        if not len(touched := self._touched()):
            return None
        if self._links[self.data.contact.geom].any():
            return "the arm hit something"
        if not touched.all():
            return "the tool hit an obstacle"
        pressing = (stroke.press or stroke.suction) and self.tip[2] < stroke.height + GIVE
        if phase == "approach" or (phase == "lower" and not pressing):
            return "the tip came down on something"
        return None

    def _prepare(self) -> None:
        model, scene, first = self.model, self.truth, self.model.joint(ur5.JOINTS[0])
        count, tool = len(ur5.JOINTS), model.body("tool/body").id
        self.joints: Array = self.data.qpos[first.qposadr[0] :][:count]
        self.joint_speeds: Array = self.data.qvel[first.dofadr[0] :][:count]
        self.joint_ranges: Array = model.jnt_range[first.id :][:count]
        self._links = (self._owners == self._tool) & (model.geom_bodyid < tool)
        spot, guess = ur5.ready(scene)
        start = np.append(spot, travel_height(scene))
        if not scene.pusher.can_lift:
            start = np.append(parking_spot(scene), scene.pusher.lowest_contact)
        self.joints[:] = self.data.ctrl[:count] = self.kinematics.reach(start, _DOWN, guess)

    def _place(self) -> Array:
        return self.tip[:2]
