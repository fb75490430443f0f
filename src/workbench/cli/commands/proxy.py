"""``workbench proxy``."""

from __future__ import annotations

import logging
import os
import signal
from pathlib import Path

import click

from workbench.cli.common import home_option


@click.command("proxy")
@click.option(
    "--http",
    "where",
    metavar="[HOST:]PORT",
    help="Serve Streamable HTTP in place of stdio. A HOST other than loopback needs a token in WORKBENCH_PROXY_TOKEN.",
)
@click.option("--search", is_flag=True, help="Offer only search_tools and call_tool, for a large catalog.")
@home_option
def command(where: str | None, search: bool, home: Path | None) -> None:
    """Be one MCP server in front of the workspace's servers, and record every call that a host makes."""
    from workbench.app.proxy import Proxying
    from workbench.proxy.http import TOKEN_VARIABLE, Address, serve_http

    address = Address.parse(where, os.environ.get(TOKEN_VARIABLE)) if where else None
    with Proxying(home) as workbench:
        logging.basicConfig(format="workbench proxy: %(message)s")
        # A host ends its servers with this signal, and the open traces must still be sealed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        if address is None:
            from workbench.proxy.stdio import serve_stdio

            workbench.serve(serve_stdio, search=search)
            return
        workbench.store.redactor.add_secrets([address.token])
        with address.listen() as listener:
            click.echo(f"Serving at http://{address.in_url}:{listener.getsockname()[1]}/mcp", err=True)
            workbench.serve(lambda server: serve_http(server, address, listener), search=search)
