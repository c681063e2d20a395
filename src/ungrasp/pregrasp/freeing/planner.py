"""What can be done in one scene to make a grasp, and why there may be nothing."""

from collections.abc import Callable, Iterator

import numpy as np

from ungrasp.pregrasp.freeing.access import Access
from ungrasp.pregrasp.freeing.edges import walled_in
from ungrasp.pregrasp.freeing.felling import graspable_lying
from ungrasp.pregrasp.freeing.layout import Layout
from ungrasp.pregrasp.freeing.options import MethodName
from ungrasp.pregrasp.freeing.prospects import Prospects
from ungrasp.pregrasp.freeing.rehearsal import Rehearsal
from ungrasp.pregrasp.freeing.search import Move, Search, best_moves
from ungrasp.pregrasp.freeing.stances import Stance, dragging_stance, pushing_stance
from ungrasp.pregrasp.freeing.sweeping import sweeps
from ungrasp.pregrasp.grasping import holds_of, targets_of
from ungrasp.pushing.control.admission import admit, handling
from ungrasp.world.arrays import Array
from ungrasp.world.errors import Declined
from ungrasp.world.scene import Scene


class Planner:
    """Prepares all that does not depend on the poses.

    Args:
        passes: Says whether an arrangement (M, 3) passes a user's own grasp test, if there is one.

    Attributes:
        targets: Indices of the objects that could be grasped, given room, if need be once toppled.
        undraggable: Why a pad or a cup cannot drag each of those, where it cannot.
    """

    def __init__(
        self,
        scene: Scene,
        method: MethodName,
        passes: Callable[[Array], bool] | None,
        random: np.random.Generator,
    ) -> None:
        self.scene, self._method, self._passes, self._random = scene, method, passes, random
        self.own_test = passes is not None
        admit(scene, {}, handling)
        wanted = targets_of(scene, None)
        self.targets = [
            i
            for i in wanted
            if passes or len(holds_of(scene, i).holds) or graspable_lying(scene, i)
        ]
        self.pushing = pushing_stance(scene, self.targets)
        self.undraggable: dict[int, str] = {}
        self._rehearsals: dict[int | None, Rehearsal] = {}
        self._rehearsal(self.pushing)
        self._draggers: dict[int, Stance] = {}
        for index in self.targets if scene.pusher.tool.holds else ():
            try:
                self._draggers[index] = dragging_stance(self.pushing, index)
            except Declined as error:
                self.undraggable[index] = str(error)

    def prospects(self, layout: Layout) -> Prospects | None:
        """None if no target is seen."""
        seen = [index for index in self.targets if not layout.hidden[index]]
        return Prospects(self.scene, layout, seen, self.own_test) if seen else None

    def moves(self, layout: Layout, prospects: Prospects | None) -> Iterator[Move]:
        """Safe moves that should help, the best first. Sweeps may uncover a hidden target."""
        if prospects is None or self._method == "sweep":
            known = [index for index in self.targets if layout.hidden[index] & layout.placed[index]]
            through = layout.poses[known[0], :2] if known and self._method != "sweep" else None
            if self.targets and not layout.hidden.all():
                access = Access(self.pushing, layout)
                yield from sweeps(self._rehearsal(self.pushing), access, self._random, through)
            return
        if not self.own_test and all(walled_in(self.scene, layout, i) for i in prospects.targets):
            return
        stances = [self.pushing] * bool(self.pushing.touchable.any())
        stances += [self._draggers[index] for index in prospects.targets if index in self._draggers]
        ready = [(self._rehearsal(each), Access(each, layout)) for each in stances]
        yield from best_moves(
            [Search(*each, prospects, self._passes, self._random) for each in ready]
        )
        if wider := prospects.loosening(layout, self.pushing.guarded):
            yield from best_moves([Search(*each, wider, None, self._random) for each in ready])

    def _rehearsal(self, stance: Stance) -> Rehearsal:
        if stance.held not in self._rehearsals:
            self._rehearsals[stance.held] = Rehearsal(stance, self.targets, self._random)
        return self._rehearsals[stance.held]


def load_kernels() -> None:
    """So that a first compile does not come after the first look."""
    import ungrasp.kernels.crowd.sweep
    import ungrasp.kernels.grasp.margins
    import ungrasp.kernels.room.gaps
    import ungrasp.kernels.room.hazards  # noqa: F401
