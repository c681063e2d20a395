"""Runs each file of live/ in ROS's environment, in a network namespace of its own."""

from pathlib import Path

import pytest

from benchmarks.ros_isolation import run_isolated, why_not

FILES = sorted(Path(__file__).with_name("live").glob("test_*.py"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_on_real_ros(path):
    if reason := why_not():
        pytest.skip(reason)
    alone = "-p", "no:cacheprovider", "-p", "no:xdist", "-o", "addopts=--import-mode=importlib"
    ran = run_isolated("-m", "pytest", "-q", *alone, path)
    if ran.returncode:
        pytest.fail(ran.stdout + ran.stderr, pytrace=False)
