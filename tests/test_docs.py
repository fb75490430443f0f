import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from workbench.cli.main import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def code_of(page):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize("page", [page for page in PAGES if code_of(page)], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.setenv("WORKBENCH_DEMO_HOME", str(tmp_path / "demo"))
    done = subprocess.run([sys.executable, "-c", code_of(page)], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("name", ["getting-started", "exchange", "outcomes", "problems", "export"])
def test_commands_on_the_sample_log_print_what_the_page_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path))
    text = (ROOT / "docs" / f"{name}.md").read_text("utf-8")
    shown = re.findall(r"^\$ workbench (import \S*data_samples.*|problems.*|export.*)\n((?:[^$`].*\n|\n)*)", text, re.M)
    sample = str(ROOT / "data_samples/agent/runs.jsonl")
    if not shown[0][0].startswith("import"):
        CliRunner().invoke(main, ["import", sample, "--outcome", "solved"])
    for command, output in shown:
        words = [sample if "data_samples" in word else word for word in shlex.split(command)]
        printed = " ".join(CliRunner().invoke(main, words).output.split())
        assert [part for part in output.split("…") if " ".join(part.split()) not in printed] == [], printed


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else []
            anchors = ["", *(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)]
            if not target.exists() or anchor not in anchors:
                broken.append(f"{page.name}: {name}#{anchor}")
    assert broken == []


def test_every_command_and_option_shown_exists():
    unknown = []
    for page in PAGES:
        for line in re.findall(r"(?:^\$ |`)workbench ([a-z][^`#&>\n]*)", page.read_text("utf-8"), re.MULTILINE):
            command, words = main, line.split()
            while isinstance(command, click.Group) and words and re.fullmatch("[a-z-]+", words[0]):
                command = command.get_command(click.Context(command), words.pop(0))
            known = {name for each in command.params for name in each.opts + each.secondary_opts} if command else set()
            if not command or set(re.findall(r"--[a-z-]+", line)) - known:
                unknown.append(f"{page.name}: workbench {line}")
    assert unknown == []


def test_ci_runs_the_readmes_test_command():
    (command,) = [line for line in PAGES[0].read_text("utf-8").splitlines() if "bin/pytest" in line]
    assert command in (ROOT / ".ci/run").read_text().splitlines()


def test_the_python_reference_is_current():
    made = runpy.run_path(str(ROOT / "docs/api.py"))
    assert made["PAGE"].read_text("utf-8") == made["page"](), "Run: python docs/api.py"
