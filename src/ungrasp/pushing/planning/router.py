"""Finding and keeping up a route for one part. The kernels in `kernels.planning` do the work."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import shapely

from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.layout import ARC, FOUL, MOST_ARCS, SETUP, Scratch, World
from ungrasp.pushing.engine import kernel
from ungrasp.pushing.planning.contacts import Contacts
from ungrasp.pushing.planning.footing import footing_kernel
from ungrasp.pushing.planning.surroundings import Surroundings, field_of
from ungrasp.world.arrays import Array
from ungrasp.world.poses import to_object, to_table
from ungrasp.world.scene import Scene

if TYPE_CHECKING:
    from ungrasp.kernels.planning.entries import Entries

_KINDS = 12
"""A search keeps this many routes, whose last pushes are on different stretches of the outline."""
_CHART = 96


class _Effort(NamedTuple):
    arcs: int
    pool: int
    patience: int
    cell: float
    """As a share of the part's extent."""
    tries: int
    """Of improvement, for each route that is found."""


_GLANCE = _Effort(3_000, 96, 45, 0.3, 150)
_EFFORTS = (
    _Effort(40_000, 192, 120, 0.4, 400),
    _Effort(150_000, 512, 400, 0.2, 600),
    _Effort(250_000, 1024, 400, 0.1, 600),
)


@cache
def _entries() -> "Entries":
    from ungrasp.kernels.planning.entries import entries

    return entries


def load_kernels(routes: bool) -> None:
    kernel()
    if routes:
        _entries()
        footing_kernel()


class Model(NamedTuple):
    """The one model of a part that a route is planned with.

    Attributes:
        centre: Of friction.
        length: The limit surface's c.
        friction: The lower quartile of the pusher's.
        spread: The standard error of the centre.
        lines: Its limit surface, as `World.lines`, if that is no ellipsoid.
    """

    centre: Array
    length: float
    friction: float
    spread: float
    lines: Array | None = None


