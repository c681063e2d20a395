import json
import re
import time
from pathlib import Path
from types import SimpleNamespace

import pytest
from std_msgs.msg import String
from trajectory_msgs.msg import MultiDOFJointTrajectory

import ungrasp
from benchmarks.cell import random_task
from benchmarks.ros_client import Client
from ungrasp.robots.ros.driver import Driver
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
    client.driver = Driver(client.node, lambda *x: client.strokes.append(x), client.stops.append)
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
