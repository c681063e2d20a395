"""Moving parts with each tool, in MuJoCo, under conditions that the controller is not told."""

from collections import Counter

import numpy as np
import shapely

import ungrasp
from benchmarks.cell import random_task
from ungrasp.pushing.tools.gathering import gather
from ungrasp.robots.mujoco import MujocoRobot
from ungrasp.world.poses import separation, to_table

PULL = (0.003, np.radians(3))


def tool_task(tool, seed, kind="open", **pusher):
    """A reference task for another tool."""
    scene = random_task(seed, kind)
    return scene.replace(pusher=scene.pusher.replace(tool=tool, **pusher))


def pull_task(tool, seed):
    """A part whose far side is out of reach, to be brought 150 to 350 mm nearer, at any angle.

    For the hook it has a hole 24 mm across, towards its near end.
    """
    random, scene = np.random.default_rng([seed, 7]), random_task(seed)
    part = scene.object()
    start = np.array([0.2, random.uniform(-0.1, 0.1), random.uniform(-np.pi, np.pi)])
    centre, held = part.shape.centroid, part.shape.centroid
    if tool == "hook":
        inner = shapely.get_coordinates(part.shape.geometry.buffer(-0.014).segmentize(0.002))
        if not len(inner):
            return pull_task(tool, seed + 6000)
        held = inner[to_table(start, inner)[:, 0].argmin()]
        part = part.replace(holes=[{"disc": 0.012, "at": held}])
    start[:2] += start[:2] - to_table(start, centre)
    goal = np.array([*random.uniform((-0.15, -0.15), (0.05, 0.15)), random.uniform(-np.pi, np.pi)])
    goal[:2] += goal[:2] - to_table(goal, centre)
    far = 0.2 + 0.3 * part.shape.equal_area_radius
    reach = {"outline": [(-0.5, -0.5), (far, -0.5), (far, 0.5), (-0.5, 0.5)]}
    return scene.replace(
        objects=[part.replace(pose=start, goal=goal)],
        pusher={"tool": tool, "reach": reach, "radius": 0.004 if tool == "hook" else 0.008},
        task={"tolerance": (0.0024, np.radians(2.4))},
    )


def seat_task(seed, kind, tool="tip"):
    """A reference part, to end in a square corner to 0.1 mm and 0.1°, or on a wall to 0.1°."""
    random, scene = np.random.default_rng([seed, 8]), random_task(seed)
    part = scene.object()
    edges = np.roll(part.shape.hull, -1, axis=0) - part.shape.hull
    lengths = np.hypot(*edges.T)
    if lengths.max() < 0.03:  # an ellipse has no face to lie on
        return seat_task(seed + 1001, kind, tool)
    x, y = edges[random.choice(np.flatnonzero(lengths > 0.6 * lengths.max()))]
    turn = -np.arctan2(y, x)
    low = to_table((0, 0, turn), part.shape.hull).min(axis=0)
    walls = [{"box": (0.6, 0.02), "at": (0.03, -0.26)}, {"box": (0.02, 0.34), "at": (-0.26, -0.1)}]
    goal = (*(-0.25 - low + (0.1 * (kind == "wall"), 0)), turn)
    return scene.replace(
        objects=[part.replace(goal=goal, pose=np.add(part.pose, (0.1, 0.1, 0)))],
        obstacles=[each | {"height": 0.03} for each in walls[: 1 + (kind == "corner")]],
        pusher={"tool": tool},
        task={"tolerance": (1e-4 if kind == "corner" else 0.002, np.radians(0.1))},
    )


def run(scene, seed, within, robot_type=MujocoRobot):
    """The outcome, the true errors, and all that went wrong."""
    robot, part = robot_type(scene, seed=seed), scene.object()
    try:
        outcome = ungrasp.push_to_pose(scene, robot, max_strokes=150, seed=seed)
    except ungrasp.Declined as error:
        return None, (np.nan, np.nan), [f"declined: {error}"]
    faults, errors = list(getattr(robot, "faults", [])), separation(robot.poses[0], part.goal)
    if not outcome.reached:
        faults.append(outcome.reason)
    elif np.any(np.greater(errors, within)):
        faults.append(f"ended {errors[0] * 1000:.2f} mm and {np.degrees(errors[1]):.2f}° off")
    if outcome.history and (last := outcome.history[-1].stroke).height < last.travel_height:
        tool = scene.pusher.footprint.placed([*last.path[-1], last.tool_angles[-1]])
        faults += ["ended against the part"] * part.footprint.placed(robot.poses[0]).intersects(
            tool
        )
    return outcome, errors, faults


