"""The playground in Chromium, by the wall clock, and the size of a report."""

import statistics
import time
from pathlib import Path

import ungrasp
from benchmarks.browser import chromium, handle, middle, playground
from ungrasp.views.reports.runs import report_run

# The page measures each answer from the start of the input's handler to the end of its drawing.
_WATCH = """() => {
    window.took = {push: [], plan: [], tip: [], throw: []};
    new PerformanceObserver((list) => {
        for (const entry of list.getEntries()) took[entry.name]?.push(entry.duration);
    }).observe({type: "measure"});
}"""
_DESKTOP = {"viewport": {"width": 1440, "height": 900}}
_DRAGS = [
    ("Push", "The contact", [(-3 * n, 0) for n in range(1, 61)]),
    ("Push", "The arrow's tip", [(3 * n, 0) for n in range(1, 61)]),
    ("Plan", "The goal", [(-40 * (n % 6), 55 * (n // 6) - 60) for n in range(1, 30)]),
    ("Tip", "The contact", [(0, 6 * n) for n in range(1, 31)]),
    ("Throw", "The bin", [(-4 * n, 0) for n in range(1, 21)]),
]


def _drag(page, view, name, offsets):
    page.get_by_role("tab", name=view).click()
    page.wait_for_selector("button.primary:enabled")
    page.locator("dd").first.filter(has_not_text="–").wait_for()  # noqa: RUF001
    page.wait_for_timeout(300)
    x, y = middle(handle(page, name))
    page.mouse.move(x, y)
    page.mouse.down()
    times = f"took.{view.lower()}"
    page.evaluate(f"{times}.length = 0")
    for count, (across, down) in enumerate(offsets):
        page.mouse.move(x + across, y + down)
        time.sleep(0.03)
        page.wait_for_function(f"() => {times}.length > {count}")
    page.mouse.up()
    return page.evaluate(times)


def answers():
    with playground() as server, chromium() as browser:
        page = browser.new_page(**_DESKTOP)
        page.set_default_timeout(240_000)
        page.goto(server.url)
        page.evaluate(_WATCH)
        for view, name, offsets in _DRAGS:
            times = _drag(page, view, name, offsets)
            median, worst = statistics.median(times), statistics.quantiles(times, n=10)[-1]
            yield f"{view}, dragging {name.lower()}", f"{median:.1f} ms; 90% in {worst:.1f} ms"


def start():
    with chromium() as browser:
        times = []
        for _ in range(5):
            page = browser.new_page(**_DESKTOP)
            began = time.perf_counter()
            with playground() as server:
                page.goto(server.url, wait_until="commit")
                page.wait_for_function(
                    "() => /\\w/.test(document.querySelector('dd')?.innerText ?? '')"
                )
                usable = time.perf_counter() - began
                page.wait_for_function("() => document.querySelector('button.primary:enabled')")
                times.append((usable, time.perf_counter() - began))
                page.close()
    usable, whole = map(statistics.median, zip(*times, strict=True))
    yield "from the command to a page that answers drags", f"{usable:.2f} s"
    yield "to its forecast and Play", f"{whole:.2f} s"


def report_size():
    scene = ungrasp.load_scene(Path(ungrasp.__file__).parent / "cli/demo.toml")
    scene = scene.replace(obstacles=[], task={"tolerance": (0.001, 0.01)})
    robot = ungrasp.SimulatedRobot(scene)
    run = ungrasp.push_to_pose(scene, robot, method="textbook", max_strokes=50)
    size = len(report_run(scene, run).to_html().encode())
    yield f"a report of {len(run.history)} strokes", f"{size / 1000:.0f} kB"


def playground_figures():
    for part in (answers, start, report_size):
        yield from part()


SECTIONS = {"playground": playground_figures}
