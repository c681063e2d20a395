"""Keeping compiled kernels on disk.

Numba's own cache lists numbered data files in an index, so two processes that save at once can
give one processor the other's code. It also raises on a damaged file or a full disk, and will not
read a folder that it cannot write. Here a kernel is one file, which is named by all that its code
depends on, begins with its own checksum, and appears whole or not at all.
"""

import hashlib
import inspect
import os
import pickle
import sys
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import llvmlite  # type: ignore[import-untyped]
import numba
import numpy as np
from numba.core import config, serialize
from numba.core.compiler import CompileResult
from numba.core.runtime.nrt import rtsys

MOST_BYTES = 100_000_000
"""Kept in one folder, the latest used first. All the kernels for one processor take a tenth."""
_PATIENCE = 600.0
"""Seconds to wait for another process's compile. It may have been suspended."""
_SETTINGS = ("BOUNDSCHECK", "DEBUGINFO_DEFAULT", "LOOP_VECTORIZE", "OPT", "SLP_VECTORIZE")
_CHECKSUM = hashlib.sha256().digest_size


class KernelFile:
    """The file of one function's machine code, for this processor and these libraries."""

    def __init__(self, function: Callable[..., Any], signature: Any, context: Any) -> None:
        self._source, self._context = Path(inspect.getfile(function)), context
        self._name = f"{self._source.stem}.{function.__qualname__.rpartition('.')[2].strip('<>')}"
        key = (
            self._source.read_bytes(),
            (function.__module__, function.__qualname__, function.__code__.co_firstlineno),
            serialize.dumps([cell.cell_contents for cell in function.__closure__ or ()]),
            str(signature),
            context.codegen().magic_tuple(),
            (sys.implementation.cache_tag, getattr(sys, "abiflags", "")),
            (numba.__version__, llvmlite.__version__, np.__version__),
            [getattr(config, setting) for setting in _SETTINGS],
        )
        self._key = hashlib.sha256(repr(key).encode()).hexdigest()[:24]

    def _paths(self) -> Iterator[Path]:
        name = f"{self._name}.{self._key}.kernel"
        if chosen := getattr(config, "CACHE_DIR"):  # noqa: B009 (Numba sets it as it starts)
            yield Path(chosen, "ungrasp", name)
            return
        yield self._source.with_name("__pycache__") / name
        from platformdirs import user_cache_path

        with suppress(RuntimeError):  # a user may have no home
            if (own := user_cache_path("ungrasp", appauthor=False)).is_absolute():
                yield own / "kernels" / name

    def load(self) -> CompileResult | None:
        for path in self._paths():
            try:
                content = path.read_bytes()
            except OSError:
                continue
            if hashlib.sha256(content[_CHECKSUM:]).digest() == content[:_CHECKSUM]:
                with suppress(OSError):
                    os.utime(path)
                # Only the allocator is needed. Numba would also import all that a compile needs.
                rtsys.initialize(self._context)
                parts = pickle.loads(content[_CHECKSUM:])
                return CompileResult._rebuild(self._context, *parts)  # type: ignore[no-any-return]
        return None

    def save(self, compiled: Any) -> None:
        """Write the first place that will take it, or raise the last one's `OSError`."""
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"{self._name} holds an address, which no other process could use")
        content = serialize.dumps(compiled._reduce())
        for path in self._paths():
            scratch = path.with_name(f"{uuid.uuid4().hex}.kernel")
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                scratch.write_bytes(hashlib.sha256(content).digest() + content)
                scratch.replace(path)
            except OSError as error:
                failure = error
            else:
                return _trim(path.parent)
            finally:
                with suppress(OSError):
                    scratch.unlink()
        raise failure

    @contextmanager
    def turn(self, waiting: Callable[[], None]) -> Iterator[None]:
        """Wait for any other process that is compiling this kernel, calling `waiting` meanwhile.

        This only saves work, so where there can be no lock, each goes ahead.
        """
        from filelock import FileLock, Timeout

        deadline = time.monotonic() + _PATIENCE
        for path in self._paths():
            lock = FileLock(path.with_name(f"{self._name}.lock"), timeout=0.2)
            with suppress(OSError, NotImplementedError):
                while not lock.is_locked and time.monotonic() < deadline:
                    try:
                        lock.acquire()
                    except Timeout:
                        waiting()
                break
        try:
            yield
        finally:
            lock.release()


def _trim(folder: Path) -> None:
    with suppress(OSError):  # another process may be at it too
        total, files = 0, {path: path.stat() for path in folder.glob("*.kernel")}
        for path in sorted(files, key=lambda each: -files[each].st_mtime):
            total += files[path].st_size
            if total > MOST_BYTES:
                path.unlink()
