"""Simulated recordings of three pushes, and MIT's measured ones."""

import json

import h5py
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

import ungrasp
from benchmarks.parts import scene_of
from ungrasp.world.poses import separation, to_table, wrap

SCENE = scene_of({"box": (0.08, 0.05)})
STROKES = [
    [(-0.06, -0.015), (0.0, -0.015)],
    [(0.01, 0.045), (0.01, 0.01), (0.03, -0.02)],
    [(0.06, 0.01), (0.0, 0.01)],
]
EPOCH = 1.7e9


def record(lag=0.0, noise=0.0, rate=60):
    """Rows of (t, x, y, yaw) for the object and (t, x, y, z) for the tip, and the true log."""
    poses, paths, tip, part, now = [np.array([0.3, 0.1, 3.1])], [], [], [], 0.0
    for stroke in STROKES:
        paths.append(to_table(poses[-1], stroke))
        course = ungrasp.simulate(SCENE, poses[-1], paths[-1], samples=50)
        ways = np.linalg.norm(np.diff(course.pusher, axis=0, prepend=course.pusher[:1]), axis=1)
        times = now + 1.5 + np.cumsum(ways) / 0.05
        first, last, now = paths[-1][0], paths[-1][-1], times[-1]
        tip += [(times[0] - 0.4, *first, 0.08), *np.c_[times, course.pusher, 0 * times + 0.007]]
        tip += [(now + 0.3, *last, 0.007), (now + 0.5, *last, 0.08)]
        part += [*np.c_[times, course.trajectory]]
        poses.append(course.poses)

    def sampled(knots, rate, late, spread):
        times, (at, *values) = np.arange(0, now + 1, 1 / rate), np.transpose(knots)
        columns = np.column_stack([np.interp(times - late, at, each) for each in values])
        columns += np.random.default_rng(0).normal(0, spread, columns.shape)
        return np.column_stack([EPOCH + times, columns])

    seen = sampled(part, rate, lag, (noise, noise, 15 * noise))
    seen[:, 3] = wrap(seen[:, 3])
    return seen, sampled(tip, 125, 0, noise / 30), ungrasp.Log.of(poses[:-1], paths, poses[1:])


def as_json(folder, part, tip):
    path = folder / "run.json"
    path.write_text(json.dumps({"object_pose": part.tolist(), "tip_pose": tip.tolist()}))
    return path


def assert_same(log, true, within=1e-5):
    assert len(log) == len(true)
    for ours, theirs in ((log.poses, true.poses), (log.ends, true.ends)):
        distance, angle = separation(ours, theirs)
        assert distance.max() < within
        assert angle.max() < 20 * within
    distance, angle = separation(ungrasp.predict(SCENE, log.poses, log.paths), true.ends)
    assert distance.max() < 5e-4 + 2 * within
    assert log.speeds == pytest.approx(0.05, rel=0.1)


def test_travel_is_left_out_and_angles_unwrap(tmp_path):
    part, tip, true = record()
    assert np.ptp(part[:, 3]) > 6
    log = ungrasp.load_log(as_json(tmp_path, part, tip))
    assert_same(log, true)
    assert log.ends[:, 2] - log.poses[:, 2] == pytest.approx(true.ends[:, 2] - true.poses[:, 2])
    assert log.counts[1] > log.counts[0] == 2


def test_a_late_slow_and_noisy_camera(tmp_path):
    part, tip, true = record(lag=0.12, noise=3e-4, rate=30)
    assert_same(ungrasp.load_log(as_json(tmp_path, part, tip)), true, within=6e-4)


def test_clocks_that_stumble(tmp_path):
    part, tip, true = record()
    part[[100, 101]], tip[[250, 252]] = part[[101, 100]], tip[[252, 250]]
    part[130, 0], part[140, 1:] = 0.0, np.nan
    for each in (part, tip):
        each[each[:, 0] > EPOCH + 3.3, 0] -= 3600
    assert_same(ungrasp.load_log(as_json(tmp_path, part, tip)), true)


def test_a_push_whose_end_was_not_seen_is_kept_unmeasured(tmp_path):
    part, tip, _ = record()
    log = ungrasp.load_log(as_json(tmp_path, part[part[:, 0] < part[-1, 0] - 1.5], tip))
    assert log.measured.tolist() == [True, True, False]


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda a, b: (a * (1, 1e3, 1e3, 1), b * (1, 1e3, 1e3, 1)), "must be in metres"),
        (lambda a, b: (np.c_[a[:, :3], np.degrees(np.unwrap(a[:, 3]))], b), "must be in radians"),
        (lambda a, b: (a * (1e3, 1, 1, 1), b * (1e3, 1, 1, 1)), "must be in seconds"),
        (lambda a, b: (a - (EPOCH, 0, 0, 0), b), "clocks must agree"),
        (lambda a, b: (a[:, :3], b), r"object_pose has shape \(\d+, 3\)"),
        (lambda a, b: (a * np.nan, b), "fewer than two"),
        (lambda a, b: (a, b * (1, 0, 0, 0)), "holds no push"),
    ],
)
def test_a_bad_recording_is_named(tmp_path, spoil, words):
    with pytest.raises(ungrasp.InvalidInput, match=f"run.json: .*{words}"):
        ungrasp.load_log(as_json(tmp_path, *spoil(*record()[:2])))


