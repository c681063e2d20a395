"""A depth camera for a MuJoCo model, with a stereo camera's faults. It needs no screen."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ungrasp.perception.intrinsics import Intrinsics
from ungrasp.world.arrays import Array
from ungrasp.world.extras import require_extra
from ungrasp.world.frames import Transform

_VISIBLE = np.array([1, 1, 1, 0, 0, 0], np.uint8)
"""The groups of geoms that MuJoCo's own viewer shows."""
_JUMP, _FLYING, _LOST_AT_EDGES, _LOST, _WILD = 0.015, 0.2, 0.25, 0.01, 0.001
"""Metres between neighbouring depths that make an edge; and the shares of pixels that go wrong."""
_BLOTCH = 2.0
"""Pixels over which half of the noise is shared."""


class DepthCamera:
    """Casts a ray for each pixel.

    Args:
        model, data: MuJoCo's, whose world is the table's frame.
        frame: Where the camera truly is.
        noise: The standard deviation of a depth of 1 m. It grows as the depth's square.
    """

    def __init__(
        self,
        model: Any,
        data: Any,
        frame: Transform,
        intrinsics: Intrinsics,
        *,
        shape: tuple[int, int] = (480, 640),
        noise: float = 0.0025,
        seed: int = 0,
    ) -> None:
        self._mujoco, self._model, self._data = require_extra("mujoco", "mujoco"), model, data
        self._eye, self._shape, self._noise = frame.matrix[:3, 3].copy(), shape, noise
        rays = intrinsics.rays(shape).reshape(-1, 3) @ frame.matrix[:3, :3].T
        self._lengths = np.linalg.norm(rays, axis=1)
        self._rays, self._random = rays / self._lengths[:, None], np.random.default_rng([seed, 3])
        self._state = np.zeros(0)
        self._depths, self._geoms = np.zeros(len(rays)), np.zeros(len(rays), np.int32)
        self._moving: NDArray[np.bool_] = np.ones(len(rays), bool)

    def exact(self) -> tuple[Array, NDArray[np.int32]]:
        """Each pixel's true depth, or 0; and the body that it shows, or -1."""
        model, data = self._model, self._data
        if not np.array_equal(self._state, data.qpos):
            self._mujoco.mj_kinematics(model, data)
            self._state, before, self._moving = data.qpos.copy(), self._moving, self._may_move()
            rays = np.flatnonzero(before | self._moving)
            geoms, ranges = np.empty(len(rays), np.int32), np.empty(len(rays))
            self._mujoco.mj_multiRay(
                model, data, self._eye, self._rays[rays].ravel(), _VISIBLE, True, -1,
                geoms, ranges, None, len(rays), 100.0,
            )  # fmt: skip
            self._depths[rays], self._geoms[rays] = ranges.clip(0) / self._lengths[rays], geoms
        bodies = np.where(self._geoms < 0, -1, model.geom_bodyid[self._geoms])
        return self._depths.reshape(self._shape).copy(), bodies.reshape(self._shape)

    def read(self) -> NDArray[np.uint16]:
        """Whole millimetres, with 0 for no reading. Pixels at edges may be lost, or fly between."""
        depth, random = self.exact()[0], self._random
        near, far = ndimage.minimum_filter(depth, 3), ndimage.maximum_filter(depth, 3)
        chance, edge = random.random(self._shape, "f4"), (far - near > _JUMP) & (near > 0)
        flying = edge & (chance < _FLYING)
        depth[flying] = random.uniform(near[flying], far[flying])
        own, shared = random.standard_normal((2, *self._shape), "f4")
        shared = ndimage.gaussian_filter(shared, _BLOTCH)
        depth += self._noise * depth**2 * (own + shared / shared.std()) / np.sqrt(2)
        depth[chance < _WILD] *= random.uniform(0.5, 1.2, np.count_nonzero(chance < _WILD))
        depth[chance > 1 - np.where(edge, _LOST_AT_EDGES, _LOST)] = 0
        return np.asarray(np.rint(depth * 1000).clip(0, 65535).astype(np.uint16))

    def _may_move(self) -> NDArray[np.bool_]:
        """The rays that pass near anything that is not fixed. Only they need casting again."""
        model, near = self._model, np.zeros(len(self._rays), bool)
        for body in np.flatnonzero(model.body_weldid * model.body_geomnum):
            own = model.geom_bodyid == body
            centres = self._data.geom_xpos[own]
            radius = (
                np.linalg.norm(centres - centres.mean(0), axis=1) + model.geom_rbound[own]
            ).max()
            way = centres.mean(0) - self._eye
            near |= (
                self._rays @ way >= np.sqrt(way @ way - radius**2)
                if way @ way > radius**2
                else True
            )
        return near
