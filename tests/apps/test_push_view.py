import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect

import ungrasp
from benchmarks.browser import middle
from tests.apps.driving import shown
from ungrasp import mechanics

LENGTH = mechanics.box_length(0.12, 0.08)


@pytest.fixture
def push(visit, server):
    driver = visit(server.url)
    expect(driver.button("Play")).to_be_enabled()
    return driver


def cor_distance(along, angle, friction, centre=(0, 0), length=LENGTH):
    way = -math.sin(math.radians(angle)), math.cos(math.radians(angle))
    arm = np.subtract((along / 1000, -0.04), centre)
    twist = mechanics.push_twist(arm, (0, 1), way, friction, length)
    return shown(1000 * mechanics.turning_radius(twist), " mm")


def test_the_readouts_are_the_librarys(push):
    for along, angle, friction, mode in [(25, -5, 0.6, "sticks"), (-40, -30, 0.1, "slips")]:
        push.slide(Contact_point=along, Push_angle=angle, Pusher_friction=friction)
        push.shows("CoR distance", cor_distance(along, angle, friction))
        push.shows("Contact", mode)
        push.shows("Friction cone", shown(math.degrees(math.atan(friction)), "°").join(("±", "")))
        edges = mechanics.motion_cone((along / 1000, -0.04), (0, 1), friction, LENGTH)
        leans = np.degrees(np.arctan2(-edges[:, 0], edges[:, 1]))
        assert push.numbers("Motion cone") == pytest.approx(leans, abs=0.051)
    push.shows("Force angle", "−5.7°")  # the edge of the friction cone
    push.shows("Mason's votes", "3–0 clockwise")  # noqa: RUF001

    push.slide(Contact_point=0, Push_angle=0)
    push.shows("CoR distance", "∞")
    push.shows("Force", shown(0.3 * 0.4 * 9.81, " N", 2))


def test_a_push_outside_the_friction_cone_can_stick(push):
    push.slide(Contact_point=0, Push_angle=25, Pusher_friction=0.3)
    push.shows("CoR distance", cor_distance(0, 25, 0.3))
    push.shows("Contact", "sticks")
    assert push.numbers("Force angle")[0] < push.numbers("Friction cone")[0] < 25


def test_the_handles_move_the_sliders(push):
    push.drag("The contact", -150, 10)
    expect(push.slider("Contact point")).to_have_value(re.compile("^-"))
    push.drag("The arrow's tip", 200, 0)
    expect(push.slider("Push angle")).to_have_value(re.compile(r"^-[3-8]\d"))
    push.button("The arrow's tip").press("Shift+ArrowLeft")
    push.slide(Contact_point=10, Push_angle=0)
    push.shows("CoR distance", cor_distance(10, 0, 0.5))


def test_the_centre_of_mass_moves_but_not_off_the_part(push):
    push.slide(Contact_point=0, Push_angle=0)
    push.shows("CoR distance", "∞")
    push.button("The centre of mass").press("Shift+ArrowRight")
    push.shows("Mason's votes", re.compile(" clockwise"))
    com = push.last("push")["com"]
    part = ungrasp.Object(name="box", box=(0.12, 0.08), height=0.03, mass=0.4, com=com)
    push.shows("CoR distance", cor_distance(0, 0, 0.5, com, mechanics.friction_length(part)))
    push.drag("The centre of mass", 0, -300)
    expect(push.notice).to_contain_text("must be over the base")
    push.slide(Push_angle=3)
    expect(push.notice).to_be_empty()


def test_play_follows_the_prediction_and_reset_undoes_it(push):
    before = push.picture("The push from above")
    push.button("Play").click()
    push.button("Pause").click()
    push.button("Play").click()
    expect(push.button("Play")).to_be_visible()
    steps = [each["with"] for each in push.asked if "to" in each["with"]]
    part = ungrasp.Object(name="box", box=(0.12, 0.08), height=0.03, mass=0.4)
    scene = ungrasp.Scene(table={"friction": 0.3}, pusher={"friction": 0.5}, objects=[part])
    whole = ungrasp.predict(scene, (0, 0, 0), [steps[0]["tip"], steps[-1]["tip"]])
    assert whole[2] > 0.5
    assert steps[-1]["pose"] == pytest.approx(whole, abs=0.003)
    push.button("Reset").click()
    push.shows("CoR distance", cor_distance(32, -6, 0.5))
    assert push.picture("The push from above") == before


def test_the_pointer_can_be_the_pusher(push):
    x, y = middle(push.button("The centre of mass"))
    push.page.get_by_label("The pointer is the pusher").check()
    push.page.mouse.move(x, y + 150)
    push.shows("Contact", "apart")
    push.page.mouse.move(x, y + 20, steps=10)
    push.shows("Contact", re.compile("sticks|slips"))
    push.page.mouse.move(x, y + 150)
    push.shows("Contact", "apart")
    assert push.last("push")["pose"][1] > 0.02


def test_any_shape(push):
    push.page.get_by_label("Shape").select_option("disc")
    push.slide(Push_angle=0)
    push.shows("Friction length c", "33.3 mm")
    push.slide(Contact_point=41.5)
    push.shows("CoR distance", "∞")
    push.outline("The push from above", [(-90, 90), (90, -90), (90, 90), (-90, -90)])
    expect(push.notice).to_contain_text("must not cross itself")
    push.outline("The push from above", [(-90, 90), (90, 90), (90, -90), (-90, -90)])
    expect(push.notice).to_be_empty()
    side = np.ptp(push.last("push")["kind"], axis=0)
    push.shows("Friction length c", shown(1000 * mechanics.box_length(*side), " mm"))


def test_the_limit_surface_turns(push):
    before = push.picture("The limit surface")
    push.page.get_by_role("img", name="The limit surface").press("ArrowLeft")
    assert push.picture("The limit surface") != before


def test_a_bad_value_is_refused_in_place(push):
    box = push.page.get_by_role("spinbutton").nth(2)
    box.fill("-3")
    box.press("Enter")
    expect(push.page.get_by_text("Give a number from 0.00 to 1.50.")).to_be_visible()
    assert push.value("Pusher friction") == 0.5
