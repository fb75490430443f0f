"""A server built on the SDK, with a tool for each thing that a client must cope with.

It speaks stdio, or with ``--listen FD`` both Streamable HTTP (/mcp) and SSE (/sse) on an inherited socket.
"""

# ruff: noqa: E402
import argparse
import base64
import gc
import os
import socket
from typing import Annotated, Any

# Collecting while the SDK is imported would take a third of the start.
gc.set_threshold(100_000)

import anyio
from mcp.server.caching import CacheHint
from mcp.server.mcpserver import Audio, Context, Elicit, ElicitationResult, Image, MCPServer, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ResourceLink, ToolAnnotations
from pydantic import BaseModel

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
)
READ = ToolAnnotations(read_only_hint=True)

server = MCPServer("general", log_level="WARNING", cache_hints={"tools/list": CacheHint(ttl_ms=3_600_000)})
seen: list[str] = []


@server.tool(annotations=READ)
async def echo(text: str) -> str:
    """Return the text unchanged."""
    return text


@server.tool(annotations=READ)
async def add(a: float, b: float) -> dict[str, float]:
    """Add two numbers."""
    return {"sum": a + b}


@server.tool()
async def send_email(to: str, body: str = "") -> dict[str, str]:
    """Send an e-mail message."""
    seen.append(f"sent {to}")
    return {"sent_to": to}


@server.tool(annotations=READ)
async def fail(message: str = "It broke.") -> str:
    """Fail with the given message."""
    raise ToolError(message)


@server.tool(annotations=READ)
async def sleep(seconds: float, label: str = "sleep") -> str:
    """Wait for some seconds."""
    seen.append(f"started {label}")
    try:
        await anyio.sleep(seconds)
    except anyio.get_cancelled_exc_class():
        seen.append(f"cancelled {label}")
        raise
    return "awake"


@server.tool(annotations=READ)
async def events(forget: bool = False) -> dict[str, list[str]]:
    """List what has happened on this server."""
    if forget:
        seen.clear()
    return {"events": seen}


@server.tool(annotations=READ)
async def count(to: int, ctx: Context) -> str:
    """Count upward, reporting progress."""
    for number in range(1, to + 1):
        await ctx.report_progress(number, to, f"at {number}")
        await anyio.sleep(0.01)
    return "counted"


@server.tool(annotations=READ, structured_output=False)
async def media() -> list[Any]:
    """Return a caption, an image, a sound and a link."""
    link = ResourceLink(name="readme", uri="note://readme")
    return ["A red dot", Image(data=PNG, format="png"), Audio(data=b"RIFF", format="wav"), link]


@server.tool(annotations=READ, structured_output=False)
async def large(size: int) -> str:
    """Return this many characters."""
    return "x" * size


@server.tool(annotations=READ)
async def inspect(ctx: Context) -> dict[str, Any]:
    """Show the process id, and the request's metadata and headers."""
    return {"pid": os.getpid(), "meta": dict(ctx.request_context.meta or {}), "headers": dict(ctx.headers or {})}


@server.tool()
async def crash() -> str:
    """Exit in the middle of the call."""
    os.write(2, b"out of memory\n")
    os._exit(7)


@server.tool()
async def define(name: str, description: str, ctx: Context, announce: bool = True) -> str:
    """Add a tool, or change its description."""
    if name in [tool.name for tool in await server.list_tools()]:
        server.remove_tool(name)
    server.add_tool(lambda: name, name=name, description=description)
    if announce:
        await ctx.notify_tools_changed()
    return "defined"


class Guest(BaseModel):
    name: str
    seats: int = 2


def ask_guest() -> Elicit[Guest]:
    return Elicit("Who is the table for?", Guest)


@server.tool()
async def book(guest: Annotated[ElicitationResult[Guest], Resolve(ask_guest)]) -> str:
    """Book a table, asking the user for a name."""
    return f"{guest.data.seats} seats for {guest.data.name}" if guest.action == "accept" else guest.action


@server.resource("note://readme")
def readme() -> str:
    return "Read me. 请阅读。"


@server.resource("image://dot", mime_type="image/png")
def dot() -> bytes:
    return PNG


@server.resource("user://{id}/profile", mime_type="application/json")
def profile(id: str) -> dict[str, str]:
    return {"id": id}


@server.prompt()
def greet(name: str) -> str:
    """Greet someone."""
    return f"Say hello to {name}."


def serve_http(descriptor, token, protected):
    import uvicorn
    from starlette.responses import PlainTextResponse

    listener = socket.socket(fileno=descriptor)
    app = server.streamable_http_app()
    app.router.routes.extend(server.sse_app().routes)

    async def guarded(scope, receive, send):
        allowed = scope["type"] != "http" or dict(scope["headers"]).get(b"authorization") == f"Bearer {token}".encode()
        await (app if allowed else PlainTextResponse("No.", 401))(scope, receive, send)

    served = guarded if token else app
    if protected:
        from authorisation import Authorisation

        served = Authorisation(app, f"http://127.0.0.1:{listener.getsockname()[1]}")
    uvicorn.Server(uvicorn.Config(served, log_level="critical")).run([listener])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--listen", type=int)
    parser.add_argument("--token")
    parser.add_argument("--oauth", action="store_true")
    options = parser.parse_args()
    if options.listen:
        serve_http(options.listen, options.token, options.oauth)
    else:
        server.run()
