import os
import signal

import psutil

from tests.support.servers.launch import HttpServer, plain, until
from workbench.client import connection, process


def test_a_stdio_server_dies_during_a_call(connect):
    pooled = connect({"s": plain()})
    first = pooled.call("s.inspect").value["pid"]
    failure = pooled.failure("s.crash")
    assert (failure.kind, str(failure)) == ("connection", 'Server "s" exited with code 1. It wrote: out of memory')
    assert not hasattr(failure, "sent")
    assert "s.echo" in pooled.descriptions()
    pids = {call.result().value["pid"] for call in [pooled.begin("s.inspect") for _ in range(5)]}
    assert len(pids) == 1
    assert first not in pids


def test_a_death_is_seen_while_a_child_holds_the_pipes(connect, tmp_path):
    entry = plain()
    script = 'sleep 100 & echo $! >child; exec "$@"'
    pooled = connect({"s": {"command": "sh", "args": ["-c", script, "sh", entry["command"], *entry["args"]]}})
    child = psutil.Process(int((tmp_path / "child").read_text()))
    assert pooled.failure("s.crash").kind == "connection"
    assert until(lambda: not alive(child))


def alive(child):
    try:
        return child.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_an_http_server_dies_during_a_call_and_comes_back(connect):
    with HttpServer() as http:
        pooled = connect(
            {"new": {"url": http.url}, "old": {"url": http.url, "protocol": "legacy"}, "sse": {"url": http.sse_url}}
        )
        idle = connect({"old": {"url": http.url, "protocol": "legacy"}})
        ways = ["new", "old", "sse"]
        calls = [pooled.begin(f"{way}.sleep", {"seconds": 100}, timeout=200) for way in ways]
        until(lambda: len(pooled.call("new.events").value["events"]) == 3)
        http.stop()
        assert [call.exception(30).kind for call in calls] == ["connection"] * 3
        for way in ways:
            failure = pooled.failure(f"{way}.echo", {"text": "down"})
            assert (failure.kind, failure.sent) == ("connection", False)
            assert f"cannot be reached at 127.0.0.1:{http.port}: the connection was refused" in str(failure)
        http.start()
        assert [pooled.call(f"{way}.echo", {"text": "back"}).text for way in ways] == ["back"] * 3
        # This one saw nothing of the restart, and its session is unknown to the new process.
        assert idle.call("old.echo", {"text": "back"}).text == "back"


def test_an_idle_server_is_restarted_unasked(connect):
    pooled = connect({"s": plain()})
    os.kill(pooled.call("s.inspect").value["pid"], signal.SIGKILL)
    until(lambda: pooled.state("s").state == "reconnecting")
    assert until(lambda: pooled.state("s").state == "connected")


def test_restarts_give_up_until_the_next_call(connect, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "_FIRST_PAUSE", 0.01)
    pooled = connect({"s": plain("--unless", "unset")})
    (tmp_path / "unset").touch()
    pooled.failure("s.crash")
    until(lambda: pooled.state("s").state == "failed")
    assert pooled.pool.logs("s").count("set DB_URL first") == 5
    (tmp_path / "unset").unlink()
    assert pooled.call("s.echo", {"text": "back"}).text == "back"


def test_the_heartbeat_replaces_a_hung_server(connect):
    pooled = connect({"s": plain()}, heartbeat=0.05)
    until(lambda: pooled.call("s.inspect").value["pings"] >= 2)
    hung = psutil.Process(pooled.call("s.inspect").value["pid"])
    hung.suspend()
    until(lambda: pooled.state("s").error == 'Server "s" stopped answering.')
    assert pooled.call("s.inspect").value["pid"] != hung.pid
    assert not alive(hung)


def test_an_oversized_message_ends_the_connection_only(connect, monkeypatch):
    monkeypatch.setattr(process, "MAX_MESSAGE_BYTES", 2**20)
    pooled = connect({"s": plain()})
    assert "sent a message of more than 1 MB" in str(pooled.failure("s.echo", {"text": "x" * 2**21}))
    assert pooled.call("s.echo", {"text": "back"}).text == "back"


def test_restarts_leak_nothing(connect):
    pooled = connect({"s": plain()})
    here = psutil.Process()
    before = here.num_fds(), len(here.children())
    for _ in range(10):
        pooled.failure("s.crash")
    pooled.call("s.echo")
    assert until(lambda: here.num_fds() <= before[0] and len(here.children()) <= before[1])
