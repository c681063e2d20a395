"""The Tip and Throw views, and what all four share."""

import math
import re

import pytest
from playwright.sync_api import expect

import ungrasp
from benchmarks.browser import middle
from tests.apps.driving import shown


def test_tip(visit, server):
    tip = visit(server.url + "#tip")
    tip.shows("Verdict", "tips")
    expect(tip.page.get_by_text("It topples")).to_be_visible()
    tip.slide(Time=1000)
    expect(tip.page.locator("output")).to_contain_text("tilt 90.0°")
    for height, verdict in ((60, "slides"), (80, "undecided"), (110, "tips")):
        tip.slide(Contact_height=height)
        tip.shows("Verdict", verdict)
    tip.shows("Slides below", shown(30 / 0.45, " mm"))

    tip.slide(Lowest_friction=0.2, Highest_friction=0.25, Shifted_ahead=-10)
    tip.slider("Pitch, downward").fill("20")
    part = ungrasp.Object(name="a", box=(0.06, 0.09), height=0.24, mass=0.5, com=(-0.01, 0))
    scene = ungrasp.Scene(table={"friction": (0.2, 0.25)}, objects=[part])
    check = ungrasp.check(scene, direction=0, height=0.11, pitch=math.radians(20))
    tip.shows("Slides below", shown(1000 * check.slides_below, " mm"))
    tip.shows("Tips above", shown(1000 * check.tips_above, " mm"))
    tip.shows("Verdict", check.verdict)
    tip.drag("The contact", 0, -250)
    tip.shows("Verdict", re.compile("tips|undecided"))


def test_throw(visit, server):
    from ungrasp.apps.playground.throwing import GRIP, LIMITS, _swing_at
    from ungrasp.throwing import Body, Target, release

    throw = visit(server.url + "#throw")
    throw.shows("Lands at", re.compile(r"^(899|900)\.\d ± "))
    body = Body.bar(0.24, 0.26, offset=0.06)
    hand, open_at = _swing_at(body, Target(0.9, 0, 0.04))
    released = release(body, GRIP, hand, delay=open_at + 0.04)
    throw.shows("Release spin", shown(released.state[5], " rad/s", 2))
    pivots = dict(released.phases().named())["pivot"] - open_at
    throw.shows("Pivots from", shown(1000 * pivots, " ms"))
    words = []
    for time in (0, *range(600, 720, 4), 1000):
        throw.slide(Time=time)
        words.append(throw.page.locator("output").inner_text().split()[-1])
    assert [word for word in dict.fromkeys(words) if word != "stick"] == [
        "held",
        "pivot",
        "slide",
        "flight",
    ]

    plain = throw.numbers("Lands at")[1]
    throw.page.get_by_label("Overlay the models").check()
    expect(throw.page.locator(".legend")).to_contain_text("lugre")
    throw.page.get_by_label("Motion").select_option("The planned throw")
    throw.drag("The grasp point", 30, 0)
    throw.drag("The bin", -40, 0)
    assert throw.value("Grasp offset") < 40
    assert LIMITS.workspace[2] < throw.value("Distance") / 1000 < 0.85
    throw.shows("Lands at", re.compile(r"^7\d\d\.\d ± "))
    assert throw.numbers("Lands at")[1] < plain / 5


def test_every_view_fits_a_phone_and_is_sharp(visit, server):
    phone = {"viewport": {"width": 360, "height": 740}, "device_scale_factor": 3, "has_touch": True}
    driver = visit(server.url, color_scheme="dark", **phone)
    page = driver.page
    driver.shows("Contact", "sticks")
    x, y = middle(driver.button("The contact"))
    finger = page.context.new_cdp_session(page)
    for kind, points in (("Start", [x]), ("Move", [x - 30]), ("Move", [x - 70]), ("End", [])):
        touches = [{"x": each, "y": y} for each in points]
        finger.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": touches})
    expect(driver.slider("Contact point")).to_have_value(re.compile("^-"))

    for name in ("Push", "Plan", "Tip", "Throw"):
        expect(page.get_by_role("tabpanel", name=name)).to_be_visible()
        expect(page.locator("dd").first).to_have_text(re.compile(r"\w"))
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        ratio = page.locator("canvas").first.evaluate("c => c.width / c.clientWidth")
        assert ratio == pytest.approx(3, abs=0.02)
        page.get_by_role("tab", name=name).press("ArrowRight")

    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 19, 24)")
    driver.button("Switch between light and dark").tap()
    expect(page.locator("body")).to_have_css("background-color", "rgb(243, 244, 246)")
