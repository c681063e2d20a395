"""How compiled kernels live in a process, tried on a kernel that compiles in a moment."""

import errno
import gc
import os
import re
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import event

import ungrasp
from benchmarks.parts import SHAPES, scene_of
from ungrasp.apps.precompiling import compile_package
from ungrasp.kernels import cache, compiling
from ungrasp.pushing import engine
from ungrasp.world.errors import Error

TINY = """
import numba
from ungrasp.kernels.compiling import compile_entry

def add(a):
    return a + 1

add = compile_entry(add, numba.int64(numba.int64), "the sum")
"""
USE = "from tiny import add; print(add(1))"
SIGNATURE = numba.int64(numba.int64)
posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@pytest.fixture
def start(tmp_path):
    """Starts Python in a folder that holds `tiny.py`, for a user whose home is `home`."""
    (tmp_path / "tiny.py").write_text(TINY, encoding="utf-8")
    homes = ("HOME", "XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA")
    base = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    base |= dict.fromkeys(homes, str(tmp_path / "home")) | {"PYTHONPATH": os.pathsep.join(sys.path)}
    started = []

    def python(code=USE, **settings):
        script = tmp_path / f"script{len(started)}.py"
        script.write_text(code, encoding="utf-8")
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, script]
        started.append(subprocess.Popen(command, env=base | settings, text=True, **pipes))
        return started[-1]

    yield python
    for process in started:
        with process:
            process.kill()


def said(process, out="2\n"):
    printed, words = process.communicate(timeout=300)
    assert (process.returncode, printed) == (0, out), words
    return words


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty cache for this process."""
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    return tmp_path / "ungrasp"


def compiles(amount=1):
    """Whether a kernel that adds that amount has to be compiled. It must work either way."""

    def add(a):
        return a + amount

    with event.install_recorder("numba:compile") as recorder:
        assert compiling.compile_entry(add, SIGNATURE, "the sum")(1) == 1 + amount
    return bool(recorder.buffer)


def test_an_install_that_cannot_be_written(start, tmp_path):
    # A file where a folder should be stops even root.
    (tmp_path / "__pycache__").touch()
    (tmp_path / "home").touch()
    assert "Set NUMBA_CACHE_DIR" in said(start())
    (tmp_path / "home").unlink()
    assert "cannot" not in said(start())
    assert said(start()) == ""


def test_a_cache_is_read_by_a_user_who_can_write_nothing(start):
    forbid = """
import os, sys
def forbid(name, arguments):
    if name in ("os.mkdir", "os.utime") or (name == "open" and arguments[2] & ~os.O_RDONLY & 3):
        raise PermissionError
sys.addaudithook(forbid)
"""
    assert "compiling the sum" in said(start())
    assert said(start(forbid + USE)) == ""


def test_a_full_disk_costs_only_the_cache(folder, monkeypatch, capsys):
    def half(path, content):
        with path.open("wb") as file:
            file.write(content[:100])
        raise OSError(errno.ENOSPC, "No room on this disk")

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", half)
        assert compiles()
    assert "No room on this disk" in capsys.readouterr().err
    assert not list(folder.glob("*.kernel"))
    assert [compiles(), compiles()] == [True, False]


@pytest.mark.parametrize(
    "damage", [lambda _: b"", lambda b: b[:-9], lambda b: b[:900] + bytes([b[900] ^ 1]) + b[901:]]
)
def test_a_damaged_file_is_replaced(folder, damage):
    compiles()
    (file,) = folder.glob("*.kernel")
    file.write_bytes(damage(file.read_bytes()))
    assert [compiles(), compiles()] == [True, False]


def test_the_files_that_were_used_longest_ago_make_room(folder, monkeypatch):
    assert [compiles(1), compiles(2)] == [True, True]
    for file in folder.glob("*.kernel"):
        os.utime(file, (0, 0))
    monkeypatch.setattr(cache, "MOST_BYTES", 2.5 * file.stat().st_size)
    assert [compiles(1), compiles(3)] == [False, True]
    assert len(list(folder.glob("*.kernel"))) == 2
    assert [compiles(1), compiles(3), compiles(2)] == [False, False, True]


def test_a_kernel_that_checks_its_bounds_is_kept_apart(folder, monkeypatch):
    compiles()
    monkeypatch.setattr(numba.config, "BOUNDSCHECK", 1)
    assert compiles()


def test_threads_that_start_together_compile_once(folder):
    with event.install_recorder("numba:compile") as recorder, ThreadPoolExecutor(4) as pool:
        list(pool.map(compiles, [1] * 4))
    assert sum(each.is_start for _, each in recorder.buffer) == 1


PAUSE = """
from numba.core import event
class Pause(event.Listener):
    waited = False
    def on_start(self, event):
        if not self.waited:
            self.waited = True
            input()
    def on_end(self, event):
        pass
