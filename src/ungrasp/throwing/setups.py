"""Reading a throw file."""

import os
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from ungrasp.files.access import blaming, read_text
from ungrasp.throwing.aiming.placing import GAP
from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.plane import Plane
from ungrasp.throwing.records import load_force_curve, load_readings, read_hand
from ungrasp.throwing.request import Limits, Target
from ungrasp.throwing.weighing import body_from_mesh, weigh
from ungrasp.world import limits
from ungrasp.world.arrays import Array
from ungrasp.world.errors import BadValue, InvalidInput

if TYPE_CHECKING:
    from ungrasp.throwing.tables import BodyTable, GripTable, HandTable

_SAMPLES = 500
_ONE_OF = (
    {"length", "outline", "mesh"},
    {"offset", "com", "readings"},
    {"mass", "readings"},
    {"inertia", "readings"},
)
_OWNERS = {"thickness": "length", "mesh_unit": "mesh", "grasp": "mesh"}
_OWNERS |= {"empty": "readings", "sensor": "readings"}
_Made = TypeVar("_Made")


@dataclass(frozen=True)
class Setup:
    """A throw file's content. What it leaves out is None.

    Attributes:
        body, grip: Where the file gives a range, 500 samples spread evenly over it.
        usual_body, usual_grip: With each range at its middle.
        delay: The mean, and the standard deviation.
        gap: If the body is to be placed and not thrown, `place`'s.
        hand, open_at: A given path, and when the gripper is commanded to open on it.
        smooth: The span with which measured paths are smoothed.
        files: Every file that was read.
    """

    body: Body
    grip: Grip
    usual_body: Body
    usual_grip: Grip
    delay: tuple[float, float]
    limits: Limits | None
    target: Target | None
    plane: Plane | None
    start: tuple[float, ...] | None
    end: tuple[float, ...] | None
    gap: float | None
    hand: HandPath | None
    open_at: float | None
    smooth: float | None
    files: tuple[Path, ...]


def load_throw(path: str | os.PathLike[str]) -> Setup:
    """Read and check a throw file. The files that it names are relative to it."""
    from ungrasp.throwing.tables import HandTable, ThrowFile

    with blaming(path):
        text = read_text(path, limits.SCENE_BYTES)
        try:
            content = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InvalidInput(f"is not valid TOML: {error}") from None
        file, folder = ThrowFile(**content), Path(path).parent
        given, hand, open_at = file.hand or HandTable(), None, None
        _check_hand(given)
        body = _in("body", _body, file.body, folder, given.smooth)
        grip = _in("grip", _grip, file.grip, folder)
        if given.path:
            hand, own = read_hand(folder / given.path, given.smooth)
            if np.isnan(open_at := own if given.open_at is None else given.open_at):
                raise BadValue("hand.open_at", None, "is required, since the path's file has none")

        def made(name: str, kind: Callable[..., _Made]) -> _Made | None:
            table = getattr(file, name)
            return table and _in(name, kind, **{k: v for k, v in table if v is not None})

        random, offsets = np.random.default_rng(0), file.body.offset

        def spread(low: float, high: float) -> Array:
            return (
                random.permutation(np.linspace(low, high, _SAMPLES))
                if low < high
                else np.array(low)
            )

        shift = spread(*offsets) - offsets.middle if offsets else np.array(0.0)
        named = filter(
            None, (file.body.mesh, file.body.readings, file.body.empty, file.grip.curve, given.path)
        )
        return Setup(
            body.replace(com=body.com + shift[..., None] * (1, 0)),
            grip.replace(
                friction=spread(*file.grip.friction), patch_radius=spread(*file.grip.patch_radius)
            ),
            body,
            grip,
            (file.grip.delay, file.grip.jitter),
            made("limits", Limits),
            made("target", Target),
            made("plane", Plane),
            given.start,
            given.end,
            (given.gap or GAP) if given.place else None,
            hand,
            open_at,
            given.smooth,
            (Path(path), *(folder / name for name in named)),
        )


def _in(table: str, make: Callable[..., _Made], *arguments: Any, **keys: Any) -> _Made:
    try:
        return make(*arguments, **keys)
    except InvalidInput as error:
        raise InvalidInput(f"[{table}] {error}") from None


def _check_hand(table: "HandTable") -> None:
    """No key may go unheeded."""
    for key in ("start", "end", "place") if table.path else ():
        if getattr(table, key):
            raise InvalidInput(f"[hand] has both path and {key}, and {key} is for a planned path")
    for key, owner in (("gap", "place"), ("open_at", "path")):
        if getattr(table, key) is not None and not getattr(table, owner):
            raise InvalidInput(f"[hand] {key} is only for a hand with the key {owner}")


def _body(table: "BodyTable", folder: Path, smooth: float | None) -> Body:
    given = {key for key, value in table if value is not None}
    for group in _ONE_OF:
        if len(both := sorted(given & group)) > 1:
            raise InvalidInput(f"has both {both[0]} and {both[1]}. Give one")
    for key, owner in _OWNERS.items():
        if key in given and owner not in given:
            raise InvalidInput(f"{key} is only for a body with the key {owner}")
    if table.readings:
        loaded = load_readings(folder / table.readings, smooth=smooth)
        empty = load_readings(folder / table.empty, smooth=smooth) if table.empty else None
        felt = weigh(*loaded, sensor=table.sensor or (0, 0), empty=empty).body
        weighed = {"mass": float(felt.mass), "inertia": float(felt.inertia), "com": tuple(felt.com)}
        table = table.model_copy(update=weighed)
    if table.mass is None:
        raise InvalidInput("needs a mass, or a wrist's readings")
    com = table.com or (table.offset and (table.offset.middle, 0.0))
    if table.length:
        offset = com[0] if com else 0.0
        body = Body.bar(table.mass, table.length, thickness=table.thickness or 0.02, offset=offset)
    elif table.outline:
        body = Body.from_outline(table.outline, table.mass)
    elif table.mesh:
        from ungrasp.files.mesh import load_mesh

        mesh, unit = load_mesh(folder / table.mesh), table.mesh_unit or "m"
        body = body_from_mesh(mesh, table.mass, grasp=table.grasp or (0, 0), unit=unit)
    elif table.inertia is None:
        raise InvalidInput("needs a length, an outline, a mesh or an inertia")
    else:
        body = Body(table.mass, table.inertia)
    inertia = body.inertia if table.inertia is None else table.inertia
    if com and body.outline is not None:
        low, high = body.outline.min(axis=0), body.outline.max(axis=0)
        ends = np.outer(tuple(table.offset), (1, 0)) if table.offset else np.array(com)
        if ((ends < low) | (ends > high)).any():
            key = "offset" if table.offset else "com"
            raise InvalidInput(f"{key} puts the centre of mass outside the body")
    return body.replace(inertia=inertia, com=com or body.com, drag=table.drag)


def _grip(table: "GripTable", folder: Path) -> Grip:
    if (table.times is None, table.forces is None) != (bool(table.curve),) * 2:
        raise InvalidInput("needs either times and forces, or the file of a curve")
    times, forces = (
        load_force_curve(folder / table.curve) if table.curve else (table.times, table.forces)
    )
    return Grip(
        table.friction.middle,
        table.patch_radius.middle,
        times=times,
        forces=forces,
        pads=table.pads,  # type: ignore[arg-type]
        pressure_factor=table.pressure_factor,
    )
