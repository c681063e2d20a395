"""Making a scene's objects ready for the kernel, once."""

from collections.abc import Hashable
from typing import Literal, TypeAlias

import numpy as np

from ungrasp.mechanics.support import friction_length, support_of
from ungrasp.pushing.engine import Engine
from ungrasp.pushing.exact import ExactEngine, footing_of
from ungrasp.pushing.fitted import fitted_engine
from ungrasp.pushing.track import build_track
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene, require_scene
from ungrasp.world.values import Number

LimitSurface: TypeAlias = Literal["ellipsoid", "exact"]

TOLERANCE = 2e-4
"""The default accuracy: 0.2 mm, and with it 0.2°, over a push of 100 mm."""

_MOST_KEPT = 64


def engines(
    scene: Scene,
    height: float | None = None,
    tolerance: float = TOLERANCE,
    limit_surface: LimitSurface = "ellipsoid",
) -> tuple[Engine, ...]:
    """An engine for each of the scene's objects, with its fit. The scene keeps them for reuse."""
    key = (height, tolerance, limit_surface)
    try:
        return scene.memo[Engine][key]  # type: ignore[no-any-return]
    except (AttributeError, KeyError, TypeError):
        require_scene(scene)
    if limit_surface not in ("ellipsoid", "exact"):
        raise BadValue("limit_surface", limit_surface, 'must be "ellipsoid" or "exact"')
    metres = _setting("tolerance", tolerance, 1e-9, 5e-3)
    level = None if height is None else _setting("height", height, 0, 3)
    built = tuple(_build(scene, part, level, metres, limit_surface) for part in scene.objects)
    if all(isinstance(each, Hashable) for each in key):
        kept = scene.memo.get(Engine, {})
        scene.memo[Engine] = {key: built} | (kept if len(kept) < _MOST_KEPT else {})
    return built


def _build(
    scene: Scene, part: Object, height: float | None, tolerance: float, limit_surface: LimitSurface
) -> Engine:
    if height is None:  # a sheet that is thinner than the lowest contact is met at its top
        height = min(scene.pusher.lowest_contact, part.top)
    elif height > part.top:
        raise BadValue("height", height, f"passes over {part.name!r}, which is {part.top:g} m high")
    shape, looseness = part.section(height), tolerance / TOLERANCE
    fit = scene.fit(part) if limit_surface == "ellipsoid" else None
    try:
        track = build_track(shape, (fit.physics if fit else scene.pusher).radius, looseness)
    except InvalidInput as error:
        raise InvalidInput(f"{part.name!r}: {error}") from None
    if fit:
        return fitted_engine(fit.physics, fit.correction, track, tolerance / 10)
    friction = scene.pusher_friction(part).middle
    model = np.array([[*part.centre_of_mass[:2], friction_length(part), friction]])
    if limit_surface == "ellipsoid":
        return Engine(track, model, tolerance / 10)
    feet = support_of(part).as_feet()
    footing = footing_of(feet, shape.radius_about(feet.centre) + track.radius, looseness)
    return ExactEngine(track, model, tolerance / 10, footing)


def _setting(name: str, value: object, low: float, high: float) -> float:
    with keyed(name, value):
        return Number("m", low, high)(value)
