"""One JupyterLab and one Chromium serve every browser test. They end with the package: Playwright holds the loop."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.lab import WAIT_MS, Lab, Tab, jupyter_lab, launch_chromium


@pytest.fixture(scope="package")
def browser():
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH.")
    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture(scope="package")
def lab_server(browser, tmp_path_factory):
    with jupyter_lab(tmp_path_factory.mktemp("lab")) as server:
        lab = Lab(browser, server)
        lab.spare_the_processor()
        yield lab
        lab.page.context.close()


@pytest.fixture
def lab(lab_server):
    """JupyterLab with no notebook open, in the light theme."""
    yield lab_server
    lab_server.reset()


@pytest.fixture
def tab(browser):
    """Opens an HTML file with no network: ``tab(path, scripts=True, dark=False)``."""
    tabs = []

    def open_tab(path, **options):
        tabs.append(Tab(browser, path, **options))
        return tabs[-1]

    yield open_tab
    for opened in tabs:
        opened.page.context.close()
