"""Laying a template over a survey: where it might be, exactly where, and how well it then fits."""

from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from ungrasp.perception.survey import Survey
from ungrasp.perception.template import Template
from ungrasp.world.arrays import Array
from ungrasp.world.poses import cross, rotate, to_object, to_table

_COARSE, _ANGLES, _GUESSES = 12, 60, 12
"""In the search: cells across the radius, angles in a whole turn, and peaks that are followed."""
_ALIGNED = 0.75
"""The cosine within which an edge's normal must be of the outline's, for the two to be paired."""
_CLOSE = 1.5
"""Cells within which an edge is on the outline."""


class Match(NamedTuple):
    """A pose of the template, and the evidence about it. Areas are in square cells.

    Attributes:
        pierced: The area inside the outline through which the camera sees.
        spilt: The area just outside it that is solid: a neighbour, or else a sign of a wrong pose.
        covered: The share of the inside that is seen to be solid.
        edged, buried: The shares of the outline at which an edge is seen, and a solid goes on.
        holds: How many edge points fix the position the weakest way, and how many the angle.
    """

    pose: Array
    cell: float
    pierced: float
    spilt: float
    covered: float
    edged: float
    buried: float
    holds: tuple[float, float]


def guesses(template: Template, survey: Survey, low: Array, high: Array) -> Array:
    """Poses (K, 3) at which the template correlates best with the survey, at any angle."""
    thickness = 2 * template.shape.area / template.length
    step = max(min(template.radius / _COARSE, thickness / 2), template.radius / 40)
    x, y = (np.arange(a, b, step) for a, b in zip(low, high, strict=True))
    nodes = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1)
    about = nodes + step / 4 * np.array([[1, 1], [1, -1], [-1, 1], [-1, -1]])[:, None, None]
    solid, free = survey.solid_at(about).mean(axis=0), survey.free_at(about).mean(axis=0)
    angles, inside, round_it = template.stencils(step, _ANGLES)
    half, (width, depth) = inside.shape[1] // 2, solid.shape
    size = [fft.next_fast_len(each + 2 * half, real=True) for each in solid.shape]
    spectrum = sum(
        fft.rfft2(stencil[:, ::-1, ::-1], size) * fft.rfft2(field.astype("f4"), size)
        for stencil, field in ((inside, solid - 2 * free), (round_it, free))
    )
    scores = fft.irfft2(spectrum, size)[:, half : half + width, half : half + depth]
    peaks = scores == ndimage.maximum_filter(scores, 3, mode=("wrap", "nearest", "nearest"))
    turn, i, j = np.nonzero(peaks & (scores > max(0.5 * scores.max(), 0)))
    best = np.argsort(-scores[turn, i, j])[:_GUESSES]
    return np.column_stack([x[i], y[j], angles[turn]])[best]


def match(template: Template, survey: Survey, poses: Array, slack: float) -> list[Match]:
    """Refine poses (K, 3) that may be `slack` metres out, and weigh each that stays distinct."""
    points, normals = survey.edges()
    if not len(points) or not len(poses):
        return []
    poses, close = poses.copy(), _CLOSE * survey.cell
    few = slice(None, None, 1 + len(points) // 250)
    for reach in np.geomspace(max(slack, close), close, 7):
        poses = _step(template, poses, points[few], normals[few], reach)[0]
    ends = to_table(poses[:, None], [(template.radius, 0), (-template.radius, 0)])
    same = np.abs(ends[:, None] - ends).max(axis=(2, 3)) < close
    poses = poses[same.argmax(axis=1) == np.arange(len(poses))]
    for _ in range(2):
        poses, information, paired = _step(template, poses, points, normals, 1.3 * close)
    return [
        _weigh(template, survey, *each) for each in zip(poses, information, paired, strict=True)
    ]


def _step(
    template: Template, poses: Array, points: Array, normals: Array, reach: float
) -> tuple[Array, Array, Array]:
    """One Gauss-Newton step of edges onto the outline's lines, with Tukey's weights.

    Returns the new poses, their information (K, 3, 3), and how many edges each has paired.
    """
    local = to_object(poses[:, None], points)
    nearest = template.nearest(local)
    offsets, facing = local - template.rim[nearest], template.normals[nearest]
    aligned = np.einsum("kni,kni->kn", rotate(normals, -poses[:, 2:]), facing) > _ALIGNED
    weights = (
        aligned * np.maximum(1 - np.einsum("kni,kni->kn", offsets, offsets) / reach**2, 0) ** 2
    )
    levers = cross(local, facing) * (not template.part.is_round) / template.radius
    rows = np.concatenate([facing, levers[..., None]], axis=-1)
    weighted = (rows * weights[..., None]).swapaxes(1, 2)
    information = weighted @ rows
    pull = weighted @ np.einsum("kni,kni->kn", offsets, facing)[..., None]
    move = np.linalg.solve(information + 0.05 * np.eye(3), pull)[..., 0]
    change = np.column_stack([rotate(move[:, :2], poses[:, 2]), move[:, 2] / template.radius])
    return poses + change, information, np.sum(weights > 0.2, axis=1)


def _weigh(
    template: Template, survey: Survey, pose: Array, information: Array, paired: float
) -> Match:
    cell, depths = survey.cell, template.depths
    inner = to_table(pose, template.samples[depths > min(cell, depths.max() / 2)])
    outer = to_table(pose, template.samples[depths < -_CLOSE * cell])
    stride = 1 + len(template.rim) // 200
    beyond = to_table(pose, (template.rim + 2.5 * cell * template.normals)[::stride])
    spread = np.linalg.inv(information + 1e-6 * np.eye(3))
    return Match(
        pose,
        cell,
        pierced=float(np.sum(survey.free_at(inner) > 0.6) * template.patch / cell**2),
        spilt=float(np.sum(survey.solid_at(outer) > 0.6) * template.patch / cell**2),
        covered=float(np.mean(survey.solid_at(inner[::5]) > 0.5)),
        edged=float(paired * 0.8 * cell / template.length),  # a contour's points are 0.8 apart
        buried=float(np.mean(survey.solid_at(beyond) > 0.5)),
        holds=(float(1 / np.linalg.eigvalsh(spread[:2, :2])[1]), float(1 / spread[2, 2])),
    )
