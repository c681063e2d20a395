"""Fits to pushes whose truth is known, to MuJoCo's, and to measured ones."""

from functools import cache

import numpy as np
import pytest

import ungrasp
from benchmarks import calibration as judge
from benchmarks import datasets
from benchmarks.accuracy import errors
from benchmarks.parts import TEE, TEE_FEET, random_pushes, scene_of
from ungrasp.world.poses import rotate, to_table, wrap

TOLD = scene_of({"outline": TEE})
TRUTH = scene_of(
    {"outline": TEE, "com": (0.005, -0.02), "friction_length": 0.05},
    pusher={"friction": 0.2, "radius": 0.0055},
)
OFFSET = (0.002, -0.001)
FOOTED = scene_of({"outline": TEE, "feet": TEE_FEET, "com": (0.003, -0.02)}, friction=0.22)


def simulated(count, seed=0, truth=TRUTH, surface="ellipsoid", **options):
    """Pushes of `truth`, as a camera that is out by `OFFSET` logs them."""
    poses, paths = random_pushes(truth, count, seed, **{"length": 0.06} | options)
    ends = ungrasp.predict(truth, poses, paths, limit_surface=surface)
    noise = np.random.default_rng(seed).normal(0, (3e-4, 3e-4, 0.005), (2, count, 3))
    return ungrasp.Log.of(poses + noise[0], paths - OFFSET, ends + noise[1])


@cache
def fitted():
    return ungrasp.calibrate(TOLD, simulated(120))


def mean_errors(scene, log):
    return errors(ungrasp.predict(scene, log.poses, log.paths), log.ends).mean(axis=0)


def test_it_finds_the_truth_within_its_intervals():
    true = np.array([0.005, -0.02, 0.05, 0.2, 0.0055, *OFFSET, 0, 0, 0])
    fits = [ungrasp.calibrate(TOLD, simulated(40, seed)).fit() for seed in range(6)]
    value, low, high = np.transpose([list(fit.parameters.values()) for fit in fits], (2, 0, 1))
    assert np.mean((low < true) & (true < high)) > 0.8  # 0.9, less 2.5 standard errors of 60
    assert value.mean(axis=0)[:7] == pytest.approx(true[:7], rel=0.02, abs=2e-4)
    assert (high - low)[:, [0, 1, 2, 4, 5, 6]].max() < 0.002


def test_it_is_deterministic_and_ignores_an_earlier_fit():
    log = simulated(20, seed=5)
    assert ungrasp.calibrate(fitted(), log).fit() == ungrasp.calibrate(TOLD, log).fit()


def test_its_stated_error_and_spread_hold_on_new_pushes():
    log = simulated(600, seed=1)
    stated = np.multiply(fitted().fit().errors.after, (1000, 180 / np.pi))
    assert mean_errors(fitted(), log) == pytest.approx(stated, rel=0.3)
    inside, _ = judge.intervals(fitted(), log)
    assert inside.mean(axis=0) == pytest.approx([0.91] * 3, abs=0.06)


@pytest.mark.parametrize("options", [{"length": 0.008}, {"length": 0.3, "points": 20}])
def test_the_correction_helps_on_strokes_unlike_those_logged(options):
    scene, log = _footed_fit(), simulated(150, 2, FOOTED, "exact", **options)
    plain = scene.replace(fits=[scene.fit().replace(correction=None)])
    assert (mean_errors(scene, log) < mean_errors(plain, log)).all()
    assert (mean_errors(scene, log) < 0.6 * mean_errors(TOLD, log)).all()


@cache
def _footed_fit():
    return ungrasp.calibrate(TOLD, simulated(80, 0, FOOTED, "exact"))


@pytest.mark.parametrize("rows", [range(5), [3] * 50, [3]], ids=["five", "identical", "one"])
def test_few_pushes_do_no_harm(rows):
    scene, log = ungrasp.calibrate(TOLD, simulated(5).select(list(rows))), simulated(400, seed=1)
    assert (mean_errors(scene, log) < mean_errors(TOLD, log)).all()
    assert judge.intervals(scene, log)[0].mean() > 0.8
    assert scene.fit().undetermined or len(set(rows)) > 1
    assert (scene.fit().errors is None) == (len(set(rows)) == 1)


def test_wild_rows_are_named_and_do_no_harm():
    log, wild = simulated(120), [4, 30, 31, 77, 100]
    ends = log.ends.copy()
    ends[wild] += [(0.05, 0, 0), (0, 0, 3), (1, 1, 1), (0, -0.03, 0.4), (0, 0, -1)]
    ends[:, 2] = wrap(ends[:, 2])
    scene = ungrasp.calibrate(TOLD, log.replace(ends=ends))
    assert set(scene.fit().distrusted) >= {f"log, row {row + 1}" for row in wild}
    assert len(scene.fit().distrusted) <= len(wild) + 2
    unseen = simulated(300, seed=1)
    assert (mean_errors(scene, unseen) < 1.1 * mean_errors(fitted(), unseen)).all()


def test_pushes_into_a_wall_are_left_out_if_the_wall_was_there():
    wall = {"outline": [(0.1, -0.4), (0.12, -0.4), (0.12, 0.4), (0.1, 0.4)], "height": 0.05}
    told = scene_of({"box": (0.08, 0.05)}).replace(obstacles=[wall])
    free = simulated(12, truth=told.replace(obstacles=()))
    free = free.replace(
        poses=free.poses - (1, 0, 0), points=free.points - (1, 0), ends=free.ends - (1, 0, 0)
    )
    poses = np.linspace((0.05, -0.1, -0.1), (0.05, 0.1, 0.1), 20)
    paths = poses[:, None, :2] + [(-0.06, 0), (0.0, 0)]
    for truth, used in ((told, 12), (told.replace(obstacles=()), 32)):
        log = ungrasp.Log.of(poses, paths, ungrasp.predict(truth, poses, paths))
        fit = ungrasp.calibrate(told, [free, log]).fit()
        assert (fit.pushes, fit.distrusted) == (used, ())
    with pytest.raises(ungrasp.InvalidInput, match="meets an obstacle"):
        ungrasp.calibrate(told, ungrasp.Log.of(poses, paths, ungrasp.predict(told, poses, paths)))


