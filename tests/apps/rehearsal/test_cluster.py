"""A real scheduler and two worker processes, on loopback.

Dask does not replace a worker that dies as it starts, so the tests that kill workers come last.
"""

import socket
import sys
from importlib import import_module
from pathlib import Path

import dask
import psutil
import pytest
from distributed import Client

import ungrasp
from benchmarks.parts import TEE
from benchmarks.rehearsal import loopback_cluster
from benchmarks.toppling import bottle
from ungrasp.apps.rehearsal import Cause, cluster, job


@pytest.fixture(scope="module")
def client(killer_folder):
    sys.path.append(str(killer_folder))
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        loopback_cluster(2) as made,
        Client(made, set_as_default=False) as client,
    ):
        yield client
    sys.path.remove(str(killer_folder))


def test_a_worker_with_other_code_is_an_error(client, scene, monkeypatch):
    # First, so that no run is half way through an import when the modules are hidden.
    client.run(exec, "from ungrasp.apps.rehearsal import cluster, identity, worker", {})
    monkeypatch.setattr(job.Job, "versions", lambda _: job.versions() | {"ungrasp": "9"})
    with pytest.raises(ungrasp.Error, match=r"worker at tcp://127.* there, and 9 here"):
        ungrasp.rehearse(scene, 4, scheduler=client)

    def hide():
        import sys

        sys.hidden = {name: each for name, each in sys.modules.items() if "ungrasp" in name}
        sys.modules.update(dict.fromkeys([*sys.hidden, "ungrasp"]))

    def restore():
        import sys

        del sys.modules["ungrasp"]
        sys.modules.update(sys.hidden)

    client.run(hide)
    with pytest.raises(ungrasp.Error, match="has no ungrasp"):
        ungrasp.rehearse(scene, 4, scheduler=client)
    client.run(restore)


def test_jobs_that_end_early_leave_the_client_usable(client, scene, monkeypatch):
    monkeypatch.setattr(job.Job, "versions", lambda _: job.versions() | {"ungrasp": "9"})
    for _ in range(100):
        with pytest.raises(ungrasp.Error, match="other versions"):
            ungrasp.rehearse(scene, 4, scheduler=client, journal=False)


def test_an_address_of_the_wrong_server(client, scene, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECTING", 0.5)
    page = f"127.0.0.1:{client.cluster.scheduler.http_server.port}"
    for address in (page, *list(client.nthreads())[:1]):
        with pytest.raises(ungrasp.InvalidInput, match="no Dask scheduler answered"):
            ungrasp.rehearse(scene, 1, scheduler=address)


def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(client, scene, here):
    """The scene has a mesh and a fit that are in no file."""
    fit = ungrasp.load_fit(Path(__file__).parents[2] / "files" / "tee.fit.json")
    tee = scene.object().replace(name="part", box=None, outline=TEE)
    other = {"name": "bottle", "mesh": bottle(0.03, 0.1), "mass": 0.2, "pose": (-0.2, 0.2, 0)}
    scene = scene.replace(objects=[tee, other], fits=[fit])
    pids = list(client.run(psutil.os.getpid).values())
    for process in map(psutil.Process, pids):
        assert {each.laddr.ip for each in process.net_connections()} == {"127.0.0.1"}

    def kill(done, failed):
        if done == 3:
            psutil.Process(pids[0]).kill()

    address = client.scheduler.address
    there = ungrasp.rehearse(scene, 16, scheduler=address, on_progress=kill)
    assert not here
    assert there.as_dict() == ungrasp.rehearse(scene, 16, journal=False).as_dict()
    assert there.successes > 12


def test_a_run_that_always_kills_its_worker_is_reported(client, tmp_path):
    killer = import_module("killer").Job(tmp_path, job.versions())
    runs = sorted(cluster.run_on_cluster(killer, iter(range(4)), client))
    assert [run[:2] for run in runs] == [(0, None), (1, None), (2, Cause.CRASHED), (3, None)]


def test_a_scheduler_that_is_not_there(scene, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECTING", 0.3)
    with socket.socket() as mine:
        mine.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{mine.getsockname()[1]}"
        for _ in range(2):  # refusing, and then silent
            with pytest.raises(ungrasp.InvalidInput, match="no Dask scheduler answered"):
                ungrasp.rehearse(scene, 1, scheduler=address)
            mine.listen()
    for address in ("", "127.0.0.1:port", "nonsense://127.0.0.1:1"):
        with pytest.raises(ungrasp.InvalidInput, match="must be a Dask scheduler's address"):
            ungrasp.rehearse(scene, 1, scheduler=address)


def test_a_cluster_that_is_empty_or_lost(scene, monkeypatch):
    monkeypatch.setattr(cluster, "_COUNTING", 0.0)
    monkeypatch.setattr(cluster, "_PATIENCE", 1.0)
    with loopback_cluster(0) as empty:
        address, count = empty.scheduler_address, cluster._threads
        with monkeypatch.context() as patch:
            patch.setattr(cluster, "_DESERTED", 0.1)
            with pytest.raises(ungrasp.Error, match="no workers"):
                ungrasp.rehearse(scene, 1, scheduler=address)
        monkeypatch.setattr(cluster, "_threads", lambda client: (count(client), empty.close())[0])
        with pytest.raises(ungrasp.Error, match="scheduler was lost"):
            ungrasp.rehearse(scene, 1, scheduler=address)
