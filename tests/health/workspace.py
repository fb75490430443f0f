"""A workspace on the shop server, for the tests and benchmarks of tool health."""

import json
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import yaml

from workbench import Workbench
from workbench.core.clock import sample_time

DAY = 86_400
SERVER = {"command": sys.executable, "args": ["-S", str(Path(__file__).with_name("shop.py"))]}


def days_ago(days):
    return sample_time(time.time() - days * DAY)


class Shop(ExitStack):
    def __init__(self, home, tools, toml="", servers=("shop",)):
        super().__init__()
        self.home = home
        self.state = {"tools": {name: {} for name in tools}}
        self.set()
        entries = {name: SERVER | {"env": {"SHOP_TOKEN": "tok-4f9a8b7c6d5e4f3a"}} for name in servers}
        (home / "mcp.json").write_text(json.dumps({"mcpServers": entries}))
        (home / "workbench.toml").write_text(f"{toml}\n[policy]\nbackoff = 0\ntimeout = 60\n", encoding="utf-8")
        self.wb = self.open()

    def open(self):
        return self.enter_context(Workbench(self.home))

    def restart(self):
        self.wb.close()
        self.wb = self.open()
        return self.wb

    def set(self, **state):
        self.state |= state
        (draft := self.home / "rot.draft").write_text(json.dumps(self.state))
        draft.replace(self.home / "rot.json")

    def rot(self, tool, **how):
        """With nothing said, the tool is well again."""
        self.set(tools=self.state["tools"] | {tool: how})

    def remove(self, tool):
        self.set(tools={name: how for name, how in self.state["tools"].items() if name != tool})

    def calls(self, tool):
        """The arguments of each call that reached the server."""
        log = self.home / "calls.jsonl"
        lines = log.read_text().splitlines() if log.exists() else []
        return [arguments for name, arguments in map(json.loads, lines) if name == tool]

    def write(self, name, content):
        (self.home / name).parent.mkdir(exist_ok=True)
        text = content if isinstance(content, str) else yaml.safe_dump(content, allow_unicode=True)
        (self.home / name).write_text(text, encoding="utf-8")
