"""How many of the MCP conformance suite's client scenarios the workbench passes.

Needs Node 22 and ``npm install --no-package-lock --prefix tests/peers``. The suite starts its servers on this machine,
and runs this file again with ``--client URL`` as the client under test.
"""

import argparse
import json
import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
import urllib.request
import webbrowser
from pathlib import Path

SUITE = Path(__file__).parents[1] / "tests/peers/node_modules/@modelcontextprotocol/conformance/dist/index.js"
# The suite compares the client id with this address, and never fetches it.
METADATA_URL = "https://conformance-test.local/client-metadata.json"
CONTEXT_KEYS = {
    "client_id": "clientId",
    "client_secret": "clientSecret",
    "private_key_pem": "privateKey",
    "signing_algorithm": "signingAlgorithm",
}


class Person(webbrowser.BaseBrowser):
    """Follows the sign-in link; the suite's authorisation server consents at once."""

    def open(self, url, new=0, autoraise=True):
        urllib.request.urlopen(url).close()
        return True


def entry(url):
    """What a user would write in mcp.json, given the credentials that the scenario hands out."""
    scenario = os.environ["MCP_CONFORMANCE_SCENARIO"]
    context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
    oauth = {ours: context[theirs] for theirs, ours in CONTEXT_KEYS.items() if theirs in context}
    if "client-credentials" in scenario:
        oauth["grant"] = "client_credentials"
    if "cimd" in scenario:
        with socket.create_server(("127.0.0.1", 0)) as free:
            oauth |= {"clientMetadataUrl": METADATA_URL, "callbackPort": free.getsockname()[1]}
    return {"url": url, "oauth": oauth or None}


def client(url):
    from workbench.client.loop import Loop
    from workbench.client.pool import Pool
    from workbench.config.servers import load_servers
    from workbench.config.settings import Settings
    from workbench.config.workspace import Workspace

    async def accept(message, schema):
        return {}

    async def use(pool):
        try:
            await pool.start()
            print(pool.states(), file=sys.stderr)
            for tool in pool.tools():
                arguments = dict.fromkeys(tool.input_schema.get("required", []), 1)
                await pool.call_tool("suite", tool.bare_name, arguments, timeout=20, meta={}, on_elicit=accept)
        finally:
            await pool.aclose()

    webbrowser.register("person", None, Person(), preferred=True)
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        Loop().run(use, Pool(load_servers({"suite": entry(url)}, home), Workspace(home), Settings(), str))


def main(node, only, verbose):
    def suite(*arguments):
        return subprocess.run([node, SUITE, *arguments], capture_output=True, text=True, check=False)

    listing = suite("list", "--client")
    scenarios = only or re.findall(r"^ +- (\S+)", listing.stdout, re.MULTILINE)
    if listing.returncode or not scenarios:
        sys.exit(f"The suite did not run. {__doc__}\n{listing.stderr[-500:]}")
    passed = 0
    for scenario in scenarios:
        run = suite("client", "--scenario", scenario, "--command", shlex.join([sys.executable, __file__, "--client"]))
        passed += run.returncode == 0
        print("pass" if run.returncode == 0 else "FAIL", scenario, flush=True)
        if verbose and run.returncode:
            print(run.stdout, run.stderr)
    print(f"{passed} of {len(scenarios)} scenarios pass")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", help="default: all")
    parser.add_argument("--node", default="node", help="a Node 22 program")
    parser.add_argument("--verbose", action="store_true", help="show the suite's output for each failure")
    parser.add_argument("--client", metavar="URL", help=argparse.SUPPRESS)
    options = parser.parse_args()
    client(options.client) if options.client else main(options.node, options.scenarios, options.verbose)