def test_a_symmetric_parts_flips_cost_nothing():
    told = scene_of({"box": (0.1, 0.06), "at": (0.03, 0), "symmetry": 2})
    log = simulated(30, truth=told.replace(pusher={"friction": 0.2}))
    ends = log.ends.copy()
    ends[::2, :2], ends[::2, 2] = to_table(ends[::2], (0.06, 0)), ends[::2, 2] + np.pi
    plain, flipped = (ungrasp.calibrate(told, each).fit() for each in (log, log.replace(ends=ends)))
    assert flipped.physics.vector == pytest.approx(plain.physics.vector, abs=1e-4)
    assert flipped.errors.after == pytest.approx(plain.errors.after, rel=0.01)


def test_a_disc_needs_no_angles():
    told = scene_of({"disc": 0.04})
    log = simulated(40, truth=told.replace(pusher={"friction": 0.15}))
    blind = log.replace(poses=log.poses * (1, 1, 0), ends=log.ends * (1, 1, 0))
    assert ungrasp.calibrate(told, blind).fit().physics.friction == pytest.approx(0.15, abs=0.04)


def test_forces_give_the_load_and_never_narrow_the_tables_friction():
    log, table = simulated(40), TRUTH.replace(table={"friction": 0.23})
    course = ungrasp.simulate(table, log.poses, log.paths + OFFSET)
    forces = course.forces.sum(axis=1) / np.maximum((course.modes > 0).sum(axis=1), 1)[:, None]
    scene = ungrasp.calibrate(TOLD, log.replace(forces=forces))
    assert scene.fit().load.force == pytest.approx(0.23 * 0.4 * 9.81, rel=0.04)
    friction = scene.table_friction(scene.object())
    assert (friction.middle, friction.high) == pytest.approx((0.23, 0.4), rel=0.04)
    assert fitted().fit().load is None


def test_each_object_gets_its_own_fit():
    scene = TOLD.replace(objects=[TOLD.object(), TOLD.object().replace(name="twin")])
    log = simulated(24).replace(objects=np.array(["part", "twin"] * 12, object))
    both = ungrasp.calibrate(scene, log)
    one = ungrasp.calibrate(
        scene, [log.select(slice(10)), log.select(slice(10, 24))], object="twin"
    )
    assert [(fit.object, fit.pushes) for fit in both.fits] == [("part", 12), ("twin", 12)]
    assert one.fits == both.fits[1:]


def test_a_log_that_cannot_be_fitted_says_why():
    log = simulated(30)
    mirrored = log.poses + (log.ends - log.poses) * (1, 1, -1)
    mirrored[:, :2] = log.poses[:, :2] + rotate(log.ends[:, :2] - log.poses[:, :2], 1.5)
    for bad, kind, words in [
        (log.replace(ends=log.ends * np.nan), ungrasp.InvalidInput, "no row has a measured end"),
        (log.replace(points=log.points + 1), ungrasp.InvalidInput, "no measured push touches"),
        (log.replace(ends=mirrored), ungrasp.Declined, "no fit explains"),
        (log.replace(ends=log.poses), ungrasp.Declined, "no fit explains"),
        ("pushes.csv", ungrasp.InvalidInput, "must be a Log"),
    ]:
        with pytest.raises(kind, match=words):
            ungrasp.calibrate(TOLD, bad)


def test_on_measured_pushes_it_beats_the_published_model(data):
    scene, log = datasets.mit_case(data / "mit_pushes" / "plywood_rect2.csv")
    unseen = np.arange(len(log)) % 3 == 0
    scene, test = ungrasp.calibrate(scene, log.select(~unseen)), log.select(unseen)
    peer = errors(datasets.zhou_ends(log.name), log.ends)[unseen].mean(axis=0)
    assert (mean_errors(scene, test) < 0.6 * peer).all()
    assert judge.intervals(scene, test)[0].mean() == pytest.approx(0.91, abs=0.05)


def test_five_measured_pushes_in_a_row_do_not_mislead_it(data):
    """The scene is nearly right for this part, and its patches of table differ the most."""
    scene, log = datasets.mit_case(data / "mit_pushes" / "abs_tri2.csv")
    firsts = range(0, len(log) - 5, len(log) // 12)
    ratios = np.array([judge.error_ratios(scene, log, first + np.arange(5)) for first in firsts])
    assert (ratios.mean(axis=0) < 1).all()
    assert ratios.max() < 1.02


def test_five_pushes_that_agree_by_chance_do_not_mislead_it(data):
    """These all happen to cross hollows that pass for a c which is a quarter too small."""
    scene, log = datasets.mit_case(data / "mit_pushes" / "abs_tri2.csv")
    assert judge.error_ratios(scene, log, [10, 84, 61, 149, 268]).max() < 1.03


def test_five_pushes_that_a_fit_explains_well_are_believed():
    scene, log = ungrasp.calibrate(TOLD, simulated(5)), simulated(300, seed=1)
    assert (mean_errors(scene, log) < 0.5 * mean_errors(TOLD, log)).all()
