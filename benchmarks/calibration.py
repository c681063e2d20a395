"""What a fit does: to the error and the spread on measured pushes, and to time."""

import time
import tracemalloc
from collections import defaultdict
from contextlib import suppress

import numpy as np

import ungrasp
from benchmarks import cell, datasets
from benchmarks.accuracy import errors
from benchmarks.parts import TEE, TEE_FEET, random_pushes, scene_of
from benchmarks.peer import Peer, tee_pushes
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import to_object, wrap


def _pair(each):
    return "{:.2f} mm, {:.2f}°".format(*np.mean(each, axis=0))


def _misses(predicted, log):
    misses = log.ends - predicted
    misses[:, 2] = wrap(misses[:, 2])
    return misses


def _score(low, high, values):
    return high - low + 20 * (np.maximum(low - values, 0) + np.maximum(values - high, 0))


def intervals(scene, log):
    """(N, 3) whether each end is inside `sample`'s 90% interval, and that interval's score."""
    predicted = ungrasp.predict(scene, log.poses, log.paths)
    draws = ungrasp.sample(scene, log.poses, log.paths, workers=1) - predicted[:, None]
    (low, high), misses = np.quantile(draws, (0.05, 0.95), axis=1), _misses(predicted, log)
    return (low <= misses) & (misses <= high), _score(low, high, misses)


class Tally:
    """Errors and intervals over several tests. The constant width is the best for each test."""

    def __init__(self):
        self.rows = []

    def add(self, *parts):
        """One test, as (scene, log) pairs."""
        rows, misses = [], []
        for scene, log in parts:
            predicted = ungrasp.predict(scene, log.poses, log.paths)
            rows.append(np.hstack([errors(predicted, log.ends), *intervals(scene, log)]))
            misses.append(_misses(predicted, log))
        misses = np.concatenate(misses)
        constant = _score(*np.quantile(misses, (0.05, 0.95), axis=0), misses)
        self.rows.append(np.hstack([np.concatenate(rows), constant]))

    def __str__(self):
        means = np.concatenate(self.rows).mean(axis=0)
        inside = ", ".join(f"{share:.1%}" for share in means[2:5])
        gains = ", ".join(f"{gain:.0%}" for gain in 1 - means[5:8] / means[8:])
        return f"{_pair([means[:2]])}; inside {inside}; score better by {gains}"


def _cases():
    return [datasets.mit_case(path) for path in datasets.mit_logs()]


def _needs_data(section):
    def guarded():
        if datasets.FOLDER.is_dir():
            yield from section()
        else:
            yield "no measured data", f"set UNGRASP_DATA; looked in {datasets.FOLDER}"

    return guarded


@_needs_data
def fitted():
    """Each MIT file on its own: random pushes to fit, and all the others to test."""
    cases, bare = _cases(), Tally()
    peer = [errors(datasets.zhou_ends(log.name), log.ends) for _, log in cases]
    yield "Zhou's quartic, on the pushes it was fitted to", _pair(np.concatenate(peer))
    for scene, log in cases:
        bare.add((scene, log))
    yield "No fit", bare
    for count in (5, 10, 30, 100):
        tally, random = Tally(), np.random.default_rng(1)
        for scene, log in cases:
            chosen = random.permutation(len(log)) < count
            tally.add((ungrasp.calibrate(scene, log.select(chosen)), log.select(~chosen)))
        yield f"From {count} pushes", tally


def error_ratios(scene, log, rows):
    """(2,) the mean errors on the rest of a log once fitted to `rows`, over those with no fit."""
    rest = log.select(~np.isin(np.arange(len(log)), rows))
    after, before = (
        errors(ungrasp.predict(each, rest.poses, rest.paths), rest.ends).mean(axis=0)
        for each in (ungrasp.calibrate(scene, log.select(rows)), scene)
    )
    return after / before


@_needs_data
def few():
    """Whether the shortest logs do harm: three of each kind from each MIT file."""
    ratios, random = defaultdict(list), np.random.default_rng(8)
    for scene, log in _cases():
        tips = to_object(log.poses, log.paths[:, 0])
        for _ in range(3):
            for name, rows in {
                "Five random pushes": random.permutation(len(log))[:5],
                "Five in a row": random.integers(len(log) - 5) + np.arange(5),
                "Five at one spot": np.hypot(*(tips - random.choice(tips)).T).argsort()[:5],
                "One push, fifty times": np.full(50, random.integers(len(log))),
            }.items():
                with suppress(ungrasp.InvalidInput):  # that one push may be a miss
                    ratios[name].append(error_ratios(scene, log, rows))
    for name, each in ratios.items():
        changes = np.array(each) - 1
        figures = *changes.mean(axis=0), *(changes > 0).mean(axis=0), *changes.max(axis=0)
        text = "errors change by {:+.0%}, {:+.0%}; rise in {:.0%}, {:.0%}; worst {:+.0%}, {:+.0%}"
        yield f"{name}, {len(each)} logs", text.format(*figures)


@_needs_data
def crossed():
    """Each MIT file in random quarters, each predicted by a fit to the other three."""
    tally, random = Tally(), np.random.default_rng(1)
    for scene, log in _cases():
        folds = random.permutation(len(log)) % 4
        fits = (ungrasp.calibrate(scene, log.select(folds != fold)) for fold in range(4))
        tally.add(*((fit, log.select(folds == fold)) for fold, fit in enumerate(fits)))
    yield "From three quarters of the pushes", tally


