import os
import signal
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from benchmarks.datasets import FOLDER
from ungrasp.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell starts a background job with Ctrl-C ignored, and several tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys):
    """Runs `ungrasp ARGUMENTS...` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return Ran(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def write(tmp_path):
    """Saves text in a scratch file, and returns its path."""

    def save(text, name="scene.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def data():
    """The folder of measured pushes, which is not ours to ship."""
    if not FOLDER.is_dir():
        pytest.skip(f"no measured data in {FOLDER}; set UNGRASP_DATA")
    return FOLDER


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter.stats.get("skipped"):
        print("\nIn CI, a skipped test is a failure.", file=sys.stderr)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