class Router:
    """Holds the best route known from the latest pose to one of `targets`.

    Attributes:
        route: As `kernels.planning.layout.ARC` describes.
        cost: Of the route, in metres of the tip's travel; `FOUL` or more if there is none.
        lift, fix: The costs of a lift, and of one more correction.
        need: The room that a contact should have.
    """

    def __init__(
        self,
        scene: Scene,
        contacts: Contacts,
        around: Surroundings,
        speed: float,
        random: np.random.Generator,
    ) -> None:
        self.contacts, self._random, pusher = contacts, random, scene.pusher
        setup = np.zeros(1, SETUP)
        self._setup, gap = setup[0], contacts.figures["gap"]
        lift = min(pusher.lift_time * speed, 10.0) if pusher.can_lift else np.inf
        stop = min(pusher.stop_time * speed, 1.0)
        fix = 0.8 * (min(lift, contacts.figures["perimeter"] / 3) + stop + 4 * gap)
        self.lift, self.fix, self.need = lift, fix, 0.0
        self._set(**contacts.figures, stop=stop, lift=lift, fix=fix, comfort=0.012 + 2 * gap)
        self._set(**dict(zip(("x0", "y0", "x1", "y1"), scene.table.bounds or (), strict=True)))
        self._set(tolerance=min(scene.task.tolerance[0], 0.005), tip_floor=0.001)
        self.table = shapely.box(*scene.table.bounds or ())
        self._setup["random"] = random.integers(2**62)
        tables = contacts.sites.copy(), contacts.lookup, contacts.outline, contacts.support
        empty = np.empty((0, 5))
        fields = field_of(around.solid), field_of(around.barred)
        self._world = World(setup, *tables, *fields, empty, empty, empty, np.empty((0, 0, 2)))
        self.route, self._spare = np.zeros(MOST_ARCS + 1, ARC), np.zeros(2, ARC)
        self.cost, self._goal_rooms = np.inf, np.zeros(2)

    @property
    def arcs(self) -> Records:
        return self.route[1 : 1 + self.route[0]["parent"]]

    @property
    def target(self) -> Array:
        """The row of `targets` that the route ends at."""
        return np.asarray(self._world.targets[self.route[0]["target"]])

    def head_for(self, targets: Array) -> None:
        """Set the poses that would do, each with the errors that it allows: (G, 5)."""
        shifted = np.column_stack([self._inward(targets[:, :3]), targets[:, 3:]])
        self._world = self._world._replace(targets=shifted, chart=np.empty((0, 0)))
        self._goal_rooms = self.rooms(targets[:, :3]).max(axis=0)
        self.route[0]["parent"] = 0

    def refuse(self, refusals: Array) -> None:
        """Set the places (Q, 4) where a push should not start, as `World.refusals`."""
        self._world = self._world._replace(refusals=refusals)

    def replan(self, pose: Array, tip: Array | None, model: Model) -> bool:
        """Mend the route, or find a better one. `tip` is None while it is up. False if none."""
        self._start_from(pose, tip, model)
        expected, self.cost = self.cost, self._polish(self.route, 300, stale=True)
        if self.cost < FOUL:
            # Another route is worth a look after an upset, or if it might save the last move.
            moves = len(self.arcs) <= 2 and self.arcs["move"].sum() > 0.15 * self.fix
            if moves or self.cost > expected + 0.05 * self.fix:
                self._search(_GLANCE)
        else:
            self._draw_chart()
            any(self._search(effort) for effort in _EFFORTS)
        self.cost = self._polish(self.route, 600 + 100 * len(self.arcs))
        return bool(self.cost < FOUL)

    def advance(self, share: float) -> None:
        """Note that this share of the route has been pushed: 1 for each arc."""
        while share > 1e-6 and self.route[0]["parent"]:
            first = self.route[1]
            self.cost -= first["move"] + min(share, 1.0) * (first["cost"] + first["hazard"])
            if share > 0.999:
                self.route[1:-1] = self.route[2:]
                self.route[0]["parent"] -= 1
            share -= 1.0

    def course(self, shares: Array) -> Array:
        """(K, 3) The poses after those shares (K,) of the route: 1 for each arc."""
        whole = (shares - 1e-9).astype(int)
        starts, arcs, shares = self.route[whole], self.route[whole + 1], shares - whole
        halves, theta = 0.5 * shares * arcs["turn"], starts["theta"]
        chords = (arcs["vx"] + 1j * arcs["vy"]) * np.exp(1j * (theta + halves))
        chords *= shares * np.sinc(halves / np.pi)
        poses = starts["x"] + chords.real, starts["y"] + chords.imag, theta + 2 * halves
        return self._outward(np.array(poses).T)

    def follow(self, aims: Array, points: int) -> tuple[Array, Array, Array]:
        """Pushes like the first arc, for `aims` (N, 3): a shift in sites, an angle and a way.

        Returns:
            The tip's centres and the normals (N, points, 2), and the poses (N, points, 3).
        """
        tips, poses = np.empty((len(aims), points, 4)), np.empty((len(aims), points, 3))
        self._spare[0] = self.route[0]
        self._spare[0]["site"] = self.route[1]["site"]
        _entries().paths(self._world, self._spare, aims, tips, poses)
        return tips[..., :2], tips[..., 2:], self._outward(poses)

    def rooms(self, poses: Array, solid: shapely.Geometry | None = None) -> Array:
        """(..., 2) Each pose's distance from solid things and from the edge, up to 100 mm."""
        world = self._world if solid is None else self._world._replace(solid=field_of(solid))
        out = np.empty((poses.size // 3, 2))
        _entries().rooms(world, np.array(self._inward(poses).reshape(-1, 3), order="C"), 0.1, out)
        return out.reshape(*poses.shape[:-1], 2)

    def end(self) -> Array:
        return self._outward(np.array(self.arcs[-1][["x", "y", "theta"]].item()))

    def _set(self, **figures: float) -> None:
        for name, figure in figures.items():
            self._setup[name] = figure

    def _inward(self, poses: Array, sign: float = 1.0) -> Array:
        if not self.contacts.pivot.any():
            return poses
        return np.concatenate([to_table(poses, sign * self.contacts.pivot), poses[..., 2:]], -1)

    def _outward(self, poses: Array) -> Array:
        return self._inward(poses, -1.0)

    def _start_from(self, pose: Array, tip: Array | None, model: Model) -> None:
        contacts, start, gap = self.contacts, self.route[0], self._setup["gap"]
        start["x"], start["y"], start["theta"] = inner = self._inward(pose)
        need = 0.0015 + 0.45 * gap + 0.4 * model.spread
        if model.lines is not None:  # its strokes are steered by footings, which foresee a slip
            self._world, need = self._world._replace(lines=model.lines), 0.7 * need
        self.need, (cx, cy) = min(need, 0.6 * contacts.ample), model.centre - contacts.pivot
        self._set(cx=cx, cy=cy, k=model.length**-2, spread=model.spread, need=self.need)
        # A part that starts or ends nearer to something than usual may stay as near.
        wall, edge = np.minimum(self.rooms(pose), self._goal_rooms)
        self._set(wall_floor=min(0.6 * gap, wall - 0.001), edge_floor=min(gap, edge - 0.001))
        self._set(cone=1.15 * np.arctan(model.friction), tip_site=-1.0)
        if tip is not None:
            away = np.hypot(*(contacts.tips - to_object(inner, tip)).T)
            self._set(tip_site=away.argmin(), tip_away=max(away.min() - gap, 0.0))

    def _polish(self, route: Records, tries: int, stale: bool = False) -> float:
        return _entries().polish(self._world, route, self._spare, tries, stale)

    def _search(self, effort: _Effort) -> bool:
        arcs, pairs = np.empty(effort.arcs, ARC), np.empty((effort.arcs, 2))
        seen = np.zeros(1 << (8 * effort.arcs).bit_length(), np.uint8)
        scratch = Scratch(arcs, pairs, np.empty_like(pairs), seen, np.empty(2 * effort.pool, ARC))
        routes, costs = np.empty((_KINDS, MOST_ARCS + 1), ARC), np.empty(_KINDS)
        arcs[0], cell = self.route[0], effort.cell * self._setup["extent"]
        _entries().find(self._world, scratch, routes, costs, effort.patience, cell)
        # Improve several a little, and the more promising of them further.
        order = np.argsort(costs)
        for keep, reach, tries in ((6, 1.5, effort.tries), (2, 0.3, 3 * effort.tries)):
            order = order[costs[order] < min(self.cost + reach * self.fix, FOUL)][:keep]
            costs[order] = [self._polish(routes[each], tries) for each in order]
            order = order[np.argsort(costs[order])]
        if len(order) and costs[order[0]] < self.cost:
            self.route, self.cost = routes[order[0]], costs[order[0]]
        return bool(len(order))

    def _draw_chart(self) -> None:
        setup, edges = self._setup, self._world.solid.edges
        if not len(edges) or len(self._world.chart):
            return
        start = self.route[0]
        points = np.vstack([edges[:, :2], self._world.targets[:, :2], (start["x"], start["y"])])
        margin = 3 * setup["extent"] + np.hypot(setup["mid_x"], setup["mid_y"])
        low = np.maximum(points.min(axis=0) - margin, (setup["x0"], setup["y0"]))
        high = np.minimum(points.max(axis=0) + margin, (setup["x1"], setup["y1"]))
        longest = (high - low).max()
        cell = max(min(longest / _CHART, setup["narrowest"]), longest / (6 * _CHART))
        self._set(chart_x=low[0], chart_y=low[1], chart_cell=cell)
        chart = np.empty(np.ceil((high - low) / cell).astype(int))
        self._world = self._world._replace(chart=chart)
        heap = np.empty((2 * chart.size + len(self._world.targets), 2))
        _entries().chart(self._world, np.empty_like(chart), heap)
