"""Rehearsing a calibrated scene, so that its fits are as right as they are in the real cell."""

import numpy as np
import shapely

from ungrasp.pushing.variation import draw_models
from ungrasp.world.scene import Scene


def as_told(scene: Scene) -> Scene:
    """The scene, less what its fits correct and a simulator does not have.

    That is their errors of frame and shape, and their learned corrections.
    """
    if scene.fits and as_told not in scene.memo:
        true = {"offset": (0, 0), "outline": (0, 0, 0), "radius": scene.pusher.radius}
        fits = [a.replace(physics=a.physics.replace(**true), correction=None) for a in scene.fits]
        scene.memo[as_told] = scene.replace(fits=fits)
    told: Scene = scene.memo.get(as_told, scene)
    return told


def as_fitted(scene: Scene, random: np.random.Generator) -> Scene:
    """For MuJoCo, which knows of no fits: each one's centre and friction, from its posterior."""
    if not scene.fits:
        return scene
    parts = []
    for part in scene.objects:
        if scene.fit(part):
            x, y, _, friction = draw_models(scene, part, 1, random)[0].tolist()
            # A range is taken at its word, and one number is not.
            part = part.replace(pusher_friction=np.minimum(friction, 9.0) * np.array([0.99, 1.01]))
            if shapely.contains_xy(shapely.Polygon(part.support_hull), x, y):
                part = part.replace(com=(x, y, part.centre_of_mass[2]), com_uncertainty=0)
        parts.append(part)
    return scene.replace(objects=parts, fits=())
