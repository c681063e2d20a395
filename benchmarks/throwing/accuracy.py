"""The release models against solutions that were converged by other means."""

import csv

import numpy as np

from benchmarks import datasets
from benchmarks.throwing.reference import KINDS, Swing, converged, random_case
from ungrasp.throwing import Body, Grip, HandPath, release

_STATE = ("x_m", "z_m", "theta_rad", "vx_m_s", "vz_m_s", "omega_rad_s")
MODELS = {"SP": "sliding-pivot", "ILS": "smoothed"}


def tabled(column):
    """Each tabled case: its release, the state's columns, their values, its row."""
    folder = datasets.FOLDER / "release"
    for name in ("drop_sweep", "moving_hand_cases"):
        for row in csv.DictReader((folder / f"{name}.csv").read_text().splitlines()):
            fade, grasp = (
                float(row.get("ramp_s", 0.05)),
                np.radians(float(row.get("grasp_angle_deg", 0))),
            )
            body = Body(0.2, 5e-4, float(row["h_m"]) * np.array([np.cos(grasp), np.sin(grasp)]))
            grip = Grip(0.8, 0.0075, times=[0, fade], forces=[80, 0], pads=int(row["pads"]))
            if name == "drop_sweep":
                hand, columns = HandPath([0, fade], np.zeros((2, 3))), slice(3, 6)
                wanted = np.array([row[f"{column}_{key}"] for key in ("vx", "vz", "omega")], float)
            else:
                start, spin, rate = (
                    float(row[k]) for k in ("phi0_deg", "hand_omega0", "hand_alpha")
                )
                hand, columns = (
                    Swing(0.6, np.radians(start), spin, rate).path(np.linspace(0, fade, 26)),
                    slice(6),
                )
                wanted = np.array([row[f"{column}_{key}"] for key in _STATE], float)
                wanted[2] -= grasp
            yield (body, grip, hand), columns, wanted, row


def errors(kind, count, seed, model="limit-surface"):
    """(count, 6) on random cases, with hands sampled every 0.2 to 8 ms."""
    random, found = np.random.default_rng(seed), []
    for _ in range(count):
        body, grip, swing = random_case(kind, random)
        spacing = random.choice([0.0002, 0.001, 0.002 if kind == "shaken" else 0.008])
        hand = swing.path(np.linspace(0, grip.times[-1], max(int(grip.times[-1] / spacing), 7)))
        truth = converged(body, grip, swing, separate=model == "sliding-pivot")
        found.append(np.abs(release(body, grip, hand, model).state - truth))
    return np.array(found)


def accuracy():
    for model in ("limit-surface", "sliding-pivot"):
        for kind in KINDS:
            found = errors(kind, count := 600 if kind in KINDS[:2] else 150, 2027, model)
            worst = f"spin {found[:, 5].max():.5f}, the rest {found[:, :5].max():.5f}"
            yield f"{model}, {kind} ({count})", worst
    for column, model in MODELS.items() if datasets.FOLDER.is_dir() else ():
        worst = max(
            np.max(
                np.abs(release(*case, model).state[columns] - wanted)
                / np.maximum(np.abs(wanted), 1)
            )
            for case, columns, wanted, _ in tabled(column)
        )
        yield f"{model}, the 32 tabled cases", f"{worst:.5f}, relative or in SI"
