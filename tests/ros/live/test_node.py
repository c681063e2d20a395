import math
import threading
import time

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String
from visualization_msgs.msg import Marker, MarkerArray

import ungrasp
from ungrasp.pregrasp.toppling import Lying
from ungrasp.robots.ros.heartbeat import Heartbeat

JAR = {"name": "jar", "disc": 0.02, "height": 0.05, "mass": 0.1, "pose": (-0.3, -0.3, 0)}
BASE = {"name": "base_link", "position": (0.5, 0, 0), "roll_pitch_yaw": (0, 0, math.pi)}


def xyz(vector):
    return vector.x, vector.y, vector.z


def test_a_stroke_is_timed_from_the_tip_and_labelled(rig):
    cell = rig({"limits.speed": 0.1}, qos=10)
    cell.start()
    trajectory, info = cell.stroke()
    stamp, points = trajectory.header.stamp, trajectory.points
    assert info["id"] == f"{stamp.sec}.{stamp.nanosec:09}"
    assert (trajectory.header.frame_id, trajectory.joint_names) == ("table", ["tip"])
    places = np.array([xyz(each.transforms[0].translation) for each in points])
    times = [each.time_from_start.sec + each.time_from_start.nanosec / 1e9 for each in points]
    speeds = np.array([xyz(each.velocities[0].linear) for each in points])
    assert places[[0, -1]] == pytest.approx(np.array([(0, 0, 0.1), (*info["path"][-1], 0.007)]))
    assert np.gradient(places, times, axis=0) == pytest.approx(speeds, abs=0.01)
    assert 0.09 < np.linalg.norm(speeds, axis=1).max() <= 0.1
    firsts = {phase["name"]: phase["first_point"] for phase in info["phases"]}
    assert list(firsts)[:3] == ["approach", "lower", "contact"]
    assert places[firsts["contact"]] == pytest.approx((*info["path"][0], 0.007))
    assert 0 < info["max_force"] <= 50
    assert info["duration"] == pytest.approx(times[-1])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"frame": "camera"}, "frame_id = 'camera'"),
        ({"frame": ""}, "frame_id = ''"),
        ({"at": 0}, "its stamp is zero"),
        ({"lag": 1}, "s old"),
        ({"at": 99.9}, "s old"),
        ({"lag": -0.5}, "in the future"),
        ({"quaternion": (0, 0, 0, 0)}, "a length of 0,"),
        ({"quaternion": (0, 0, 1, 1)}, "a length of 1.414"),
        ({"position": (math.nan, 0, 0)}, "not finite"),
        ({"position": (0, 0, 0)}, "exactly zero"),
        ({"quaternion": (1, 0, 0, 0)}, "has fallen"),
        (None, "Nothing came on /rig"),
    ],
)
def test_a_bad_pose_moves_nothing(rig, change, words):
    cell = rig(camera_change=change)
    cell.start()
    assert cell.ends("declined", words)["strokes"] == 0


def test_a_camera_that_falls_silent_ends_the_task(rig):
    cell = rig()
    cell.start()
    trajectory, info = cell.stroke()
    cell.cameras.clear()
    cell.arrive(trajectory)
    cell.reply(info)
    assert cell.ends("failed", "poses/blue_box has gone silent")["strokes"] == 1


def test_a_refused_pose_does_not_pass_for_a_hidden_object(rig):
    cell = rig(others=[JAR | {"may_be_hidden": True}])
    cell.cameras["jar"] = {"position": (0.1, 0.1, 0), "frame": "map"}
    cell.start()
    cell.ends("declined", "not known where 'jar' is")
    cell.cameras["jar"] = {"position": (math.nan, 0, 0)}
    cell.start()
    assert cell.stroke()


@pytest.mark.parametrize(
    ("tip", "words"),
    [(None, "not known where the robot's tip is"), ({"position": (0, 0, 0.1)}, "must point down")],
)
def test_nothing_moves_unless_the_tip_is_known(rig, tip, words):
    cell = rig()
    cell.tip = tip
    cell.pass_time(1.2)
    cell.start()
    assert cell.ends("declined", words)["strokes"] == 0


def test_no_stroke_is_sent_to_an_arm_that_is_moving(rig):
    cell = rig()
    cell.drift = 0.05
    cell.start()
    assert cell.ends("declined", "not at rest")["strokes"] == 0


def test_no_stroke_is_sent_to_an_arm_that_cannot_be_stopped(rig):
    cell = rig()
    (stops,) = (each for each in cell.node.subscriptions if each.topic_name.endswith("/stop"))
    cell.node.destroy_subscription(stops)
    cell.start()
    assert cell.outcome()["reason"] == f"no robot subscribes to {cell.namespace}/ungrasp/stop"
    assert not cell.heard["stroke"]


