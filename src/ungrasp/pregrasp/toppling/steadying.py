"""Stopping a round part that rocks, by closing the tip in on the middle of its swing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ungrasp.pregrasp.toppling import aiming
from ungrasp.pregrasp.toppling.resting import Rocking
from ungrasp.pushing.control.session import Session
from ungrasp.pushing.planning.surroundings import Surroundings, tool_radius
from ungrasp.pushing.tools.kit import lifted
from ungrasp.world.poses import to_table
from ungrasp.world.stroke import Stroke

_CLOSING, _LEAVING = 0.02, 0.003
"""m/s. The part follows the tip back, and goes on rocking at the speed at which it is left."""
_PAST, _BACK = 0.003, 0.009
"""Metres that the tip goes beyond the middle, and then back."""
_CLEAR, _GROWTH = 0.015, 0.15
"""The tip comes down this many metres, and this share of the swing, beyond the swing's end."""


def steadyings(
    session: Session, rocking: Rocking, pattern: Stroke
) -> Iterator[tuple[Stroke, Stroke, Stroke]]:
    """For each side that has room: the strokes that close in, back off and rise."""
    scene, part, (right, middle, left) = session.scene, rocking.lying.object, rocking.poses
    pusher, (along, _, level) = scene.pusher, part.centre_of_mass
    height = max(float(level), pusher.lowest_contact)
    if height > 0.8 * part.top or tool_radius(pusher, part.top - height) > pusher.radius:
        return
    others = {name: pose for name, pose in session.poses().items() if name != part.name}
    gap = max(each.noise.standoff for each in session.sensor.trackers.values())
    around = Surroundings(scene, height, others, gap)
    track = aiming.track_of(part.section(height), pusher.radius)
    beyond = _CLEAR + _GROWTH * float(np.hypot(*(left - right)[:2]))
    for sense, end in ((-1, right), (1, left)):
        touch = -float(aiming.meet(track, -sense * np.pi / 2, np.array(sense * along))[0])
        if not np.isfinite(touch):
            continue
        sides = sense * (touch + np.array([beyond, 0.0, -_PAST, _BACK - _PAST]))
        path = to_table(np.stack([end, end, middle, middle]), np.c_[np.full(4, along), sides])
        speed = min(pattern.speed, _CLOSING)
        close = replace(pattern, path=path[:3], height=height, speed=speed, lift=True)
        back = replace(close, path=path[2:], speed=min(speed, _LEAVING), lift=False)
        strokes = close, back, lifted(back)
        if not around.bars(path) and all(map(session.can_execute, strokes)):
            yield strokes
