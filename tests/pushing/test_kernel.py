"""The compiled kernel itself."""

import os
import subprocess
import sys

import pytest


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """Compiles into an empty cache, with Numba checking every index."""
    cache = tmp_path_factory.mktemp("cache")
    code = """
import numpy as np, ungrasp
from benchmarks.parts import SHAPES, scene_of
paths = np.random.default_rng(0).uniform(-0.1, 0.1, (200, 4, 2))
for shape in SHAPES.values():
    ungrasp.simulate(scene_of(shape), (0, 0, 0), paths, samples=10)
"""
    settings = os.environ | {"NUMBA_CACHE_DIR": str(cache), "NUMBA_BOUNDSCHECK": "1"}

    def run():
        command = [sys.executable, "-c", code]
        return subprocess.run(command, env=settings, capture_output=True, text=True, check=False)

    return run(), run()


def test_no_index_is_out_of_bounds(first_run):
    assert first_run[0].returncode == 0, first_run[0].stderr


def test_only_the_first_run_compiles_and_it_says_so(first_run):
    first, second = first_run
    assert first.stderr.count("compiling the push predictor") == 1
    assert first.stdout == second.stdout == second.stderr == ""