@_needs_data
def elsewhere():
    """Fits to whole MIT files, on other recordings; and CMU's, on pushes left out."""
    stated, seconds, bare, tally = [], [], Tally(), Tally()
    for scene, log in _cases():
        start = time.process_time()
        learnt = ungrasp.calibrate(scene, log)
        seconds.append(time.process_time() - start)
        stated += [np.multiply(learnt.fit().errors.after, (1000, 180 / np.pi))] * len(log)
        if recordings := datasets.mit_recordings(log.name):
            bare.add((scene, recordings))
            tally.add((learnt, recordings))
    yield "Whole files, each eighth left out in turn", _pair(stated)
    yield "Fitting a whole file, median", f"{np.median(seconds):.2f} s"
    yield "50 other recordings, no fit", bare
    yield "50 other recordings, fitted", tally
    for name in datasets.CMU_FEET:
        log = ungrasp.Log.of(*datasets.cmu_pushes(name))
        stages = ungrasp.calibrate(datasets.cmu_scene(), log).fit().errors
        pairs = (f"{k} {_pair([np.multiply(v, (1000, 180 / np.pi))])}" for k, v in stages)
        yield f"CMU {name}", "; ".join(pairs)


def _tee_log(count):
    """Simulated pushes of a T on three feet, over the part of the table that the peer's cover."""
    truth = scene_of({"outline": TEE, "feet": TEE_FEET})
    poses, paths = random_pushes(truth, count, length=0.05)
    poses, paths = poses * (0.3, 0.3, 1), paths - 0.7 * poses[:, None, :2]
    ends = ungrasp.predict(truth, poses, paths, limit_surface="exact", tolerance=2e-3)
    noise = np.random.default_rng(0).normal(0, (3e-4, 3e-4, 0.005), (count, 3))
    return ungrasp.Log.of(poses, paths, ends + noise)


def _seconds(call, repeat=5):
    def once():
        start = time.process_time()
        call()
        return time.process_time() - start

    return min(once() for _ in range(repeat))


def speed():
    told, logs = scene_of({"outline": TEE}), [_tee_log(count) for count in (30, 370, 10_000)]
    scene = ungrasp.calibrate(told, logs[1])
    for log in logs:
        seconds = _seconds(lambda log=log: ungrasp.calibrate(told, log), 1)
        yield f"Fitting {len(log):,} pushes", f"{seconds:.2f} s"
    tracemalloc.start()
    ungrasp.calibrate(told, logs[-1])
    yield "Memory that the last adds", f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"
    tracemalloc.stop()

    peer, (poses, paths) = Peer(), tee_pushes(100_000)
    theirs = _seconds(lambda: peer(paths[:100])) / 100
    for name, pushes in {
        "a batch": (poses, paths),
        "a batch of 100": (poses[:100], paths[:100]),
        "paths of 20 points": random_pushes(told, 20_000, points=20),
        "one call": (poses[:1], paths[:1]),
    }.items():
        repeat = 5 if len(pushes[0]) > 100 else 200
        ours = _seconds(lambda p=pushes: ungrasp.predict(scene, *p, workers=1), repeat) / len(
            pushes[0]
        )
        yield f"With a fit, {name}", f"{theirs / ours:,.0f}x MuJoCo ({ours * 1e6:.1f} µs)"
    ours = _seconds(lambda: ungrasp.sample(scene, poses[:500], paths[:500], workers=1), 3) / 500
    yield "sample, 200 draws with a fit", f"{ours * 1000:.2f} ms a push"


def closed_loop(parts=24, goals=4):
    """Parts of the reference cell, each fitted to 30 pushes of its own, then pushed to goals."""
    runs, practice, stated = {"no fit": [], "fitted": []}, [], []
    for seed in range(20_000, 20_000 + parts):
        scene = cell.random_task(seed)
        outcome = ungrasp.practise(scene, robot := MujocoRobot(scene, seed=seed), 30)
        practice.append((outcome.reached and not robot.faults, outcome.robot_time))
        learnt = ungrasp.calibrate(scene, ungrasp.Log.of_steps(outcome.history))
        stated.append(np.multiply([pair for _, pair in learnt.fit().errors], (1000, 180 / np.pi)))
        for start, goal in np.random.default_rng([seed, 1]).uniform(-1, 1, (goals, 2, 3)):
            size = (0.15, 0.15, np.pi)
            part = scene.object().replace(pose=start * size, goal=goal * size)
            for name, each in (("no fit", scene), ("fitted", learnt)):
                runs[name].append(cell.run_task(each.replace(objects=[part]), seed))
    whole, seconds = np.transpose(practice)
    yield (
        "30 suggested pushes",
        f"{whole.sum():.0f} of {parts} safely, in {np.median(seconds):.0f} s",
    )
    before, _, after = np.swapaxes(stated, 0, 1)
    yield "Error on those left out", f"no fit {_pair(before)}; fitted {_pair(after)}"
    for name, each in runs.items():
        times = [run.outcome.robot_time for run in each if run.outcome]
        yield (
            f"Pushing to a pose, {name}",
            f"{sum(run.truly for run in each)} of {len(each)} reached; robot time: median"
            f" {np.median(times):.1f} s, mean {np.mean(times):.1f} s",
        )


SECTIONS = {
    "fitted": fitted,
    "fitted-few": few,
    "fitted-crossed": crossed,
    "fitted-elsewhere": elsewhere,
    "fitted-speed": speed,
    "fitted-loop": closed_loop,
}
