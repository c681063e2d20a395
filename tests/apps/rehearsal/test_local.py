import json
import os
import pickle
import signal
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

import psutil
import pytest

import ungrasp
from ungrasp.apps.rehearsal import Cause, local
from ungrasp.apps.rehearsal.worker import Runner
from ungrasp.pushing import engine
from ungrasp.pushing.threads import cores

SCRIPT = """
import json, signal, sys, ungrasp
signal.signal(signal.SIGINT, signal.default_int_handler)
print("once")
scene = ungrasp.load_scene(sys.argv[1])
print(json.dumps(ungrasp.rehearse(scene, 20, workers=2, journal="j", shift=0.005).as_dict()))
"""


def test_an_interrupted_script_with_no_main_guard_resumes(scene, scene_file, write, here):
    command, journal = [sys.executable, write(SCRIPT, "script.py"), scene_file], Path("j")
    journal.touch()
    for stop in (signal.SIGINT, signal.SIGKILL):
        lines = journal.read_bytes().count(b"\n")
        with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
            while journal.read_bytes().count(b"\n") < lines + 2 and job.poll() is None:
                time.sleep(0.002)
            workers = job.children()
            job.send_signal(stop)
            job.communicate(timeout=60)  # the workers share its stderr, so they have ended too
        assert job.returncode == -stop
        assert len(workers) == 2 or lines
    once, report = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    alone = ungrasp.rehearse(scene, 20, journal=False, shift=0.005)
    assert (once, json.loads(report)) == (b"once", alone.as_dict())
    assert journal.read_bytes().count(b"\n") == 21
    assert len(set(alone.times)) > 15


def test_a_dead_worker_loses_no_run(killer_folder, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(killer_folder)
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    runs = sorted(local.run_locally(import_module("killer").Job(tmp_path), iter(range(6)), 6, 1))
    assert [run.seed for run in runs] == list(range(6))
    assert [run.cause for run in runs] == [None, None, Cause.CRASHED, None, None, None]
    assert {run.reason.split(" ", 1)[1] for run in runs if not run.cause} == {"1 1"}
    assert not any(psutil.pid_exists(int(run.reason.split()[0])) for run in runs if not run.cause)


@pytest.mark.parametrize(("runs", "count", "started"), [(5, 64, 1), (40, 64, 3), (1000, 2, 2)])
def test_workers_follow_the_job_and_the_affinity(scene, monkeypatch, runs, count, started):
    """These workers cannot start, which must be an error, and no run's fault."""
    crews, end = [], local._Worker.end
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(count), raising=False)
    monkeypatch.setattr(local, "_START", "raise SystemExit(7)")

    def counted(worker):
        crews.append(len(launched))
        return end(worker)

    launched, launch = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: launched.append(launch(*a, **k)) or launched[-1]
    )
    monkeypatch.setattr(local._Worker, "end", counted)
    with pytest.raises(ungrasp.Error, match=r"no worker could be started.*status 7"):
        ungrasp.rehearse(scene, runs)
    assert crews[0] == started


def test_a_run_leaves_a_workers_other_work_its_cores(killer_folder, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(killer_folder)
    monkeypatch.setenv("OMP_NUM_THREADS", "8")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(4), raising=False)
    run = Runner(pickle.dumps(import_module("killer").Job(tmp_path))).run(0)
    assert (run.reason.split()[-1], cores(), engine.cores()) == ("1", 4, 4)
