"""The demo, from a wheel that is built through the sdist and used outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.support.lab import Tab, launch_chromium, out_of_sight
from workbench import Workbench

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Runs a command with the wheel's files ahead of the checkout's."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "-o", folder, ROOT], check=True, capture_output=True
    )
    shutil.unpack_archive(next(folder.glob("*.whl")), folder / "site", "zip")

    def run(*words):
        environment = os.environ | {"PYTHONPATH": str(folder / "site")}
        done = subprocess.run([sys.executable, *words], cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    assert run("-c", "import workbench; print(workbench.__file__)").startswith(str(folder))
    return run


@pytest.fixture(scope="module")
def demo(installed):
    return json.loads(installed("-m", "workbench", "demo", "--home", "demo", "--json"))


def test_the_demo_runs_every_pack_and_a_second_run_doubles_nothing(installed, demo):
    with Workbench(demo["home"]) as wb:
        played = wb.steps().query("origin == 'sample' and kind == 'call_tool'")
        assert set(played["tool"].str.extract(r"^(\w+)")[0]) >= {"feedback", "brand", "netops", "documents"}
        assert played["ok"].mean() > 0.9 and len(wb.evaluations().runs) == 4 and wb.verify().ok
        assert demo["html"] in installed("-m", "workbench", "demo", "--home", "demo", "--pack", "feedback")
        assert len(wb.steps().query("origin == 'sample' and kind == 'call_tool'")) == len(played)


def test_the_audit_opens_offline_without_a_request_or_an_error(demo):
    if not shutil.which("chromium"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        tab = Tab(launch_chromium(playwright), demo["html"])
        tab.page.locator(".wb-chart .main-svg").first.wait_for()
        headings = tab.page.locator("h2").all_inner_texts()
        assert {"Top problems", "What to do", "Tool checkup", "Detections", "Suggestions"} <= set(headings)
        link = tab.page.locator('a[href^="#trace-"]').first
        link.click()
        tab.page.locator(link.get_attribute("href")).wait_for()
        tab.page.set_viewport_size({"width": 390, "height": 800})
        assert (out_of_sight(tab.page.locator("main")), tab.requests, tab.errors) == ([], [], [])


def test_init_finds_the_notebooks_in_the_wheel(installed):
    assert (
        "notebooks/01_first_trace.ipynb" in json.loads(installed("-m", "workbench", "init", "new", "--json"))["written"]
    )