def test_no_task_starts_while_another_node_has_the_same_topics(rig, monkeypatch):
    cell = rig()
    other = rclpy.create_node("other", namespace=cell.namespace)
    Heartbeat(other), cell.listen(String, "heartbeat"), cell.executor.add_node(other)
    cell.until(lambda: len({each["node"] for each in cell.heard["heartbeat"][:-2]}) == 2)
    monkeypatch.setattr("ungrasp.robots.ros.heartbeat.SILENCE", 60)
    assert "another ungrasp node" in cell.call("push").message
    cell.executor.remove_node(other), other.destroy_node()
    monkeypatch.setattr("ungrasp.robots.ros.heartbeat.SILENCE", 0.3)
    cell.until(lambda: cell.call("push").success)
    _, info = cell.stroke()
    cell.until(lambda: cell.heard["heartbeat"][-1]["id"] == info["id"])
    cell.call("cancel")
    cell.until(lambda: cell.heard["heartbeat"][-1]["id"] is None)


def test_a_toppled_part_lies_until_one_is_seen_standing(rig):
    cell = rig()
    on_its_side = {"position": (0.01, 0.02, 0.025), "quaternion": (0.5**0.5, 0, 0, 0.5**0.5)}
    cell.cameras["blue_box"] = on_its_side
    cell.pass_time(0.3)
    part = cell.task_node._scene.object()
    cell.task_node._postures.toppled(Lying.of(part, np.array([0, -1.0, 0])))
    assert "Send a goal that lies" in cell.call("push").message
    cell.publisher(PoseStamped, "goal").publish(
        cell.pose(**on_its_side | {"position": (0.2, 0, 0.025)})
    )
    cell.until(lambda: cell.status["lying"] and cell.status["goals"])
    assert cell.status["goals"]["blue box"] == pytest.approx([0.2, -0.015, -np.pi / 2])
    cell.cameras["blue_box"] = {"position": (0.01, 0.02, 0)}
    cell.until(lambda: not cell.status["lying"])
    assert cell.status["goals"] == {"blue box": [0.2, 0.1, 0]}


def test_only_its_own_reply_finishes_a_stroke(rig):
    cell = rig()
    cell.start()
    trajectory, first = cell.stroke()
    cell.arrive(trajectory)
    cell.cameras["blue_box"] = None
    cell.call("cancel")
    assert cell.ends("cancelled", "on request")
    assert cell.heard["stop"][0] == {"id": first["id"], "reason": "cancelled on request"}
    cell.cameras["blue_box"] = {"position": (0.01, 0.02, 0)}
    cell.start()
    trajectory, second = cell.stroke(2)
    cell.arrive(trajectory)
    for result in ("done", "failed", "done"):
        cell.reply(first, result)
    for text in ("done", "[]", '{"result": "done"}', f'{{"id": {second["id"]}, "result": "done"}}'):
        cell.publisher(String, "reply").publish(String(data=text))
    cell.pass_time(1)
    assert (cell.status["state"], cell.status["strokes"]) == ("moving", 1)
    cell.reply(second)
    cell.reply(second, "failed")
    cell.until(lambda: cell.status["step"])
    assert cell.status["step"]["after"] == pytest.approx((0.01, 0.02, 0))


@pytest.mark.parametrize(
    ("result", "words"),
    [
        ("failed", "the robot failed: protective stop"),
        ("force", "at the force limit: protective stop"),
        ("done", "said done, with its tip"),
        ("ok", "'ok', must be"),
        (None, "gave no reply"),
    ],
)
def test_a_stroke_that_goes_wrong_ends_the_task(rig, result, words):
    cell = rig({"stroke_timeout": 0.5})
    cell.start()
    _, info = cell.stroke()
    if result:
        cell.reply(info, result, reason="protective stop")
    assert cell.ends("failed", words)["strokes"] == 1
    assert cell.heard["stop"][0]["id"] == info["id"]


def test_a_paused_clock_is_waited_for_and_a_jump_back_stops_the_robot(rig):
    cell = rig({"robot_timeout": 0.3, "stroke_timeout": 0.1})
    cell.start()
    cell.stroke()
    cell.paused, end = True, time.monotonic() + 1
    cell.until(lambda: time.monotonic() > end)
    assert cell.status["state"] == "moving"
    cell.now, cell.paused = 5.0, False
    cell.ends("failed", "the clock jumped back")
    cell.start()
    assert float(cell.stroke(2)[1]["id"]) < 50


