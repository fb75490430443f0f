"""No test reads or writes the user's own workspaces, or sees a provider's key."""

import json
import os
from textwrap import dedent

import pytest
from click.testing import CliRunner

from tests.support.model_server import ModelServer
from tests.support.servers.launch import general
from workbench import Workbench
from workbench.cli.main import main

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "WORKBENCH_"))]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def _own_demo_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WORKBENCH_DEMO_HOME", str(tmp_path_factory.getbasetemp() / "default-demo"))


@pytest.fixture
def bench(tmp_path):
    """Opens workbenches on one folder: ``bench(servers, toml)``. The default server is the general one, as "kit"."""
    opened = []

    def open_bench(servers=None, toml=None, skills=None, home=tmp_path):
        home.mkdir(exist_ok=True)
        (home / "mcp.json").write_text(json.dumps({"mcpServers": {"kit": general()} if servers is None else servers}))
        if toml is not None:
            (home / "workbench.toml").write_text(toml, encoding="utf-8")
        for name, text in (skills or {}).items():
            (home / "skills").mkdir(exist_ok=True)
            (home / "skills" / f"{name}.yaml").write_text(f"name: {name}\n{dedent(text)}", encoding="utf-8")
        opened.append(Workbench(home))
        return opened[-1]

    yield open_bench
    for workbench in opened:
        workbench.close()


@pytest.fixture(scope="session")
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture(scope="session")
def _bank():
    from tests.support.servers.bank import Bank

    with Bank().serving() as serving:
        yield serving


@pytest.fixture
def bank(_bank):
    _bank.reset()
    yield _bank
    _bank.go_on.set()


@pytest.fixture
def cli():
    """Runs a command in this process: ``cli("verify", "--home", path)``."""
    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
