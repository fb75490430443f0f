"""What recording and proxying add to a call, beside the SDK alone. All call one echo tool over stdio.

    python benchmarks/call_overhead.py [--calls 2000]

Each way and its baseline take turns, so that a busy machine slows them alike. The figure is the median.
"""

import argparse
import asyncio
import json
import statistics
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from workbench import Workbench

SERVER = {"command": sys.executable, "args": [str(Path(__file__).parents[1] / "tests/support/servers/general.py")]}
WARM_UP = 100


class Meter:
    """Wall time, and the CPU time of this process and its descendants. Linux has a clock for each process."""

    def __init__(self):
        self._clocks = [(~child.pid << 3) | 2 for child in psutil.Process().children(recursive=True)]
        self._spent = {}

    def _now(self):
        return time.perf_counter(), time.process_time() + sum(map(time.clock_gettime, self._clocks))

    @contextmanager
    def timing(self, name):
        before = self._now()
        yield
        self._spent.setdefault(name, []).append([end - start for start, end in zip(before, self._now(), strict=True)])

    def report(self, target):
        for index, measure in enumerate(("wall", "CPU")):
            ms = {
                name: statistics.median(row[index] for row in rows[WARM_UP:]) * 1000
                for name, rows in self._spent.items()
            }
            base, ours = ms.values()
            figures = "; ".join(f"{name} {value:.2f} ms" for name, value in ms.items())
            print(f"{measure:5}{figures}: {ours / base:.2f} times (target {target})", flush=True)


def recorded(home, calls, target=1.3):
    with (
        Workbench(home) as wb,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(StdioServerParameters(**SERVER))) as client,
    ):
        assert wb.tools
        meter = Meter()
        for number in range(WARM_UP + calls):
            with meter.timing("SDK from another thread"):
                portal.call(client.call_tool, "echo", {"text": f"hello {number}"})
            with meter.timing("wb.call"):
                wb.call("kit.echo", {"text": f"hello {number}"})
        assert wb.steps()["ok"].sum() == WARM_UP + calls
    meter.report(target)


async def proxied(home, calls):
    proxy = StdioServerParameters(command=sys.executable, args=["-m", "workbench", "proxy", "--home", str(home)])
    async with Client(StdioServerParameters(**SERVER)) as direct, Client(proxy) as through:
        await through.list_tools()
        meter = Meter()
        for number in range(WARM_UP + calls):
            for name, client, tool in (("SDK direct", direct, "echo"), ("through the proxy", through, "kit__echo")):
                with meter.timing(name):
                    result = await client.call_tool(tool, {"text": f"hello {number}"})
                assert not result.is_error
    meter.report(2.5)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=2000)
    calls = parser.parse_args().calls
    with tempfile.TemporaryDirectory() as home:
        Path(home, "mcp.json").write_text(json.dumps({"mcpServers": {"kit": SERVER}}))
        recorded(home, calls)
        asyncio.run(proxied(home, calls))


if __name__ == "__main__":
    main()