def test_a_clock_that_is_gone_ends_the_task(rig, monkeypatch):
    monkeypatch.setattr("ungrasp.robots.ros.clock._DISCOVERY", 0.1)
    cell = rig()
    cell.start()
    cell.stroke()
    cell.paused = cell.node.destroy_publisher(cell.clock)
    cell.clock = None
    cell.ends("failed", "nothing publishes /clock")


def test_services_answer_while_it_plans_and_a_cancel_then_sends_no_stroke(rig, monkeypatch):
    planning, done = threading.Event(), threading.Event()

    def slow(*given, **keys):
        planning.set()
        done.wait(60)
        return ungrasp.robots.timing.time_stroke(*given, **keys)

    monkeypatch.setattr("ungrasp.robots.ros.robot.time_stroke", slow)
    cell = rig()
    assert cell.call("cancel").message == "no task is running"
    cell.start()
    cell.until(planning.is_set)
    assert "'blue box' slides" in cell.call("check").message
    assert "busy" in cell.call("free").message
    assert cell.call("cancel").success
    done.set()
    assert cell.ends("cancelled", "on request")["strokes"] == 0


def test_goals(rig):
    cell = rig(frames={"base": BASE})
    goals = cell.publisher(PoseStamped, "goal")
    goals.publish(cell.pose((0.1, 0.1, 0), frame="map"))
    cell.until(lambda: len(cell.heard["status"]) > 2)
    assert "a goal was refused: frame_id = 'map'" in cell.call("push").message
    goals.publish(goal := cell.pose((0.6, 0.1, 0), (0, 0, 1, 0), "base_link"))
    cell.until(lambda: cell.status["goals"]["blue box"] == pytest.approx([-0.1, -0.1, 0]))
    cell.start()
    cell.stroke()
    goals.publish(goal)
    cell.pass_time(0.3)
    assert cell.status["state"] == "moving"
    goals.publish(cell.pose((0.1, 0.1, 0)))
    cell.ends("cancelled", "the goal was changed")


def test_an_arm_may_speak_of_its_flange_in_its_base(rig):
    cell = rig({"flange": True}, frames={"base": BASE, "tip": (0, 0, 0.15)})
    cell.tip |= {"position": (0.4, 0, 0.3), "frame": "base_link"}
    cell.cameras["blue_box"] = {"position": (0.49, -0.02, 0), "frame": "base_link"}
    cell.start()
    trajectory, info = cell.stroke()
    assert (trajectory.header.frame_id, trajectory.joint_names) == ("base_link", ["flange"])
    first, last = (xyz(trajectory.points[i].transforms[0].translation) for i in (0, -1))
    (x, y) = info["path"][-1]
    assert [*first, *last] == pytest.approx([0.4, 0, 0.3, 0.5 - x, -y, 0.157])
    cell.arrive(trajectory)
    cell.reply(info)
    assert cell.until(lambda: cell.status["step"])["after"][:2] == pytest.approx([0.01, 0.02])


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"limits.sped": 0.1}, "must be one of speed"),
        ({"speed": 0.1}, "Is it limits.speed"),
        ({"flang": True}, "Is it flange"),
        ({"flange": True}, "needs the scene's frames"),
    ],
)
def test_a_parameter_that_would_not_be_honoured_is_refused(rig, given, words):
    with pytest.raises(ungrasp.InvalidInput, match=words):
        rig(given)


def test_markers(rig):
    cell = rig(obstacles=[{"box": (0.02, 0.1), "at": (-0.3, 0), "height": 0.06}])
    cell.listen(MarkerArray, "markers")
    cell.start()
    trajectory, _ = cell.stroke()
    heard = cell.heard["markers"]
    cell.until(lambda: heard and heard[-1].markers[-1].ns == "stroke")
    first, *rest = heard[-1].markers
    drawn = {each.ns: each for each in rest}
    assert first.action == Marker.DELETEALL
    assert set(drawn) == {"table", "obstacles", "goals", "objects", "names", "stroke"}
    assert xyz(drawn["objects"].pose.position) == pytest.approx((0.01, 0.02, 0))
    assert xyz(drawn["goals"].pose.position) == pytest.approx((0.2, 0.1, 0))
    assert len(drawn["objects"].points) == 2 * 12
    assert np.ptp([xyz(p) for p in drawn["objects"].points], 0) == pytest.approx((0.08, 0.05, 0.03))
    assert len(drawn["stroke"].points) == len(trajectory.points)
