"""Turning plain arithmetic into vector instructions, forwards and in reverse.

A function that never branches on its values is run once on `Lanes`, which write down each
operation as an LLVM instruction on a whole vector. Walking that record backwards gives the
function's exact derivative. So one source serves NumPy, the batch kernel and its gradients.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core import cgutils

_Pull = Callable[["Lanes"], "Lanes"]
_FLAGS = ("contract",)


class Trace:
    """Rows of `width` numbers, `stride` apart in memory, and the operations done on them so far."""

    def __init__(self, builder: Any, width: int, stride: int) -> None:
        self.builder, self.width, self.stride = builder, width, stride
        self.kind = ir.VectorType(ir.DoubleType(), width)
        self.tape: list[Lanes] = []

    def _address(self, memory: Any, row: int) -> Any:
        first = self.builder.gep(memory, [ir.IntType(64)(row * self.stride)])
        return self.builder.bitcast(first, self.kind.as_pointer())

    def load(self, memory: Any, row: int) -> "Lanes":
        return Lanes(self, self.builder.load(self._address(memory, row), align=8))

    def spread(self, number: Any) -> "Lanes":
        """One number of the running kernel, in every lane."""
        vector = self.kind(ir.Undefined)
        for lane in range(self.width):
            vector = self.builder.insert_element(vector, number, ir.IntType(32)(lane))
        return Lanes(self, vector)

    def store(self, memory: Any, row: int, value: Any) -> None:
        self.builder.store(self.raw(value), self._address(memory, row), align=8)

    def raw(self, value: Any) -> Any:
        return value.raw if isinstance(value, Lanes) else self.kind([float(value)] * self.width)

    def call(self, name: str, argument: "Lanes") -> Any:
        signature, full = ir.FunctionType(self.kind, [self.kind]), f"llvm.{name}.v{self.width}f64"
        function = cgutils.get_or_insert_function(self.builder.module, signature, full)
        return self.builder.call(function, [argument.raw])

    def pull_back(
        self, outputs: Sequence[Any], seeds: Sequence["Lanes"], inputs: Sequence["Lanes"]
    ) -> list[Any]:
        """The derivative of Σ seed × output with respect to each input."""
        sums: dict[int, Any] = {}
        for output, seed in zip(outputs, seeds, strict=True):
            sums[id(output)] = sums.get(id(output), 0.0) + seed
        for result in self.tape[::-1]:
            for source, pull in result.sources if id(result) in sums else ():
                sums[id(source)] = sums.get(id(source), 0.0) + pull(sums[id(result)])
        return [sums.get(id(each), 0.0) for each in inputs]


def _is(value: Any, number: float) -> bool:
    return not isinstance(value, Lanes) and value == number


class Lanes:
    """One number in each lane. Its `sources` say how to carry a derivative back from it."""

    def __init__(self, trace: Trace, raw: Any, *sources: tuple[Any, _Pull]) -> None:
        self.trace, self.raw = trace, raw
        self.sources = [each for each in sources if isinstance(each[0], Lanes)]
        trace.tape.append(self)

    def _binary(self, name: str, a: Any, b: Any, pull_a: _Pull, pull_b: _Pull) -> "Lanes":
        trace = self.trace
        raw = getattr(trace.builder, name)(trace.raw(a), trace.raw(b), flags=_FLAGS)
        return Lanes(trace, raw, (a, pull_a), (b, pull_b))

    def __add__(self, b: Any) -> "Lanes":
        return self if _is(b, 0) else self._binary("fadd", self, b, lambda s: s, lambda s: s)

    def __sub__(self, b: Any) -> "Lanes":
        return self if _is(b, 0) else self._binary("fsub", self, b, lambda s: s, lambda s: -s)

    def __mul__(self, b: Any) -> Any:
        if _is(b, 0):
            return 0.0
        return self._binary("fmul", self, b, lambda s: s * b, lambda s: s * self)

    def _divide(self, a: Any, b: Any) -> "Lanes":
        ratio: Lanes = self._binary(
            "fdiv", a, b, lambda s: s * (1.0 / b), lambda s: -s * (ratio * (1.0 / b))
        )
        return ratio

    def __truediv__(self, b: Any) -> "Lanes":
        return self._divide(self, b)

    def __rtruediv__(self, a: Any) -> Any:
        return 0.0 if _is(a, 0) else self._divide(a, self)

    def __neg__(self) -> "Lanes":
        return Lanes(self.trace, self.trace.builder.fneg(self.raw), (self, lambda s: -s))

    def __rsub__(self, a: Any) -> Any:
        return -self + a

    def __pow__(self, power: int) -> Any:
        return self if power == 1 else self * self ** (power - 1)

    def __abs__(self) -> "Lanes":
        return _where(self > 0.0, self, -self)

    __radd__, __rmul__ = __add__, __mul__

    def _compare(self, how: str, b: Any) -> "Lanes":
        return Lanes(self.trace, self.trace.builder.fcmp_ordered(how, self.raw, self.trace.raw(b)))

    def __gt__(self, b: Any) -> "Lanes":
        return self._compare(">", b)

    def __le__(self, b: Any) -> "Lanes":
        return self._compare("<=", b)

    def __bool__(self) -> bool:
        raise TypeError("a traced function may not branch on its values")

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return _where(*arguments) if function is np.where else NotImplemented

    def __array_ufunc__(self, function: Any, method: str, a: Any, b: Any = None) -> Any:
        if function in (np.maximum, np.minimum):
            return _where(a > b, *((a, b) if function is np.maximum else (b, a)))
        slopes: dict[Any, Callable[[], Any]] = {
            np.sqrt: lambda: 0.5 / result,
            np.exp: lambda: result,
        }
        slope, raw = slopes[function], self.trace.call(function.__name__, a)
        result: Lanes = Lanes(self.trace, raw, (a, lambda s: s * slope()))
        return result


def _where(first: Lanes, a: Any, b: Any) -> Lanes:
    trace = first.trace
    raw = trace.builder.select(first.raw, trace.raw(a), trace.raw(b))
    pulls = (a, lambda s: _where(first, s, 0.0)), (b, lambda s: _where(first, 0.0, s))
    return Lanes(trace, raw, *pulls)
