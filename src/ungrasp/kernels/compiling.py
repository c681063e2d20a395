"""How the kernels are compiled and cached."""

import gc
import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
from numba.core.ccallback import CFunc
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from ungrasp.kernels.cache import KernelFile
from ungrasp.kernels.interruptions import Interruptions
from ungrasp.laws import contact

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Fused multiply-adds, but no other licence: a NaN in a trial step must still fail its check.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy"}
_OPTIONS["no_cfunc_wrapper"] = True  # which nothing calls, and is slow to compile

CANNOT_SAVE = "compiled code cannot be kept. Set NUMBA_CACHE_DIR to a folder with room to write"
saving_required = False
"""Whether a kernel that cannot be saved raises `OSError`. Otherwise it is used all the same."""


def inlined(function: _Function) -> _Function:
    """Let kernels call `function`, at no cost. It allocates nothing, so it counts no references."""
    return register_jitable(forceinline=True, _nrt=False, **_OPTIONS)(function)


def separate(function: _Function) -> _Function:
    """Like `inlined`, for a large function, which is compiled once however often it is called."""
    return register_jitable(_nrt=False, **_OPTIONS)(function)


def inline_laws(module: ModuleType) -> None:
    """Let kernels call every function that a module of `laws` defines."""
    for law in vars(module).values():
        if getattr(law, "__module__", None) == module.__name__:
            inlined(law)


inline_laws(contact)


def sources_digest(*folders: str) -> int:
    """A hash of the laws, the push kernel and those subfolders of `kernels`.

    The cache watches only the entry point's own file, but its key includes the entry
    point's closure. An entry point that closes over this is compiled again after any edit.
    """
    package = Path(__file__).parents[1]
    places = ("laws", "kernels", *(f"kernels/{folder}" for folder in folders))
    files = sorted(file for place in places for file in package.glob(f"{place}/*.py"))
    return int.from_bytes(hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()[:7])


@cache
def _say(words: str) -> None:
    """Print them once."""
    with suppress(OSError):
        if sys.stderr:
            print("ungrasp:", words, file=sys.stderr, flush=True)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A compile makes many objects and little garbage. Sweeping them is a tenth of its time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


class _Store:
    """What Numba asks for a function's code. It is given the file's, or else compiles it."""

    def __init__(self, file: KernelFile, what: str, stack: ExitStack) -> None:
        self._file, self._what, self._stack = file, what, stack

    def load_overload(self, signature: Any, context: Any) -> Any:
        interruptions = Interruptions()
        self._stack.enter_context(interruptions.holding())
        if (found := self._file.load()) is not None:
            return found

        def wait() -> None:
            _say(f"waiting for another process to compile {self._what}.")
            interruptions.deliver()

        self._stack.enter_context(self._file.turn(wait))
        if (found := self._file.load()) is None:
            _say(f"compiling {self._what} for this processor. It takes some seconds, once.")
            self._stack.enter_context(_without_collecting())
            context.refresh()
        return found

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            self._file.save(compiled)
        except OSError as error:
            if saving_required:
                raise
            _say(f"{CANNOT_SAVE}: {error.strerror}")


@contextmanager
def _stored(target: Any, function: Any, signature: Any, what: str) -> Iterator[None]:
    """Have one of Numba's objects keep its code in a `KernelFile`."""
    with global_compiler_lock, ExitStack() as stack:
        file = KernelFile(function, signature, cpu_target.target_context)
        original, target._cache = target._cache, _Store(file, what, stack)
        yield
        target._cache = original


def compile_entry(function: _Function, signature: Any, what: str) -> _Function:
    """Compile a function that Python calls, or load it from the cache. It releases the GIL."""
    entry = numba.njit(nogil=True, **_OPTIONS)(function)
    if entry is not function:  # as it is under NUMBA_DISABLE_JIT
        with _stored(entry, function, signature, what):
            entry.compile(signature)
        entry.disable_compile()
    return cast(_Function, entry)


def compile_callback(function: Callable[..., Any], signature: Any, what: str) -> Any:
    """As `compile_entry`, for a C function that kernels call by its `address`."""
    callback = CFunc(function, (signature.args, signature.return_type), locals={}, options={})
    with _stored(callback, function, signature, what):
        callback.compile()
    return callback
