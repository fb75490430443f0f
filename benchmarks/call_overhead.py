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
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from workbench import Workbench

SERVER = {"command": sys.executable, "args": [str(Path(__file__).parents[1] / "tests/support/servers/general.py")]}
WARM_UP = 100


def report(names, times, target):
    base, ours = (statistics.median(each[WARM_UP:]) * 1000 for each in times)
    print(f"{names[0]} {base:.2f} ms; {names[1]} {ours:.2f} ms: {ours / base:.2f} times (target {target})", flush=True)


def recorded(home, calls):
    times = [], []
    with (
        Workbench(home) as wb,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(StdioServerParameters(**SERVER))) as client,
    ):
        ways = lambda given: portal.call(client.call_tool, "echo", given), lambda given: wb.call("kit.echo", given)
        for number in range(WARM_UP + calls):
            for way, spent in zip(ways, times, strict=True):
                began = time.perf_counter()
                way({"text": f"hello {number}"})
                spent.append(time.perf_counter() - began)
        assert wb.steps()["ok"].sum() == WARM_UP + calls
    report(("SDK from another thread", "wb.call"), times, 1.3)


async def proxied(home, calls):
    times = [], []
    proxy = StdioServerParameters(command=sys.executable, args=["-m", "workbench", "proxy", "--home", str(home)])
    async with Client(StdioServerParameters(**SERVER)) as direct, Client(proxy) as through:
        for number in range(WARM_UP + calls):
            for client, tool, spent in zip((direct, through), ("echo", "kit__echo"), times, strict=True):
                began = time.perf_counter()
                result = await client.call_tool(tool, {"text": f"hello {number}"})
                spent.append(time.perf_counter() - began)
                assert not result.is_error
    report(("SDK direct", "through the proxy"), times, 2.5)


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