event.register("numba:compile", Pause())
"""


def test_first_runs_at_once_compile_once_for_each_processor(start):
    first = start(PAUSE + USE)
    assert "compiling" in first.stderr.readline()
    same, other = start(), start(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")
    assert all("waiting" in each.stderr.readline() for each in (same, other))
    first.communicate("\n", timeout=300)
    assert said(same) == ""
    assert "compiling" in said(other)
    assert said(start()) == said(start(NUMBA_CPU_NAME="generic", NUMBA_CPU_FEATURES="")) == ""


@posix
def test_ctrl_c_ends_a_wait_and_a_killed_compile_holds_up_nobody(start):
    first = start(PAUSE + USE)
    assert "compiling" in first.stderr.readline()
    impatient = start("import signal; signal.signal(2, signal.default_int_handler);" + USE)
    assert "waiting" in impatient.stderr.readline()
    impatient.send_signal(signal.SIGINT)
    assert impatient.wait(300) == -signal.SIGINT
    first.kill()
    assert "compiling" in said(start())


def test_ctrl_c_is_not_lost_in_a_compile_which_can_be_tried_again(folder):
    class Swallows(event.Listener):
        """As a callback from LLVM does, or an object's finaliser."""

        passes = 0

        def on_start(self, _):
            self.passes += 1

        def on_end(self, _):
            if self.passes == 3:
                with suppress(KeyboardInterrupt):
                    signal.raise_signal(signal.SIGINT)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with event.install_listener("numba:run_pass", listener := Swallows()):
        with pytest.raises(KeyboardInterrupt):
            compiles()
        assert listener.passes == 4
    assert signal.signal(signal.SIGINT, handler) is signal.default_int_handler
    assert gc.isenabled()
    assert [compiles(), compiles()] == [True, False]


@posix
@pytest.mark.parametrize("workers", [1, 2])
def test_ctrl_c_ends_a_long_batch_at_the_next_chunk(monkeypatch, workers):
    push, calls = engine.kernel(), []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) == 3:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        return push(*arguments)

    monkeypatch.setattr(engine, "kernel", lambda: interrupted)
    scene, threads = scene_of(SHAPES["jagged, 1,000 vertices"]), threading.active_count()
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        ungrasp.predict(scene, np.zeros((500_000, 3)), [(-0.1, 0.02), (0, 0)], workers=workers)
    signal.signal(signal.SIGINT, handler)
    assert sum(len(arguments[-2]) for arguments in calls) < 250_000
    assert threading.active_count() == threads


@posix
def test_threads_then_a_fork_and_a_spawn_agree(start):
    code = """
import multiprocessing, threading, numpy as np, ungrasp
from concurrent.futures import ThreadPoolExecutor
from benchmarks.parts import TEE, random_pushes, scene_of

def work(scene):
    ends = ungrasp.predict(scene, *random_pushes(scene, 2000, points=10), workers=2)
    from tiny import add
    return add(1), ends.tobytes()

if __name__ == "__main__":
    scene = scene_of({"outline": TEE})
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(work, [scene] * 4))
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(1) as pool:
            results.append(pool.apply_async(work, [scene]).get(200))
    print(len(results), len(set(results)))
"""
    said(start(code), "6 1\n")


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A package of one kernel in a subfolder, whose name is `few`."""
    (tmp_path / "few" / "deep").mkdir(parents=True)
    for name in ("__init__.py", "deep/__init__.py"):
        (tmp_path / "few" / name).touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    yield tmp_path / "few" / "deep" / "tiny.py"
    sys.modules.pop("few.deep"), sys.modules.pop("few")


def test_compiling_ahead_finds_every_kernel(package, tmp_path):
    later = """
def compile_variants():
    from ungrasp.kernels.compiling import compile_callback
    assert compile_callback(lambda a: a - 1, numba.int64(numba.int64), "more").ctypes(3) == 2
"""
    package.write_text(TINY + later, encoding="utf-8")
    compile_package("few", 2)
    assert len(list(tmp_path.glob("cache/ungrasp/*.kernel"))) == 2


@pytest.mark.parametrize(
    ("code", "words"), [(TINY, "cannot be kept"), ("import os; os._exit(9)", "was killed")]
)
def test_compiling_ahead_does_not_pass_over_a_failure(package, tmp_path, code, words):
    package.write_text(code, encoding="utf-8")
    (tmp_path / "cache").touch()
    with pytest.raises(Error, match=words):
        compile_package("few", 1)


def test_every_kernel_is_compiled_by_one_module():
    sources = Path(compiling.__file__).parents[1].rglob("*.py")
    direct = re.compile(r"\b(njit|cfunc|numba\.jit|numba\.(gu)?vectorize)\b")
    assert [each.name for each in sources if direct.search(each.read_text("utf-8"))] == [
        "compiling.py"
    ]
