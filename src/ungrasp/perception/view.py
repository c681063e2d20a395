"""One frame from a camera, whatever form it came in, as rays that end at a height."""

import dataclasses
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ungrasp.perception.inputs import (
    FARTHEST,
    MOST_POINTS,
    Singles,
    as_image,
    as_mask,
    as_numbers,
    check_range,
    sample_of,
    scale_of,
)
from ungrasp.perception.intrinsics import Intrinsics
from ungrasp.perception.levelling import fit_table
from ungrasp.world.arrays import Array, finite, frozen
from ungrasp.world.errors import BadValue, InvalidInput, keyed
from ungrasp.world.frames import Transform
from ungrasp.world.scene import Cell, require_cell
from ungrasp.world.values import Number

_AFAR = 1000.0
"""Metres up, for the eye of a cloud that was not seen from any one place."""
_LEAST_NOISE = 1e-4


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class View:
    """Make one with `of_depth`, `of_mask` or `of_points`. All is in the table's frame.

    Attributes:
        eye: (3,) Where the rays start.
        slopes: (2, N) How far each goes along x and y, as it drops a metre.
        z: (N,) The height at which it ends; NaN if unknown, and infinite if the view is blocked.
        noise: The standard deviation of those heights.
        height: Of the part, if the view is of a mask with no depth.
        has_table: Whether rays that end on the table are included.
        masked: Whether a mask has said which rays are the part's.
        plain: Whether the part is known to have no notch or hole.
    """

    cell: Cell
    eye: Array
    slopes: Singles
    z: Singles
    noise: float
    height: float | None = None
    has_table: bool = True
    masked: bool = False
    plain: bool = False

    @classmethod
    def of_depth(
        cls,
        scene: Cell,
        depth: ArrayLike,
        intrinsics: Intrinsics,
        *,
        mask: ArrayLike | None = None,
        unit: str | float | None = None,
    ) -> Self:
        """From a depth image of the camera `scene.frames.camera`.

        Args:
            depth: (rows, columns) Along the optical axis. Zero, NaN and infinity mean no reading.
            mask: Of the same shape, and not zero on the part. All else is then left out.
            unit: Such as "mm", or metres a count. By default, mm for integers and m for floats.
        """
        image = as_image("depth", depth)
        eye, slopes, drops = _rays(_camera(scene), _checked(intrinsics), image.shape)
        if image.dtype.itemsize == 1:
            raise InvalidInput("depth has 8 bits, as a picture has. Give the camera's own numbers")
        with np.errstate(over="ignore"):
            ranges = np.multiply(image.ravel(), scale_of(unit, image), dtype=np.float32)
        ranges[~((ranges > 0) & (ranges < 1e6))] = np.nan
        check_range("depth", ranges)
        z = np.float32(eye[2]) - ranges * drops
        view = cls(scene, eye, slopes, z, 0.0, masked=mask is not None)._levelled()
        if mask is not None:
            view._keep(as_mask(mask, image.shape).ravel())
        _block_border(view.z.reshape(image.shape))
        return view

    @classmethod
    def of_mask(
        cls,
        scene: Cell,
        mask: ArrayLike,
        intrinsics: Intrinsics,
        height: float | str,
        *,
        plain: bool = False,
    ) -> Self:
        """From a mask alone, of a part with upright sides and a known height.

        Args:
            plain: The part has no notch or hole, which its walls would hide from a camera that
                leans. Only `find_parts` needs to know.
        """
        inside = as_mask(mask, None)
        eye, slopes, _ = _rays(_camera(scene), _checked(intrinsics), inside.shape)
        with keyed("height", height):
            top = Number("m", 1e-4, round(0.9 * eye[2], 3))(height)
        _block_border(z := inside * np.float32(top))
        return cls(scene, eye, slopes, z.ravel(), 0.0, height=top, masked=True, plain=plain)

    @classmethod
    def of_points(
        cls,
        scene: Cell,
        points: ArrayLike,
        *,
        frame: str,
        eye: ArrayLike | None = None,
        unit: str | float | None = None,
        has_table: bool = True,
    ) -> Self:
        """From a point cloud (..., 3), in any order. Points that are zero or not finite are none.

        Args:
            frame: The name of the frame that they are in: the table's, or one of `scene.frames`.
            eye: In that frame, the one place that they were seen from, which sharpens the edges.
                By default, the origin of the camera's frame, and nowhere in any other.
            unit: As for `of_depth`.
            has_table: False if the table's own points have been taken out.
        """
        require_cell(scene)
        with keyed("frame", frame):
            if not isinstance(frame, str):
                raise InvalidInput("must be the name of the frame that the points are in")
            transform = scene.transform(frame)
        given = as_numbers("points", points)
        if given.ndim < 2 or given.shape[-1] != 3 or given.size > 3 * MOST_POINTS:
            most = f"(..., 3), with {MOST_POINTS:,} points at most"
            raise InvalidInput(f"points has shape {given.shape}: it must be {most}")
        matrix = transform.matrix if transform else np.eye(4)
        if eye is not None:
            start = matrix[:3] @ np.append(finite("eye", eye, (3,)).reshape(-1)[:3], 1)
        else:
            own = transform is not None and transform is scene.frames.camera
            start = matrix[:3, 3] if own else np.array([0, 0, _AFAR])
        _check_above(start)
        with np.errstate(all="ignore"):
            local = np.multiply(
                given.reshape(-1, 3).T, scale_of(unit, given), dtype="f4", order="C"
            )
            sizes = np.abs(local[0]) + np.abs(local[1]) + np.abs(local[2])
            sizes[~((sizes > 0) & (sizes < np.inf))] = np.nan
            check_range("points", sizes)
            moved = matrix[:3, :3].astype("f4") @ local + matrix[:3, 3:].astype("f4")
            z = np.where((sizes > 0) & (moved[2] < start[2]), moved[2], np.float32(np.nan))
            slopes = (moved[:2] - start[:2, None].astype("f4")) / (np.float32(start[2]) - z)
        view = cls(scene, start, slopes, z, 0.001, has_table=has_table)
        return view._levelled() if has_table else view

    @property
    def has_eye(self) -> bool:
        return bool(self.eye[2] < _AFAR)

    @property
    def lowest(self) -> float:
        """The least height that stands out from the table."""
        return self.height / 2 if self.height else max(5 * self.noise, 0.001)

    def slab(self, height: float) -> float:
        """How far from a flat top of that height a point may be, and count as on it."""
        return min(max(3.5 * self.noise, 0.002 + 0.01 * height), height / 2)

    def at(self, rays: NDArray[np.intp], level: float | Singles) -> Array:
        """(2, N) Where some of the rays pass a height."""
        slopes = self.slopes.take(rays, axis=1)  # indexing would interleave the two rows
        return np.asarray(self.eye[:2, None] + slopes * (self.eye[2] - level))

    def through(self, low: Array, high: Array, *levels: float) -> NDArray[np.intp]:
        """The rays that have a reading, and pass through a box of the plane about those heights."""
        ends = [(each - self.eye[:2]) / (self.eye[2] - z) for each in (low, high) for z in levels]
        (x0, y0), (x1, y1) = np.min(ends, axis=0).tolist(), np.max(ends, axis=0).tolist()
        x, y = self.slopes
        rays = np.flatnonzero((x > x0) & (x < x1) & (y > y0) & (y < y1))
        return rays[~np.isnan(self.z[rays])]

    def on_table(self, places: Array) -> NDArray[np.bool_]:
        """Whether places (2, N) are within the table's bounds."""
        x0, y0, x1, y1 = self.cell.table.bounds or (-FARTHEST, -FARTHEST, FARTHEST, FARTHEST)
        return np.asarray((places[0] > x0) & (places[0] < x1) & (places[1] > y0) & (places[1] < y1))

    def _levelled(self) -> Self:
        """With heights counted from the table as it is seen, which takes out a depth's bias."""
        sample = sample_of(len(self.z))
        places, z = self.at(sample, 0.0), self.z[sample].astype(float)
        kept = self.on_table(places) & np.isfinite(z)
        plane, noise = fit_table(places[:, kept].T, z[kept])
        rates, offset = plane[:2] * self.eye[2], float(plane[2] + plane[:2] @ self.eye[:2])
        levelled = self.z - (rates.astype("f4") @ self.slopes + offset)
        return dataclasses.replace(self, z=levelled, noise=max(noise, _LEAST_NOISE))

    def _keep(self, inside: NDArray[np.bool_]) -> None:
        """Flatten all that is outside a mask, unless it is high enough to hide the part."""
        if not inside.any():
            self.z[:] = 0.0
            return
        if len(own := self.z[inside & (self.z > self.lowest)]) < 0.3 * inside.sum():
            raise InvalidInput(
                "most of the mask has no depth, or none above the table. Is the depth aligned to"
                " the mask's image? For a thin, clear or shiny part, give its height to `of_mask`"
            )
        top = float(np.percentile(own, 90))
        self.z[~inside] = np.where(self.z[~inside] > top + self.slab(top), np.inf, 0.0)


