"""A tool's poses against time."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.world.arrays import Array, finite, frozen, require
from ungrasp.world.errors import BadValue, InvalidInput
from ungrasp.world.frames import require_rigid
from ungrasp.world.scene import Scene, require_scene

POINTS = ("tip", "pads", "flange")
WIDTHS = {
    "positions": 3,
    "quaternions_xyzw": 4,
    "velocities": 3,
    "angular_velocities": 3,
    "accelerations": 3,
    "angular_accelerations": 3,
    "forces": 3,
}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Trajectory:
    """N samples of a motion from rest to rest. Every vector is in `frame`, and in SI.

    Attributes:
        times: (N,) Evenly spaced, from zero.
        positions: (N, 3) Of `point`.
        quaternions_xyzw: (N, 4) For a stroke, the tool's z points down, and its x the way that it
            faces. For a throw they are the hand's: at an angle of zero, x is ahead and z is up.
        velocities, angular_velocities, accelerations, angular_accelerations: (N, 3) Exact.
        phases: (N,) Strings. A stroke has "lift", "approach", "lower", "press", "contact",
            "retreat" and "hover"; a plan also "look"; a throw "swing", "release" and "brake".
        frame: The name of the frame.
        point: "tip" for the tip's centre, "pads" for that of a gripper's pads, or "flange".
        forces: (N, 3) A stroke's `max_force`, `press` and `suction`. None for a throw.
        open_at: When to command the gripper to open. None for a stroke.
    """

    times: Array
    positions: Array
    quaternions_xyzw: Array
    velocities: Array
    angular_velocities: Array
    accelerations: Array
    angular_accelerations: Array
    phases: NDArray[np.str_]
    frame: str
    point: str = "tip"
    forces: Array | None = None
    open_at: float | None = None

    def __post_init__(self) -> None:
        times = finite("times", self.times)
        if times.ndim != 1 or len(times) < 2:
            raise InvalidInput(f"times has shape {times.shape}: it must be (N,), with N ≥ 2")
        require("times", times, np.diff(times, prepend=-np.inf) > 0, "must be after the one before")
        arrays: dict[str, NDArray[Any]] = {"times": times, "phases": np.asarray(self.phases, str)}
        for name in WIDTHS.keys() - ({"forces"} if self.forces is None else set()):
            arrays[name] = finite(name, getattr(self, name))
        for name, array in arrays.items():
            shape = (len(times), WIDTHS[name]) if name in WIDTHS else times.shape
            if array.shape != shape:
                raise InvalidInput(f"{name} has shape {array.shape}: it must be {shape}")
            object.__setattr__(self, name, frozen(array))
        sizes = np.linalg.norm(self.quaternions_xyzw, axis=1)
        require("the length of quaternions_xyzw", sizes, np.abs(sizes - 1) < 1e-3, "must be 1")
        if not isinstance(self.frame, str) or not self.frame.strip():
            raise BadValue("frame", repr(self.frame), "must be a name")
        if self.point not in POINTS:
            raise BadValue("point", self.point, f"must be one of {', '.join(POINTS)}")
        if self.open_at is not None:
            moment = finite("open_at", self.open_at)
            if moment.ndim or not times[0] <= moment <= times[-1]:
                raise BadValue("open_at", self.open_at, "must be one time, within the trajectory's")
            object.__setattr__(self, "open_at", float(moment))

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        phases = ", ".join(dict.fromkeys(self.phases.tolist()))
        return f"Trajectory(the {self.point} in {self.frame!r}, {self.duration:.3g} s: {phases})"

    @property
    def duration(self) -> float:
        return float(self.times[-1] - self.times[0])

    @property
    def spans(self) -> list[tuple[str, slice]]:
        """Each run of one phase, with its samples."""
        cuts = [0, *(np.flatnonzero(self.phases[1:] != self.phases[:-1]) + 1).tolist(), len(self)]
        return [(str(self.phases[a]), slice(a, b)) for a, b in pairwise(cuts)]

    @property
    def end(self) -> Array:
        """(x, y, z, angle) of a stroke's last sample: the `start` of the next."""
        if self.point != "tip":
            raise InvalidInput(f"`end` is the tip's, and this trajectory is of the {self.point}")
        x, y = self.quaternions_xyzw[-1, :2]
        return np.append(self.positions[-1], 2 * np.arctan2(y, x))

    def in_base(self, scene: Scene, *, mount: ArrayLike | None = None) -> "Trajectory":
        """The same motion for the flange, in the frame of the robot's base.

        Args:
            mount: (4, 4) The pose of this trajectory's own frame in the flange's. By default it
                is at `scene.frames.tip`, with the flange's axes. A throw must give it.
        """
        from scipy.spatial.transform import Rotation

        require_scene(scene)
        if self.point == "flange" or self.frame != scene.table.frame:
            raise InvalidInput(
                f"in_base needs a tool's trajectory in {scene.table.frame!r}, and this is of the"
                f" {self.point} in {self.frame!r}"
            )
        if (base := scene.frames.base) is None:
            raise BadValue("frames.base", None, "is required here. `ungrasp frames` fits it")
        held, into = self._mount(scene, mount), base.matrix[:3, :3]
        turns = Rotation.from_quat(self.quaternions_xyzw.copy())
        turns = turns * Rotation.from_matrix(held[:3, :3]).inv()
        arms, spins = turns.apply(-held[:3, 3]), self.angular_velocities
        swings = np.cross(spins, arms)
        pulls = np.cross(self.angular_accelerations, arms) + np.cross(spins, swings)
        return replace(
            self,
            positions=base.from_table(self.positions + arms),
            quaternions_xyzw=(Rotation.from_matrix(into.T.copy()) * turns).as_quat(),
            velocities=(self.velocities + swings) @ into,
            angular_velocities=spins @ into,
            accelerations=(self.accelerations + pulls) @ into,
            angular_accelerations=self.angular_accelerations @ into,
            frame=base.name,
            point="flange",
        )

    def _mount(self, scene: Scene, mount: ArrayLike | None) -> Array:
        if mount is not None:
            require_rigid("mount", matrix := finite("mount", mount).copy())
            return matrix
        if self.point != "tip":
            raise BadValue("mount", None, "is required: the pads' pose in the flange's frame")
        if scene.frames.tip is None:
            allowed = "is required here. If the controller knows the tool, give [0, 0, 0]"
            raise BadValue("frames.tip", None, allowed)
        matrix = np.eye(4)
        matrix[:3, 3] = scene.frames.tip
        return matrix
