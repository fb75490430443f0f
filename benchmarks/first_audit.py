"""The time from a clone to an open audit, by the README's first command, with an empty home and no pip cache.

    python benchmarks/first_audit.py [--extras brand,netops,documents]

With --extras, the baseline: the same command on an install with those extras.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]


def timed(command, folder, environment):
    before, began = os.times(), time.monotonic()
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE)
    after = os.times()
    cpu = after.children_user + after.children_system - before.children_user - before.children_system
    print(f"{time.monotonic() - began:6.1f} s, CPU {cpu:6.1f} s, load {os.getloadavg()[0]:.1f}: {command}")
    return done.stdout.decode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--extras")
    extras = parser.parse_args().extras
    line = re.search(r"^```sh\n(.*)", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)[1]
    line = line.replace("-e .", f'-e ".[{extras}]"') if extras else line
    with tempfile.TemporaryDirectory() as home:
        clone, began = Path(home, "clone"), time.monotonic()
        path = f"{sys.base_prefix}/bin{os.pathsep}{os.environ['PATH']}"
        environment = os.environ | {"HOME": home, "PATH": path, "PIP_NO_CACHE_DIR": "1"}
        timed(f'git clone -q "{ROOT}" clone', home, environment)
        printed = [timed(command, clone, environment) for command in line.split(" && ")]
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(Path(printed[-1].splitlines()[-1]).as_uri())
            print(f"{time.monotonic() - began:6.1f} s in all, to {page.locator('h1').first.inner_text()!r} in Chromium")
        size = sum(file.lstat().st_size for file in (clone / ".venv").rglob("*"))
        print(f"The environment takes {size / 2**20:,.0f} MB.")


if __name__ == "__main__":
    main()
