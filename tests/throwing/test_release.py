"""The five models, against closed forms, tabled values and another integrator."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import ungrasp
from benchmarks.throwing import accuracy
from benchmarks.throwing.pinch import pinched
from benchmarks.throwing.reference import KINDS, Swing, converged
from benchmarks.throwing.speed import bars
from ungrasp.throwing import (
    MODELS,
    Body,
    HandPath,
    LuGre,
    Smoothed,
    Status,
    fly,
    hinge,
    load_hand,
    release,
)

SWING = Swing(spin_rate=20.0).path(np.linspace(-0.02, 0.08, 41))


@pytest.mark.parametrize(
    ("model", "pads", "spin", "vz"),
    [
        ("sliding-pivot", 1, -1.3240, -0.13396),
        ("sliding-pivot", 2, -0.6621, -0.06699),
        ("limit-surface", 1, -1.2925, -0.13502),
        ("limit-surface", 2, -0.6463, -0.06752),
    ],
)
@pytest.mark.parametrize("side", [1, -1])
def test_a_dropped_bar(body, grip, still, model, pads, spin, vz, side):
    done = release(body.replace(com=side * body.com), grip.replace(pads=pads), still, model)
    assert done.state[5] == pytest.approx(side * spin, abs=6e-4)
    assert done.state[4] == pytest.approx(vz, abs=1e-4)
    assert done.status == 0


@pytest.mark.parametrize("column", accuracy.MODELS)
def test_the_tabled_cases(data, column):
    for case, columns, wanted, row in accuracy.tabled(column):
        done = release(*case, accuracy.MODELS[column])
        assert done.state[columns] == pytest.approx(wanted, rel=1e-3, abs=1e-3)
        if column == "SP" and "SP_events" in row:
            names, times = zip(*(e.split("@") for e in row["SP_events"].split(";")), strict=True)
            found = done.phases().named()[1:-1]
            assert tuple(name for name, _ in found) == names
            assert [time for _, time in found] == pytest.approx(np.array(times, float), abs=3e-6)


@pytest.mark.parametrize("model", ["limit-surface", "sliding-pivot"])
@pytest.mark.parametrize("kind", KINDS)
def test_against_lsoda(model, kind):
    found = accuracy.errors(kind, 6, 1, model)
    assert found[:, 5].max() < 1e-3
    assert found[:, :5].max() < 2e-4


def test_a_tighter_tolerance_is_met(body, grip):
    truth = converged(body, grip, Swing(spin_rate=20.0))
    assert release(body, grip, SWING, tolerance=1e-5).state == pytest.approx(truth, abs=1.5e-5)


def test_against_a_pinch_in_mujoco(body):
    theirs, ours = pinched(body, Swing(spin_rate=-30.0), spread=False)
    assert ours == pytest.approx(theirs, abs=5e-3)
    assert ours[5] - 1.5 > 1.3  # far from a rigid release


def test_lugre_and_creep(body, grip, still):
    assert release(body, grip, still, "lugre").state[5] == pytest.approx(-0.710, abs=1e-3)
    assert release(body, grip, still, LuGre(static_ratio=1.5)).state[5] > -0.69
    assert 1.16 < release(body, grip, still, Smoothed(1e-3)).state[5] / -0.6463 < 1.32


@pytest.mark.parametrize("model", ["limit-surface", "sliding-pivot"])
def test_a_held_body_does_not_creep(body, grip, model):
    hand = Swing(spin=0.0, spin_rate=0.01).path(np.linspace(0, 20, 50))
    done = release(body, grip.replace(times=[0, 20], forces=[80, 60]), hand, model)
    assert done.status == Status.HELD
    assert done.slips_at == np.inf
    assert done.state[2] == pytest.approx(hand.poses[-1, 2], abs=1e-14)
    assert np.hypot(*(done.state - np.append(hand.poses[-1], [0] * 3))[:2]) == pytest.approx(
        0.1, abs=1e-14
    )
    assert done.land(-5).status == Status.HELD | Status.NO_LANDING


@pytest.mark.parametrize("model", MODELS)
def test_weakness_is_judged_with_the_hands_acceleration(body, grip, model):
    times = np.linspace(0, 0.05, 6)
    # A still hand needs 27.3 N, and one that rises at g twice that.
    for push, force, weak in (
        (0, 27.4, False),
        (0, 27.2, True),
        (9.81, 54.4, True),
        (-9.7, 1, False),
    ):
        hand = HandPath(times, np.outer(push * times**2 / 2, (0, 1, 0)))
        done = release(body, grip.replace(forces=[force, 0]), hand, model)
        assert done.status == weak * Status.WEAK
        assert np.isfinite(done.state).all()


@pytest.mark.parametrize("model", MODELS)
def test_no_grip_is_free_flight(body, grip, model):
    start = release(body, grip.replace(times=[-1e-9, 0], forces=[80, 80]), SWING).state
    done = release(body, grip.replace(forces=[0, 0]), SWING, model)
    assert done.state == pytest.approx(
        fly(body, start, 0.05), abs=3e-3 if model == "explicit" else 1e-4
    )


def test_no_friction_and_no_patch(body, grip, still):
    assert release(body, grip.replace(friction=0), still).state[3:] == pytest.approx(
        [0, -0.4905, 0], abs=1e-4
    )
    # On a point it swings as a pendulum, until the last instant.
    spin = release(body, grip.replace(patch_radius=0), still).state[5]
    assert spin == pytest.approx(-0.2 * 9.81 * 0.1 / 0.0025 * 0.05, rel=0.005)


def test_flight_goes_on_past_the_hands_end(body, grip):
    later = release(body, grip.replace(times=[0, 0.05, 0.5], forces=[80, 0, 0]), SWING)
    assert later.state == pytest.approx(fly(body, release(body, grip, SWING).state, 0.45))


def test_flight_starts_when_the_pads_leave_the_body(grip, still):
    # It slides down at g/2 until its top edge, 10 mm up, passes the pads.
    bar, normal = Body.bar(0.2, 0.2), 0.2 * 9.81 / 4 / 0.8
    done = release(bar, grip.replace(times=[0, 0.2], forces=[normal] * 2), still)
    leaves = np.sqrt(0.04 / 9.81)
    assert done.status == Status.WEAK | Status.LEFT
    assert done.phases().named()[-1] == ("flight", pytest.approx(leaves, abs=1e-6))
    assert done.state[4] == pytest.approx(-9.81 * (0.2 - leaves / 2), abs=1e-5)


def test_a_jolt_between_the_stages_is_felt(body, grip):
    times = np.linspace(0, 0.05, 1001)
    for when in (0.0371, 0.0402, 0.0433):
        hand = HandPath(times, np.outer(1e-4 * np.logaddexp(0, (times - when) / 2e-4), (0, -1, 0)))
        fine = release(body, grip, hand, tolerance=1e-6).state
        assert release(body, grip, hand).state == pytest.approx(fine, abs=1e-3)


def test_shifting_mirroring_and_unix_times(body, grip):
    state = release(body, grip, SWING).state
    moved = HandPath(SWING.times + 1.7e9, np.add(SWING.poses, (30, -4, 0)))
    exact = HandPath(
        moved.times, np.add(Swing(spin_rate=20.0).path(moved.times - 1.7e9).poses, (30, -4, 0))
    )
    late = release(body, grip.replace(times=grip.times + 1.7e9), exact).state
    assert late == pytest.approx(np.add(state, (30, -4, 0, 0, 0, 0)), abs=1e-4)
    mirrored = release(
        body.replace(com=-body.com), grip, HandPath(SWING.times, SWING.poses * (-1, 1, -1))
    )
    assert mirrored.state == pytest.approx(state * (-1, 1, -1, -1, 1, -1), abs=1e-9)


def test_an_angle_that_wraps(body, grip):
    hand = Swing(angle=3.1).path(np.linspace(0, 0.05, 20))
    wrapped = np.column_stack([hand.poses[:, :2], np.angle(np.exp(1j * hand.poses[:, 2]))])
    assert HandPath(hand.times, wrapped).poses == pytest.approx(hand.poses)


def test_a_file_of_rounded_poses_gives_the_clean_result(body, grip, write):
    hand = Swing(spin_rate=-30.0).path(np.arange(-0.1, 0.2, 0.001))
    rows = np.column_stack([hand.times, hand.poses]) * (1000, 1000, 1000, 180 / np.pi)
    text = "".join("{:.0f},{:.2f},{:.2f},{:.2f}\n".format(*row) for row in rows)
    file = write("Time (ms),X (mm),Z (mm),Angle (deg)\n" + text, "hand.csv")
    truth = release(body, grip, hand).state
    assert release(body, grip, load_hand(file)).state == pytest.approx(truth, abs=0.005)
    assert release(body, grip, load_hand(file, smooth=0)).state != pytest.approx(truth, abs=0.02)
    assert np.array_equal(HandPath.smoothed(hand.times, hand.poses).poses, hand.poses)


def test_rows_depend_on_neither_their_batch_nor_threads():
    body, grip = bars((9000,))
    whole = release(body, grip, SWING, workers=1).state
    with ThreadPoolExecutor(2) as pool:
        for other in pool.map(lambda _: release(body, grip, SWING, workers=3).state, range(2)):
            assert np.array_equal(whole, other)
    pads = {"friction": grip.friction[5000], "patch_radius": grip.patch_radius[5000]}
    assert np.array_equal(
        release(body.replace(com=body.com[5000]), grip.replace(**pads), SWING).state, whole[5000]
    )


def test_batches_broadcast_and_may_be_empty(body, grip):
    done = release(
        body.replace(mass=[[0.1], [0.2]]),
        grip.replace(friction=[0.6, 0.8, 1]),
        SWING,
        delay=[[[0]], [[0.01]]],
    )
    assert done.state.shape == (2, 2, 3, 6)
    assert done.state[1, 1, 1] == pytest.approx(
        release(body, grip.replace(times=[0.01, 0.06]), SWING).state
    )
    empty = release(body, grip.replace(friction=[]), SWING)
    assert empty.land(0).state.shape == (0, 6)
    assert empty.trajectory(5).states.shape == (0, 5, 6)
    assert len(empty.phases().kinds) == 0


def test_inputs_can_be_pickled(body, grip):
    case = body, grip, SWING
    assert np.array_equal(release(*pickle.loads(pickle.dumps(case))).state, release(*case).state)


def test_the_hinge(body, grip):
    found, weight = hinge(body.replace(com=[(0.1, 0), (-0.1, 0)]), grip), 0.2 * 9.81
    assert found.near_load + found.far_load == pytest.approx([weight] * 2)
    assert (found.near_load - found.far_load) * 0.0045 == pytest.approx([weight * 0.1] * 2)
    assert found.position == pytest.approx([-0.0045, 0.0045])
    assert found.slips_at[0] == pytest.approx(0.05 * (1 - weight * 0.1045 / 0.0045 / 128))
    assert found.drops_at[0] == pytest.approx(0.05 * (1 - weight / 128))
    assert hinge(body, grip.replace(forces=[80, 70])).slips_at == np.inf
    assert hinge(body, grip.replace(forces=[10, 0])).slips_at == 0


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda b, g, h: Body(-1, 1e-3), "mass = -1"),
        (lambda b, g, h: Body([0.2, np.nan], 1e-3), r"mass\[1\]"),
        (lambda b, g, h: Body(0.2, 5e-4, (40, 0)), "com"),
        (lambda b, g, h: Body(0.2, 500), "radius of gyration"),
        (lambda b, g, h: Body([1, 2], [1, 2, 3]), "do not broadcast"),
        (lambda b, g, h: b.replace(outline=[(1, 1), (2, 1), (2, 2)]), "surround"),
        (lambda b, g, h: g.replace(patch_radius=7.5), "patch_radius"),
        (lambda b, g, h: g.replace(times=[0.05, 0]), "later"),
        (lambda b, g, h: g.replace(forces=[80, -1]), "forces"),
        (lambda b, g, h: g.replace(forces=[80]), "one for each"),
        (lambda b, g, h: g.replace(pads=1.5), "whole"),
        (lambda b, g, h: HandPath([0, 1], [[0, 0, 0]]), "shape"),
        (lambda b, g, h: HandPath([0, 1000], np.zeros((2, 3))), "ms"),
        (lambda b, g, h: release(b, g.replace(times=[0, 50]), h), "must cover"),
        (lambda b, g, h: release(b, g, h, delay=float("nan")), "delay"),
        (lambda b, g, h: release(b, g, h, "pivot"), "sliding-pivot"),
        (lambda b, g, h: release(g, b, h), "must be a Body"),
        (lambda b, g, h: release(b, g, h, tolerance=0.0), "tolerance"),
        (lambda b, g, h: release(b, g, h, workers=0), "workers"),
        (lambda b, g, h: release(b, g, h).trajectory(1), "samples"),
        (lambda b, g, h: release(b, g, h).land(0, first_touch=True), "outline"),
    ],
)
def test_bad_input(body, grip, still, call, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        call(body, grip, still)


def test_explicit_steps_that_overflow_are_flagged(grip, still):
    done = release(Body(0.002, 4e-8, (0.1, 0.05)), grip.replace(friction=2.5), still, "explicit")
    assert np.isnan(done.state).any()
    assert done.status & Status.UNRESOLVED
    assert not done.land(-1).reached
