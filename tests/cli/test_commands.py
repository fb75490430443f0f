import json

import pytest

from tests.support.servers.launch import plain
from workbench.cli.main import main


def test_every_command_has_help(cli):
    for name in main.list_commands(None):
        assert f" {name} " in cli(name, "--help").stdout


def test_exit_codes_tell_success_from_failure_and_wrong_use(bench, cli):
    home = ("--home", bench({"kit": plain()}).home)
    called = cli("call", "kit.echo", '{"text": "你好"}', "--json", *home)
    assert (called.exit_code, json.loads(called.stdout)["result"]) == (0, "你好")
    assert cli("call", "kit.error", *home).exit_code == 1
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
        (["report", "--timezone", "Asia/Shangai"], "Asia/Shanghai"),
        (["report", "--language", "fr"], '"en" or "zh"'),
    ],
)
def test_wrong_use_says_what_to_write(cli, tmp_path, monkeypatch, words, said):
    monkeypatch.setenv("WORKBENCH_HOME", str(tmp_path))
    outcome = cli(*words)
    assert outcome.exit_code == 2 and said in outcome.stderr
