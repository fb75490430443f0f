"""The tokens of tool definitions that a model is sent with a large catalog, beside those of the whole catalog.

    python benchmarks/tool_tokens.py --data DIR

DIR holds livemcp/; docs/benchmarks/routing.md names its source. The model is the tests' loopback server.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1]))

from tests.support.model_server import ModelServer, Say
from tests.support.servers.launch import plain
from workbench import Workbench

parser = argparse.ArgumentParser()
parser.add_argument("--data", type=Path, required=True)
data = parser.parse_args().data / "livemcp"
tools = json.loads((data / "tools.json").read_text("utf-8"))
cases = [json.loads(line) for line in (data / "cases.jsonl").read_text("utf-8").splitlines()]

with tempfile.TemporaryDirectory() as folder, ModelServer() as model:
    home, by_server = Path(folder), {}
    for tool in tools["tools"] if isinstance(tools, dict) else tools:
        by_server.setdefault(tool["server"], []).append(tool)
    servers = {}
    for number, (name, own) in enumerate(by_server.items()):
        (home / f"{number}.json").write_text(json.dumps(own))
        servers[name] = plain("--only", "--catalog", str(home / f"{number}.json"))
    (home / "workbench.toml").write_text(model.toml)
    with Workbench(home, {"mcpServers": servers}) as wb:
        offers, found = [], []
        for case in cases:
            model.script(Say("Done."))
            offers.append(offer := wb.ask(case["request"], model="anthropic:test").detail["offered"])
            names = {wb.tools[name].bare_name for name in offer["tools"] if name in wb.tools.names}
            found.append(len(names & set(case["expected"])) / len(case["expected"]))
        tokens = [offer["tokens"] for offer in offers]
        print(f"{len(wb.tools)} tools, {len(cases)} requests")
        print(f"whole catalog: {offers[0]['tokens_of_all']:,} tokens")
        print(f"offered: median {median(tokens):,.0f} tokens, most {max(tokens):,}")
        print(f"needed tools in the first offer: {sum(found) / len(found):.0%}")
