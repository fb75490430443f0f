"""A stdio server on the older protocol, with no SDK: it starts at once, and can break rules that an SDK keeps."""

import argparse
import json
import os
import signal
import sys
import time
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--tools", type=int, default=0, help="add this many numbered tools")
parser.add_argument("--catalog", type=Path, help="a JSON list of further tool definitions, read at each listing")
parser.add_argument("--only", action="store_true", help="leave the server's own tools out")
parser.add_argument("--page", type=int, default=1000, help="entries a page")
parser.add_argument("--endless", action="store_true", help="always offer another page")
parser.add_argument("--banner", help="print this on stdout first")
parser.add_argument("--meet", nargs=2, metavar=("MINE", "OTHER"), help="create one file, then wait for the other")
parser.add_argument("--unless", type=Path, help="exit at start while this file exists")
parser.add_argument("--strict", action="store_true", help="exit on an unknown method")
parser.add_argument("--broken-prompts", action="store_true")
options = parser.parse_args()

NAMES = ["echo", "inspect", "say", "crash", "block", "announce", "error", "raw", "ask", "mistyped"]
COUNTED = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
pings = 0


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def tools():
    names = NAMES + [f"tool_{number}" for number in range(options.tools)]
    listed = [{"name": name, "description": f"The {name} tool.", "inputSchema": {"type": "object"}} for name in names]
    listed[NAMES.index("mistyped")]["outputSchema"] = COUNTED
    further = json.loads(options.catalog.read_text("utf-8")) if options.catalog else []
    return listed * (not options.only) + [{"inputSchema": {"type": "object"}, **tool} for tool in further]


def page(key, entries, params):
    start = int(params.get("cursor") or 0)
    end = start + options.page
    return {key: entries[start:end], **({"nextCursor": str(end)} if end < len(entries) or options.endless else {})}


def text(value):
    return {"content": [{"type": "text", "text": value if isinstance(value, str) else json.dumps(value)}]}


def call(request, name, arguments):
    """The result, or None when the tool has answered in its own way."""
    match name:
        case "echo":
            return text(arguments.get("text", ""))
        case "inspect":
            meta = request["params"].get("_meta")
            return text(
                {"pid": os.getpid(), "cwd": str(Path.cwd()), "env": dict(os.environ), "pings": pings, "meta": meta}
            )
        case "say":
            print(arguments["text"], end="", file=getattr(sys, arguments.get("on", "stderr")), flush=True)
        case "crash":
            sys.exit("out of memory")
        case "block":
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
            Path("blocked").write_text(str(os.getpid()))
            time.sleep(120)
        case "announce":
            send(method="notifications/tools/list_changed")
        case "error":
            return send(id=request["id"], error={"code": arguments["code"], "message": "No good."})
        case "raw":
            return print(f'{{"jsonrpc":"2.0","id":{request["id"]},"result":{arguments["result"]}}}', flush=True)
        case "ask":
            schema = {"type": "object", "properties": {"name": {"type": "string"}}}
            send(id="question", method="elicitation/create", params={"message": "Name?", "requestedSchema": schema})
            answers = (json.loads(line) for line in sys.stdin)
            return text(next(answer for answer in answers if answer.get("id") == "question").get("result"))
        case "mistyped":
            return {"content": [], "structuredContent": {"count": "three"}}
    return text({"tool": name, "arguments": arguments})


def answer(request):
    global pings
    params = request.get("params") or {}
    match request["method"]:
        case "initialize":
            offered = {"tools": {"listChanged": True}, "resources": {}, "prompts": {}}
            return {
                "protocolVersion": "2025-06-18",
                "capabilities": offered,
                "serverInfo": {"name": "plain", "version": "1"},
            }
        case "ping":
            pings += 1
            return {}
        case "tools/list":
            return page("tools", tools(), params)
        case "resources/list":
            return page("resources", [{"name": f"r{n}", "uri": f"plain://{n}"} for n in range(5)], params)
        case "resources/templates/list":
            templates = [{"name": f"t{n}", "uriTemplate": f"plain://{n}/{{id}}"} for n in range(5)]
            return page("resourceTemplates", templates, params)
        case "prompts/list":
            return page("prompts", [7] if options.broken_prompts else [{"name": f"p{n}"} for n in range(5)], params)
        case "resources/read":
            return send(id=request["id"], error={"code": -32002, "message": "Resource not found"})
        case "tools/call":
            return call(request, params["name"], params.get("arguments") or {})
    if options.strict:
        sys.exit("expected initialize")
    return send(id=request["id"], error={"code": -32601, "message": "Method not found"})


if options.unless and options.unless.exists():
    sys.exit("set DB_URL first")
if options.banner:
    print(options.banner, flush=True)
if options.meet:
    Path(options.meet[0]).touch()
    while not Path(options.meet[1]).exists():
        time.sleep(0.01)
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request and "method" in request and (result := answer(request)) is not None:
        send(id=request["id"], result=result)
