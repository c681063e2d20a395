"""Making whole strokes of moves: the way in, the push, and backing off."""

from collections.abc import Iterator

import numpy as np

from ungrasp.pregrasp.freeing.retreats import retreats
from ungrasp.pregrasp.freeing.search import Move
from ungrasp.pregrasp.freeing.stances import Stance
from ungrasp.pushing.control.admission import travel_height
from ungrasp.world.arrays import Array
from ungrasp.world.poses import wrap
from ungrasp.world.stroke import Stroke

_NUDGE = 3e-4


def strokes_of(move: Move) -> Iterator[Stroke]:
    """The ways to carry out a move, the best first."""
    access, track = move.access, move.course.corners()[0]
    stance, layout = access.stance, access.layout
    moved = np.abs(move.ends - move.ends[:1]).max(axis=(0, 2)) > 0.1
    moved |= np.abs(move.ends[0] - layout.poses).max(axis=1) > 1e-5
    if stance.held is None:
        back = next(retreats(stance, move.ends, track, layout.standoffs), None)
        track = track if back is None else np.vstack([track, back[1:]])
    ways = [(track[:1], False)] if move.course.stays[0] else access.approaches(track[0])
    for way, lift in ways:
        speed = stance.speeds[moved].min(initial=stance.scene.pusher.max_speed)
        yield stroke_along(stance, np.vstack([way, track[1:]]), lift, speed, move.force)


def stroke_along(stance: Stance, track: Array, lift: bool, speed: float, force: float) -> Stroke:
    """A stroke through `track` (K, 3), for which `force` is the most that is expected."""
    pusher = stance.scene.pusher
    track = track[np.append(True, np.abs(np.diff(track, axis=0)).max(axis=1) > 1e-9)]
    if len(track) == 1:  # a path with no length has no direction, which a driver may need
        track = np.vstack([track, np.add(track, (_NUDGE, 0, 0))])
    plain = pusher.tool.kind == "tip" or (pusher.tool.holds and stance.held is None)
    turns = np.append(0.0, np.cumsum(wrap(np.diff(track[:, 2]))))
    return Stroke(
        path=track[:, :2],
        height=stance.height,
        speed=speed,
        # Room for the first touch, and for what a wrist sensor cannot resolve.
        max_force=pusher.force_limit(force),
        lift=lift,
        travel_height=travel_height(stance.scene),
        angles=None if plain else track[0, 2] + turns,
        press=stance.press,
        suction=stance.suction,
    )
