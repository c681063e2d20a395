"""Making an object graspable: in MuJoCo, under hidden conditions, judged on the true poses."""

import time
from functools import partial
from typing import NamedTuple

import numpy as np
import shapely

import ungrasp
from benchmarks.crowd import pile
from ungrasp.pregrasp.grasping import find_grasp, grasp_margin
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import heading, to_table

RUNS, FIRST_SEED = 100, 1000
_EDGE = 0.4
_CELL = {
    "table": {"friction": (0.2, 0.4), "bounds": (-_EDGE, -_EDGE, _EDGE, _EDGE)},
    "camera": {"delay": 0, "period": 0},
}


def _placed(parts, walls, random, **tables):
    """A scene of parts and walls, all turned and shifted at random. The first is the target."""
    frame = random.uniform(-1, 1, 3) * (0.06, 0.06, np.pi)
    parts = [
        {"name": f"part {index}", "height": 0.03, "mass": 0.4}
        | part
        | {"pose": (*to_table(frame, part["pose"][:2]), frame[2] + part["pose"][2])}
        for index, part in enumerate(parts)
    ]
    corners = [shapely.get_coordinates(shapely.box(*wall))[:4] for wall in walls]
    walls = [{"outline": to_table(frame, each), "height": 0.06} for each in corners]
    task = {"target": "part 0"}
    return ungrasp.Scene(objects=parts, obstacles=walls, task=task, **_CELL | tables)


def boxed_in(seed, **tables):
    """Nine blocks 2 mm apart, against a wall for an odd seed. The middle one is the target."""
    random = np.random.default_rng(seed)
    size = random.uniform(0.035, 0.065, 2)
    cells = sorted(np.ndindex(3, 3), key=lambda cell: cell != (1, 1))
    parts = [{"box": size, "pose": (*np.subtract(cell, 1) * (size + 0.002), 0)} for cell in cells]
    face = 1.5 * size[1] + 0.004
    return _placed(parts, [(-0.3, face, 0.3, face + 0.02)] * (seed % 2), random, **tables)


def beside_keep_still(seed):
    scene, still = boxed_in(seed), 1 + seed // 2 % 8
    parts = [part.replace(keep_still=index == still) for index, part in enumerate(scene.objects)]
    return scene.replace(objects=parts)


def by_a_wall(seed, **tables):
    """A box too long to be grasped by its ends, 1 mm off a wall."""
    random = np.random.default_rng(seed)
    size = random.uniform((0.1, 0.035), (0.23, 0.07))
    face = size[1] / 2 + 0.001
    parts = [{"box": size, "pose": (0, 0, 0)}]
    return _placed(parts, [(-0.35, face, 0.35, face + 0.02)], random, **tables)


def in_a_pile(seed, count=None, **tables):
    """The target is the deepest object that could be grasped alone, and cannot be as it lies."""
    count = count or int(np.random.default_rng(seed).integers(10, 21))
    scene = pile(count, seed).replace(**_CELL | tables)
    for part in scene.objects:
        alone = scene.replace(objects=[part.replace(pose=(0, 0, 0))])
        margin = grasp_margin(scene, scene.start_poses(), object=part.name)
        if find_grasp(alone) and margin < -0.002:
            return scene.replace(task={"target": part.name})
    return in_a_pile(seed + 10**6, count, **tables)


def in_a_corner(seed):
    """A box 1 mm off two walls, with a pad; or, for an odd seed, with room for a tip at one end."""
    random = np.random.default_rng(seed)
    size = random.uniform((0.09, 0.04), (0.16, 0.06))
    x, y = size / 2 + (random.uniform(0.018, 0.03) if seed % 2 else 0.001, 0.001)
    walls = [(-0.25, y, x + 0.02, y + 0.02), (x, -0.25, x + 0.02, y)]
    pusher = {} if seed % 2 else {"tool": "pad", "radius": 0.008}
    return _placed([{"box": size, "pose": (0, 0, 0)}], walls, random, pusher=pusher)


def tall_in_a_corner(seed):
    """Flush with both walls, and so tall that a pad can drag it only along its length."""
    scene = in_a_corner(2 * seed)
    part = scene.object()
    return scene.replace(objects=[part.replace(height=part.box[1])])


def too_wide(seed):
    """A tile that is wider than the gripper's stroke, anywhere in a 300 mm square."""
    random = np.random.default_rng(seed)
    part = {"box": random.uniform(0.1, 0.16, 2), "height": 0.015, "mass": 0.3}
    pose = random.uniform(-1, 1, 3) * (0.15, 0.15, np.pi)
    return ungrasp.Scene(objects=[part | {"name": "tile", "pose": pose}], **_CELL)


