"""A server that counts what it is asked, and fails on request."""

import random
import sys
from collections import Counter
from pathlib import Path
from typing import Any, Literal

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations

READ = ToolAnnotations(read_only_hint=True)

server = MCPServer("depot", log_level="CRITICAL")
asked: Counter[str] = Counter()
chance = random.Random(7)
arrived: dict[str, anyio.Event] = {}


def entry(ledger):
    return {"command": sys.executable, "args": [__file__, str(ledger)]}


@server.tool(annotations=READ)
async def mirror(value: Any = None) -> dict[str, Any]:
    """Return the value."""
    return {"value": value}


@server.tool(annotations=READ)
async def report(findings: list[dict[str, Any]]) -> dict[str, Any]:
    """Report these findings."""
    return {"findings": findings}


@server.tool(annotations=READ)
async def port(device_ip: str, index: int, mode: Literal["brief", "full"] = "brief") -> dict[str, Any]:
    """Show a port."""
    return {"device_ip": device_ip, "index": index, "mode": mode}


@server.tool(annotations=READ)
async def flaky() -> str:
    """Fail 18% of the time."""
    if chance.random() < 0.18:
        raise ToolError("The backend hiccuped.")
    return "fine"


@server.tool(annotations=READ)
async def gauge(name: str, broken: bool = False) -> dict[str, str]:
    """Read a gauge."""
    asked[name] += 1
    return {"status": "error", "message": "The gauge is stuck."} if broken else {"status": "ok"}


@server.tool()
async def ship(name: str, broken: bool = False) -> dict[str, str]:
    """Ship a parcel, and note it in the ledger."""
    asked[name] += 1
    if broken:
        raise ToolError("No van.")
    with Path(sys.argv[1]).open("a", encoding="utf-8") as ledger:
        ledger.write(f"{name}\n")
    return {"shipped": name}


@server.tool(annotations=READ)
async def meet(mine: str, other: str) -> str:
    """Return only once another call has arrived."""
    arrived.setdefault(mine, anyio.Event()).set()
    await arrived.setdefault(other, anyio.Event()).wait()
    return mine


@server.tool(annotations=READ)
async def gate(path: str) -> str:
    """Return once a file exists."""
    while not Path(path).exists():
        await anyio.sleep(0.02)
    return "open"


@server.tool(annotations=READ)
async def times_asked(name: str) -> dict[str, int]:
    """How often a name was asked for."""
    return {"times": asked[name]}


if __name__ == "__main__":
    server.run()
