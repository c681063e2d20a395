import re

import numpy as np
import pytest
from playwright.sync_api import expect

import ungrasp
from benchmarks.browser import middle, playground
from tests.apps.driving import shown

NAME = "<img src=x onerror=alert(1)>"


@pytest.fixture
def plan(visit, server):
    driver = visit(server.url + "#plan")
    driver.shows("Strokes", re.compile(r"\d"))
    driver.page.get_by_label("Speed").select_option("16× speed")
    return driver


def download(driver):
    with driver.page.expect_download() as saving:
        driver.button("Download as TOML").click()
    return ungrasp.load_scene(saving.value.path())


def shows_the_plan_of(driver, scene):
    plan = ungrasp.plan_push(scene)
    driver.shows("Robot time", shown(plan.robot_time, " s"))
    driver.shows("Strokes", str(len(plan.steps)))


def test_the_plan_follows_the_goal_and_the_obstacles(plan):
    plan.drag("The goal", -20, 120)
    plan.drag("Turn the goal", 60, 30)
    scene = download(plan)
    assert scene.object().goal[1] < 0
    assert scene.object().goal[2] < -0.5
    shows_the_plan_of(plan, scene)

    plan.button("Add a block").click()
    plan.drag("Obstacle 1", -10, 40)
    scene = download(plan)
    assert scene.obstacles[0].shape.centroid[1] < -0.02
    shows_the_plan_of(plan, scene)

    plan.drag(
        "Obstacle 1", *np.subtract(*(middle(plan.button(n)) for n in ("The goal", "Obstacle 1")))
    )
    expect(plan.notice).to_contain_text("overlaps")
    plan.shows("Strokes", "–")  # noqa: RUF001
    plan.button("Remove").click()
    expect(plan.notice).to_be_empty()


def test_a_run_recovers_from_a_nudge(plan):
    plan.page.get_by_label("Speed").select_option("Real time")
    plan.button("Run").click()
    plan.shows("Strokes so far", re.compile("[1-9]"))
    plan.drag("The part", 30, -200)
    plan.page.get_by_label("Speed").select_option("16× speed")
    plan.shows("Result", re.compile("reached"))
    plan.shows("Result", "reached")
    assert any(each["with"].get("nudged", {}).get("0", [0, 0])[1] > 0.05 for each in plan.asked)
    assert middle(plan.button("The part")) == pytest.approx(middle(plan.button("The goal")), abs=5)


def test_a_drawn_outline_is_planned_for_and_saved(plan):
    plan.outline("The table from above", [(-250, 40), (-150, 40), (-170, -30), (-240, -40)])
    scene = download(plan)
    assert len(scene.object().outline) == 4
    shows_the_plan_of(plan, scene)


def test_a_slow_plan_blocks_no_drag_and_only_the_newest_is_asked_for(visit, server):
    held = []

    def hold_answers(page):
        def route(socket):
            upstream = socket.connect_to_server()
            upstream.on_message(
                lambda text: held.append((socket, text)) if '"plan"' in text else socket.send(text)
            )

        page.route_web_socket("**/socket", route)

    def let_through():
        while not held:
            plan.page.wait_for_timeout(20)
        socket, text = held.pop()
        socket.send(text)

    plan = visit(server.url + "#plan", hold_answers)
    expect(plan.notice).to_contain_text("Waiting for the planner")
    x, y = middle(plan.button("The goal"))
    for _ in range(3):
        plan.drag("The goal", 0, 40)
    assert middle(plan.button("The goal")) == pytest.approx((x, y + 120), abs=1)
    let_through()
    let_through()
    shows_the_plan_of(plan, download(plan))
    assert not held


def test_a_users_scene_and_a_lost_connection(visit, write):
    file = write(f"""
        table = {{ friction = 0.25 }}
        [[objects]]
        name = "{NAME}"
        box = ["100 mm", "100 mm"]
        height = 0.05
        mass = 1
        goal = [0.1, 0.05, 0.3]
        """)
    with playground(file) as server:
        driver = visit(server.url)
        driver.shows("Friction length c", "38.3 mm")
        expect(driver.page.get_by_label("Shape")).to_contain_text(NAME)
        driver.page.get_by_role("tab", name="Plan").click()
        scene = download(driver)
        assert scene.object(NAME).goal == (0.1, 0.05, 0.3)
        assert scene.table.friction == (0.25, 0.25)
        shows_the_plan_of(driver, scene)
    assert server.returncode == 0
    expect(driver.page.get_by_text("The connection to ungrasp is lost")).to_be_visible()
    with playground("--port", server.url.split(":")[2].strip("/")):
        expect(driver.page.get_by_text("The connection to ungrasp is lost")).to_be_hidden()
        expect(driver.page.get_by_label("Shape")).not_to_contain_text(NAME)
        driver.page.close()
    driver.faults[:] = [each for each in driver.faults if "WebSocket connection" not in each]


def test_one_object_is_freed_from_a_pile(plan):
    plan.button("Make a pile").click()
    expect(plan.button("The part 7")).to_be_visible()
    scene = download(plan)
    assert (len(scene.objects), scene.task.target) == (7, "part 1")
    plan.button("Free it").click()
    plan.shows("Result", re.compile("reached|graspable"))
    expect(plan.page.get_by_text("'part 1' can be grasped")).to_be_visible()
    assert plan.numbers("Strokes so far")[0] > 0
    plan.button("The part 3").click()
    assert download(plan).task.target == "part 3"
