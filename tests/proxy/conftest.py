"""The proxy as a real process, and the SDK's client as its host."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pytest
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client

from tests.support.servers.launch import until
from workbench import Workbench


class Host:
    """A connected client whose methods block."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def __getattr__(self, name):
        return lambda *args, **options: self.portal.call(partial(getattr(self.client, name), *args, **options))

    def text(self, name, /, **arguments):
        return self.call_tool(name, arguments).content[0].text


class Proxy:
    def __init__(self, home, servers, toml=""):
        (home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        (home / "workbench.toml").write_text(toml)
        self.home, self.log = home, home / "proxy.log"
        self.command = [sys.executable, "-m", "workbench", "proxy", "--home", str(home)]
        self.wb = Workbench(home)
        self.process = self.url = None

    def listen(self, *flags, **environment):
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, "--http", "0", *flags], stderr=log, env={**os.environ, **environment}
            )
        self.url = until(lambda: "/mcp\n" in self.log.read_text() and self.log.read_text().split()[2])
        return self

    @contextmanager
    def host(self, *flags, target=None, **options):
        """Over HTTP once it listens; before that, on a process of its own over stdio."""
        with start_blocking_portal() as portal, self.log.open("a") as log:
            parameters = StdioServerParameters(command=self.command[0], args=[*self.command[1:], *flags])
            target = target or self.url or stdio_client(parameters, errlog=log)
            with portal.wrap_async_context_manager(Client(target, **{"cache": None, **options})) as client:
                yield Host(portal, client)

    def stop(self):
        self.wb.close()
        if self.process:
            self.process.send_signal(signal.SIGTERM)
            return self.process.wait(60)
        return None


@pytest.fixture(scope="module")
def proxies(tmp_path_factory):
    """``proxies(servers, toml)`` makes a workspace. Its proxy is stopped after the module."""
    made = []

    def make(servers, toml=""):
        made.append(Proxy(tmp_path_factory.mktemp("proxy"), servers, toml))
        return made[-1]

    yield make
    for proxy in made:
        proxy.stop()
