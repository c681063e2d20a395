"""Outlines and poses from MuJoCo's ray-cast depth, judged by MuJoCo's truth."""

import time

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

import ungrasp
from benchmarks.cell import OUTLINES
from examples.depth import CELL, INTRINSICS, find_and_push, simulated
from ungrasp.perception import Touches, Tracker, View, find_parts, fit_frames
from ungrasp.world.poses import heading, to_object, to_table, wrap

FIRST_SEED, OUTLINES_SEED = 200_000, 210_000
NOTCHED = [(0, 0), (12, 0), (12, 3.3), (10.8, 3.3), (10.8, 4.7), (12, 4.7), (12, 8), (0, 8)]
"""A box that is symmetric but for one small notch."""
SHAPES = {name: shapely.Polygon(outline) for name, outline in OUTLINES.items()} | {
    "notched": shapely.Polygon(NOTCHED),
    "plate": shapely.box(0, 0, 14, 10) - shapely.Point(4, 4).buffer(2),
}
WRONG = (0.003, np.radians(3))
"""A pose that is further out than either is wrong."""


def random_part(seed, name="part", shape=None):
    """100 to 200 mm across and 15 to 50 mm high, anywhere in a 300 mm square."""
    random, shape = np.random.default_rng(seed), shape or list(SHAPES)[seed % len(SHAPES)]
    polygon = SHAPES[shape]
    scale = random.uniform(0.05, 0.1) / shapely.minimum_bounding_radius(polygon)
    outer, *holes = (
        (np.array(ring.coords) - polygon.centroid.coords[0]) * scale
        for ring in shapely.get_rings(polygon)
    )
    return ungrasp.Object(
        name=name,
        outline=outer,
        holes=holes,
        height=random.uniform(0.015, 0.05),
        mass=0.4,
        symmetry=2 if shape in ("box", "ellipse") else 1,
        pose=random.uniform(-1, 1, 3) * (0.15, 0.15, np.pi),
    )


def views(camera, height, plain=True):
    """One frame in each form, not yet made. A mask is of the first object."""
    depth, mask = camera.read(), camera.exact()[1] == 1
    cloud = (INTRINSICS.rays(depth.shape) * depth[..., None] / 1000).astype("f4").reshape(-1, 3)
    cloud = np.random.default_rng(0).permutation(cloud)
    merged = CELL.frames.camera.to_table(cloud[cloud[:, 2] > 0])
    return {
        "depth image": lambda: View.of_depth(CELL, depth, INTRINSICS),
        "point cloud": lambda: View.of_points(CELL, cloud, frame="optical"),
        "cloud with no eye": lambda: View.of_points(CELL, merged, frame="table"),
        "mask and depth": lambda: View.of_depth(CELL, depth, INTRINSICS, mask=mask),
        "mask and height": lambda: View.of_mask(CELL, mask, INTRINSICS, height, plain=plain),
    }


def outline_error(found, true):
    """The mean distance between two outlines, and the greatest."""
    mean = shapely.symmetric_difference(found, true).area / true.length
    return mean, shapely.hausdorff_distance(found.boundary, true.boundary, densify=0.1)


def pose_error(part, pose, true):
    ends = to_table([pose, true], part.shape.centroid)
    turn = 0.0 if part.is_round else abs(wrap(pose[2] - true[2], 2 * np.pi / part.symmetry))
    return np.hypot(*(ends[0] - ends[1])), turn


def _spread(values, scale=1000):
    median, high = np.quantile(values, (0.5, 0.95)) * scale
    return f"{median:.2f} ({high:.2f})"


def outlines(count=48):
    errors = {}
    for seed in range(OUTLINES_SEED, OUTLINES_SEED + count):
        arm, camera = simulated(CELL.with_object(part := random_part(seed)), seed)
        true = part.footprint.placed(arm.poses[0])
        plain = list(SHAPES)[seed % len(SHAPES)] not in ("U", "notched", "plate")
        for form, make in views(camera, part.top, plain).items():
            rows, found = errors.setdefault(form, []), find_parts(make())
            if len(found) == 1 and not found[0].doubt:
                alike = len(found[0].shape.rings) == len(part.shape.rings)
                alike &= found[0].symmetry == part.symmetry
                low = abs(found[0].height - part.top)
                rows.append((*outline_error(found[0].footprint, true), low, alike))
    yield "Outlines, in mm: median (95%)", f"{count} parts of {len(SHAPES)} shapes"
    for form, rows in errors.items():
        mean, worst, low, alike = np.transpose(rows)
        yield (
            f"  {form}",
            f"{len(rows)} found, {alike.sum():.0f} with the true holes and symmetry; mean"
            f" {_spread(mean)}, worst point {_spread(worst)}, height {_spread(low)}",
        )


