"""Two people's kernels, a receiver and a proxy, each with its own folder, on one database."""

import ast
import json
import os
import re
from contextlib import ExitStack

import httpx2
from jupyter_client.manager import KernelManager

from tests.exchange.recorded import recorded, request
from tests.exchange.test_receiver import command as receiver
from tests.proxy.conftest import Proxy
from tests.support.servers.bank import Bank
from tests.support.servers.launch import until

TOML = '[tools."bank.mail"]\napproval = "always"'
APPROVE = """
try:
    said = wb.resume({trace!r}, approve=True).status
except Exception as error:
    said = str(error)
"""


class Person:
    def __init__(self, stack, home, servers):
        home.mkdir()
        (home / "mcp.json").write_text(json.dumps({"mcpServers": servers}))
        (home / "workbench.toml").write_text(TOML)
        manager = KernelManager()
        manager.start_kernel(cwd=str(home), env=os.environ | {"JUPYTERHUB_USER": home.name})
        stack.callback(manager.shutdown_kernel, now=True)
        self.kernel = manager.client()
        self.kernel.start_channels()
        stack.callback(self.kernel.stop_channels)
        self.kernel.execute("from workbench import Workbench; wb = Workbench(); wb.tools")

    def value(self, expression):
        reply = self.kernel.execute("", user_expressions={"it": f"repr({expression})"}, reply=True, timeout=200)
        found = reply["content"]["user_expressions"]["it"]
        assert found["status"] == "ok", found
        return ast.literal_eval(ast.literal_eval(found["data"]["text/plain"]))


def test_one_person_approves_anothers_run_exactly_once(tmp_path, postgres, team):
    with ExitStack() as stack:
        bank = stack.enter_context(Bank().serving())
        servers = {"bank": bank.entry}
        first, second = (Person(stack, tmp_path / name, servers) for name in ("analyst-1", "analyst-2"))
        (tmp_path / "proxy").mkdir()
        proxy = Proxy(tmp_path / "proxy", servers, TOML)
        stack.callback(proxy.stop)
        _, url = stack.enter_context(receiver(tmp_path / "receiver"))
        host = stack.enter_context(proxy.listen().host())

        sent = httpx2.post(f"{url}/v1/traces", json=request(recorded("pydantic_ai")), trust_env=False, timeout=60)
        assert sent.status_code == 200
        asked = first.value("wb.call('bank.mail', {'to': 'kim@example.com'}).trace_id")
        held = re.search(r"resume (\w+)", host.text("bank__mail", to="lee@example.com"))[1]
        waiting = "[each['to'] for each in wb.approvals()['arguments']]"
        assert until(lambda: len(seen := second.value(waiting)) == 2 and seen) == ["kim@example.com", "lee@example.com"]
        everything = [postgres.run(f"SELECT * FROM {name}", team) for name in ("suspended", "steps", "traces")]
        assert len(everything[0]) == 2 and not re.search("kim@|lee@", repr(everything))

        assert second.value(f"wb.resume({asked!r}, approve=True).status") == "completed"
        assert first.value(f"wb.trace({asked!r}).steps[-1].detail['approval']['by']") == "analyst-2"
        for person in (first, second):
            person.kernel.execute(APPROVE.format(trace=held))
        said = sorted(person.value("said") for person in (first, second))
        assert said[1] == "completed" and re.search("nothing to resume|not waiting", said[0])
        assert '"sent":true' in host.text("bank__mail", to="lee@example.com").replace(" ", "")
        assert bank.made == {("mail", "kim@example.com"): 1, ("mail", "lee@example.com"): 1}

        view = "(sorted(set(wb.traces()['kind'])), wb.verify().ok, wb.verify().digest)"
        assert first.value(view) == second.value(view) and first.value(view)[:2] == (["call", "import", "proxy"], True)
        assert not postgres.run("SELECT * FROM suspended", team) and not list(tmp_path.rglob("store.db"))
