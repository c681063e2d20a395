"""A scene as the Plan view holds it: things from the shelf, and where each has been put."""

import re
from typing import Annotated, Any

import numpy as np
import shapely

from ungrasp.apps.playground.shelf import Kind, Shelf
from ungrasp.world.errors import InvalidInput
from ungrasp.world.objects import Obstacle
from ungrasp.world.poses import heading, to_table
from ungrasp.world.scene import Scene
from ungrasp.world.section import Section
from ungrasp.world.shape import Shape
from ungrasp.world.values import Flag, Placement, at_most

_MOST = 200
_PILED = 7
_MISPLACED = re.compile(r"^objects\[\d+\]\.(pose|goal) = \[.*?\]: ")


class Placed(Section):
    kind: Kind
    pose: Placement
    goal: Placement | None = None


class Layout(Section):
    """Its table and pusher are those of the user's scene, if it is `own`."""

    own: Flag = False
    objects: Annotated[tuple[Placed, ...], at_most(_MOST)]
    obstacles: Annotated[tuple[Placed, ...], at_most(_MOST)] = ()
    target: int | None = None

    def scene(self, shelf: Shelf) -> Scene:
        parts, names, own = [], list[str](), shelf.scene if self.own else None
        for number, each in enumerate(self.objects, start=1):
            part = shelf.part(each.kind)
            stem = part.name if isinstance(each.kind, int) else "part"
            plain = stem not in names and (isinstance(each.kind, int) or len(self.objects) == 1)
            names.append(stem if plain else f"{stem} {number}")
            parts.append(part.replace(name=names[-1], pose=each.pose, goal=each.goal))
        if self.target not in (None, *range(len(parts))):
            raise InvalidInput("target must be the number of one of the objects")
        keys = dict(own.__repr_args__()) if own else dict(shelf.cell)
        if own:
            kept = {
                shelf.part(each.kind).name for each in self.objects if isinstance(each.kind, int)
            }
            keys["table"] = own.table.replace(bounds=shelf.own_bounds())
            keys["fits"] = [fit for fit in own.fits if fit.object in kept]
        if self.target is not None or (own and own.task.target not in (None, *names)):
            target = None if self.target is None else names[self.target]
            keys["task"] = own.task.replace(target=target) if own else {"target": target}
        keys["objects"], keys["obstacles"] = parts, [_moved(shelf, o) for o in self.obstacles]
        try:
            return Scene(**keys)
        except InvalidInput as error:  # whoever dragged it there has seen no key and no numbers
            words = _MISPLACED.sub(r"That \1 will not do: ", str(error))
            raise InvalidInput(words.replace("do: is ", "do: it is ")) from None


def _moved(shelf: Shelf, placed: Placed) -> Obstacle:
    if isinstance(placed.kind, int):
        obstacle = shelf.obstacle(placed.kind)
    else:
        obstacle = Obstacle(outline=placed.kind, height=0.06)
    if not any(placed.pose):
        return obstacle
    outline, *holes = (to_table(placed.pose, ring).round(6) for ring in obstacle.shape.rings)
    keys: dict[str, Any] = {"outline": outline} | ({"holes": holes} if holes else {})
    return Obstacle(height=obstacle.height, friction=obstacle.friction, **keys)


def make_pile(seed: int) -> list[dict[str, Any]]:
    """Small blocks, each slid in towards the first until it all but touches the rest."""
    random, taken, pile = np.random.default_rng(seed), shapely.Polygon(), []
    corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2
    lean = random.uniform(-0.5, 0.5)
    for index in range(_PILED):
        outline = (corners * random.uniform((0.055, 0.036), (0.08, 0.05))).round(3)
        side = lean + (index * np.pi / 2 if index <= 4 else random.uniform(0, 2 * np.pi))
        turn = side + np.pi / 2 + random.normal(0, 0.08) if index else lean
        reaches = np.arange(0.0, 0.25, 0.001)
        poses = np.column_stack([np.outer(reaches, heading(side)), 0 * reaches + turn]).round(4)
        shapes = Shape(shapely.Polygon(outline)).placed(poses)
        first = int(np.argmin(shapely.dwithin(shapes, taken, 0.002)))
        taken = shapely.union(taken, shapes[first])
        pile.append({"kind": outline, "pose": poses[first]})
    return pile
