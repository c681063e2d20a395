"""The shapes and pushes that the benchmarks and the tests share."""

import numpy as np
import shapely

import ungrasp
from ungrasp.world.poses import heading, to_table

TEE = [
    (-0.06, 0.03), (0.06, 0.03), (0.06, 0.0), (0.015, 0.0),
    (0.015, -0.09), (-0.015, -0.09), (-0.015, 0.0), (-0.06, 0.0),
]  # fmt: skip
TEE_FEET = [(-0.05, 0.015), (0.05, 0.015), (0.0, -0.08)]
ELL = [(0, 0), (0.12, 0), (0.12, 0.04), (0.04, 0.04), (0.04, 0.14), (0, 0.14)]
YOU = [
    (0, 0), (0.12, 0), (0.12, 0.1), (0.09, 0.1),
    (0.09, 0.03), (0.03, 0.03), (0.03, 0.1), (0, 0.1),
]  # fmt: skip


def polar(radius, vertices):
    """An outline whose distance from the origin is `radius(angle)`."""
    angle = np.arange(vertices) * 2 * np.pi / vertices
    return heading(angle) * np.broadcast_to(radius(angle), angle.shape)[:, None]


def ellipse(vertices, axes=(0.07, 0.045)):
    return polar(lambda _: 1.0, vertices) * axes


def flower(vertices):
    return polar(lambda a: 0.06 + 0.012 * np.cos(5 * a) + 0.004 * np.sin(3 * a), vertices)


def jagged(vertices):
    """An ellipse with 0.1 mm of noise, as a camera might trace it."""
    noise = np.random.default_rng(0).normal(0, 1e-4 / 0.06, (vertices, 1))
    return ellipse(vertices) * (1 + noise)


SHAPES = {
    "box": {"box": (0.08, 0.05)},
    "small box": {"box": (0.02, 0.012)},
    "large box": {"box": (0.6, 0.4)},
    "triangle": {"outline": [(0, 0), (0.15, 0), (0, 0.11)]},
    "T": {"outline": TEE},
    "L": {"outline": ELL, "com": (0.035, 0.05)},
    "U": {"outline": YOU},
    "star": {"outline": polar(lambda a: 0.055 + 0.025 * np.cos(6 * a), 12)},
    "frame": {"box": (0.14, 0.12), "holes": [{"box": (0.09, 0.07), "at": (0.005, 0.0)}]},
    "ring": {"ring": (0.04, 0.06), "com": (0.01, 0.0)},
    "ellipse, 360 vertices": {"outline": ellipse(360)},
    "flower, 1,000 vertices": {"outline": flower(1000)},
    "jagged, 1,000 vertices": {"outline": jagged(1000)},
}


def scene_of(shape, friction=0.3, **tables):
    """A scene of one 30 mm, 0.4 kg part, given by keys such as those in `SHAPES`."""
    part = {"name": "part", "height": 0.03, "mass": 0.4} | shape
    tables = {"table": {"friction": (0.2, 0.4)}, "pusher": {"friction": friction}} | tables
    return ungrasp.Scene(objects=[part], **tables)


def random_pushes(scene, count, seed=0, points=2, length=0.1):
    """Poses, and paths that start near the part and head for it. Longer paths wander."""
    random, part = np.random.default_rng(seed), scene.object()
    grown = shapely.buffer(part.shape.geometry, scene.pusher.radius + 0.002)
    shares = random.random(count)
    starts = shapely.line_interpolate_point(grown.boundary, shares, normalized=True)
    start, touch = (
        shapely.get_coordinates(shapely.shortest_line(starts, part.shape.geometry))
        .reshape(count, 2, 2)
        .transpose(1, 0, 2)
    )
    turns = random.uniform(-1, 1, (count, points - 1)) / np.sqrt(points - 1)
    angles = np.arctan2(*(touch - start).T[::-1])[:, None] + np.cumsum(turns, axis=1)
    moves = np.concatenate([start[:, None], heading(angles) * length / (points - 1)], axis=1)
    poses = random.uniform(-1, 1, (count, 3)) * (0.3, 0.3, np.pi)
    return poses, to_table(poses[:, None], np.cumsum(moves, axis=1))
