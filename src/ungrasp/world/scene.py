"""A whole scene, and the checks that involve more than one of its parts."""

from functools import cached_property
from typing import Annotated, Any, Self

import numpy as np
import shapely
from pydantic import Field, model_validator

from ungrasp.world import limits
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Camera, Gripper, Pusher, Table, Task
from ungrasp.world.drawable import Drawable
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.fit import Fit
from ungrasp.world.frames import Frames, Transform
from ungrasp.world.objects import Object, Obstacle
from ungrasp.world.poses import to_table
from ungrasp.world.section import Section
from ungrasp.world.values import Range, at_most

TOUCHING = 1e-5
"""Metres. Shapes that overlap by no more than this merely touch."""
_NOT_FITTED = ("pose", "goal", "symmetry", "fragile", "may_topple", "keep_still", "may_be_hidden")


class Cell(Section):
    """A scene before it has any objects: the table, the tools, the frames and the obstacles."""

    table: Table
    pusher: Pusher = Field(default_factory=Pusher)
    camera: Camera = Field(default_factory=Camera)
    task: Task = Field(default_factory=Task)
    gripper: Gripper = Field(default_factory=Gripper)
    frames: Frames = Field(default_factory=Frames)
    objects: Annotated[tuple[Object, ...], at_most(0)] = ()
    obstacles: Annotated[tuple[Obstacle, ...], at_most(limits.OBJECTS)] = ()

    def transform(self, frame: str | None) -> Transform | None:
        """That from the frame of this name to the table's; None if it is the table's, or None.

        Raises:
            InvalidInput: If the scene does not know the frame.
        """
        known = {each.name: each for each in (self.frames.base, self.frames.camera) if each}
        if frame is None or frame == self.table.frame:
            return None
        if isinstance(frame, str) and frame in known:
            return known[frame]
        others = "".join(f", or {name!r}" for name in known)
        raise InvalidInput(
            f"must be the scene's table.frame, {self.table.frame!r}{others}."
            " Transform the pose into such a frame, or give this one under [frames]"
        )

    def with_object(self, part: Object | None = None, /, **keys: Any) -> "Scene":
        """A scene with one more object: `part` with any `keys` changed, or one made of `keys`.

        It takes the place of any object of the same name. That one's fit stays only if the two
        differ in nothing but pose, goal and flags.
        """
        if part is not None and not isinstance(part, Object):
            raise BadValue("part", part, "must be an Object. Or give its keys, as name=...")
        part = Object(**keys) if part is None else part.replace(**keys) if keys else part
        given, parts = dict(self.__repr_args__()), {each.name: each for each in self.objects}
        if (old := parts.get(part.name)) and "fits" in given:
            same = all(key in _NOT_FITTED or value == getattr(old, key) for key, value in part)
            given["fits"] = [fit for fit in given["fits"] if same or fit.object != part.name]
        given["objects"] = tuple((parts | {part.name: part}).values())
        return Scene(**given)

    def with_obstacle(self, obstacle: Obstacle | None = None, /, **keys: Any) -> Self:
        """A copy with one more obstacle, given as for `with_object`."""
        if obstacle is not None and not isinstance(obstacle, Obstacle):
            raise BadValue("obstacle", obstacle, "must be an Obstacle. Or give its keys")
        added = Obstacle(**keys) if obstacle is None else obstacle.replace(**keys)
        return self.replace(obstacles=(*self.obstacles, added))

    def without(self, *things: str | Object | Obstacle) -> "Cell":
        """A copy without these objects, or objects' names, or obstacles.

        An object's fit goes with it, and so does `task.target` if it names it. The result is a
        `Scene` while any object is left, and else a `Cell`.
        """
        known: list[Any] = [*(each.name for each in self.objects), *self.obstacles]
        gone = [each.name if isinstance(each, Object) else each for each in things]
        for each in gone:
            if not isinstance(each, str | Obstacle) or each not in known:
                names = ", ".join(repr(part.name) for part in self.objects[:20]) or "none"
                raise BadValue("without", each, f"is not in the scene. Its objects: {names}")
        given = dict(self.__repr_args__())
        given["objects"] = [each for each in self.objects if each.name not in gone]
        if self.obstacles:
            given["obstacles"] = [each for each in self.obstacles if each not in gone]
        if self.task.target in gone:
            given["task"] = self.task.replace(target=None)
        if fits := [fit for fit in given.pop("fits", ()) if fit.object not in gone]:
            given["fits"] = fits
        return (Scene if given["objects"] else Cell)(**given)

    @model_validator(mode="after")
    def _check_frames(self) -> Self:
        for key in ("base", "camera"):
            other = getattr(self.frames, key)
            same = other and other.name == self.table.frame
            if same and not np.allclose(other.matrix, np.eye(4)):
                allowed = "is table.frame too, and one name cannot be two frames. Rename one"
                raise BadValue(f"frames.{key}.name", other.name, allowed)
        return self