BIN = ungrasp.Region(box=(0.2, 0.2), at=(0.15, 0))


def scattered(seed, count=12):
    """Boxes and discs of 25 to 40 mm, strewn over a 500 mm square, and a 150 mm blade."""
    random, places = np.random.default_rng([seed, 9]), np.empty((0, 2))
    while len(places) < count:
        place = random.uniform(-0.25, 0.25, 2)
        if np.all(np.hypot(*(places - place).T) > 0.06):
            places = np.vstack([places, place])
    shapes = [{"box": random.uniform(0.025, 0.04, 2)} for _ in places]
    shapes[::4] = [{"disc": random.uniform(0.0125, 0.02)} for _ in shapes[::4]]
    objects = [
        shape | {"name": f"p{i}", "height": 0.02, "mass": 0.05, "pose": (*at, random.uniform(0, 7))}
        for i, (shape, at) in enumerate(zip(shapes, places, strict=True))
    ]
    return ungrasp.Scene(
        table={"friction": (0.2, 0.4), "bounds": (-0.5, -0.5, 0.5, 0.5)},
        pusher={"tool": {"kind": "blade", "width": 0.15}},
        camera={"delay": 0, "period": 0},
        objects=objects,
    )


def gathered(seed, count=12, robot_type=MujocoRobot):
    """The outcome, and all that went wrong."""
    scene = scattered(seed, count)
    robot = robot_type(scene, seed=seed)
    outcome = gather(scene, robot, BIN, seed=seed)
    faults = [*getattr(robot, "faults", []), *[outcome.reason] * (not outcome.reached)]
    placed = [
        part.footprint.placed(at) for part, at in zip(scene.objects, robot.poses, strict=True)
    ]
    return outcome, faults + ["not inside"] * (not BIN.shape.geometry.covers(placed).all())


def _summary(runs):
    ran = [(outcome, errors, faults) for outcome, errors, faults in runs if outcome is not None]
    good = [(outcome, errors) for outcome, errors, faults in ran if not faults]
    counts = [
        (len(o.history), sum(s.stroke.lift for s in o.history), o.robot_time) for o, _ in good
    ]
    errors = np.array([errors for _, errors in good]) * (1000, np.degrees(1))
    failed = Counter(faults[0][:60] for _, _, faults in ran if faults)
    words = f"{len(good)} of {len(ran)}, {len(runs) - len(ran)} more declined; median "
    words += "{:.0f} strokes, {:.0f} lifts, {:.1f} s; ".format(*np.median(counts, axis=0))
    words += "errors {:.2f} mm, {:.2f}°; worst {:.2f} mm, {:.2f}°".format(
        *np.median(errors, axis=0), *errors.max(axis=0)
    )
    return words + "".join(f"; {count} x {why}" for why, count in failed.items())


def pulls(runs=100):
    for tool in ("hook", "pad", "suction"):
        seeds = range(100_000, 100_000 + runs)  # which nothing was tuned on
        yield tool, _summary([run(pull_task(tool, seed), seed, PULL) for seed in seeds])


def flat_tools(runs=60):
    within = (0.0025, np.radians(2.5))
    for tool in ("blade", "fingers"):
        for kind, count in (("open", runs), ("doorway", runs // 3)):
            tasks = (tool_task(tool, seed, kind) for seed in range(count))
            yield f"{tool}, {kind}", _summary([run(s, i, within) for i, s in enumerate(tasks)])


def seating():
    for kind, runs in (("corner", 40), ("wall", 20)):
        tasks = {seed: seat_task(seed, kind) for seed in range(300_000, 300_000 + runs)}
        yield kind, _summary([run(s, seed, s.task.tolerance) for seed, s in tasks.items()])


def gathering(runs=10):
    done = [gathered(seed) for seed in range(runs)]
    sweeps, seconds = np.median([(len(o.history), o.robot_time) for o, _ in done], axis=0)
    good = sum(not faults for _, faults in done)
    yield "12 objects", f"{good} of {runs}; median {sweeps:.0f} sweeps and {seconds:.0f} s"


SECTIONS = {"pulls": pulls, "flat_tools": flat_tools, "seating": seating, "gathering": gathering}
