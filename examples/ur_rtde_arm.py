"""ungrasp on a Universal Robots e-Series arm, through ur_rtde. NOT RUN ON HARDWARE.

Its calls are checked against ur_rtde 1.6.5's documentation, and it is tested only on a mock.
The scene needs `frames.base` and `frames.tip`, and `camera` returns what `Robot.observe` does:

    robot = connect(scene, host, camera)
    ungrasp.hover(scene, robot)  # first, with a hand on the emergency stop
    ungrasp.push_to_pose(scene, robot)
"""

import numpy as np
from scipy.spatial.transform import Rotation

import ungrasp
from ungrasp.robots.timing import time_stroke

PERIOD = 0.002  # an e-Series controller's
LOOKAHEAD, GAIN = 0.03, 1000  # servoL's. More lookahead would cut the path's corners
UPRIGHT = 0.005  # radians by which the tool may lean: any more, and the first pose is a jump
ASTRAY, LATE = 0.002, 0.1  # the arm may be this many metres off, and this many seconds behind


def connect(scene, host, camera):
    from rtde_control import RTDEControlInterface
    from rtde_receive import RTDEReceiveInterface

    control, receive = RTDEControlInterface(host, 1 / PERIOD), RTDEReceiveInterface(host)
    return URRobot(scene, control, receive, camera)


class URRobot:
    def __init__(self, scene, control, receive, camera):
        base = scene.frames.base
        if base is None or base.name == "base_link" or scene.frames.tip is None:
            raise ungrasp.InvalidInput(
                "the scene needs frames.tip, and as frames.base the controller's own frame, which"
                " is half a turn from the URDF's base_link"
            )
        self.scene, self.control, self.receive, self.observe = scene, control, receive, camera
        if not (control.setTcp([0.0] * 6) and control.zeroFtSensor()):  # poses are the flange's
            raise ungrasp.Declined("the controller is not taking commands")

    def tip(self):
        """(x, y, z, angle) of the tool in the table's frame, and how far it leans."""
        frames, (position, rotation) = self.scene.frames, np.split(self.flange(), 2)
        turn = Rotation.from_rotvec(rotation)
        axes = frames.base.matrix[:3, :3] @ turn.as_matrix()
        centre = frames.base.to_table(position + turn.apply(frames.tip))
        # The angle counts the last joint's whole turns, so that the next lift can unwind them.
        wound = -self.receive.getActualQ()[5]
        angle = np.unwrap([wound, np.arctan2(axes[1, 0], axes[0, 0])])[1]
        return np.append(centre, angle), np.arccos(np.clip(-axes[2, 2], -1, 1))

    def flange(self):
        return np.array(self.receive.getActualTCPPose())

    def plan(self, stroke, start, period):
        timed = time_stroke(self.scene, stroke, start=start, period=period).in_base(self.scene)
        rotations = Rotation.from_quat(timed.quaternions_xyzw.copy()).as_rotvec()
        return timed, np.hstack([timed.positions, rotations]).tolist()

    def can_execute(self, stroke):
        if stroke.press or stroke.suction:  # these need force control, or a valve
            return False
        try:
            _, poses = self.plan(stroke, self.tip()[0] if stroke.lift else None, 0.2)
        except ungrasp.Declined:
            return False
        return all(map(self.control.isPoseWithinSafetyLimits, poses))

    def push(self, stroke):
        start, lean = self.tip()
        try:
            if lean > UPRIGHT:
                raise ungrasp.Declined(f"the tool leans by {np.degrees(lean):.1f}°")
            if not self.can_execute(stroke):
                raise ungrasp.Declined("the arm cannot execute the stroke")
            timed, poses = self.plan(stroke, start, PERIOD)
        except ungrasp.Declined as error:
            return ungrasp.Stopped(start[:2], str(error))
        reason, top = None, int(np.argmax(timed.phases == "lower"))
        if top and not (reason := self.stream(stroke, poses[:top])):
            self.control.zeroFtSensor()  # only here is the tool still, and sure to touch nothing
        reason = reason or self.stream(stroke, poses[top:])
        return reason and ungrasp.Stopped(self.tip()[0][:2], reason)

    def stream(self, stroke, poses):
        """Returns why it stopped early, if it did."""
        late, positions = round(LATE / PERIOD), np.array(poses)[:, :3]
        try:
            for index, pose in enumerate(poses + poses[-1:] * late):  # the servo has to catch up
                began = self.control.initPeriod()
                taken = self.control.servoL(pose, 0.0, 0.0, PERIOD, LOOKAHEAD, GAIN)
                halted = self.receive.isProtectiveStopped() or self.receive.isEmergencyStopped()
                if halted or not taken:
                    raise RuntimeError("the controller has stopped the arm")
                if np.linalg.norm(self.receive.getActualTCPForce()[:3]) > stroke.max_force:
                    return f"the force passed {stroke.max_force:g} N"
                recent = positions[max(index - late, 0) : index + 1]
                if np.linalg.norm(recent - self.flange()[:3], axis=1).min() > ASTRAY:
                    raise RuntimeError("the arm is not keeping up. Is the speed slider at 100%?")
                self.control.waitPeriod(began)
        finally:
            self.control.servoStop()
        return None
