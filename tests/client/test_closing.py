import json
import subprocess
import sys

import psutil
import pytest

from tests.support.servers.launch import HERE, plain, until
from workbench.config.servers import load_servers

KERNEL = """
import json, pathlib, sys
from tests.support.servers.pooled import Pooled
Pooled(pathlib.Path(sys.argv[1]), json.loads(sys.argv[2])).call("s.block")
"""


def wrapped(entry, wrapper=""):
    return {"command": "sh", "args": ["-c", f'{wrapper} "$@"; true', "sh", entry["command"], *entry["args"]]}


def left(processes):
    running = {each.pid for each in psutil.process_iter(["status"]) if each.info["status"] != psutil.STATUS_ZOMBIE}
    return [each for each in processes if each.pid in running]


def blocked(home):
    mark = home / "blocked"
    return psutil.Process(int(until(lambda: mark.exists() and mark.read_text())))


def test_open_a_and_b_and_close_a_first(connect):
    a, b = connect({"s": plain()}), connect({"s": plain()})
    server = psutil.Process(a.call("s.inspect").value["pid"])
    a.close()
    assert not server.is_running()
    assert b.call("s.echo", {"text": "still here"}).text == "still here"
    assert str(a.failure("s.echo")) == 'Server "s" is closed.'


def test_closing_ends_a_busy_server_and_fails_its_call(connect, tmp_path):
    pooled = connect({"s": wrapped(plain())})
    call = pooled.begin("s.block")
    server = blocked(tmp_path)
    family = [server, server.parent()]
    pooled.close()
    assert call.exception(30).kind == "connection"
    assert until(lambda: not left(family), 5)


def test_closing_ends_a_server_that_is_still_starting(connect, tmp_path):
    pooled = connect({})
    entry = {"command": "sh", "args": ["-c", "echo $$ >blocked; exec sleep 100"]}
    adding = pooled.loop.submit(pooled.pool.add, "s", load_servers({"s": entry}, tmp_path)["s"])
    server = blocked(tmp_path)
    pooled.close()
    assert adding.result(30) is None
    assert not left([server])


@pytest.mark.parametrize(
    "wrapper",
    ["", f"{sys.executable} -c 'import os,sys; os.setsid(); os.execv(sys.argv[1], sys.argv[1:])'"],
    ids=["same group", "own session"],
)
def test_a_killed_kernel_leaves_no_process(tmp_path, wrapper):
    servers = json.dumps({"s": wrapped(plain(), wrapper)})
    with subprocess.Popen([sys.executable, "-c", KERNEL, tmp_path, servers], cwd=HERE.parents[2]) as kernel:
        try:
            server = blocked(tmp_path)
            family = psutil.Process(kernel.pid).children(recursive=True)
        finally:
            kernel.kill()
    assert server in family
    assert until(lambda: not left(family), 5)
