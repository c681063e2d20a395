"""Whatever an argument is, a call gives finite numbers or an `ungrasp.Error`."""

import _thread
import contextlib
import csv
import errno
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ungrasp
from benchmarks.throwing.reference import Swing
from ungrasp import throwing
from ungrasp.throwing import Body, Explicit, Grip, HandPath, Limits, Target, engine, release

BAR, GRIP = Body.bar(0.24, 0.26, offset=0.04), Grip(0.8, 0.0075, times=[0, 0.05], forces=[80, 0])
HAND = Swing(spin_rate=-30.0).path(np.linspace(-0.1, 0.2, 31))
CASE = {"body": BAR, "grip": GRIP, "hand": HAND}
FLYING = {"body": BAR.replace(drag=0.1), "state": (0, 1, 0, 1, 1, 3)}
ODD = [np.nan, np.inf, -1e308, 1e-300, -1, 0, 10**400, True, None, "x", [], [[1, 2], [3]], 1j]
ODD += [np.ones(2), np.ones((2, 2, 2)), object()]


def let_go(**changes):
    done = release(**(CASE | changes))
    return done.state, done.path_error(), done.trajectory(3).states


def placed(**changes):
    limits = Limits(3.5, 20, 6, (-0.6, 0.1, 0.3, 1.0))
    return [throwing.place(BAR, GRIP, Target(0, 0.2, 0.03), limits, **changes).hand.poses]


CALLS = [
    (
        lambda **k: let_go(hand=HandPath(**k)),
        {"times": HAND.times, "poses": HAND.poses, "exact": 0},
    ),
    (
        lambda **k: let_go(body=Body(**k)),
        {"mass": 0.2, "inertia": 1e-3, "com": (0.04, 0), "outline": BAR.outline, "drag": 0.01},
    ),
    (
        lambda **k: let_go(grip=Grip(**k)),
        {"friction": 0.8, "patch_radius": 0.01, "times": [0, 0.05], "forces": [80, 0], "pads": 2},
    ),
    (let_go, CASE | {"model": "lugre", "delay": 0.0, "tolerance": 1e-3, "workers": 1}),
    (lambda **k: [throwing.gradients(**k).friction], CASE | {"poses": True}),
    (lambda **k: [throwing.fly(**k)], FLYING | {"time": 0.5}),
    (lambda **k: [throwing.land(**k).status], FLYING | {"height": -1, "first_touch": True}),
    (lambda **k: [HAND.at(**k)], {"times": 0.0, "derivative": 1}),
    (placed, {"delay": (0.04, 0.01), "gap": 0.002, "start": (0, 0.5, 0)}),
]


def spoilt(value):
    yield from ODD
    if isinstance(value, np.ndarray | list | tuple):
        array = np.array(value, float)
        yield from (array * 1e-9, array * 1e200, array[::-1], array[:1], np.asfortranarray(array))
        for odd in (np.nan, 1e308, -1, 99):
            yield np.where(
                np.arange(array.size).reshape(array.shape) == array.size // 2, odd, array
            )


@pytest.mark.parametrize(("call", "usual"), CALLS)
def test_odd_arguments(call, usual):
    assert all(np.isfinite(each).all() for each in call(**usual))
    for name, value in usual.items():
        for odd in spoilt(value):
            with contextlib.suppress(ungrasp.Error):
                assert all(np.isfinite(each).all() for each in call(**usual | {name: odd})), name


def test_an_outline_may_be_given_by_columns():
    turned = BAR.replace(outline=np.array(BAR.outline.T, order="C").T)
    assert np.array_equal(release(turned, GRIP, HAND).state, release(BAR, GRIP, HAND).state)


def test_too_much_work_is_refused():
    with pytest.raises(ungrasp.InvalidInput, match="the limit is 20,000,000"):
        release(BAR.replace(mass=np.full((10**5, 1), 0.2)), GRIP, HAND, delay=np.zeros(10**5))
    with pytest.raises(ungrasp.InvalidInput, match="of that step"):
        release(BAR, GRIP.replace(times=[0, 0.15]), HAND, Explicit(1e-7))


def test_an_interrupt_leaves_long_rows_unrun(monkeypatch):
    sizes, call = [], engine.Batch._call

    def counted(batch, rows, *outputs):
        sizes.append(len(rows))
        if len(sizes) == 2:
            threading.Thread(target=_thread.interrupt_main).start()
        return call(batch, rows, *outputs)

    monkeypatch.setattr(engine.Batch, "_call", counted)
    with pytest.raises(KeyboardInterrupt):
        release(BAR, GRIP, HAND, Explicit(1e-6), delay=np.zeros(4000), workers=1)
    assert sum(sizes) < 400


def test_threads_agree():
    def run(_):
        return throwing.gradients(BAR, GRIP, HandPath(HAND.times, HAND.poses), height=-1.0).poses

    with ThreadPoolExecutor(4) as pool:
        assert all(np.array_equal(each, run(0)) for each in pool.map(run, range(12)))


def test_a_flight_with_drag_does_not_depend_on_its_batch():
    alone = throwing.fly(**FLYING, time=0.3)
    assert np.array_equal(throwing.fly(**FLYING, time=[0.3, 5.0])[0], alone)


def test_a_full_disk_leaves_the_saved_path_as_it_was(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    throwing.save_hand(file := tmp_path / "hand.csv", HAND)
    before = file.read_bytes()
    monkeypatch.setattr(csv, "writer", full)
    with pytest.raises(ungrasp.Error, match="No space"):
        throwing.save_hand(file, HAND, open_at=0.1)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [before]
