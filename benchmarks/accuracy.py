"""How far predictions are from measured pushes, from MuJoCo, and from the converged answer."""

import tomllib

import numpy as np

import ungrasp
from benchmarks import datasets
from benchmarks.parts import SHAPES, TEE, TEE_FEET, random_pushes, scene_of
from benchmarks.reference import reference_ends
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import separation


def errors(predicted, true):
    """(N, 2) in millimetres and degrees."""
    distance, angle = separation(predicted, true)
    return np.column_stack([distance * 1000, np.degrees(angle)])


def mit_errors():
    scene = ungrasp.Scene(**tomllib.loads(datasets.mit_scene_text()))
    replays = [ungrasp.replay(scene, ungrasp.load_log(path)) for path in datasets.mit_logs()]
    return np.concatenate([errors(each.poses, each.log.ends) for each in replays])


def cmu_errors(name):
    """Mean errors of one file: with uniform pressure, and with its feet in either limit surface."""
    starts, paths, ends = datasets.cmu_pushes(name)
    footed = datasets.cmu_scene(datasets.CMU_FEET[name])
    predictions = {
        "uniform": ungrasp.predict(datasets.cmu_scene(), starts, paths),
        "feet": ungrasp.predict(footed, starts, paths),
        "exact": ungrasp.predict(footed, starts, paths, limit_surface="exact"),
    }
    return {key: errors(each, ends).mean(axis=0) for key, each in predictions.items()}


def mujoco_errors(count, table_friction):
    """For each limit surface, on the T's three feet, in the model that `to_mjcf` writes."""
    scene = scene_of({"outline": TEE, "feet": TEE_FEET}, table={"friction": table_friction})
    poses, paths = random_pushes(scene, count)
    settings = {"height": 0.007, "speed": 0.02, "max_force": 50, "travel_height": 0.1}
    ends = []
    for pose, path in zip(poses, paths, strict=True):
        robot = MujocoRobot(scene.replace(objects=[scene.object().replace(pose=pose)]), exact=True)
        robot.push(ungrasp.Stroke(path=path, lift=True, **settings))
        ends.append(robot.poses[0])
    return {
        surface: errors(ungrasp.predict(scene, poses, paths, limit_surface=surface), ends)
        for surface in ("ellipsoid", "exact")
    }


def _pair(values):
    return f"{values[0]:.2f} mm, {values[1]:.2f}°"


def measured():
    if not datasets.FOLDER.is_dir():
        yield "no measured data", f"set UNGRASP_DATA; looked in {datasets.FOLDER}"
        return
    mit = mit_errors()
    yield (
        f"MIT, {len(mit):,} pushes, mean (median)",
        f"{_pair(mit.mean(0))} ({_pair(np.median(mit, 0))})",
    )
    for name in datasets.CMU_FEET:
        yield f"CMU {name}", "; ".join(f"{k} {_pair(v)}" for k, v in cmu_errors(name).items())


def simulated():
    for friction in (0.05, 0.3):
        for surface, each in mujoco_errors(200, friction).items():
            median, most = np.quantile(each, (0.5, 0.9), axis=0)
            yield (
                f"MuJoCo, table friction {friction}, {surface}",
                f"median {_pair(median)}; 90% {_pair(most)}",
            )


def numerical():
    for name, shape in SHAPES.items():
        scene = scene_of(shape)
        poses, paths = random_pushes(scene, 20_000, seed=7)
        ends = ungrasp.predict(scene, poses, paths)
        own = errors(ends, ungrasp.predict(scene, poses, paths, tolerance=1e-8)).max(axis=1)
        other = errors(ends[:300], reference_ends(scene, poses[:300], paths[:300])).max(axis=1)
        yield (
            name,
            f"{np.mean(own < 0.2):.2%} within 0.2; 99th percentile {np.quantile(own, 0.99):.3f},"
            f" and {np.quantile(other, 0.99):.3f} from the independent integrator (mm or °)",
        )
