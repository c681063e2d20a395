"""Writing a scene as a MuJoCo model."""

from collections.abc import Mapping
from itertools import pairwise
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np
import shapely
from numpy.typing import ArrayLike

from ungrasp.files.convex import convex_pieces
from ungrasp.files.tool_geoms import tool_geoms
from ungrasp.laws import GRAVITY
from ungrasp.world.arrays import Array
from ungrasp.world.cell import Pusher
from ungrasp.world.objects import Object
from ungrasp.world.poses import cross
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape

_SLABS = 12
"""A mesh becomes a stack of this many prisms, which keeps its hollows hollow."""
_FOOT = 0.002
_DETAIL = 2e-5
"""Metres. Finer detail would only multiply the convex pieces."""
_PLUNGER = 0.02
"""Kilograms, and metres of travel, of the slide that lets a pad bear down with a set force."""
_TOOL = 0.2
"""Kilograms, of a tool on an arm."""

# Where two geoms meet, MuJoCo takes the friction of the one with the higher priority.
_PUSHER, _SIDE, _OBSTACLE, _TABLE, _SUPPORT = range(5)


def to_mjcf(scene: Scene, *, pusher: bool = True) -> str:
    """The scene as self-contained MJCF, with concave shapes cut into convex pieces.

    Each object is a free body of its own name, at its `pose`. The pusher starts above the scene,
    on three slide joints that give its centre's x, y and z, and takes their velocities as
    controls. Any tool but the round tip has a hinge too. A pad or a cup is on a light slide, with
    the motor "press", and a cup has the adhesion actuator "suction". A friction range is taken at
    its middle. Without `feet`, a body in MuJoCo rests on the corners of its base, which is not
    the even pressure that `predict` assumes. With `pusher` false it is left out, for an arm that
    carries `tool_mjcf`.
    """
    root = Element("mujoco", model="ungrasp")
    # With MuJoCo's default pyramidal cone, a part slides under loads well inside its limit.
    settings = {"cone": "elliptic", "impratio": 10, "integrator": "implicitfast"}
    _add(root, "option", timestep=0.002, gravity=(0, 0, -GRAVITY), **settings)
    assets, world = _add(root, "asset"), _add(root, "worldbody")
    _add(world, "light", pos=(0, 0, 3), directional="true")
    _add_table(world, scene)
    for obstacle in scene.obstacles:
        friction = (obstacle.friction or scene.pusher.friction).middle
        look = {"friction": friction, "priority": _OBSTACLE, "rgba": (0.4, 0.45, 0.5, 1)}
        _add_prism(assets, world, obstacle.shape, 0.0, obstacle.height, look)
    for part, pose in zip(scene.objects, scene.start_poses(), strict=True):
        _add_object(assets, world, scene, part, pose)
    if pusher:
        _add_pusher(root, world, scene)
    return _document(root)


def tool_mjcf(pusher: Pusher) -> str:
    """The tool alone, as the body "body": upright, with its origin at the tip's centre."""
    root = Element("mujoco", model="tool")
    body = _add(_add(root, "worldbody"), "body", name="body", gravcomp=1)
    _add(body, "inertial", pos=(0, 0, 0.05), mass=_TOOL, diaginertia=(3e-4, 3e-4, 1e-4))
    _add_tool(body, _add(root, "actuator"), pusher)
    return _document(root)


def _document(root: Element) -> str:
    indent(root)
    return tostring(root, encoding="unicode") + "\n"


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {key: _text(value) for key, value in attributes.items()})


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return " ".join(f"{number:.12g}" for number in np.ravel(np.asarray(value, dtype=float)))


def _add_table(world: Element, scene: Scene) -> None:
    look: dict[str, object] = {
        "friction": scene.table.friction_range.middle,
        "priority": _TABLE,
        "conaffinity": 3,
    }
    look["rgba"] = (0.9, 0.9, 0.88, 1)
    if scene.table.bounds is None:
        _add(world, "geom", type="plane", size=(0, 0, 1), **look)
    else:
        low, high = np.reshape(scene.table.bounds, (2, 2))
        half = (high - low) / 2
        _add(world, "geom", type="box", size=(*half, 0.02), pos=(*low + half, -0.02), **look)


def _add_object(assets: Element, world: Element, scene: Scene, part: Object, pose: Array) -> None:
    x, y, theta = pose
    turn = (np.cos(theta / 2), 0, 0, np.sin(theta / 2))
    name = "world " if part.name == "world" else part.name  # MuJoCo keeps that one for itself
    body = _add(world, "body", name=name, pos=(x, y, 0), quat=turn)
    _add(body, "freejoint")
    _add(body, "inertial", pos=part.centre_of_mass, mass=part.mass, fullinertia=_inertia(part))
    colour = {"rgba": (0.16, 0.44, 0.69, 1)}
    side = {"friction": scene.pusher_friction(part).middle, "priority": _SIDE} | colour
    # The support has the table's friction, so it collides with nothing else.
    support = {"friction": scene.table_friction(part).middle, "priority": _SUPPORT} | colour
    support |= {"contype": 2, "conaffinity": 0}

    sole = min(_FOOT / 4, part.top / 4)
    for foot in part.feet or ():
        _add(body, "geom", type="sphere", size=_FOOT, pos=(*foot, _FOOT), **support)
    if not part.feet:
        _add_prism(assets, body, part.base_shape, 0.0, part.top / 2, support | {"group": 3})
    levels = np.linspace(sole, part.top, _SLABS + 1 if part.solid else 2)
    for low, high in pairwise(levels.tolist()):
        _add_prism(assets, body, part.section((low + high) / 2), low, high, side)