@pytest.mark.parametrize("name", ["a.h5", "a.json", "a.bag", "a.mcap", "a.db3"])
def test_a_file_that_is_missing_or_something_else(write, tmp_path, name):
    with pytest.raises(ungrasp.InvalidInput, match="No such file"):
        ungrasp.load_log(tmp_path / name)
    with pytest.raises(ungrasp.InvalidInput, match=f"{name}: is not"):
        ungrasp.load_log(write("x0,y0\n" * 99, name))


def write_bag(path, kind, part, tip, camera_clock=0.0, tip_frame="table"):
    """The object in /part, and the tip in /tf."""
    old = kind == "ros1"
    store = get_typestore(Stores.ROS1_NOETIC if old else Stores.LATEST)
    if old:
        text = "geometry_msgs/TransformStamped[] transforms"
        store.register(get_types_from_msg(text, "tf2_msgs/msg/TFMessage"))

    def new(name, *values):
        return store.types[
            name.replace("/", "/msg/") if "/" in name else f"geometry_msgs/msg/{name}"
        ](*values)

    def header(time, frame):
        stamp = new("builtin_interfaces/Time", int(time), int(time % 1 * 1e9))
        return new("std_msgs/Header", *[0] * old, stamp, frame)

    def pose(time, x, y, yaw):
        turn = new("Quaternion", 0, 0, np.sin(yaw / 2), np.cos(yaw / 2))
        stamped = header((time + camera_clock) if camera_clock is not None else 0, "table")
        return new("PoseStamped", stamped, new("Pose", new("Point", x, y, 0), turn))

    def transforms(time, *at):
        moved = new("Transform", new("Vector3", *at), new("Quaternion", 1, 0, 0, 0))
        links = [(tip_frame, "tip"), (tip_frame, "camera")]
        return new(
            "tf2_msgs/TFMessage",
            [new("TransformStamped", header(time, a), b, moved) for a, b in links],
        )

    plugin = rosbag2.StoragePlugin.MCAP if kind == "mcap" else rosbag2.StoragePlugin.SQLITE3
    serialize = store.serialize_ros1 if old else store.serialize_cdr
    with (
        rosbag1.Writer(path)
        if old
        else rosbag2.Writer(path, version=9, storage_plugin=plugin) as bag
    ):
        for topic, make, rows in (("/part", pose, part), ("/tf", transforms, tip)):
            name = make(*rows[0]).__msgtype__
            connection = bag.add_connection(topic, name, typestore=store)
            for row in rows:
                bag.write(connection, int(row[0] * 1e9), serialize(make(*row), name))
    return path


TOPICS = {"object_topic": "/part", "tip_topic": "/tf:tip"}


@pytest.mark.parametrize(("kind", "clock"), [("ros1", 0.0), ("db3", -86400.0), ("mcap", None)])
def test_bags(tmp_path, kind, clock):
    part, tip, true = record()
    path = write_bag(tmp_path / ("run.bag" if kind == "ros1" else "run"), kind, part, tip, clock)
    for each in [path, *path.glob(f"*.{kind}")]:
        assert_same(ungrasp.load_log(each, **TOPICS), true)


def _from_table(name, at, *angles):
    """A frame of `write_cell`, as a scene holds it."""
    table, own = np.eye(4), np.eye(4)
    table[:3] = np.c_[Rotation.from_euler("z", 0.7).as_matrix(), [0.5, -0.2, 0.1]]
    own[:3] = np.c_[Rotation.from_euler("zyx", angles).as_matrix(), at]
    return ungrasp.Transform.from_matrix(name, np.linalg.inv(table) @ own)


FRAMES = ungrasp.Frames(
    base=_from_table("base", [0, 0, 0], 0, 0, 0),
    camera=_from_table("camera", [0.4, 0, 1], 0.3, 0.2, 3),
)


