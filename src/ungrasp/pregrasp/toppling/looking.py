"""Looking at a part that may no longer stand."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ungrasp.mechanics.declining import mm
from ungrasp.pregrasp.toppling.lying import Lying, matrix_of, moved, pose_in, pose_of
from ungrasp.pregrasp.toppling.resting import SUNK, Rocking, watch
from ungrasp.pregrasp.toppling.solids import solid_of
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.readings import BadReading, in_table_frame
from ungrasp.pushing.control.sensing import Sensor
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.pushing.control.tracking import Fallen, Unseen
from ungrasp.world.arrays import Array
from ungrasp.world.errors import InvalidInput
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene

SHARPNESS = (0.004, 0.07)
"""The tolerance for which the part is looked at: enough to put the tip on the right spot."""
_LOOKS, _SETTLING = 8, 0.5
"""How many times, and how many seconds apart, to look at a part that has not come to rest."""
_FLAT = math.radians(3)


class Propped(Ended):
    """The part is seen at rest on none of its faces."""


class Landed(NamedTuple):
    """How a part lies, and the poses of all that was seen with it.

    Attributes:
        trouble: Why the poses may be wrong or incomplete, in words; or empty.
    """

    lying: Lying
    poses: dict[str, Array]
    trouble: str = ""


class Upright(NamedTuple):
    """The part was reported upright.

    Attributes:
        planar: Only as (x, y, theta), which a part that has fallen could have too.
        steady: Its readings agreed. The theta of a part on its side may be pure noise.
    """

    planar: bool
    steady: bool


def look_again(session: Session, part: Object) -> Dialogue[Landed | Upright | Rocking]:
    """The session's own looks are renewed only if the part is `Upright`.

    Raises:
        Ended: If it is not seen, or is seen neither standing nor lying on the table.
    """
    matrices: list[Array] = []
    planar = True

    def note(seen: object) -> object:
        nonlocal planar
        seen = in_table_frame(seen, session.scene)
        if (pose := pose_in(seen, part.name)) is not None:
            planar = pose.ndim == 1
            matrix = matrix_of(pose) if planar else pose
            if not (matrices and np.array_equal(matrix, matrices[-1])):
                matrices.append(matrix)
        return seen

    trouble: Ended | None = None
    landed, steady = None, True
    for attempt in range(_LOOKS):
        if attempt:
            yield from session.sensor.pause(_SETTLING)
        try:
            yield from _through(session.sensor.look(), note)
        except Fallen as error:
            trouble = Ended(str(error))
        except (Unseen, BadReading) as error:
            if not (steady and planar and isinstance(error, Unseen)):
                raise Ended(str(error)) from None
            trouble, steady = Ended(str(error)), False  # the next look allows for the scatter
            continue
        else:
            return Upright(planar, steady)
        seen = _typical(matrices[-3:])
        if seen[2, 2] > math.cos(math.radians(10)) and seen[2, 3] > -SUNK:
            continue  # another object is down, or a reading was wild
        lying = Lying.of(part, -seen[2, :3])
        if misplaced := _not_resting(session.scene, lying, seen):
            trouble = misplaced
            continue
        if lying.up is None and (rocking := (yield from watch(session, lying))):
            return rocking
        trouble, translate = None, partial(_as_it_lies, session.scene, lying)
        sensor = Sensor(with_part(session.scene, lying.object, {}), {part.name: SHARPNESS})
        yield from sensor.pause(0.0)
        try:
            yield from _through(sensor.look(), translate)
        except (Unseen, BadReading) as error:
            if isinstance(error, Fallen) and error.args[1] != part.name:
                raise Ended(f"{part.name!r} is down, but {error}") from None
            landed = Landed(lying, {part.name: pose_of(lying.upright(seen))}, str(error))
        else:
            return Landed(lying, {name: look.pose for name, look in sensor.looks.items()})
    if landed and not trouble:
        return landed
    raise trouble or Ended(f"{part.name!r} was not seen at rest")


def with_part(scene: Scene, part: Object, poses: dict[str, Array]) -> Scene:
    """The scene with `part` in place of its namesake, and the objects at `poses`."""
    parts = [part if each.name == part.name else each for each in scene.objects]
    fits = [fit for fit in scene.fits if fit.object != part.name or part is scene.object(part.name)]
    placed = [each.replace(pose=poses[each.name]) if each.name in poses else each for each in parts]
    try:
        return scene.replace(objects=placed, fits=fits)
    except InvalidInput:  # as measured, things that touch may overlap
        bare = [each.replace(pose=None) if each.name in poses else each for each in parts]
        return scene.replace(objects=bare, fits=fits)


def _as_it_lies(scene: Scene, lying: Lying, seen: object) -> object:
    return lying.translate(in_table_frame(seen, scene))


def _through(look: Dialogue[None], change: Callable[[object], object]) -> Dialogue[None]:
    """A look, with each answer of the camera changed on its way in."""
    request = next(look)
    while True:
        frame = yield request
        try:
            request = look.send(frame._replace(answer=change(frame.answer)))
        except StopIteration:
            return


def _typical(matrices: list[Array]) -> Array:
    """The one that is most like the others, so that a wild reading counts for nothing."""
    rows = np.array(matrices).reshape(len(matrices), -1)
    return matrices[int(np.linalg.norm(rows - rows[:, None], axis=-1).sum(axis=1).argmin())]


def _not_resting(scene: Scene, lying: Lying, seen: Array) -> Ended | None:
    part, (position, angle) = lying.standing, scene.camera.noise
    solid, name = solid_of(part), repr(lying.standing.name)
    lowest = moved(seen, solid.corners)[:, 2].min()
    if lowest < -SUNK:
        return Ended(f"{name} has left the table")
    lean = math.acos(min(lying.upright(seen)[2, 2], 1.0))
    if lean > _FLAT + 4 * angle or lying.into[2, 2] > 0.99:
        tilt = math.degrees(math.acos(np.clip(seen[2, 2], -1, 1)))
        return Propped(f"{name} is propped up on something, at {tilt:.0f}° from upright")
    if lowest > 0.005 + 4 * (position + angle * part.top):
        return Ended(f"{name} lies on something, {mm(lowest)} above the table")
    return None