def require_view(value: object) -> None:
    if not isinstance(value, View):
        raise BadValue("view", value, "must be a View, as View.of_depth(scene, depth, ...) gives")


def _camera(scene: Cell) -> Transform:
    require_cell(scene)
    if scene.frames.camera is None:
        raise BadValue("frames.camera", None, "is required for an image. `ungrasp frames` fits it")
    return scene.frames.camera


def _checked(intrinsics: object) -> Intrinsics:
    if not isinstance(intrinsics, Intrinsics):
        raise BadValue("intrinsics", intrinsics, "must be Intrinsics, as Intrinsics.from_matrix(k)")
    return intrinsics


def _check_above(eye: Array) -> None:
    if eye[2] < 0.01:
        raise InvalidInput(f"the camera must be above the table, and is at z = {eye[2]:.3g} m")


@lru_cache(maxsize=4)
def _rays(
    camera: Transform, intrinsics: Intrinsics, shape: tuple[int, ...]
) -> tuple[Array, Singles, Singles]:
    """The eye, and each pixel's slopes and its drop for a metre of depth."""
    _check_above(eye := camera.matrix[:3, 3])
    if camera.matrix[2, 2] >= 0:
        raise InvalidInput(
            f"frames.camera does not look down. {camera.name!r} must be the optical frame: x to"
            " the right, y down and z ahead"
        )
    rays = camera.matrix[:3, :3] @ intrinsics.rays(shape).reshape(-1, 3).T
    drops = np.where(rays[2] < -0.01, -rays[2], np.nan)
    return eye, frozen((rays[:2] / drops).astype("f4")), frozen(drops.astype("f4"))


def _block_border(z: NDArray[Any]) -> None:
    """What meets the image's edge may go on beyond it."""
    z[:2] = z[-2:] = z[:, :2] = z[:, -2:] = np.inf
