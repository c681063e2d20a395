"""One attempt at a topple: push, withdraw, and see the part at rest."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import shapely

from ungrasp.pregrasp.toppling.looking import Landed, Propped, Upright, look_again
from ungrasp.pregrasp.toppling.option import Option
from ungrasp.pregrasp.toppling.resting import Rocking, watch
from ungrasp.pregrasp.toppling.steadying import steadyings
from ungrasp.pushing.control.dialogue import Dialogue
from ungrasp.pushing.control.session import Ended, Session
from ungrasp.world.stroke import Stroke

_CLEAR = 0.001
"""Metres between the tip and a part that it does not touch."""
_STEADYINGS = 3
_STEADIES = "it rocks, so the tip steadies it"


class Attempt:
    """`run` is its dialogue. The option's own stroke must have been confirmed already."""

    def __init__(
        self, session: Session, option: Option, confirm: Callable[[Stroke], bool] | None
    ) -> None:
        self._session, self._option, self._confirm = session, option, confirm
        self._part = option.fall.part

    def run(self) -> Dialogue[Landed | Upright]:
        yield from self._push(self._option.stroke)
        seen, tries = (yield from self._withdraw()), 0
        while isinstance(seen, Rocking):
            strokes = next(steadyings(self._session, seen, self._option.stroke), None)
            if strokes is None or (tries := tries + 1) > _STEADYINGS:
                why = "the tip could not stop it" if strokes else "the tip has no room to stop it"
                raise Ended(f"{self._part.name!r} is down, but keeps rocking, and {why}")
            yield from self._follow(strokes[0], _STEADIES)
            with suppress(Ended):  # it swings up to the tip; if not, the next look will say
                yield from watch(self._session, seen.lying)
            for stroke in strokes[1:]:
                yield from self._follow(stroke)
            seen = yield from look_again(self._session, self._part)
        return seen

    def _withdraw(self) -> Dialogue[Landed | Upright | Rocking]:
        """The tip withdraws before the look, which gives the part time to land."""
        session, option, part = self._session, self._option, self._part
        yield from self._follow(option.retreat)
        rise = replace(option.retreat, height=option.stroke.travel_height, lift=True)
        try:
            seen = yield from look_again(session, part)
        except Propped:
            if not session.can_execute(rise):
                raise
        else:
            if not isinstance(seen, Upright) or not session.can_execute(rise):
                return seen
            outline = part.section(option.stroke.height).placed(session.poses()[part.name])
            tip = shapely.Point(rise.path[-1])
            if outline.distance(tip) > session.scene.pusher.radius + _CLEAR:
                return seen
        yield from self._follow(rise)  # the part has reeled round, and may be on the tip
        return (yield from look_again(session, part))

    def _follow(self, stroke: Stroke, note: str = "") -> Dialogue[None]:
        """A stroke after the first. `Session.go_ahead` would take the fall for a fault."""
        self._session.report()
        if self._confirm and not self._confirm(stroke):
            raise Ended("a stroke after the push was not confirmed")
        yield 0.0  # a stroke is only ever the answer to a reading
        yield from self._push(stroke)
        self._session.history[-1] = replace(self._session.history[-1], note=note)

    def _push(self, stroke: Stroke) -> Dialogue[None]:
        name, pose = self._part.name, self._option.pose
        if stopped := (yield from self._session.carry_out(name, stroke, pose)):
            raise Ended(str(stopped.reason))
