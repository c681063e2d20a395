"""Making layouts of looks, and being sure of a grasp."""

import math
from collections.abc import Mapping

import numpy as np

from ungrasp.pregrasp.freeing.layout import Layout, gaps
from ungrasp.pregrasp.freeing.prospects import GraspTest
from ungrasp.pregrasp.grasping import far_away, find_grasp, targets_of
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.control.tracking import Look
from ungrasp.pushing.planning.goals import equivalent
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue
from ungrasp.world.grasp import Grasp
from ungrasp.world.poses import to_table
from ungrasp.world.scene import Scene

_NOISIER = 1.25
"""Readings that scatter this many times as much as `camera.noise` says take its place."""
_NEAREST = 25
"""Only so many objects round the target count for that. Of hundreds, one always seems noisy."""
_SHARP, _ENOUGH, _MOST_LOOKS = 2e-4, 5, 8
"""A grasp is placed to this many metres, or by this many looks; and the looks that are allowed."""


class Watch:
    """What the camera has shown, for one session.

    Attributes:
        guesses: Where each object that may be hidden is thought to be, while it is.
        angle: The tool's.
    """

    def __init__(self, session: Session, test: GraspTest | None) -> None:
        self._session, self._scene, self._test = session, session.scene, test
        self._judged = session.scene
        self._names = [part.name for part in session.scene.objects]
        self.guesses = {part.name: np.array(part.pose) for part in self._scene.objects if part.pose}
        self.angle = 0.0

    def seen(self) -> dict[str, Array]:
        sensor = self._session.sensor
        return {name: look.pose for name, look in sensor.looks.items() if name not in sensor.hidden}

    def layout(self) -> Layout:
        sensor, seen, tip = self._session.sensor, self.seen(), self._session.tip
        self.guesses |= seen
        away = far_away(self._scene)
        poses = np.array(
            [self.guesses.get(n, far) for n, far in zip(self._names, away, strict=True)]
        )
        hidden = np.array([name not in seen for name in self._names])
        for index in np.flatnonzero(hidden).tolist():  # a guess that the others contradict is none
            centre = to_table(poses[index], self._scene.objects[index].shape.centroid)
            others = np.append(np.where(hidden, -np.inf, 0.0), [0.0] * len(self._scene.obstacles))
            if gaps(self._scene, poses, centre, others) < 0:
                poses[index] = away[index]
        errors = [sensor.looks[n].error if n in seen else (0.002, 0.05) for n in self._names]
        standoffs = np.array([sensor.trackers[name].noise.standoff for name in self._names])
        tool = None if tip is None else np.append(tip, self.angle)
        return Layout(poses, np.take(errors, (0, 0, 1), axis=1), standoffs, hidden, tool)

    def scene(self) -> Scene:
        """The scene, with the camera's noise as it has proved to be."""
        trackers, seen = self._session.sensor.trackers, self.seen()
        names = self._names
        if (target := self._scene.task.target) in seen:
            names = sorted(seen, key=lambda name: math.dist(seen[name][:2], seen[target][:2]))
            names = names[:_NEAREST]
        levels = np.max([trackers[name].noise.level for name in names], axis=0)
        if np.any(levels > _NOISIER * np.array(self._judged.camera.noise) + 1e-6):
            noise = np.minimum(levels, (0.05, 0.5))
            self._judged = self._scene.replace(camera=self._scene.camera.replace(noise=noise))
        return self._judged

    def grasp(self) -> Grasp | None:
        """The best that the last look shows, of an object that is seen."""
        if self._test:
            return self.ask(self.seen())
        layout, scene = self.layout(), self.scene()
        poses = layout.poses.squeeze(0) if len(self._names) == 1 else layout.poses
        wanted = [index for index in targets_of(scene, None) if not layout.hidden[index]]
        grasps = [find_grasp(scene, poses, object=self._names[index]) for index in wanted]
        # Rather an object that may be moved, if any will do.
        return max(
            filter(None, grasps),
            key=lambda each: (not scene.object(each.object).keep_still, each.margin),
            default=None,
        )

    def ask(self, poses: Mapping[str, Array]) -> Grasp | None:
        """The answer of the user's test."""
        assert self._test
        answer = self._test(self._scene, {name: pose.copy() for name, pose in poses.items()})
        if answer is None or isinstance(answer, Grasp):
            return answer
        raise BadValue("the result of grasp_test", answer, "must be an ungrasp.Grasp, or None")

    def passes(self, poses: Array) -> bool:
        """Whether the user's test finds a grasp in an arrangement (M, 3)."""
        seen = self.seen()
        pairs = zip(self._names, poses, strict=True)
        return self.ask({name: pose for name, pose in pairs if name in seen}) is not None

    def confirmed(self) -> Dialogue[Grasp | None]:
        """A grasp that fresh looks show too. It is placed by the mean of all the looks.

        The first only raises the question: it may show a grasp by chance, or a part in motion.
        """
        sensor, count = self._session.sensor, 1
        grasp = self.grasp()
        for _ in range(_MOST_LOOKS):
            if grasp is None:
                return None
            earlier = {name: sensor.looks[name] for name in self.seen()}
            yield from self._session.look()
            both, grasp = earlier.keys() & self.seen().keys(), self.grasp()
            if not all(sensor.trackers[n].agree(earlier[n], sensor.looks[n]) for n in both):
                count = 1
                continue
            for name in both:
                pose, (position, angle) = sensor.looks[name]
                old = equivalent(self._scene.object(name), earlier[name].pose, pose)
                root = (count + 1) ** 0.5
                sensor.looks[name] = Look(
                    old + (pose - old) / (count + 1), (position / root, angle / root)
                )
            count += 1
            # After one agreeing look, the mean is the better judge.
            grasp = self.grasp() if grasp or count > 2 else None
            if grasp and (count >= _ENOUGH or self._error(grasp) < _SHARP):
                return grasp
        if grasp:
            raise Ended(f"{grasp.object!r} could be grasped, but things move between looks")
        return None

    def _error(self, grasp: Grasp) -> float:
        """The standard error of where a grasp is placed."""
        if (look := self._session.sensor.looks.get(grasp.object)) is None:
            return 0.0
        arm = np.hypot(*np.subtract(grasp.centre, look.pose[:2]))
        return float(np.hypot(look.error[0], arm * look.error[1]))
