"""The route planner's tables for each tool.

A route is a chain of constant twists, each driven by a force on one line. So a tool can follow it
if it can put a force on that line: a pin on a hole's wall, a flat tool anywhere between its
contacts, and a pad wherever the line crosses the top.
"""

from dataclasses import replace

import numpy as np
import shapely

from ungrasp.kernels.layout import Records
from ungrasp.kernels.planning.layout import SITE
from ungrasp.mechanics.safety import safe_height
from ungrasp.pushing.planning.contacts import (
    Contacts,
    contact_room,
    find_contacts,
    site_lookup,
    spaced_evenly,
)
from ungrasp.world.arrays import Array
from ungrasp.world.objects import Object
from ungrasp.world.scene import Scene
from ungrasp.world.shape import Shape


def points_of(sites: Records) -> Array:
    return np.column_stack([sites["px"], sites["py"]])


def normals_of(sites: Records) -> Array:
    return np.column_stack([sites["nx"], sites["ny"]])


def with_sites(
    contacts: Contacts, sites: Records, radius: float, favour: Array | float = 1
) -> Contacts:
    """The same part with other sites, for a tool whose centre stands `radius` off them."""
    figures, usable = contacts.figures | {"radius": radius}, sites["room"][sites["room"] > 0]
    points, normals = points_of(sites), normals_of(sites)
    ample = float(np.quantile(usable, 0.9)) if len(usable) else 1.0
    mid, rooms = (figures["mid_x"], figures["mid_y"]), sites["room"] / ample * favour
    lookup = site_lookup(points - mid, normals, rooms, figures["extent"], figures["spacing"])
    tips = points - (radius + figures["gap"]) * normals
    return replace(contacts, sites=sites, lookup=lookup, tips=tips, ample=ample, figures=figures)


def only_safe(scene: Scene, part: Object, height: float, sites: Records) -> Records:
    """The sites, with no room at those from which a force could tip the part."""
    safe = sites.copy()
    safe["room"] *= safe_height(scene, part, np.arctan2(sites["ny"], sites["nx"])) >= height
    return safe


def hull_contacts(contacts: Contacts, part: Object, height: float, radius: float) -> Contacts:
    """The contacts of a flat tool, which bridges every hollow."""
    if part.shape.circle:
        sites = contacts.sites[contacts.sites["first"] == 0]
    else:
        plain = shapely.simplify(part.section(height).geometry.convex_hull, 2e-5)
        outline = shapely.get_coordinates(plain)[:-1]
        hull = Object(name=part.name, outline=outline, height=part.top, mass=part.mass)
        found = find_contacts(hull, height, radius, contacts.figures["gap"])
        sites = found.sites
        contacts = replace(contacts, figures=contacts.figures | _lengths(found))
    return with_sites(contacts, sites, radius)


def hook_contacts(scene: Scene, contacts: Contacts, part: Object, height: float) -> Contacts:
    """A round tip's, with each hole's wall sampled as finely as the outside is."""
    figures, section = contacts.figures, part.section(height).geometry
    radius, gap, spacing = figures["radius"], figures["gap"], figures["spacing"]
    section = shapely.transform(section, lambda xy: xy - contacts.pivot)
    loops, count = [contacts.sites[contacts.sites["first"] == 0]], int(contacts.sites["count"][0])
    for piece in shapely.get_parts(section.buffer(radius + gap, quad_segs=16)):
        for ring in piece.interiors:
            # Growing the pin's free space back to the wall gives each point's normal.
            free = shapely.Polygon(ring)
            wall = Shape(free.buffer(radius + gap, quad_segs=32)).rings[0][::-1]
            points = spaced_evenly(wall, spacing)
            inner = shapely.shortest_line(shapely.points(points), free)
            normals = (points - shapely.get_coordinates(inner)[1::2]) / (radius + gap)
            normals /= np.linalg.norm(normals, axis=1, keepdims=True)
            touches = shapely.dwithin(section, shapely.points(points), 1e-4)
            loops.append(_loop(points, normals, contact_room(points, normals) * touches, count))
            count += len(points)
    sites = only_safe(scene, part, height, np.concatenate(loops))
    # A hole holds the pin, so a contact there needs less room, and few lines pass through one.
    sites["room"] *= np.where(sites["first"] > 0, 2.5, 1.0)
    return with_sites(contacts, sites, radius, np.where(sites["first"] > 0, 10.0, 1.0))


def top_contacts(contacts: Contacts, part: Object, area: shapely.Geometry) -> Contacts:
    """A pad's: round the rim of the area that it may press on, each pulling outwards."""
    spacing, centre = contacts.figures["spacing"], part.centre_of_mass[:2]
    ring = Shape(area.convex_hull).rings[0][::-1]
    points = spaced_evenly(ring, min(spacing, shapely.LinearRing(ring).length / 64))
    usable = shapely.dwithin(area, shapely.points(points), 1e-4)
    normals = (points - centre) / (np.linalg.norm(points - centre, axis=1, keepdims=True) + 1e-12)
    sites = _loop(points - contacts.pivot, normals, 0.02 * usable, 0)
    # To hold it elsewhere takes a lift, which the planner sees as a long way round.
    sites["depth"], step = 1.0, float(np.hypot(*(points[1] - points[0])))
    return with_sites(replace(contacts, figures=contacts.figures | {"spacing": step}), sites, 0.0)


def _lengths(contacts: Contacts) -> dict[str, float]:
    return {key: contacts.figures[key] for key in ("spacing", "perimeter")}


def _loop(points: Array, normals: Array, room: Array, first: int) -> Records:
    sites = np.zeros(len(points), SITE)
    (sites["px"], sites["py"]), (sites["nx"], sites["ny"]) = points.T, normals.T
    sites["room"], sites["first"], sites["count"] = room, first, len(points)
    return sites