def _touching(part, other, random):
    """`other`, slid up against `part` from any side; half the time, face to face."""
    angle = part.pose[2] + random.choice([random.integers(4) * np.pi / 2, random.uniform(0, 7)])
    way = heading(angle) * np.linspace(0.25, 0, 1000)[:, None]
    poses = np.column_stack([part.pose[:2] + way, np.full(len(way), angle)])
    hits = shapely.intersects(other.footprint.placed(poses), part.footprint.placed(part.pose))
    return other.replace(pose=poses[hits.argmax() - 1])


def trial(kind, seed):
    """A part at any pose, of which the tracker is told nothing: its error, or None if declined."""
    random, part = np.random.default_rng([seed, 1]), random_part(seed)
    truth, other = CELL.with_object(part), random_part(seed + 1 + seed // 8 % 7, "other")
    other = other.replace(height=part.top)
    if kind == "touching":
        truth = truth.with_object(_touching(part, other, random))
    elif kind == "absent":
        truth = CELL.with_object(other)
    elif kind == "covered":  # by a plate in the air, as an arm would
        where = part.pose[:2] + 0.07 * heading(random.uniform(0, 7)) - (0, 0.07)
        cover = {"box": (0.4, random.uniform(0.02, 0.08)), "height": 0.01, "mass": 1}
        truth = truth.with_object(name="cover", pose=(0, 0.38, 0), **cover)
    arm, camera = simulated(truth, seed)
    if kind == "covered":
        turn = random.uniform(0, np.pi)
        arm.data.qpos[7:14] = (*where, 0.12, np.cos(turn), 0, 0, np.sin(turn))
    elif kind == "tool":
        edge = part.footprint.placed(part.pose).buffer(0.006).exterior
        x, y = edge.interpolate(random.random(), normalized=True).coords[0]
        arm.data.qpos[-3:] = x, y, 0.007
    tracker = Tracker(CELL.with_object(part, pose=None))
    seen = tracker.locate(View.of_depth(CELL, camera.read(), INTRINSICS))
    if not seen:
        return None
    return (
        (np.inf, np.inf) if kind == "absent" else pose_error(part, seen["part"].pose, arm.poses[0])
    )


def tracking(count=64):
    yield "Poses with no first guess: median (95%)", f"wrong is over {WRONG[0] * 1000:g} mm or 3°"
    for kind in ("alone", "tool", "covered", "touching", "absent"):
        errors = [trial(kind, seed) for seed in range(FIRST_SEED, FIRST_SEED + count)]
        given = np.reshape([each for each in errors if each], (-1, 2))
        wrong = (given > WRONG).any(axis=1)
        figure = f"{len(given)} of {count} given, {wrong.sum()} wrong"
        if len(right := given[~wrong]):
            figure += f"; {_spread(right[:, 0])} mm, {_spread(right[:, 1], 180 / np.pi)}°"
        yield f"  {kind}", figure


def run(seed):
    """Whether it truly ended within 2.5 mm and 2.5° with no fault; its errors; and its outcome.

    The last is whether the arm had to rise to let the camera see.
    """
    arm, camera = simulated(CELL.with_object(part := random_part(seed)), seed)
    goal = np.random.default_rng([seed, 2]).uniform(-1, 1, 3) * (0.15, 0.15, np.pi)
    start = arm.poses[0]
    try:
        found, outcome = find_and_push(arm, camera, goal)
    except ungrasp.Declined as error:
        return False, (np.inf, np.inf), error, False
    # The frame that was found is fixed to the true part, and moves as that does.
    end = to_table(arm.poses[0], to_object(start, found.pose[:2]))
    turn = found.pose[2] + arm.poses[0, 2] - start[2] - goal[2]
    errors = np.hypot(*(end - goal[:2])), abs(wrap(turn, 2 * np.pi / part.symmetry))
    close = errors[0] < 0.0025 and errors[1] < np.radians(2.5)
    return bool(outcome.reached and close and not arm.faults), errors, outcome, arm.rises > 1


def closed_loop(count=48):
    runs = map(run, range(FIRST_SEED, FIRST_SEED + count))
    reached, errors, outcomes, rose = zip(*runs, strict=True)
    distances, angles = np.array(errors)[list(reached)].T
    seconds = np.median([each.robot_time for each, ok in zip(outcomes, reached, strict=True) if ok])
    yield (
        "Unknown parts pushed to a goal on depth alone",
        f"{sum(reached)} of {count}; true error {_spread(distances)} mm,"
        f" {_spread(angles, 180 / np.pi)}°; median {seconds:.1f} s",
    )
    yield "  runs in which the arm rose to clear the view", sum(rose)


def speed(count=16):
    """From the camera's array to the answer. A frame at 30 Hz lasts 33 ms."""
    times = {}

    def timed(name, work):
        start = time.thread_time()
        work()
        times.setdefault(name, []).append(time.thread_time() - start)

    for seed in range(FIRST_SEED, FIRST_SEED + count):
        _, camera = simulated(scene := CELL.with_object(part := random_part(seed)), seed)
        forms = views(camera, part.top)
        make, lost = forms["depth image"], Tracker(scene.with_object(part, pose=None))
        make()
        timed("prepare a tracker", lambda scene=scene: Tracker(scene))
        timed("find an outline", lambda make=make: find_parts(make()))
        timed("search at any pose", lambda make=make, lost=lost: lost.locate(make()))
        for form in ("depth image", "point cloud", "mask and height"):
            timed(f"follow in a {form}", lambda make=forms[form], lost=lost: lost.locate(make()))
    for name, each in times.items():
        yield f"640 x 480, ms: {name}", _spread(each)


def touches(seed, noise=0.0003):
    """Five marks and four more poses at the first, with noise; and the true frames."""
    random = np.random.default_rng(seed)
    base = ungrasp.Transform(
        name="base",
        position=(-0.6, *random.uniform(-0.1, 0.1, 2)),
        roll_pitch_yaw=random.uniform(-1, 1, 3) * (0.01, 0.01, 3),
    )
    true = CELL.frames.replace(
        base=base, tip=random.uniform((-0.02, -0.02, 0.13), (0.02, 0.02, 0.17))
    )
    marks = np.array([(0, 0, 0)] * 5 + [(x, y, 0) for x in (-0.25, 0.25) for y in (-0.2, 0.2)])
    leans = np.zeros((len(marks), 3))
    leans[1:5, :2] = 0.5 * heading(np.arange(4) * np.pi / 2)
    turns = (Rotation.from_rotvec(leans) * Rotation.from_euler("x", np.pi)).as_matrix()
    centres = random.normal(np.add(marks, (0, 0, CELL.pusher.radius)), noise)
    flange = np.tile(np.eye(4), (len(marks), 1, 1))
    flange[:, :3, :3], flange[:, :3, 3] = turns, centres - turns @ true.tip
    seen = true.camera.from_table(marks) + random.normal(0, 2 * noise, marks.shape)
    seen[1:5] = np.nan
    return Touches(marks, flange=np.linalg.inv(base.matrix) @ flange, camera=seen), true


def frames(count=300):
    errors, corners = [], [(x, y, 0) for x in (-0.25, 0.25) for y in (-0.2, 0.2)]
    named = 0
    for seed in range(FIRST_SEED, FIRST_SEED + count):
        points, true = touches(seed)
        try:
            fitted = fit_frames(CELL, points).frames
        except ungrasp.InvalidInput:
            continue
        row = [np.linalg.norm(np.subtract(fitted.tip, true.tip))]
        for ours, theirs in ((fitted.base, true.base), (fitted.camera, true.camera)):
            moved = ours.to_table(theirs.from_table(corners))
            row.append(np.linalg.norm(moved - corners, axis=1).max())
        errors.append(row)
        table, bad = points.table.copy(), 5 + seed % 4
        table[bad, :2] += 0.01 * heading(seed)
        try:
            fit_frames(CELL, Touches(table, flange=points.flange))
        except ungrasp.InvalidInput as error:
            named += f"row {bad} is" in str(error)
    tip, base, camera = map(_spread, np.transpose(errors))
    yield "Frames from nine touches, in mm", f"tip {tip}, base {base}, camera {camera}"
    yield "  good sets taken; 10 mm slips named", f"{len(errors)} of {count}; {named}"


SECTIONS = {
    "frames": frames,
    "outlines": outlines,
    "tracking": tracking,
    "depth-loop": closed_loop,
    "depth-speed": speed,
}