class Scene(Cell, Drawable):
    """A table, a pusher, a camera and what stands on the table: a scene file's whole content."""

    objects: Annotated[tuple[Object, ...], at_most(limits.OBJECTS)]
    fits: Annotated[tuple[Fit, ...], at_most(limits.OBJECTS)] = ()

    def replace(self, **changes: Any) -> Self:
        """A copy with some keys changed, checked afresh. A fit goes if its object does."""
        if self.fits and "objects" in changes and "fits" not in changes:
            bare = super().replace(**changes, fits=())
            names = {part.name for part in bare.objects}
            return bare.replace(fits=[fit for fit in self.fits if fit.object in names])
        return super().replace(**changes)

    def object(self, name: str | None = None) -> Object:
        """The object of that name; with no name, the only object, or else the task's target."""
        names = [each.name for each in self.objects]
        if name is None:
            name = names[0] if len(names) == 1 else self.task.target
        if not isinstance(name, str) or name not in names:
            raise BadValue("object", name, self._choices())
        return self.objects[names.index(name)]

    def _choices(self) -> str:
        names = ", ".join(repr(each.name) for each in self.objects[:20])
        return f"must name one of {names}{', ...' if len(self.objects) > 20 else ''}"

    def start_poses(self) -> Array:
        """(M, 3) where a simulation puts the objects. A lone one needs no `pose`."""
        for index, part in enumerate(self.objects):
            if part.pose is None and len(self.objects) > 1:
                raise BadValue(f"objects[{index}].pose", None, "is required to simulate the scene")
        return np.array([part.pose or (0.0, 0.0, 0.0) for part in self.objects])

    def fit(self, part: Object | str | None = None) -> Fit | None:
        """The fit of an object, which is chosen as in `object`, or None if it has none."""
        name = part.name if isinstance(part, Object) else self.object(part).name
        return next((fit for fit in self.fits if fit.object == name), None)

    def table_friction(self, part: Object) -> Range:
        """A fit's forces give its `middle`. They may widen the range, but never narrow it."""
        stated, fit = part.table_friction or self.table.friction_range, self.fit(part)
        return fit.load.friction(stated, part.mass) if fit and fit.load else stated

    def pusher_friction(self, part: Object) -> Range:
        return part.pusher_friction or self.pusher.friction

    @cached_property
    def memo(self) -> dict[Any, Any]:
        """Where other layers keep what they derive from the scene, for as long as it lives."""
        return {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.objects:
            raise BadValue("objects", [], "needs at least one object")
        names = [each.name for each in self.objects]
        for index, part in enumerate(self.objects):
            if names.index(part.name) != index:
                raise BadValue(f"objects[{index}].name", part.name, "must differ from the others")
            if part.goal and part.keep_still:
                raise BadValue(f"objects[{index}].goal", part.goal, "conflicts with `keep_still`")
        if self.task.target is not None and self.task.target not in names:
            raise BadValue("task.target", self.task.target, self._choices())
        for key in ("pose", "goal"):
            self._check_on_table(key)
            self._check_apart(key)
        for index, fit in enumerate(self.fits):
            if fit.object not in names:
                raise BadValue(f"fits[{index}].object", fit.object, self._choices())
            if any(other.object == fit.object for other in self.fits[:index]):
                raise BadValue(f"fits[{index}].object", fit.object, "has a fit already")
            part = self.object(fit.object)
            with keyed(f"objects[{names.index(fit.object)}].fit", None):
                fit.check(part, self.pusher, self.table)
        return self

    def _check_on_table(self, key: str) -> None:
        if not self.table.bounds:
            return
        x0, y0, x1, y1 = self.table.bounds
        for index, part in enumerate(self.objects):
            if pose := getattr(part, key):
                x, y = to_table(pose, part.centre_of_mass[:2])
                if not (x0 < x < x1 and y0 < y < y1):
                    raise BadValue(
                        f"objects[{index}].{key}",
                        list(pose),
                        f"is off the table. The centre of mass would be at ({x:.4g}, {y:.4g}),"
                        f" and must be inside table.bounds, {list(self.table.bounds)}"
                        + f". {part.far_origin}"
                        * bool(part.far_origin),
                    )

    def _check_apart(self, key: str) -> None:
        placed = [(i, part) for i, part in enumerate(self.objects) if getattr(part, key)]
        shapes = [part.footprint.placed(getattr(part, key)) for _, part in placed]
        labels = [f"the {key} of the object {part.name!r}" for _, part in placed]
        labels += [f"obstacles[{i}]" for i in range(len(self.obstacles))]
        tree = shapely.STRtree(shapes + [each.shape.geometry for each in self.obstacles])
        for own, ((index, part), shape) in enumerate(zip(placed, shapes, strict=True)):
            for other in sorted(set(tree.query(shape, "intersects")) - {own}):
                shared = shapely.intersection(shape, tree.geometries[other])
                if not shared.buffer(-TOUCHING / 2).is_empty:
                    raise BadValue(
                        f"objects[{index}].{key}",
                        list(getattr(part, key)),
                        f"{part.name!r} overlaps {labels[other]}. They may touch, but not overlap",
                    )


def require_cell(value: object) -> None:
    if not isinstance(value, Cell):
        require_scene(value)


def require_scene(value: object) -> None:
    if type(value) is Cell:
        raise BadValue("scene", None, "has no objects. Add one with `with_object`")
    if not isinstance(value, Scene):
        raise BadValue("scene", value, "must be a Scene, such as ungrasp.load_scene(path) gives")
