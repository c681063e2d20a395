"""`ungrasp rehearse` as users run it: its speed on two workers, and its memory."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

import ungrasp
from benchmarks.cell import random_task
from benchmarks.parts import scene_of
from ungrasp.pushing.threads import cores

FIRST_SEED = 100_000


def _command(scene_file, *options):
    return [sys.executable, "-m", "ungrasp", "rehearse", scene_file, "--json", *map(str, options)]


@contextmanager
def _saved(scene):
    with tempfile.TemporaryDirectory() as folder:
        ungrasp.save_scene(scene, path := Path(folder) / "scene.toml")
        yield path


@contextmanager
def loopback_cluster(workers):
    """A scheduler, and workers of one thread in processes of their own, all on 127.0.0.1."""
    from distributed import LocalCluster

    # With no dashboard, each server's health page follows `host`. The scheduler's needs a port.
    quiet = {"dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    sizes = {"n_workers": workers, "threads_per_worker": 1, "scheduler_port": 0}
    with LocalCluster(host="127.0.0.1", silence_logs=50, **quiet, **sizes) as cluster:
        yield cluster


def _timed(path, runs, *options):
    """Seconds from the command's start to its end, with a new journal, and its fingerprint."""
    journal = path.with_name(f"{time.monotonic_ns()}.jsonl")
    command = _command(path, "--runs", runs, "--journal", journal, *options)
    start = time.perf_counter()
    report = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return time.perf_counter() - start, report["fingerprint"]


def _compared(one, two):
    same = "the same result" if one[1] == two[1] else "DIFFERENT RESULTS"
    return f"{one[0] / two[0]:.2f}x: {one[0]:.1f} s and {two[0]:.1f} s, {same}"


def workers(runs=600):
    with _saved(random_task(FIRST_SEED + 3)) as path:
        _timed(path, 2)  # any compiling
        yield "One run, the whole command", f"{_timed(path, 1)[0]:.1f} s"
        local = [_timed(path, runs, "--workers", count) for count in (1, 2)]
        yield f"{runs} runs, two workers against one", _compared(*local)


def dask_workers(runs=600):
    with _saved(random_task(FIRST_SEED + 3)) as path:
        timings = []
        for count in (1, 2):
            with loopback_cluster(count) as cluster:
                _timed(path, 8, "--scheduler", cluster.scheduler_address)  # workers' imports
                timings.append(_timed(path, runs, "--scheduler", cluster.scheduler_address))
        yield f"{runs} runs, two Dask workers against one", _compared(*timings)


def memory(runs=10_000):
    """One job's resident memory, summed over its processes, as its journal passes each mark."""
    part = {"box": (0.08, 0.05), "pose": (0, 0, 0), "goal": (0.012, 0, 0)}
    table = {"friction": (0.2, 0.4), "bounds": (-0.3, -0.3, 0.3, 0.3)}
    scene = scene_of(part, table=table, task={"tolerance": (0.004, 0.1)})
    with _saved(scene) as path:
        journal, peaks = path.with_suffix(".jsonl"), {}
        command = _command(path, "--runs", runs, "--shift", 0.003, "--journal", journal)
        journal.touch()
        with psutil.Popen(command, stdout=subprocess.DEVNULL) as job, journal.open("rb") as lines:
            done = peak = 0
            while job.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    tree = [job, *job.children(recursive=True)]
                    peak = max(peak, sum(each.memory_info().rss for each in tree))
                done += lines.read().count(b"\n")
                peaks[runs // 10 if done <= runs // 10 else runs] = peak
                time.sleep(0.2)
        if job.returncode:
            raise subprocess.CalledProcessError(job.returncode, command)
    for count, peak in peaks.items():
        yield f"Peak by {count:,} runs, on {cores()} cores", f"{peak / 1e6:.0f} MB"


SECTIONS = {"rehearse": workers, "rehearse-dask": dask_workers, "rehearse-memory": memory}
