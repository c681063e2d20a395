import pickle

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from benchmarks.parts import scene_of
from ungrasp import InvalidInput, Log, replay

PATHS = [np.linspace([0, i], [1, i], count) for i, count in enumerate([2, 5, 3, 40, 2, 7])]
LOG = Log.of(np.arange(18).reshape(6, 3), PATHS, objects=list("abcdef"))


def padded(path, count):
    return np.pad(path, [(0, count - len(path)), (0, 0)], mode="edge")


def test_paths_are_padded_with_their_last_point():
    assert_array_equal(LOG.paths, [padded(path, 40) for path in PATHS])
    assert_array_equal(LOG.tips, [path[[0, -1]] for path in PATHS])


def test_batches_hold_every_row_once_with_little_padding():
    seen = [
        (row, path) for rows, paths in LOG.batches() for row, path in zip(rows, paths, strict=True)
    ]
    assert sorted(row for row, _ in seen) == list(range(6))
    for row, path in seen:
        assert len(path) < 2 * len(PATHS[row])
        assert_array_equal(path, padded(PATHS[row], len(path)))


def test_one_long_path_does_not_multiply_the_memory():
    log = Log.of(np.zeros((5001, 3)), [PATHS[0]] * 5000 + [np.zeros((10_000, 2))])
    assert sum(paths.size for _, paths in log.batches()) == log.points.size
    with pytest.raises(InvalidInput, match=r"batches\(\)"):
        _ = log.paths


@pytest.mark.parametrize("rows", [[1, 2], [-5, 2], slice(1, 3), np.isin(range(6), [1, 2])])
def test_selecting_rows(rows):
    some = LOG.select(rows)
    assert_array_equal(some.paths, [PATHS[1], padded(PATHS[2], 5)])
    assert (some.objects.tolist(), some.lines.tolist()) == (["b", "c"], [2, 3])


def test_a_log_is_immutable_even_after_pickling():
    log = pickle.loads(pickle.dumps(LOG))
    assert_array_equal(log.paths, LOG.paths)
    assert not any(a.flags.writeable for a in (log.poses, log.paths, log.ends, log.objects))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"poses": [[0, 0]]}, r"poses has shape \(1, 2\): it must be \(1, 3\)"),
        ({"poses": [[0, np.nan, 0]]}, r"poses\[0, 1\] = nan"),
        ({"paths": [[[0, 0]]]}, "two points"),
        ({"paths": [[0, 0]]}, r"lists of \[x, y\] points"),
        ({"ends": [[0, np.nan, 0]]}, "NaN for the whole pose"),
        ({"heights": [1, 2]}, "heights has shape"),
    ],
)
def test_malformed_arrays(changes, message):
    with pytest.raises(InvalidInput, match=message):
        Log.of(**{"poses": [[0, 0, 0]], "paths": PATHS[:1]} | changes)


@pytest.mark.parametrize("bad", [None, "a", 1.5, [[0]], {}, [1, "a"], np.full((1, 3), 1e300)])
def test_a_wrong_argument_is_named(bad):
    scene, path = scene_of({"disc": 0.04}), [[(0, 0), (1, 0)]]
    log = Log.of([(0, 0, 0)], path)
    for call in (
        lambda: Log.of(log.poses, bad),
        lambda: Log.of(log.poses, path, "a" if bad is None else bad),
        lambda: Log.of_steps(bad),
        lambda: Log.join(bad),
        lambda: log.select(bad),
        lambda: replay(scene, bad),
        lambda: replay(bad, log),
    ):
        with pytest.raises(InvalidInput):
            call()
