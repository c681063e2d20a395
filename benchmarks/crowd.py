"""Many contacts and tools: speed and agreement with MuJoCo, on one core."""

import time
from functools import partial
from itertools import product

import mujoco
import numpy as np
import shapely
from mujoco import rollout

import ungrasp
from benchmarks.parts import ELL, SHAPES, TEE, ellipse, random_pushes, scene_of
from ungrasp.pregrasp.grasping import grasp_margin
from ungrasp.world.poses import heading, separation, to_object

SPEED, STEP = 0.05, 0.01
_SHAPES = [
    {"box": (0.05, 0.03)},
    {"box": (0.04, 0.04)},
    {"disc": 0.02},
    {"outline": [(-0.02, -0.015), (0.035, -0.015), (-0.02, 0.03)]},
    {"outline": np.multiply(ELL, 0.4) - 0.02},
    {"outline": np.add(np.multiply(TEE, 0.45), (0, 0.012))},
    {"outline": ellipse(64, (0.028, 0.018))},
]


def _seconds(call, repeat=3):
    call()
    times = []
    for _ in range(repeat):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def boxes(rows, columns, seed, width=None):
    """Boxes of 25 to 40 mm, scattered over a grid of 60 mm, and a blade's path through them all."""
    random, parts = np.random.default_rng(seed), []
    for row, column in np.ndindex(rows, columns):
        size = random.uniform(0.025, 0.04, 2)
        room = (0.06 - np.hypot(*size)) / 2
        at = 0.06 * np.array([row, column - (columns - 1) / 2]) + random.uniform(-room, room, 2)
        parts.append(
            {"name": f"box {len(parts)}", "box": size, "height": 0.02}
            | {"mass": random.uniform(0.05, 0.15), "pose": (*at, random.uniform(0, np.pi))}
        )
    blade = {"kind": "blade", "width": width or 0.06 * columns + 0.04}
    scene = ungrasp.Scene(table={"friction": 0.3}, pusher={"tool": blade}, objects=parts)
    return scene, np.array([(-0.04, 0.0), (0.21, 0.0)])


def pile(count, seed):
    """Mixed shapes, each dropped as near to the origin as leaves it 2 mm from the others."""
    random, parts, taken = np.random.default_rng(seed), [], shapely.Polygon()
    for index in range(count):
        keys = {"name": f"part {index}", "height": 0.03, "mass": random.uniform(0.05, 0.3)}
        part = ungrasp.Object(**keys | _SHAPES[random.integers(len(_SHAPES))])
        spots = np.linspace(0, 0.3, 600)[:, None] * heading(random.uniform(0, 2 * np.pi, 600))
        poses = np.column_stack([spots, random.uniform(-np.pi, np.pi, 600)])
        shapes = part.shape.placed(poses)
        shapely.prepare(taken)
        first = np.argmin(shapely.dwithin(taken, shapes, 0.002))
        parts.append(part.replace(pose=poses[first]))
        taken = taken.union(shapes[first])
    return ungrasp.Scene(table={"friction": 0.3}, objects=parts)


def crush(seed, tool, count):
    """A pile of 12 in a corner of two walls, and paths through it towards that corner.

    The seed makes the walls 20 mm or 1 mm thick, of one height or two, lapped or not.
    """
    scene, random = pile(12, seed), np.random.default_rng(seed)
    x, y = shapely.total_bounds(_outlines(scene, scene.start_poses()[None]))[2:] + 0.002
    thick, lap = (0.02, 0.02, 0.001, 0.001)[seed % 4], seed % 4 != 2
    walls = [
        {"box": (thick, 0.8), "at": (x + thick / 2, y - 0.4), "height": 0.05},
        {"box": (0.8, thick), "at": (x + lap * thick - 0.4, y + thick / 2)}
        | {"height": 0.06 if seed % 4 == 1 else 0.05},
    ]
    ways = heading(random.uniform(-0.3, np.pi / 2 + 0.3, (count, 1)))
    paths = random.uniform(-0.04, 0.04, (count, 1, 2)) + ways * np.array([[-0.22], [0.2]])
    return scene.replace(obstacles=walls, pusher={"tool": tool}), paths


def _outlines(scene, poses):
    parts = [part.shape.placed(poses[:, index]) for index, part in enumerate(scene.objects)]
    return np.stack(parts + [np.full(len(poses), o.shape.geometry) for o in scene.obstacles], 1)