def hemmed(seed):
    """A pile 15 mm from the table's edge and a wall, with two objects that must keep still."""
    scene, random = in_a_pile(seed), np.random.default_rng(seed)
    shapes = np.array([part.footprint.placed(part.pose) for part in scene.objects])
    _, _, x, y = shapely.total_bounds(shapes) + 0.015
    apart = shapely.distance(shapes, shapes[scene.objects.index(scene.object())])
    still = random.choice(np.argsort(apart)[-len(shapes) // 2 :], 2, replace=False)
    return scene.replace(
        objects=[part.replace(keep_still=i in still) for i, part in enumerate(scene.objects)],
        table=scene.table.replace(bounds=(-_EDGE, -_EDGE, x, _EDGE)),
        obstacles=[{"box": (0.6, 0.02), "at": (x - 0.3, y + 0.01), "height": 0.06}],
    )


def card(seed):
    pose = np.random.default_rng(seed).uniform(-1, 1, 3) * (0.15, 0.15, np.pi)
    part = {"name": "card", "box": (0.086, 0.054), "height": 0.001, "mass": 0.005, "pose": pose}
    return ungrasp.Scene(objects=[part], pusher={"tool": "pad", "radius": 0.008}, **_CELL)


def behind_a_carton(seed):
    """A block too low to push, and a carton that may be toppled too near it for the gripper."""
    random = np.random.default_rng(seed)
    size, top = random.uniform((0.035, 0.05), (0.05, 0.07)), random.uniform(0.18, 0.24)
    block = {"box": (0.05, 0.1), "height": 0.02, "mass": 0.1, "pose": (0, 0, 0)}
    place = 0.025 + random.uniform(0.014, 0.022) + size[0] / 2, random.uniform(-0.01, 0.01), 0
    carton = {"box": size, "height": top, "mass": 0.3, "pose": place, "may_topple": True}
    table = {"friction": (0.5, 0.6), "bounds": (-0.5, -0.5, 0.5, 0.5)}
    return _placed([block, carton], [], random, table=table, pusher={"min_height": 0.025})


def on_end(seed):
    """A triangular prism, which can be pinched only by its ends, once it lies."""
    random = np.random.default_rng(seed)
    outline = np.array([(0, 0), (1, 0), (0.5, 0.866)]) * random.uniform(0.024, 0.03)
    prism = {"outline": outline, "height": random.uniform(0.072, 0.078), "mass": 0.1}
    prism |= {"pose": (0, 0, 0), "may_topple": True}
    table = _CELL["table"] | {"friction": (0.6, 0.7)}
    return _placed([prism], [], random, table=table, gripper={"force": 5})


def true_outline(robot, index):
    """From above. That of a part which has fallen is its convex hull."""
    part, turn = robot.truth.objects[index], robot.data.xmat[1 + index].reshape(3, 3)
    if turn[2, 2] > 0.9:
        return part.footprint.placed(robot.poses[index])
    corners = np.array([(x, y, z) for x, y in part.footprint.hull for z in (0, part.top)])
    return shapely.multipoints((corners @ turn.T + robot.data.xpos[1 + index])[:, :2]).convex_hull


def fault_of(grasp, robot):
    """What is wrong with a grasp on the true poses, or None. It shares no code with the test."""
    truth, poses = robot.truth, dict(zip(robot.truth.objects, robot.poses, strict=True))
    part, (wide, thick) = truth.object(grasp.object), truth.gripper.finger
    others = [true_outline(robot, index) for index in range(len(poses))]
    own, way = others.pop(truth.objects.index(part)), heading(grasp.angle)
    others = shapely.union_all(others + [each.shape.geometry for each in truth.obstacles])

    def strip(start, end, width):
        line = shapely.LineString(grasp.centre + np.outer((start, end), way))
        return line.buffer(width / 2, cap_style="flat")

    if grasp.kind == "overhang":
        table, finger = shapely.box(*truth.table.bounds), strip(-0.0075, 0.0075, wide)
        centre = shapely.Point(to_table(poses[part], part.centre_of_mass[:2]))
        if finger.intersects(table) or finger.intersection(own).area < 0.7 * finger.area:
            return "no overhang under the finger"
        return None if table.buffer(-0.003).contains(centre) else "about to fall"
    chords = shapely.get_parts(own.intersection(strip(-0.3, 0.3, 1e-6)))
    chord = min(chords, key=shapely.Point(grasp.centre).distance)
    near, far = np.sort((shapely.get_coordinates(chord) - grasp.centre) @ way)[[0, -1]]
    if far - near + 0.004 > truth.gripper.stroke:
        return "too wide"
    ring = shapely.get_coordinates(own.simplify(5e-4))[:-1]
    turns = np.diff(np.unwrap(np.arctan2(*np.diff(ring[[-1, *range(len(ring)), 0]], axis=0).T)))
    ends = shapely.multipoints(grasp.centre + np.outer((near, far), way))
    if shapely.multipoints(ring[np.abs(turns) > 1]).distance(ends) < 0.005:
        return "too near a corner"
    fingers = (
        strip(near - 0.001 - thick, near - 0.001, wide),
        strip(far + 0.001, far + 0.001 + thick, wide),
    )
    return "no room for a finger" if shapely.intersects(fingers, others).any() else None


class Run(NamedTuple):
    """`faults` is empty if it ended with a true grasp, and with nothing unsafe."""

    outcome: ungrasp.Outcome | None
    faults: list

    @property
    def strokes(self):
        return [step.stroke for step in self.outcome.history] if self.outcome is not None else []

    @property
    def lowerings(self):
        return sum(each.lift and each.height < each.travel_height for each in self.strokes)


def run_task(scene, seed, **options):
    robot = MujocoRobot(scene, seed=seed)
    start = robot.poses
    try:
        outcome = ungrasp.make_graspable(scene, robot, seed=seed, **options)
    except ungrasp.Declined as error:
        return Run(None, [f"declined: {error}"])
    felled = {f"{part.name!r} fell" for part in scene.objects if part.may_topple}
    faults = [each for each in robot.faults if each not in felled]
    faults += ["a part left the table"] * bool(robot.data.xipos[1:, 2].min() < 0)
    faults += [fault_of(outcome.grasp, robot) if outcome else outcome.reason]
    last = outcome.history[-1].stroke if outcome.history else None
    for index, (part, was, pose) in enumerate(zip(scene.objects, start, robot.poses, strict=True)):
        if part.keep_still and np.abs(pose - was)[:2].max() > 5e-4:
            faults.append(f"{part.name!r} was disturbed")
        if last and last.height <= part.top and robot.data.xmat[1 + index, 8] > 0.9:
            tool = scene.pusher.footprint.placed((*last.path[-1], last.tool_angles[-1]))
            faults.append(part.footprint.placed(pose).intersects(tool) and "ended against a part")
    return Run(outcome, [each for each in faults if each])


def _runs(make, count=RUNS, **options):
    return [run_task(make(seed), seed, **options) for seed in range(FIRST_SEED, FIRST_SEED + count)]


def _summary(runs):
    good = [run for run in runs if not run.faults]
    lowerings, strokes = np.mean([(run.lowerings, len(run.strokes)) for run in runs], axis=0)
    seconds = np.median([run.outcome.robot_time for run in good])
    return (
        f"{len(good)} of {len(runs)}; {lowerings:.2f} lowerings and {strokes:.2f} strokes on"
        f" average; median {seconds:.1f} s"
    ) + "".join(f"\n    {fault}" for run in runs for fault in run.faults)


def boxed():
    yield "A block boxed in by eight others", _summary(_runs(boxed_in))


def wall():
    yield "A long box 1 mm off a wall", _summary(_runs(by_a_wall))


def heaps():
    ours, theirs = _runs(in_a_pile), _runs(in_a_pile, 50, method="sweep", max_strokes=10)
    yield "A named target in a pile of 10 to 20", _summary(ours)
    yield "The first 50, by up to 10 sweeps", _summary(theirs)
    counts = np.array([[len(run.strokes) for run in runs] for runs in (ours[:50], theirs)])
    hard = counts[:, counts[1] >= 4]
    planned, swept = hard.mean(axis=1)
    yield (
        f"The {hard.shape[1]} piles that take four sweeps or more",
        f"{planned:.2f} strokes against {swept:.2f}, or {planned / swept:.2f} of them",
    )


def cards():
    runs = _runs(card)
    yield "A card dragged by the pad to an overhang", _summary(runs)
    yield "Cards dropped", str(sum("fell" in " ".join(run.faults) for run in runs))


def awkward():
    for name, make in (
        ("A box in a corner", in_a_corner),
        ("A tall box in a corner, with a pad", tall_in_a_corner),
        ("A tile pushed to an overhang", too_wide),
        ("A pile by an edge, a wall and keep_still", hemmed),
        ("Boxed in, with one block to keep still", beside_keep_still),
        ("Boxed in, and the pusher cannot lift", partial(boxed_in, pusher={"can_lift": False})),
    ):
        yield name, _summary(_runs(make, 30))


def felling():
    for name, make in (
        ("A carton toppled out of the way", behind_a_carton),
        ("A target laid down", on_end),
    ):
        yield name, _summary(_runs(make, 30))


def choosing():
    seconds = []
    for seed in range(FIRST_SEED, FIRST_SEED + 30):
        scene = in_a_pile(seed, 20)
        robot, times = ungrasp.SimulatedRobot(scene, seed=seed), []
        observe = robot.observe

        def timed(observe=observe, times=times):
            seen = observe()
            times.append(time.process_time())
            return seen

        def stop(stroke, times=times):
            times.append(time.process_time())

        robot.observe, start = timed, time.process_time()
        try:
            ungrasp.make_graspable(scene, robot, seed=seed, confirm=stop)
        except ungrasp.Declined:
            seconds.append((times[-1] - times[-2], times[0] - start))
    (median, setup), most = np.median(seconds, axis=0), np.max(seconds, axis=0)[0]
    yield "Choosing a move among 20 objects", f"median {median:.3f} s, at most {most:.2f} s"
    yield "Preparing their scene, once", f"median {setup:.3f} s"


SECTIONS = {
    "boxed": boxed,
    "wall": wall,
    "heaps": heaps,
    "cards": cards,
    "awkward": awkward,
    "felling": felling,
    "choosing": choosing,
}
