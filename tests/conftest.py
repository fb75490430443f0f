"""No test reads or writes the user's own workspaces, or sees a provider's key."""

import os

import pytest

for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_", "WORKBENCH_"))]:
    del os.environ[name]


@pytest.fixture(autouse=True)
def _own_demo_home(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WORKBENCH_DEMO_HOME", str(tmp_path_factory.getbasetemp() / "default-demo"))
