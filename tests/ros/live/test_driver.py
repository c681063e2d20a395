import json
import re
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from geometry_msgs.msg import PoseStamped
from std_msgs.msg import String
from trajectory_msgs.msg import MultiDOFJointTrajectory

import ungrasp
from benchmarks.cell import random_task
from benchmarks.ros_client import Client
from ungrasp.robots.ros.cell import SimulatedCell
from ungrasp.robots.ros.driver import Driver
from ungrasp.robots.ros.following import Follower
from ungrasp.robots.ros.heartbeat import Heartbeat
from ungrasp.robots.ros.messages import header, stroke_id
from ungrasp.robots.ros.strokes import info_message, trajectory_message
from ungrasp.robots.timing import time_stroke
from ungrasp.world.trajectory import WIDTHS

STROKE = ungrasp.Stroke(
    path=[(0, 0), (0.02, 0), (0.02, 0.01)],
    angles=[0, 0.2, 0.3],
    height=0.01,
    speed=0.05,
    max_force=9,
    lift=True,
    travel_height=0.06,
)
TIMED = time_stroke(random_task(0), STROKE)


@pytest.fixture
def arm(request):
    client = Client(f"/{request.node.originalname}")
    client.strokes, client.stops = [], []
    client.driver = Driver(
        client.node,
        lambda *x: client.strokes.append(x),
        client.stops.append,
        node_timeout=getattr(request, "param", 60),
    )
    kinds = {"stroke": MultiDOFJointTrajectory, "stroke_info": String, "stop": String}
    ends = {key: client.node.create_publisher(kinds[key], f"ungrasp/{key}", 10) for key in kinds}

    def send(*topics, stamp=None):
        message = trajectory_message(TIMED)
        message.header = header(stamp or time.time_ns(), "table")
        name = stroke_id(message.header.stamp)
        stop = String(data=json.dumps({"id": name, "reason": "because"}))
        messages = {"stroke": message, "stroke_info": info_message(name, STROKE, TIMED, 0)}
        for topic in topics:
            ends[topic].publish(messages.get(topic, stop))
            for _ in range(5):
                client.spin()
        return name

    client.send = send
    yield client
    client.close()


@pytest.mark.parametrize("order", [("stroke", "stroke_info"), ("stroke_info", "stroke")])
def test_a_stroke_arrives_whole_and_once(arm, order):
    name = arm.send(*order, *order)
    ((stroke, timed),) = arm.until(lambda: arm.strokes)
    assert stroke.as_dict() == STROKE.as_dict()
    for key in WIDTHS.keys() - {"forces"}:
        assert (getattr(timed, key) == getattr(TIMED, key)).all()
    assert timed.times == pytest.approx(TIMED.times)
    assert timed.spans == TIMED.spans
    arm.send("stop")
    arm.driver.finish("failed", arm.until(lambda: arm.stops)[0])
    assert arm.until(lambda: arm.heard["reply"]) == [
        {"id": name, "result": "failed", "reason": "because"}
    ]


def test_a_stroke_that_is_stopped_old_or_second_is_not_started(arm):
    arm.send("stop", "stroke_info", "stroke")
    arm.send("stroke_info", "stroke", stamp=time.time_ns() - 5 * 10**9)
    assert "behind its clock" in arm.until(lambda: arm.heard["reply"])[0]["reason"]
    assert not arm.strokes
    arm.send("stroke_info", "stroke")
    arm.send("stroke_info", "stroke")
    assert "another stroke" in arm.until(lambda: arm.heard["reply"][1:])[0]["reason"]
    assert len(arm.strokes) == 1


@pytest.mark.parametrize("arm", [0.6], indirect=True)
def test_a_stroke_goes_on_only_while_the_nodes_heartbeat_names_it(arm):
    heart = Heartbeat(arm.node)
    arm.listen(String, "heartbeat")
    heart.stroke = stroke_id(header(stamp := time.time_ns(), "").stamp)
    arm.send("stroke_info", "stroke", stamp=stamp)
    arm.until(lambda: len(arm.heard["heartbeat"]) > 5)
    assert (len(arm.strokes), arm.stops) == (1, [])
    heart.stroke = None
    assert arm.until(lambda: arm.stops) == ["the node has gone silent"]


def test_the_simulated_robot_will_not_share_its_topics_with_another(request):
    client = Client("/shared")
    request.addfinalizer(client.close)
    SimulatedCell(client.node, random_task(0))
    tip = client.node.create_publisher(PoseStamped, "ungrasp/tip", 1)
    client.listen(PoseStamped, "tip")
    client.until(lambda: len(client.heard["tip"]) > 10)  # a publisher that is dead does no harm
    with pytest.raises(ungrasp.Declined, match="another robot publishes /shared/ungrasp/tip"):
        client.until(lambda: tip.publish(PoseStamped()))


def test_the_simulated_robot_keeps_listening_when_its_physics_is_too_slow(request, monkeypatch):
    """Each look at the topics would otherwise come twice as late as the last."""
    client, beats, rest = Client("/slow"), [], Follower.rest
    request.addfinalizer(client.close)
    monkeypatch.setattr(Follower, "rest", lambda it: (beats.append(time.sleep(0.02)), rest(it)))
    SimulatedCell(client.node, random_task(0))
    for _ in range(7):
        beats.clear()
        client.until(lambda: beats)
    assert len(beats) <= 6


def test_the_guides_driver(rig):
    cell, guide = rig(), Path(__file__).parents[3] / "docs/ros.md"
    at, cell.tip = dict(cell.tip), None

    def follow(trajectory, max_force, when_at_rest):
        at["position"] = trajectory.positions[-1]
        when_at_rest("done")

    arm = SimpleNamespace(follow=follow, stop=print, tip_pose=lambda: cell.pose(**at, at=cell.now))
    (snippet,) = re.findall(r"```python\n(.*?)```", guide.read_text("utf-8"), re.S)
    exec(snippet, {"arm": arm, "node": cell.own})
    cell.start()
    assert cell.until(lambda: cell.status["step"])["after"] == pytest.approx([0.01, 0.02, 0])
