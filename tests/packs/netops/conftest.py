"""One lab for all of these tests. Every device that they contact is a loopback socket that they opened."""

import pytest
import yaml

from workbench import Workbench
from workbench.packs.netops.vendors import read_vendors


class Campus:
    def __init__(self, wb):
        self.wb, self.data = wb, wb.home / "data" / "netops"
        self._rules = yaml.safe_load((self.data / "rules.yaml").read_text("utf-8"))

    def rules(self, **changes):
        patient = {"timeout_seconds": 60, "ssh_timeout_seconds": 60, "sample_seconds": 0.2}
        (self.data / "rules.yaml").write_text(yaml.safe_dump(self._rules | patient | changes), "utf-8")

    def call(self, tool, **arguments):
        """The result. A call that needs approval gets it."""
        step = self.wb.call(tool, arguments)
        if step.error_kind == "awaiting_approval":
            return self.wb.resume(step.trace_id, approve=True).to_frame()["result"].dropna().iloc[-1]
        return step.result or {"error": step.error, "error_kind": step.error_kind}

    def inject(self, fault, target, minutes_ago=20):
        assert self.call("inject_lab_fault", fault=fault, target=target, minutes_ago=minutes_ago)["status"] == "ok"

    def run(self, skill, **given):
        """The trace, and the result of each tool that succeeded in it."""
        trace = self.wb.run(skill, given)
        steps = trace.to_frame().query("ok and kind == 'call_tool'")
        return trace, dict(zip(steps["tool"].str.split(".").str[-1], steps["result"], strict=True))


@pytest.fixture(scope="session")
def _campus(tmp_path_factory, server):
    home = tmp_path_factory.mktemp("netops")
    Workbench.demo(home, packs=["netops"]).close()
    (home / "workbench.toml").write_text(server.toml)
    with Workbench.demo(home, packs=["netops"]) as wb:
        yield Campus(wb)


@pytest.fixture
def campus(_campus):
    _campus.rules()
    assert _campus.call("reset_lab")["status"] == "ok"
    return _campus


@pytest.fixture(scope="session")
def clis():
    vendors = read_vendors(None)
    return {"cisco": vendors["cisco_ios"].cli, "huawei": vendors["huawei_vrp"].cli, "h3c": vendors["h3c_comware"].cli}