def _inertia(part: Object) -> ArrayLike:
    """(xx, yy, zz, xy, xz, yz) of an even prism of the part's shape, about its centroid."""
    moments = np.zeros((2, 2))
    for ring in part.shape.rings:
        a = ring - part.shape.centroid
        b = np.roll(a, -1, axis=0)
        moments += sum(np.einsum("n,ni,nj->ij", cross(a, b), v, v) for v in (a, b, a + b)) / 24
    (xx, xy), (_, yy) = moments / part.shape.area
    zz = part.top**2 / 12
    return [part.mass * each for each in (yy + zz, xx + zz, xx + yy, -xy, 0.0, 0.0)]


def _add_prism(
    assets: Element,
    body: Element,
    shape: Shape,
    low: float,
    high: float,
    look: Mapping[str, object],
) -> None:
    half, middle = (high - low) / 2, (high + low) / 2
    if shape.circle and len(shape.rings) == 1:
        x, y, radius = shape.circle
        _add(body, "geom", type="cylinder", size=(radius, half), pos=(x, y, middle), **look)
        return
    for piece in convex_pieces(Shape(shapely.simplify(shape.geometry, _DETAIL))):
        centre, name = piece.mean(axis=0), f"piece{len(assets)}"
        vertices = [(*point, z) for z in (-half, half) for point in piece - centre]
        _add(assets, "mesh", name=name, vertex=vertices)
        _add(body, "geom", type="mesh", mesh=name, pos=(*centre, middle), **look)


def _add_pusher(root: Element, world: Element, scene: Scene) -> None:
    pusher = scene.pusher
    top = max([part.top for part in scene.objects] + [each.height for each in scene.obstacles])
    start = (0.0, 0.0, top + pusher.radius + 0.02)
    body, drives = _add(world, "body", pos=start, gravcomp=1), _add(root, "actuator")
    # As stiff as an industrial arm: heavy, under a strong velocity servo. Armature would not do,
    # since MuJoCo softens this body's contacts by its own mass.
    _add(body, "inertial", pos=(0, 0, 0), mass=1000, diaginertia=(100, 100, 100))
    for axis, name in enumerate(("pusher_x", "pusher_y", "pusher_z")):
        _add(body, "joint", name=name, type="slide", axis=np.eye(3)[axis], ref=start[axis])
        _add(drives, "velocity", name=name, joint=name, kv=1e6)
    if pusher.tool.kind != "tip":
        _add(body, "joint", name="pusher_yaw", type="hinge", axis=(0, 0, 1))
        _add(drives, "velocity", name="pusher_yaw", joint="pusher_yaw", kv=1e5)
    _add_tool(body, drives, pusher)


def _add_tool(body: Element, drives: Element, pusher: Pusher) -> None:
    look = {"friction": pusher.friction.middle, "priority": _PUSHER, "rgba": (0.85, 0.45, 0.05, 1)}
    holder = _add_plunger(body, drives, pusher) if pusher.tool.holds else body
    for geom in tool_geoms(pusher):
        _add(holder, "geom", **look | geom)
    ends = [height for height, _ in pusher.body[1:]] + [None]
    for (height, radius), end in zip(pusher.body, ends, strict=False):
        span = (0, 0, height, 0, 0, height + 0.1 if end is None else end)
        _add(body, "geom", type="cylinder", size=radius, fromto=span, **look)


def _add_plunger(body: Element, drives: Element, pusher: Pusher) -> Element:
    name = "pusher "  # with a space, so that no object is likely to share it
    plunger = _add(body, "body", name=name, gravcomp=1)
    _add(plunger, "inertial", pos=(0, 0, 0), mass=_PLUNGER, diaginertia=(1e-5, 1e-5, 1e-5))
    stop = {"range": (0, _PLUNGER), "solreflimit": (0.004, 1), "solimplimit": (0.99, 0.99, 0.001)}
    # Without the armature, suction drives the light plunger millimetres into a part in one step.
    inertia = {"damping": 2, "armature": 0.1}
    _add(plunger, "joint", name="press", type="slide", axis=(0, 0, 1), **inertia, **stop)
    _add(drives, "motor", name="press", joint="press", gear=-1)
    if pusher.tool.kind == "suction":
        most = (0, pusher.max_suction)
        _add(drives, "adhesion", name="suction", body=name, gain=1, ctrlrange=most)
    return plunger
