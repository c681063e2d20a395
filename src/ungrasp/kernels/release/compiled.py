"""Each model's step as machine code, which the kernels call by its address.

So the loops around a step are compiled once, and a model only when it is first used.
"""

from functools import cache
from typing import Any

from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

from ungrasp.kernels import compiling
from ungrasp.kernels.release import layout
from ungrasp.kernels.release.steps import STEPS
from ungrasp.kernels.release.tracing import Trace
from ungrasp.laws import pinch

compiling.inline_laws(pinch)
DIGEST = compiling.sources_digest("release")
_LANES = {
    "wide": (layout.WIDTH, layout.WIDTH),
    "narrow": (layout.FEW, layout.WIDTH),
    "reverse": (layout.SEEDS, layout.SEEDS),
}
"""For each form of a step: the lanes that it works on, and those in a row."""
_MEMORY = types.CPointer(types.float64)


def read(dimensions: int) -> Any:
    """The type of an array that a kernel only reads."""
    return types.Array(types.float64, dimensions, "C", readonly=True)


_REAL, _WHOLE = types.float64, types.int64
FIELDS = (read(3), _REAL, _WHOLE, read(1), read(1), read(2), read(1), _REAL, _REAL, _WHOLE)
"""The types of the fields of `layout.Problem`."""
PROBLEM = types.Tuple(FIELDS)


@intrinsic(prefer_literal=True)
def _traced(context: Any, model: Any, form: Any, inputs: Any, outputs: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        trace = Trace(builder, *_LANES[form.literal_value])
        source, target = arguments[2:]
        rows = [trace.load(source, row) for row in range(layout.INPUTS)]
        results = STEPS[model.literal_value](rows)
        if form.literal_value == "reverse":
            results = results[: layout.STATE]
            seeds = [trace.load(target, row) for row in range(len(results))]
            results = trace.pull_back(results, seeds, rows)
        for row, result in enumerate(results):
            if result is not None:
                trace.store(target, row, result)

    return types.void(model, form, inputs, outputs), emit


@cache
def compiled_step(model: str, form: str) -> Any:
    """The C function `step(inputs, outputs)`, on the rows of `layout`.

    In reverse, `outputs` comes with a derivative with respect to the new state, and leaves with
    that derivative with respect to every input.
    """
    digest = DIGEST

    def step(inputs: Any, outputs: Any) -> None:
        if digest >= 0:  # see `compiling.sources_digest`
            _traced(model, form, inputs, outputs)  # type: ignore[call-arg]

    step.__qualname__ = f"step_{model.replace('-', '_')}_{form}"  # a cache file for each
    return compiling.compile_callback(step, types.void(_MEMORY, _MEMORY), "a release model")


def compile_variants() -> None:
    """For `ungrasp compile`. A load is only ever differentiated."""
    for model in STEPS:
        for form in ("reverse",) if model.endswith("-load") else _LANES:
            compiled_step(model, form)


@intrinsic
def _call(context: Any, address: Any, inputs: Any, outputs: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        blocks = zip(signature.args[1:], arguments[1:], strict=True)
        memory = [context.make_array(kind)(context, builder, block).data for kind, block in blocks]
        function = ir.FunctionType(ir.VoidType(), [each.type for each in memory])
        builder.call(builder.inttoptr(arguments[0], function.as_pointer()), memory)

    return types.void(address, inputs, outputs), emit


call_step: Any = _call
"""In a kernel: `call_step(address, inputs, outputs)`."""


@intrinsic
def _cubics(context: Any, cell: Any, s: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        trace, whole = Trace(builder, 4, 6), ir.IntType(32)
        memory = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        a, b, c, d = (trace.load(memory, power) for power in range(4))
        share = trace.spread(arguments[1])
        found = (a + share * (b + share * (c + share * d))).raw
        values = [builder.extract_element(found, whole(n)) for n in range(4)]
        return context.make_tuple(builder, signature.return_type, values)

    return types.UniTuple(_REAL, 4)(cell, _REAL), emit


four_cubics: Any = _cubics
"""In a kernel: `four_cubics(cell, s)`, the first four of a cell of `Problem.table`, at once."""
