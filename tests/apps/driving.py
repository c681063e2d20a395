"""Using a page as a person would."""

import json
import re

from playwright.sync_api import expect

from benchmarks.browser import handle, middle

PATIENCE = 240_000
"""Milliseconds. A first answer may have to compile a kernel."""


class Driver:
    def __init__(self, page, address):
        self.page, self.faults, self.asked = page, [], []
        own = ("data:", "blob:", address.partition("#")[0])
        page.set_default_timeout(PATIENCE)
        page.on("console", lambda line: line.type == "error" and self.faults.append(line.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: (self.faults.append("a dialog"), dialog.dismiss()))
        page.on("request", lambda each: each.url.startswith(own) or self.faults.append(each.url))
        page.on("websocket", self._overhear)

    def _overhear(self, socket):
        if not socket.url.startswith("ws://127.0.0.1:"):
            self.faults.append(socket.url)
        socket.on("framesent", lambda text: self.asked.append(json.loads(text)))

    def last(self, ask):
        return next(each["with"] for each in reversed(self.asked) if each["ask"] == ask)

    def readout(self, name):
        return self.page.locator(f'[data-readout="{name}"]')

    def shows(self, name, text):
        expect(self.readout(name)).to_have_text(text)

    def numbers(self, name):
        text = self.readout(name).inner_text().replace("−", "-")
        return [float(each) for each in re.findall(r"-?\d+\.?\d*", text)]

    def slider(self, name):
        return self.page.get_by_role("slider", name=name, exact=True)

    def slide(self, **values):
        for name, value in values.items():
            self.slider(name.replace("_", " ")).fill(f"{value:g}")

    def value(self, name):
        return float(self.slider(name).input_value())

    def button(self, name):
        return handle(self.page, name)

    def drag(self, name, across, down):
        expect(self.button(name)).to_be_visible()
        x, y = middle(self.button(name))
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + across, y + down, steps=3)
        self.page.mouse.up()

    def picture(self, name):
        return self.page.get_by_role("img", name=name).evaluate("canvas => canvas.toDataURL()")

    def outline(self, picture, corners):
        self.button("Draw an outline").click()
        x, y = middle(self.page.get_by_role("img", name=picture))
        for across, down in (*corners, corners[0]):
            self.page.mouse.click(x + across, y + down)

    @property
    def notice(self):
        return self.page.locator(".notice")


def shown(value, unit, digits=1):
    """As the page writes a number."""
    return f"{value:z.{digits}f}{unit}".replace("-", "−")
