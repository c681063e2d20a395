"""The compiled kernel itself."""

import os
import subprocess
import sys

import numpy as np
import pytest
import shapely

import ungrasp
from benchmarks.parts import polar, random_pushes, scene_of
from ungrasp.kernels.layout import BRANCHES
from ungrasp.pushing.preparation import engines
from ungrasp.world.poses import to_table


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


def test_first_touches_and_overlaps_are_found_in_a_deep_tree():
    teeth = polar(lambda angle: 0.9 + 0.002 * np.cos(2200 * angle), 4400)
    scene = scene_of({"outline": teeth})
    assert len(engines(scene)[0].track.nodes) > BRANCHES**2 + BRANCHES + 1
    poses, paths = random_pushes(scene, 300, length=0.003)
    part = scene.object().shape.geometry
    paths = to_table(poses[:, None] * (0, 0, -1), paths - poses[:, None, :2])
    gaps = shapely.distance(part, shapely.linestrings(paths)) - scene.pusher.radius
    moved = ungrasp.predict(scene, (0, 0, 0), paths).any(axis=1)
    assert 30 < moved.sum() < 270
    assert np.array_equal(moved[abs(gaps) > 1e-5], gaps[abs(gaps) > 1e-5] < 0)
    depths = scene.pusher.radius - shapely.distance(part, shapely.points(paths[:, 1]))
    shifts = np.hypot(*ungrasp.predict(scene, (0, 0, 0), paths[:, 1:])[:, :2].T)
    assert np.all((shifts > depths - 1e-5) & (shifts <= 1.2 * np.maximum(depths, 0) + 1e-5))