def overlaps(scene, poses):
    """For poses (N, M, 3), the widest circle (N,) that an object shares with anything."""
    shapes = _outlines(scene, poses)
    a, b = np.triu_indices(len(scene.objects), 1, shapes.shape[1])
    low, high = np.split(shapely.bounds(shapes), 2, axis=-1)
    row, pair = np.nonzero(((low[:, a] < high[:, b]) & (low[:, b] < high[:, a])).all(axis=-1))
    shared = shapely.intersection(shapes[row, a[pair]], shapes[row, b[pair]])
    real, widest = shapely.area(shared) > 1e-9, np.zeros(len(poses))
    radii = shapely.length(shapely.maximum_inscribed_circle(shared[real], 1e-5))
    np.maximum.at(widest, row[real], 2 * radii)
    return widest


class Replayer:
    """MuJoCo running `to_mjcf`'s model along a path, with no Python in its loop."""

    def __init__(self, scene, step=0.002, native_boxes=False, steady=False):
        spec = mujoco.MjSpec.from_string(ungrasp.to_mjcf(scene))
        if native_boxes:  # MuJoCo collides those faster than the meshes that `to_mjcf` writes
            for part in scene.objects:
                base, side = spec.body(part.name).geoms
                for geom, half in ((base, base.pos[2]), (side, part.top - side.pos[2])):
                    geom.type, geom.meshname = mujoco.mjtGeom.mjGEOM_BOX, ""
                    geom.size = (*np.divide(part.box, 2), half)
        spec.option.timestep = step
        self.scene, self.model = scene, spec.compile()
        if steady:
            # A sliding contact in MuJoCo lifts off, so a part chatters, and then slips on what
            # pushes it. Supports that sink further than they lift stay down.
            supports = self.model.geom_contype == 2
            self.model.geom_solimp[supports, :2] = 0.5
            self.model.geom_solref[supports] = (0.03, 0.15)
            self.model.geom_solref[self.model.geom_priority < 3, 0] = 0.004
        self.data = mujoco.MjData(self.model)

    def __call__(self, path, angles=None, height=0.007, speed=SPEED):
        """The objects' end poses (M, 3)."""
        model, data, objects = self.model, self.data, len(self.scene.objects)
        way = np.diff(path, axis=0)
        angles = np.full(len(path), np.arctan2(*way[0, ::-1])) if angles is None else angles
        points = np.column_stack([path, np.full(len(path), height), angles])[:, : model.nu]
        mujoco.mj_resetData(model, data)
        data.qpos[7 * objects :] = points[0]
        counts = np.ceil(np.linalg.norm(way, axis=1) / speed / model.opt.timestep).astype(int)
        rates = np.diff(points, axis=0) / (counts * model.opt.timestep)[:, None]
        state = np.concatenate([[0], data.qpos, data.qvel])
        end = rollout.rollout(model, data, state, np.repeat(rates, counts, axis=0))[0][0, -1]
        bodies = end[1 : 1 + 7 * objects].reshape(objects, 7)
        return np.column_stack([bodies[:, :2], 2 * np.arctan2(bodies[:, 6], bodies[:, 3])])


def _predict(scene, paths, **options):
    return ungrasp.predict(scene, scene.start_poses().squeeze(), paths, workers=1, **options)


def sweeping():
    cases, ours, theirs = [boxes(4, 5, seed) for seed in range(100, 120)], 0.0, 0.0
    for scene, path in cases:
        ours += _seconds(partial(_predict, scene, path))
        theirs += _seconds(partial(Replayer(scene, STEP, native_boxes=True), path), 1)
    each = ours / len(cases) * 1000
    yield "A blade sweeping 20 boxes", f"{theirs / ours:.0f}x MuJoCo ({each:.2f} ms)"

    def replayed(**options):
        return [Replayer(scene, native_boxes=True, **options)(path) for scene, path in cases]

    ends, fine = [_predict(*case) for case in cases], replayed()
    for name, pair in (
        ("From MuJoCo's poses", (ends, fine)),
        ("From MuJoCo's, with no chatter", (ends, replayed(steady=True))),
        ("MuJoCo at 10 ms, from itself at 2 ms", (replayed(step=STEP), fine)),
        ("From our own, 100 times as exact", (ends, [_predict(*c, tolerance=2e-6) for c in cases])),
    ):
        median, high = np.percentile(separation(*pair)[0], (50, 90)) * 1000
        yield name, f"median {median:.2f} mm, 90% within {high:.1f} mm"


