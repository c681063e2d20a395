"""A release as an operation in PyTorch or JAX. Both only pass on what `gradients` finds.

Each takes a body, a grip and a hand, and tensors that stand in for their fields by name: `mass`,
`inertia`, `com`, `drag`, `friction`, `patch_radius`, `times`, `forces`, `poses`, or `delay`.
`poses` may be a batch of paths, which share the hand's times.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ungrasp.throwing.body import Body, Grip
from ungrasp.throwing.checks import batch_shape, kinds
from ungrasp.throwing.derivatives import gradients
from ungrasp.throwing.hand import HandPath
from ungrasp.throwing.smoothing import denoise, plainly_clean
from ungrasp.throwing.status import Status
from ungrasp.world.arrays import Array, floats
from ungrasp.world.errors import InvalidInput
from ungrasp.world.extras import require_extra

_OF_BODY = {"mass": 0, "inertia": 0, "com": 1, "drag": 0}
_OF_GRIP = {"friction": 0, "patch_radius": 0, "times": 1, "forces": 1}
_OWN_AXES = _OF_BODY | _OF_GRIP | {"poses": 2, "delay": 0}
"""How many of an input's last axes are not the batch's."""
_OPTIONS = ("model", "height", "first_touch", "tolerance")


class _Operation:
    """A release as a function of the named inputs."""

    def __init__(self, body: Body, grip: Grip, hand: HandPath, given: Mapping[str, Any]) -> None:
        if unknown := [name for name in given if name not in (*_OWN_AXES, *_OPTIONS)]:
            raise InvalidInput(f"{unknown[0]} is not one of {', '.join([*_OWN_AXES, *_OPTIONS])}")
        kinds(body=(body, Body), grip=(grip, Grip), hand=(hand, HandPath))
        self.body, self.grip, self.hand = body, grip, hand
        self.options = {name: given[name] for name in _OPTIONS if given.get(name) is not None}
        if "height" in self.options:
            self.options["height"] = floats("height", self.options["height"])
        self.names = [name for name in given if name in _OWN_AXES]

    def __call__(self, *arrays: Any) -> list[Array]:
        """The value, and its Jacobian by each input."""
        given = dict(zip(self.names, arrays, strict=True))
        if np.ndim(given.get("poses", 0.0)) <= 2:
            return self._on_one_path(given, self.options)
        shapes = self.shapes([np.shape(each) for each in arrays])
        found, batch = [np.empty(shape) for shape in shapes], shapes[0][:-1]
        options = dict(self.options)
        rows = {
            name: np.broadcast_to(each, batch + np.shape(each)[np.ndim(each) - _OWN_AXES[name] :])
            for name, each in (self._fields() | given).items()
        }
        for row in np.ndindex(batch):
            if "height" in options:
                options["height"] = np.broadcast_to(self.options["height"], batch)[row]
            one = self._on_one_path({k: a[row] for k, a in rows.items()}, options)
            for whole, part in zip(found, one, strict=True):
                whole[row] = part
        return found

    def _fields(self) -> dict[str, Array]:
        owners = (self.body, _OF_BODY), (self.grip, _OF_GRIP)
        return {name: getattr(owner, name) for owner, names in owners for name in names}

    def _on_one_path(self, given: Mapping[str, Any], options: Mapping[str, Any]) -> list[Array]:
        found = gradients(
            self.body.replace(**{name: given[name] for name in _OF_BODY if name in given}),
            self.grip.replace(**{name: given[name] for name in _OF_GRIP if name in given}),
            self._path(given["poses"]) if "poses" in given else self.hand,
            delay=given.get("delay", 0.0),
            poses="poses" in given,
            **options,
        )
        # A row without a derivative is NaN, and adds none, so that masking its loss is enough.
        value = np.where(found.status[..., None] & Status.UNRESOLVED, np.nan, found.value)
        return [value, *(np.nan_to_num(getattr(found, name)) for name in self.names)]

    def _path(self, poses: Any) -> HandPath:
        """Each pose counts, as its derivative says, but the rounding of single precision not."""
        hand = HandPath(self.hand.times, poses, exact=True)
        if poses.dtype != np.float32 or plainly_clean(hand.elapsed, hand.poses):
            return hand
        rounding = np.spacing(np.abs(poses).max(axis=0))
        return HandPath(hand.times, denoise(hand.elapsed, hand.poses, rounding), exact=True)

    def shapes(self, inputs: Sequence[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """Of what a call returns."""
        given = dict(zip(self.names, inputs, strict=True))
        known = {name: each.shape for name, each in self._fields().items()} | given
        batch = batch_shape(**{k: s[: len(s) - _OWN_AXES[k]] for k, s in known.items()})
        if batch_shape(batch=batch, height=np.shape(self.options.get("height", 0.0))) != batch:
            raise InvalidInput(f"height must be one number, or one for each of the batch {batch}")
        value = (*batch, 7 if "height" in self.options else 6)
        return [value, *(value + s[len(s) - _OWN_AXES[k] :] for k, s in given.items())]


def torch_release(body: Body, grip: Grip, hand: HandPath, **given: Any) -> Any:
    """The release's state (..., 6), or with `height` the landing's and its time, as a tensor."""
    torch, operation = require_extra("torch", "torch"), _Operation(body, grip, hand, given)

    inputs = [given[name] for name in operation.names]
    reals = [a for a in inputs if torch.is_tensor(a) and a.is_floating_point()]
    like = max(reals, key=lambda a: a.element_size(), default=torch.zeros((), dtype=torch.float64))

    class Function(torch.autograd.Function):  # type: ignore[misc, name-defined]
        @staticmethod
        def forward(context: Any, *inputs: Any) -> Any:
            found = operation(*(each.detach().cpu().numpy() for each in inputs))
            value, *context.jacobians = (torch.as_tensor(each).to(like) for each in found)
            context.shapes = [each.shape for each in inputs]
            return value

        @staticmethod
        @torch.autograd.function.once_differentiable  # type: ignore[untyped-decorator]
        def backward(context: Any, seed: Any) -> Any:
            seed, axis = seed.nan_to_num(), seed.ndim - 1
            return tuple(
                (seed.reshape(seed.shape + (1,) * (j.ndim - seed.ndim)) * j)
                .sum(axis)
                .sum_to_size(s)
                for j, s in zip(context.jacobians, context.shapes, strict=True)
            )

    return Function.apply(
        *(a if torch.is_tensor(a) else torch.tensor(a, dtype=torch.float64) for a in inputs)
    )


def jax_release(body: Body, grip: Grip, hand: HandPath, **given: Any) -> Any:
    """As `torch_release`, for JAX. It works under `jit`, `grad`, `jacfwd` and `vmap`."""
    jax, operation = require_extra("jax", "jax"), _Operation(body, grip, hand, given)
    inputs = [jax.numpy.asarray(given[name], float) for name in operation.names]
    real = jax.numpy.result_type(float)
    shapes = [jax.ShapeDtypeStruct(s, real) for s in operation.shapes([a.shape for a in inputs])]

    def call(*arrays: Any) -> Any:
        def on_host(*arrays: Any) -> Any:
            return [each.astype(real) for each in operation(*arrays)]

        return jax.pure_callback(on_host, shapes, *arrays, vmap_method="sequential")

    def carry(arrays: Any, tangents: Any) -> Any:
        value, *jacobians = call(*arrays)
        change = jax.numpy.zeros_like(value)
        for name, jacobian, tangent in zip(operation.names, jacobians, tangents, strict=True):
            own = _OWN_AXES[name]
            change += (jacobian * jax.numpy.expand_dims(tangent, -own - 1)).sum(range(-own, 0))
        return value, change

    function = jax.custom_jvp(lambda *arrays: call(*arrays)[0])
    function.defjvp(carry)
    return function(*inputs)
