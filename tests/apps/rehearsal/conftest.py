import pytest

import ungrasp

SHORT = """
[table]
friction = [0.2, 0.4]
bounds = [-0.3, -0.3, 0.3, 0.3]

[[objects]]
name = "box"
box = [0.08, 0.05]
height = 0.03
mass = 0.4
pose = [0, 0, 0]
goal = [0.03, 0, 0]
"""
KILLER = '''
import os, pathlib
from ungrasp.apps.rehearsal import Run

class Job:
    """Seed 2 always kills its worker, and seed 4 does once."""

    def __init__(self, folder, versions=None):
        self.once, self.wanted = pathlib.Path(folder) / "killed", versions

    def versions(self):
        return self.wanted

    def run(self, seed):
        if seed == 4 and not self.once.exists():
            self.once.touch()
            os._exit(1)
        if seed == 2:
            os._exit(1)
        print("noise")
        from ungrasp.pushing.threads import cores
        return Run(seed, None, f"{os.getpid()} {os.environ['OMP_NUM_THREADS']} {cores()}")
'''


@pytest.fixture(scope="session")
def scene_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("scene") / "my cell.toml"
    path.write_text(SHORT)
    return path


@pytest.fixture(scope="session")
def scene(scene_file):
    return ungrasp.load_scene(scene_file)


@pytest.fixture(scope="session")
def killer_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    (folder / "killer.py").write_text(KILLER)
    return folder


@pytest.fixture(autouse=True)
def _apart(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def here(monkeypatch):
    """Makes the runs in this process, and lists their seeds."""
    made = []

    def run_here(job, seeds, count, workers):
        for seed in seeds:
            made.append(seed)
            yield job.run(seed)

    monkeypatch.setattr("ungrasp.apps.rehearsal.run_locally", run_here)
    return made
