"""Readers for the measured pushes, which are not ours to ship.

MIT: Yu, Bauza, Fazeli and Rodriguez, "More than a Million Ways to Be Pushed", IROS 2016.
CMU: Zhou, Paolini, Bagnell and Mason, ICRA 2016.

`python -m benchmarks.datasets` prints a scene file of the MIT shapes, for `ungrasp predict`.
"""

import json
import os
import tomllib
from functools import cache
from pathlib import Path

import numpy as np

import ungrasp

FOLDER = Path(os.environ.get("UNGRASP_DATA", Path(__file__).parents[2] / "shared" / "data"))

CMU_FEET = {
    "30_90_30_30_30_90": [(30, 30), (90, 30), (30, 90)],
    "10_130_10_10_10_130": [(10, 10), (10, 130), (130, 10)],
    "10_90_10_10_30_130": [(10, 10), (90, 30), (10, 130)],
    "30_63.33_43.33_30_43.33_63.33": [(30, 30), (63.33, 43.33), (43.33, 63.33)],
    "patch": None,
}


def mit_scene_text():
    """Nothing is fitted: the rod's friction is the study's own figure, and the table's is moot."""
    study = json.loads((FOLDER / "mit_pushes" / "shapes.json").read_text())
    text = f'[table]\nsurface = "abs"\n\n[pusher]\nradius = {study["pusher_radius_m"]}\n'
    text += "friction = 0.25\n"
    for name, shape in study["shapes"].items():
        text += f'\n[[objects]]\nname = "{name}"\noutline = {shape["vertices_m"]}\n'
        text += f"height = {study['thickness_m']}\nmass = {shape['mass_kg']}\n"
    return text


def mit_logs():
    return sorted((FOLDER / "mit_pushes").glob("*.csv"))


def mit_case(path):
    """The scene of one file's object, and its log."""
    scene = _mit_scene()
    return scene.replace(objects=[scene.object(path.stem.split("_")[1])]), ungrasp.load_log(path)


@cache
def _mit_scene():
    return ungrasp.Scene(**tomllib.loads(mit_scene_text()))


def zhou_ends(path):
    """(N, 3) as Zhou's quartic limit surface, fitted to that file, predicts them."""
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=(10, 11, 12))


def mit_recordings(path):
    """The log of the raw recordings of that file's object and surface, if there are any."""
    surface, shape = Path(path).stem.split("_")
    files = sorted((FOLDER / "mit_series").glob(f"*surface={surface}_shape={shape}_*.h5"))
    return ungrasp.Log.join([ungrasp.load_log(each) for each in files]) if files else None


def cmu_scene(feet=None):
    part = {"name": "triangle", "outline": [(0, 0), (0.15, 0), (0, 0.15)], "com": (0.05, 0.05)}
    part |= {"height": 0.02, "mass": 1.518, "feet": np.divide(feet, 1000) if feet else None}
    pusher = {"radius": 0.001, "friction": 0.5}
    return ungrasp.Scene(table={"friction": 0.28}, pusher=pusher, objects=[part])


def cmu_pushes(name):
    """The start poses, the tip's recorded paths and the measured end poses of one file."""
    numbers = iter(np.array((FOLDER / "cmu_triangle" / f"{name}.txt").read_text().split(), float))

    def take(rows, columns):
        return np.fromiter(numbers, float, rows * columns).reshape(rows, columns)

    poses, paths = [], []
    for _ in range(int(next(numbers))):
        x, y, _, w, i, j, k = take(2, 7).T
        yaw = np.arctan2(2 * (w * k + i * j), 1 - 2 * (j * j + k * k))
        poses.append(np.column_stack([x / 1000, y / 1000, yaw]))
        take(int(next(numbers)), 3)
        paths.append(take(int(next(numbers)), 8)[:, 1:3] / 1000)
    most = max(map(len, paths))
    paths = [np.pad(path, ((0, most - len(path)), (0, 0)), "edge") for path in paths]
    return np.array(poses)[:, 0], np.array(paths), np.array(poses)[:, 1]


if __name__ == "__main__":
    print(mit_scene_text())
