import json
import sys

import pytest

from tests.support.servers.launch import plain
from workbench.client import log


def test_a_server_that_exits_is_quoted_and_spoils_no_other(connect, tmp_path):
    (tmp_path / "unset").touch()
    pooled = connect({"db": plain("--unless", "unset"), "good": plain()})
    assert pooled.state("db").state == "failed"
    assert pooled.state("db").error == 'Server "db" exited with code 1. It wrote: set DB_URL first'
    assert pooled.failure("db.echo").sent is False
    assert pooled.call("good.echo", {"text": "hi"}).text == "hi"

    (tmp_path / "unset").unlink()
    pooled.loop.run(pooled.pool.refresh)
    assert (pooled.state("db").state, pooled.state("db").error) == ("connected", None)


@pytest.mark.parametrize(
    ("entry", "state", "error"),
    [
        ({"command": "no-such-program"}, "failed", 'the command "no-such-program" was not found'),
        ({"command": "./missing.sh"}, "failed", "No such file"),
        ({"command": "sh", "cwd": "nowhere"}, "failed", "has no folder"),
        ({"command": "${WORKBENCH_TEST_UNSET}"}, "failed", "Set the environment variable WORKBENCH_TEST_UNSET"),
        (
            {"command": sys.executable, "args": ["-c", "import absent"]},
            "failed",
            "wrote: ModuleNotFoundError: No module",
        ),
        ({"command": "no-such-program", "disabled": True}, "disabled", ""),
    ],
)
def test_what_cannot_start_says_why(connect, entry, state, error):
    found = connect({"s": entry}).state("s")
    assert found.state == state
    assert error in (found.error or "")


def test_a_silent_server_times_out(connect):
    state = connect(
        {"s": {"command": "sh", "args": ["-c", "echo loading >&2; cat >/dev/null"]}}, start_timeout=0.5
    ).state("s")
    assert state.error == 'Server "s" did not start within 0.5 s (connections.start_timeout). It wrote: loading'


def test_servers_start_in_parallel(connect):
    pooled = connect({"a": plain("--meet", "a", "b"), "b": plain("--meet", "b", "a")})
    assert [state.state for state in pooled.pool.states()] == ["connected", "connected"]


def test_a_server_that_exits_on_the_newer_greeting_gets_the_older(connect):
    pooled = connect({"s": plain("--strict")})
    assert pooled.state("s").protocol == "2025-06-18"
    pooled.failure("s.crash")
    assert pooled.call("s.echo", {"text": "back"}).text == "back"


def test_a_banner_goes_to_the_log(connect, capfd, caplog):
    pooled = connect({"s": plain("--banner", '欢迎 Server v1\n{"level": "info"}')})
    assert pooled.call("s.say", {"text": "no line break ", "on": "stdout"}).value["tool"] == "say"
    assert pooled.pool.logs("s") == '[stdout] 欢迎 Server v1\n[stdout] {"level": "info"}\n[stdout] no line break\n'
    assert capfd.readouterr() == ("", "")
    assert not caplog.records


def test_secrets_are_in_no_log_error_or_file(connect, tmp_path):
    script = 'echo "bad key $API_KEY in $LANG" >&2; exit 1'
    pooled = connect({"s": {"command": "sh", "args": ["-c", script], "env": {"API_KEY": "hunter-two", "LANG": "C"}}})
    assert "bad key [secret] in C" in pooled.state("s").error
    assert "hunter-two" not in pooled.pool.logs("s") + str(pooled.failure("s.any"))
    assert not list(tmp_path.iterdir())


def test_the_log_keeps_whole_lines_from_the_end():
    kept = log.ServerLog(str)
    for number in range(3000):
        kept.write(f"\x1b[31mline\x1b[0m {number} {'.' * 200}\n".encode())
    assert len(kept.text()) <= log.MAX_BYTES
    assert kept.text().startswith("line ")
    assert "line 2999 " in kept.last_words()


def test_a_server_runs_in_the_workspace_with_few_variables(connect, tmp_path, monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "not-for-servers")
    seen = connect({"s": plain() | {"env": {"MODE": "test"}}}).call("s.inspect").value
    assert (seen["cwd"], seen["env"]["MODE"]) == (str(tmp_path), "test")
    assert "not-for-servers" not in json.dumps(seen)


def test_commands_of_this_environment_need_no_path(connect, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    pooled = connect({"py": plain() | {"command": "python"}, "own": {"command": "workbench", "args": ["--version"]}})
    assert pooled.state("py").state == "connected"
    assert "workbench, version" in pooled.pool.logs("own")