def slipping():
    """Why the sweep differs: one box on a blade that moves inside its friction cone of 17°."""
    box = {"name": "box", "box": (0.033, 0.033), "height": 0.02, "mass": 0.1, "pose": (0, 0, 0)}
    scene = boxes(4, 5, 0)[0].replace(objects=[box])
    path, angles = np.array([(-0.02, 0), (0.08, 0.02)]), np.zeros(2)
    stuck = 0.02 * (0.08 + scene.pusher.tool.thickness / 2 + 0.0165) / 0.1
    ends = {
        "ours": _predict(scene, path, angles=angles),
        "MuJoCo": Replayer(scene, native_boxes=True)(path, angles)[0],
        "MuJoCo, with no chatter": Replayer(scene, native_boxes=True, steady=True)(path, angles)[0],
    }
    for name, end in ends.items():
        yield f"Slip in {stuck * 1000:.0f} mm sideways, {name}", f"{(stuck - end[1]) * 1000:.1f} mm"


def crushing():
    depths = []
    for seed, tool in product(range(100, 108), ("tip", "fingers", "blade")):
        scene, paths = crush(seed, tool, 200)
        depths += list(overlaps(scene, _predict(scene, paths)) * 1000)
    figure = f"median {np.median(depths):.2f} mm, at most {max(depths):.2f} mm"
    yield f"Overlap after {len(depths):,} pushes into a corner", figure


def scaling():
    def cost(rows, columns, width=None):
        cases = [boxes(rows, columns, seed, width) for seed in range(100, 104)]
        return sum(_seconds(lambda case=case: _predict(*case)) for case in cases)

    twenty = cost(4, 5)
    yield "20 to 200 boxes, all swept by a wider blade", f"{cost(4, 50) / twenty:.1f}x the time"
    yield "20 to 200 boxes, the same blade", f"{cost(10, 20, 0.34) / twenty:.1f}x the time"


def piles():
    random, seconds = np.random.default_rng(0), []
    for seed in range(100, 104):
        scene, ways = pile(20, seed), heading(random.uniform(0, 2 * np.pi, (250, 1)))
        aims = random.uniform(-0.03, 0.03, (250, 1, 2))
        paths = aims + ways * np.array([[-0.2], [-0.02]])
        seconds.append(_seconds(lambda case=(scene, paths): _predict(*case), 1) / 250)
    yield "A tip pushed into a pile of 20 mixed shapes", f"{np.mean(seconds) * 1e6:.0f} µs"

    free = scene_of(SHAPES["T"])
    poses, paths = random_pushes(free, 5000)
    paths = to_object(poses[:, None], paths)
    for name, x in (("no wall", None), ("a wall 300 mm off", 0.36), ("a wall 40 mm off", 0.1)):
        walls = [{"box": (0.02, 1), "at": (x + 0.01, 0), "height": 0.05}] if x else []
        scene = free.replace(obstacles=walls)
        each = _seconds(lambda scene=scene: _predict(scene, paths)) / len(paths)
        yield f"The T from all sides, {name}", f"{each * 1e6:.2f} µs"
    met = ungrasp.simulate(scene, (0, 0, 0), paths, samples=2).status > ungrasp.Status.TOUCHED
    for name, rows in (("miss it", paths[~met]), ("meet it", paths[met])):
        each = _seconds(lambda rows=rows: _predict(scene, rows)) / len(rows)
        yield f"The {len(rows) / len(paths):.0%} of those that {name}", f"{each * 1e6:.2f} µs"


def grasps():
    scene, ways = pile(20, 100), heading(np.linspace(0, 6.2, 1000))[:, None]
    ends = _predict(scene, ways * np.array([[-0.2], [-0.02]]))
    each = _seconds(lambda: grasp_margin(scene, ends, object="part 0")) / len(ends)
    yield "The grasp test, for one target among 20", f"{each * 1e6:.1f} µs"


SECTIONS = {each.__name__: each for each in (sweeping, slipping, scaling, crushing, piles, grasps)}
