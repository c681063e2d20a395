import pytest
from playwright.sync_api import expect

from benchmarks.browser import chromium, playground
from tests.apps.driving import PATIENCE, Driver


@pytest.fixture(scope="session")
def server():
    with playground() as process:
        yield process


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE)
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens an address. No page may log an error, open a dialog or ask anything of another."""
    drivers = []

    def open_page(address, before=None, **options):
        context = browser.new_context(**{"viewport": {"width": 1400, "height": 900}} | options)
        drivers.append(driver := Driver(context.new_page(), address))
        if before:
            before(driver.page)
        driver.page.goto(address)
        return driver

    yield open_page
    for driver in drivers:
        driver.page.context.close()
        assert driver.faults == []
