import json

import pytest

from tests.support.servers.launch import plain
from workbench.cli.main import main


def test_every_command_has_help(cli):
    assert "..." not in cli("--help").stdout.partition("Commands:")[2]
    for name in main.list_commands(None):
        assert f" {name} " in cli(name, "--help").stdout


def test_exit_codes_tell_success_from_failure_and_wrong_use(bench, cli):
    home = ("--home", bench({"kit": plain()}).home)
    called = cli("call", "kit.echo", '{"text": "你好"}', "--json", *home)
    assert (called.exit_code, json.loads(called.stdout)["result"]) == (0, "你好")
    failed = cli("call", "kit.error", *home)
    assert failed.exit_code == 1 and "_" not in failed.stderr.partition(":")[0]
    assert cli("call", "kit.echo", "{nope", *home).exit_code == 2
    assert "kit.echo" in [row["name"] for row in json.loads(cli("tools", "--json", *home).stdout)]
    assert cli("verify", *home).stdout.startswith("Intact: 2 steps")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["reprot"], '"report"'),
        (["serve", "feedbak"], '"feedback"'),
        (["report", "--week", "2025-W53"], "week 53"),
        (["report", "--week", "2999-W01"], "not begun"),
        (["report", "-p", "wek", "2026-W01"], '"week"'),
        (["report", "-p", "name", "x"], "as NAME"),
        (["batch", "a", "rows.csv", "--out", "done.txt"], ".csv"),
        (["resume", "1", "--stop", "--approve"], "takes no"),
        (["report", "--timezone", "Asia/Shangai"], "Asia/Shanghai"),
        (["report", "--language", "fr"], '"en" or "zh"'),
    ],
)
def test_wrong_use_says_what_to_write(cli, tmp_path, monkeypatch, words, said):
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path))
    outcome = cli(*words)
    assert outcome.exit_code == 2 and said in outcome.stderr


def test_a_mistyped_home_is_warned_of(cli, tmp_path):
    assert "does not exist" in cli("verify", "--home", tmp_path / "typo").stderr
    assert not cli("verify", "--home", tmp_path).stderr
    assert not cli("verify", "--json", "--home", tmp_path / "new").stderr


def test_a_saved_catalog_holds_no_secret(bench, cli, tmp_path):
    (tmp_path / "own.txt").write_text(json.dumps([{"name": "a", "description": "Signs in with s3cr3t-t0ken-value."}]))
    wb = bench({"kit": plain("--catalog", tmp_path / "own.txt") | {"env": {"API_TOKEN": "s3cr3t-t0ken-value"}}})
    assert cli("tools", "--save", tmp_path / "new/tools.json", "--home", wb.home).exit_code == 0
    assert "s3cr3t" not in (saved := (tmp_path / "new/tools.json").read_text()) and "Signs in" in saved


def test_one_bad_file_keeps_no_other_from_being_imported(cli, tmp_path):
    (tmp_path / "a.jsonl").write_text("a,b\n")
    (tmp_path / "b.jsonl").write_text('{"action": "call_tool", "tool": "x", "ts": 1700000000}\n')
    outcome = cli("import", tmp_path / "a.jsonl", tmp_path / "b.jsonl", "--home", tmp_path)
    assert outcome.exit_code == 2 and "a.jsonl" in outcome.stderr and "b.jsonl: " in outcome.stdout


def test_a_misnamed_report_stops_no_other_job_and_like_named_cases_stay_apart(bench, cli):
    toml = '[schedule]\nreports = [{name = "weekly"}, {name = "weekly-audit"}]\n'
    wb = bench({}, toml + 'evaluations = [{cases = "a/cases.csv"}, {cases = "b/cases.csv"}]')
    outcome = cli("due", "--dry-run", "--json", "--home", wb.home)
    jobs = json.loads(outcome.stdout)
    assert outcome.exit_code == 1 and [job["outcome"] for job in jobs] == ["due", "due", "failed", "due"]
    assert "b/cases.csv" in jobs[1]["name"]