def write_cell(path, part, tip, fixed, **options):
    """As an arm and a camera that looks down record it. `fixed` are the static frames to keep."""
    store = get_typestore(Stores.LATEST)

    def new(name, *values):
        return store.types[name if "/" in name else f"geometry_msgs/msg/{name}"](*values)

    def link(time, parent, child, matrix):
        stamp = new("builtin_interfaces/msg/Time", int(time), int(time % 1 * 1e9))
        turn = new("Quaternion", *Rotation.from_matrix(matrix[:3, :3]).as_quat())
        moved = new("Transform", new("Vector3", *matrix[:3, 3]), turn)
        return new("TransformStamped", new("std_msgs/msg/Header", stamp, parent), child, moved)

    def matrix(at, *angles):
        return np.block([[Rotation.from_euler("zyx", angles).as_matrix(), np.c_[at]], [0, 0, 0, 1]])

    table, camera = matrix([0.5, -0.2, 0.1], 0.7, 0, 0), matrix([0.4, 0, 1], 0.3, 0.2, 3)
    tool, inverse = matrix([0.01, 0, 0.15], 0, 0, 0), np.linalg.inv
    statics = {"table": ("base", table), "camera": ("base", camera), "tip": ("wrist", tool)}
    rows = [("/tf_static", EPOCH, [link(0, statics[k][0], k, statics[k][1]) for k in fixed])]
    for time, *at in tip:
        elbow = matrix([0.1, 0, 0.4], 0.1 * (time - EPOCH), 0.5, 0)
        wrist = inverse(elbow) @ table @ matrix(at, 0, 0, np.pi) @ inverse(tool)
        links = [link(time, "base", "elbow", elbow), link(time, "elbow", "wrist", wrist)]
        rows.append(("/tf", time, links))
    for time, x, y, yaw in part:
        seen = inverse(camera) @ table @ matrix([x, y, 0], yaw, 0, 0)
        rows.append(("/tf", time, [link(time, "camera", "part", seen)]))
    name = "tf2_msgs/msg/TFMessage"
    with rosbag2.Writer(path, version=9) as bag:
        topics = {k: bag.add_connection(k, name, typestore=store) for k in ("/tf", "/tf_static")}
        for topic, time, links in rows:
            bag.write(topics[topic], int(time * 1e9), store.serialize_cdr(new(name, links), name))
    return ungrasp.load_log(path, object_topic="/tf:part", tip_topic="/tf:tip", **options)


def test_transforms_are_followed_to_the_table_or_else_the_root(tmp_path):
    part, tip, true = record()
    assert_same(write_cell(tmp_path / "a", part, tip, ["table", "camera", "tip"]), true)
    log = write_cell(tmp_path / "b", part, tip, ["camera", "tip"])
    assert log.ends[:, :2] == pytest.approx(to_table((0.5, -0.2, 0.7), true.ends[:, :2]), abs=1e-5)
    assert log.select([0]).frame == "base"
    assert ungrasp.replay(SCENE.replace(frames=FRAMES), log).errors[:, 0].max() < 6e-4
    assert_same(log.on_table(SCENE.replace(frames=FRAMES)), true)
    for use in (ungrasp.replay, ungrasp.calibrate):
        with pytest.raises(ungrasp.InvalidInput, match=r"frame = 'base': must be .* 'table'"):
            use(SCENE, log)
    with pytest.raises(ungrasp.InvalidInput, match="in 'base' and 'table'"):
        ungrasp.Log.join([log, true])
    with pytest.raises(ungrasp.InvalidInput, match="'camera' and 'wrist', which no transforms"):
        write_cell(tmp_path / "c", part, tip, ["tip"])


def test_the_scenes_frames_place_a_bag_that_lacks_the_tables(tmp_path):
    part, tip, true = record()
    scene = SCENE.replace(frames=FRAMES)
    assert_same(write_cell(tmp_path / "a", part, tip, ["tip"], scene=scene), true)
    scene = SCENE.replace(frames={"base": FRAMES.base})
    assert_same(write_cell(tmp_path / "b", part, tip, ["tip", "camera"], scene=scene), true)
    with pytest.raises(ungrasp.InvalidInput, match=r"'camera': must be .* 'table', or 'base'"):
        write_cell(tmp_path / "c", part, tip, ["tip"], scene=scene)


def test_poses_that_are_seen_from_below_are_refused(tmp_path):
    """They would fit as well as any, with the centre of friction on the wrong side."""
    path = write_bag(tmp_path / "run", "mcap", *record()[:2])
    with pytest.raises(ungrasp.InvalidInput, match="z axis is 180° from that of 'table'"):
        ungrasp.load_log(path, object_topic="/tf:camera", tip_topic="/tf:tip")


def test_a_bag_says_what_it_holds(tmp_path):
    path = write_bag(tmp_path / "run", "mcap", *record()[:2], tip_frame="base_link")
    for topics, words in [
        ({}, "--object-topic.* has /part, /tf"),
        (TOPICS | {"tip_topic": "/tf"}, "one of /tf:camera, /tf:tip"),
        (TOPICS, "in 'base_link' and 'table'"),
    ]:
        with pytest.raises(ungrasp.InvalidInput, match=words):
            ungrasp.load_log(path, **topics)


def test_each_of_mits_recordings_is_one_push_at_its_stated_speed(data):
    files = sorted((data / "mit_series").glob("*.h5"))
    assert len(files) == 50
    for path in files:
        log = ungrasp.load_log(path)
        with h5py.File(path) as file:
            first, last = file["object_pose"][:][[0, -1], 1:]
        assert len(log) == 1
        assert np.linalg.norm(np.diff(log.tips[0], axis=0)) == pytest.approx(0.05, abs=3e-4)
        distance, angle = separation([log.poses[0], log.ends[0]], [first, last])
        assert distance.max() < 3e-4
        assert angle.max() < 0.01
        stated = float(path.name.split("_v=")[1].split("_")[0]) / 1000
        assert log.speeds[0] == pytest.approx(stated, rel=0.1)
