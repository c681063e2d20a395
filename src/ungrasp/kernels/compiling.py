"""How the kernels are compiled and cached."""

import hashlib
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from ungrasp.laws import contact

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Fused multiply-adds, but no other licence: a NaN in a trial step must still fail its check.
_OPTIONS: dict[str, Any] = {"fastmath": {"contract"}, "error_model": "numpy"}
_OPTIONS["no_cfunc_wrapper"] = True  # which nothing calls, and is slow to compile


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

    Numba's cache watches only the entry point's own file, but its key includes the entry
    point's closure. An entry point that closes over this is compiled again after any edit.
    """
    package = Path(__file__).parents[1]
    places = ("laws", "kernels", *(f"kernels/{folder}" for folder in folders))
    files = sorted(file for place in places for file in package.glob(f"{place}/*.py"))
    return int.from_bytes(hashlib.sha256(b"".join(map(Path.read_bytes, files))).digest()[:7])


class _Announcer(event.Listener):
    """Says once that a compile has begun. Loading from the cache is not a compile."""

    said: ClassVar[set[str]] = set()

    def __init__(self, what: str) -> None:
        self.what = what

    def on_start(self, event: event.Event) -> None:
        if self.what not in self.said:
            self.said.add(self.what)
            words = f"compiling {self.what} for this processor. It takes some seconds, once."
            print("ungrasp:", words, file=sys.stderr, flush=True)

    def on_end(self, event: event.Event) -> None:
        pass


def compile_entry(function: _Function, signature: Any, what: str) -> _Function:
    """Compile a function that Python calls, or load it from the cache. It releases the GIL."""
    with event.install_listener("numba:compile", _Announcer(what)):
        jit = numba.njit(signature, cache=True, nogil=True, **_OPTIONS)
        return cast(_Function, jit(function))
