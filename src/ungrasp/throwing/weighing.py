"""A body's mass, centre of mass and inertia, from a wrist's readings or from a mesh."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ungrasp.laws.pinch import stuck_load
from ungrasp.throwing.body import Body
from ungrasp.throwing.checks import kinds, number, numbers
from ungrasp.throwing.hand import HandPath
from ungrasp.world import limits, units
from ungrasp.world.arrays import Array, finite
from ungrasp.world.errors import Declined, InvalidInput, keyed


@dataclass(frozen=True)
class Weighing:
    """A body as the wrist felt it.

    Attributes:
        body: The estimate.
        mass_error, inertia_error, com_error: Half of each 95% interval, for independent noise.
        bias: (3,) the sensor's constant offset.
    """

    body: Body
    mass_error: float
    inertia_error: float
    com_error: Array
    bias: Array


class Readings(NamedTuple):
    """The first three arguments of `weigh`."""

    hand: HandPath
    times: Array
    wrenches: Array


def _regress(
    hand: HandPath, times: ArrayLike, wrenches: ArrayLike, x: float, z: float
) -> tuple[Array, Array]:
    """The mass, its moments about the pads (3) and the sensor's offset (3); and a covariance."""
    kinds(hand=(hand, HandPath))
    wrenches, times = finite("wrenches", wrenches, (3,)).copy(), finite("times", times)
    if times.ndim != 1 or len(times) < 10 or wrenches.shape != (len(times), 3):
        raise InvalidInput("give 10 or more times (N,), and a wrench (N, 3) for each")
    hand.at(times)
    wrenches[:, 2] += x * wrenches[:, 1] - z * wrenches[:, 0]
    motion = hand.channels(times - hand.times[0]).T

    def load(dx: float, dz: float, gyration: float) -> Array:
        return np.column_stack(stuck_load(dx, dz, gyration, *motion))

    # The load is linear in the mass, its first moments and its inertia about the pads.
    alone = load(0, 0, 0)
    moments = [(load(dx, dz, 0) - load(-dx, -dz, 0)) / 2 for dx, dz in ((1, 0), (0, 1))]
    offsets = [np.broadcast_to(each, alone.shape) for each in np.eye(3)]
    terms = np.stack([alone, *moments, load(0, 0, 1) - alone, *offsets], axis=-1)
    if np.linalg.svd(terms.reshape(-1, 7), compute_uv=False)[-1] < 1e-3 * len(times) ** 0.5:
        raise Declined("this motion cannot tell the body from the sensor's offset. Rock the hand")
    noise = np.ones(3)
    for _ in range(3):
        inverse = np.linalg.pinv((terms / noise[:, None]).reshape(-1, 7))
        found = inverse @ (wrenches / noise).ravel()
        noise = np.sqrt(np.sum((wrenches - terms @ found) ** 2, axis=0) / (len(times) - 3)) + 1e-9
    return found, inverse @ inverse.T


def weigh(
    hand: HandPath,
    times: ArrayLike,
    wrenches: ArrayLike,
    *,
    sensor: ArrayLike = (0.0, 0.0),
    empty: tuple[HandPath, ArrayLike, ArrayLike] | None = None,
) -> Weighing:
    """Fit a firmly held body to a force-torque sensor's readings, while the hand shakes it.

    Args:
        times: (N,) of the readings, on the hand's clock.
        wrenches: (N, 3): fx, fz and the anticlockwise moment that the body puts on the sensor, in
            the hand's frame.
        sensor: Where the moment is taken, from the centre of the pads.
        empty: The first three arguments for any rocking of the empty gripper, which is then
            taken off. Without it, the wrenches must be the body's alone.

    Raises:
        Declined: If the motion does not reveal the mass or the inertia.
    """
    x, z = numbers("sensor", sensor, "x, z")
    found, covariance = _regress(hand, times, wrenches, x, z)
    if empty is not None:
        if not isinstance(empty, tuple | list) or len(empty) != 3:
            raise InvalidInput("empty must be (hand, times, wrenches)")
        tare, doubt = _regress(*empty, x, z)
        found[:4], covariance = found[:4] - tare[:4], covariance + doubt
    mass, com = found[0], found[1:3] / (found[0] or 1.0)
    inertia = found[3] - mass * com @ com
    chain = np.array(
        [[1, 0, 0, 0], [com @ com, *-2 * com, 1], [-com[0], 1, 0, 0], [-com[1], 0, 1, 0]]
    )
    errors = 1.96 * np.sqrt(np.diag(chain @ covariance[:4, :4] @ chain.T))
    if mass <= errors[0]:
        raise Declined(
            f"the readings give a mass of {mass:.3g} ± {errors[0]:.2g} kg. They must be what the"
            " body puts on the sensor, so that its weight reads as negative fz in a level hand"
        )
    if inertia <= errors[1]:
        raise Declined(
            f"the readings give an inertia of {inertia:.2g} ± {errors[1]:.2g} kg m²."
            " Rock the hand faster"
        )
    bias = found[4:] - [0, 0, x * found[5] - z * found[4]]
    return Weighing(Body(mass, inertia, com), errors[0], errors[1], errors[2:] / mass, bias)


def body_from_mesh(
    mesh: object, mass: float, *, grasp: ArrayLike = (0.0, 0.0), unit: str = "m"
) -> Body:
    """A solid of even density, from `ungrasp.load_mesh`, pinched along the mesh's y axis.

    `grasp` is the x and z of the pads' centre in the mesh's frame, in metres.
    """
    import shapely
    import trimesh

    from ungrasp.world.mesh import Mesh

    if not isinstance(mesh, Mesh):
        raise InvalidInput("mesh must come from ungrasp.load_mesh")
    with keyed("the mesh's unit", unit):
        vertices = mesh.vertices * units.factor(unit, "m")
    if (
        not limits.OBJECT_SIZE[0]
        <= (size := np.ptp(vertices, axis=0).max())
        <= limits.OBJECT_SIZE[1]
    ):
        raise InvalidInput(f'the mesh {mesh!r} is {size:g} m across. Set its unit, such as "mm"')
    x, z = numbers("grasp", grasp, "x, z")
    solid = trimesh.Trimesh(vertices - (x, 0, z), mesh.faces)
    if not (solid.is_watertight and solid.is_winding_consistent and abs(solid.volume) > 1e-15):
        raise InvalidInput(
            f"the mesh {mesh!r} does not enclose a volume. Repair it, or give an outline"
        )
    side = Mesh(solid.vertices[:, [0, 2, 1]], solid.faces).silhouette.geometry
    pinched = [part for part in shapely.get_parts(side) if shapely.contains_xy(part, 0, 0)]
    if not pinched:
        raise InvalidInput(f"grasp = {(x, z)} is not on the mesh {mesh!r}, seen along its y axis")
    mass = number("mass", mass, 1e-5, 1e3, "kg")
    inertia = mass * solid.moment_inertia[1, 1] / solid.volume
    outline = shapely.get_coordinates(pinched[0].exterior)[:-1]
    return Body(mass, inertia, solid.center_mass[::2], outline=outline)
