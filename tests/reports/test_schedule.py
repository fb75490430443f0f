import json
import sys

import nbformat
import pytest
from filelock import FileLock

from workbench import WorkbenchError
from workbench.core.period import Period

SCHEDULE = """
timezone = "Asia/Shanghai"
[schedule]
checkup = false
[[schedule.evaluations]]
cases = "cases.csv"
[[schedule.reports]]
name = "mine"
notify = true
[[schedule.reports]]
name = "suggestion-digest"
"""


def own_notebook(home, code):
    cells = [
        nbformat.v4.new_code_cell("week = None\ntoken = ''", metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell(code, metadata={"tags": ["summary"]}),
    ]
    (home / "notebooks/reports").mkdir(parents=True, exist_ok=True)
    nbformat.write(nbformat.v4.new_notebook(cells=cells), home / "notebooks/reports/mine.ipynb")


def test_what_is_due_is_done_once_and_missed_weeks_can_be_backfilled(bench, cli, tmp_path):
    box = {"command": sys.executable, "args": ["-m", "workbench", "serve", "feedback"]}
    zone = bench({"box": box}, SCHEDULE).settings.timezone
    (tmp_path / "cases.csv").write_text("request,expected\nI suggest a dark mode,submit_improvement_suggestion\n")
    own_notebook(tmp_path, "print('All quiet in', week)")
    last, yesterday = Period.named("week", "last", zone), Period.named("day", "last", zone)

    def due(*flags):
        return {
            job["name"]: job["outcome"] for job in json.loads(cli("due", "--home", tmp_path, "--json", *flags).stdout)
        }

    with FileLock(bench({"box": box}).workspace.state("locks") / "due.lock"):
        assert due() == {"everything": "skipped"}
    names = ["evaluation of cases.csv by lexical", f"mine {last.label}", f"suggestion-digest {yesterday.label}"]
    assert due() == dict.fromkeys(names, "done")
    assert due() == {}
    assert due("--backfill", 1, "--dry-run") == {
        f"mine {last.earlier().label}": "due",
        f"suggestion-digest {yesterday.earlier().label}": "due",
    }
    assert json.loads((tmp_path / ".workbench/outbox.jsonl").read_text())["text"] == f"All quiet in {last.label}"
    assert "No suggestions came in." in (tmp_path / f"reports/suggestion-digest-{yesterday.label}.html").read_text(
        "utf-8"
    )


def test_a_failed_run_keeps_its_notebook_and_the_last_good_report(bench, cli, tmp_path):
    wb = bench({})
    (tmp_path / "helpers.py").write_text("VERDICT = 'good'")
    own_notebook(tmp_path, "from helpers import VERDICT\nprint(VERDICT)")
    good = wb.report("mine", week="2026-W01")
    own_notebook(tmp_path, "1 / 0")
    outcome = cli("report", "mine", "--week", "2026-W01", "--home", tmp_path)
    assert outcome.exit_code == 1 and "ZeroDivisionError" in outcome.stderr
    assert good.summary == "good" and "good" in good.html.read_text("utf-8")
    assert "ZeroDivisionError" in good.html.with_suffix(".failed.ipynb").read_text("utf-8")
    assert "1 run failed" in (tmp_path / "reports/index.html").read_text("utf-8")


def test_a_token_given_as_a_parameter_reaches_the_code_and_no_file(bench, tmp_path):
    wb, token = bench({}), "plain-looking-value"
    own_notebook(tmp_path, "print(len(token), token)")
    assert wb.report("mine", token=token).summary.startswith(f"{len(token)} [secret#")
    assert not any(token.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    with pytest.raises(WorkbenchError, match='no parameter "tokn"'):
        wb.report("mine", tokn=token)
