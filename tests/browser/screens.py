"""The kernel's half of test_clicks.py: a workspace, each widget that acts, and a record of what reaches them."""

import asyncio
import json
import os
import sys
import time
from pathlib import Path
from unittest.mock import patch

from IPython.display import display

from tests.health.workspace import SERVER as SHOP
from tests.support.chats import call, chat, refunded
from tests.support.servers.launch import general, plain
from workbench import Model, ToolCall, Turn, Workbench
from workbench.core.finding import reported_findings
from workbench.core.trace import Trace
from workbench.store.findings import Findings
from workbench.store.recorder import Recorder
from workbench.ui.widgets.actions import Acting, Action
from workbench.ui.widgets.follower import Follower

TOOLS = [
    {"name": "wipe", "annotations": {"destructiveHint": True}},
    {"name": "pay", "inputSchema": {"type": "object", "properties": {"to": {"type": "string"}}}},
]
SOLD = ("total", "total_copy", "stock", "weight", "tax", "coupon")


class Caller(Model):
    """Makes these calls at once, and then ends."""

    def __init__(self, *calls):
        self.calls = [ToolCall("", tool.replace(".", "__"), arguments) for tool, arguments in calls]

    async def reply(self, prompt, on_text):
        return Turn("Done.") if prompt.messages[-1]["role"] == "tool" else Turn(calls=self.calls)


class Screens:
    def __init__(self):
        servers = {"kit": plain("--only", "--catalog", Path("tools.json").resolve()), "shop": SHOP, "inn": general()}
        Path("tools.json").write_text(json.dumps(TOOLS))
        Path("rot.json").write_text(json.dumps({"tools": {name: {} for name in SOLD}}))
        Path("mcp.json").write_text(json.dumps({"mcpServers": servers}))
        self.wb, self.shown = Workbench("."), None
        #: The file, line and label of each action that was made; and the widget and label of each click that came.
        self.made, self.heard = set(), []
        self._real = make, take = Action.__init__, Acting._take

        def making(action, *given, **named):
            make(action, *given, **named)
            self.made.add(((frame := sys._getframe(1)).f_code.co_filename, frame.f_lineno, action.label))

        def taking(widget, message):
            self.heard.append((widget, message["action"]))
            return take(widget, message)

        Action.__init__, Acting._take = making, taking

    def close(self):
        Action.__init__, Acting._take = self._real

    def choose(self, screen):
        """Put away what is shown. ``screen`` is an expression for what ``show`` is to show next."""
        if isinstance(self.shown, Follower):
            self.shown.leave()
        if self.shown:
            self.shown.close()
        self._next = screen

    def show(self):
        self.shown = eval(self._next, {"k": self, "wb": self.wb})
        display(self.shown)

    def block(self):
        Path("busy").touch()
        while Path("busy").exists():
            time.sleep(0.02)

    def clicks(self):
        """Since it was last asked: each one's label, and the refusal, if that was its widget's last answer."""
        heard, self.heard = self.heard, []
        return [[label, widget.answer["text"] if widget.answer.get("failed") else None] for widget, label in heard]

    def calls(self, tool, **columns):
        """How many have ended."""
        wanted = {"tool": tool, "kind": "call_tool", **columns}
        where = " AND ".join(f"{name} = ?" for name in wanted)
        ended = f"SELECT count(*) FROM steps WHERE status IN ('ok', 'failed') AND {where}"
        return self.wb.store.query(ended, list(wanted.values()))[0][0]

    def run(self, *calls, attended=True):
        """A run that goes on while no cell does."""
        panel = self.wb.watch("Do it", Caller(*calls), attended=attended)
        self.running = asyncio.ensure_future(panel.run())
        return panel

    def runs(self, status):
        return int((self.wb.traces().status == status).sum())

    def rollout(self, retired=None):
        self.moving = self.wb.retire(retired) if retired else self.wb.replace("total", "total_copy")
        return self.moving.widget()

    def checkup(self):
        probe = {"tool": "shop.stock", "arguments": {"sku": "A"}, "expect": {"units": -1}}
        Path("probes.yaml").write_text(json.dumps([probe]))
        return self.wb.checkup().widget()

    def labeller(self):
        for n in range(10):
            Recorder(self.wb.store).begin_trace(Trace(str(n) * 32, "ask", 1e9 - n, f"Request {n}"))
        return self.wb.label_traces("labels.csv", until="2002-01-01")

    def drafts(self):
        cases = [{"id": f"d{n}", "request": f"Pay {n}", "expected": ["kit.pay"], "tags": ["draft"]} for n in range(10)]
        Path("drafts.jsonl").write_text("".join(json.dumps(each) + "\n" for each in cases))
        return self.wb.confirm_cases("drafts.jsonl")

    def in_state(self, state):
        return int((self.shown.to_frame().state == state).sum())

    def findings(self, kind="loop", count=8, **options):
        trace = self.wb.call("shop.total", {"order": "A"}).trace_id
        found = {"findings": [{"subject": f"s{n}", "kind": kind} for n in range(count)]}
        Findings(self.wb.store).add(reported_findings(found, trace_id=trace, step=1, tool="a.b", at=1e9, origin="live"))
        return self.wb.explore_findings(kind=kind, **options)

    def disputes(self):
        view = self.findings("fault", 4)
        for person, verdict in (("ann", "confirmed"), ("bob", "false_positive")):
            with patch.dict(os.environ, WORKBENCH_USER=person):
                self.wb.label(view.to_frame()["id"], verdict)
        view.refresh()
        return view

    def judged(self, verdict):
        return int((self.wb.findings().verdict == verdict).sum())

    def problems(self):
        tools = ("pay", "ship", "book", "mail")
        self.wb.import_traces([chat("Go", call(tool, f"Error: cannot {tool} now"), "Sorry.") for tool in tools], "bot")
        return self.wb.explore_problems(agent="bot")

    def marks(self):
        return self.wb.store.query("SELECT count(*) FROM problem_marks")[0][0]

    def reviewer(self):
        self.wb.import_traces([refunded() for _ in range(8)], "clerk")
        return self.wb.review(agent="clerk")

    def emptied_reviewer(self, agent):
        """It opens while a colleague holds the only conversation, who then gives it back."""
        self.wb.import_traces([refunded()], agent)
        with patch.dict(os.environ, WORKBENCH_USER="bob"):
            theirs = self.wb.review(agent=agent)
        own = self.wb.review(agent=agent)
        theirs.leave()
        own.catch_up()
        return own

    def ratings(self):
        return self.wb.store.query("SELECT count(*) FROM outcomes")[0][0]

    def dashboard(self):
        self.wb.call("shop.total", {"order": "A"})
        return self.wb.dashboard(tool="shop.total")
