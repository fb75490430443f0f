"""Serving a workspace's servers as one, for ``workbench proxy``."""

from __future__ import annotations

import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress

from workbench.agent.run_state import CallState
from workbench.agent.suspended import Suspended
from workbench.app.services import Services
from workbench.config.proxy import POLICY_DEFAULTS, ProxySettings
from workbench.core.errors import StoreError, UsageError
from workbench.core.jsontext import dumps, loads
from workbench.proxy.calls import HostCalls
from workbench.proxy.http import ProxyAddress, serve_http
from workbench.proxy.server import ProxyServer
from workbench.proxy.stdio import serve_stdio

#: The workspaces of the proxies that this process is a server of. Servers inherit it.
_BEHIND = "WORKBENCH_BEHIND_PROXY"


def proxy(services: Services, http: str | None, *, search: bool) -> None:
    address = ProxyAddress.parse(http, os.environ.get(ProxyAddress.variable)) if http else None
    with closing(for_proxy(services)) as own:
        if address is None:
            serve(own, serve_stdio, search=search)
            return
        own.redactor.add_secrets([address.token])
        with address.listen() as listener:
            print(f"Serving at http://{address.in_url}:{listener.getsockname()[1]}/mcp", file=sys.stderr, flush=True)
            serve(own, lambda server: serve_http(server, address, listener), search=search)


def for_proxy(services: Services) -> Services:
    """The same workspace under the proxy's default policy."""
    workspace = services.workspace
    if not services.servers:
        raise UsageError(f"There are no servers in {workspace.servers_file}. Give --home, or run: workbench init")
    if str(workspace.home) in loads(os.environ.get(_BEHIND, "[]")):
        raise UsageError(f"{workspace.servers_file} lists this proxy as one of its own servers. Remove it.")
    return Services(workspace, services.settings.with_defaults("policy", POLICY_DEFAULTS), dict(services.servers))


def serve(services: Services, transport: Callable[[ProxyServer], Awaitable[None]], *, search: bool = False) -> None:
    """Until the transport ends, or an interrupt."""
    os.environ[_BEHIND] = dumps([*loads(os.environ.get(_BEHIND, "[]")), str(services.workspace.home)])
    settings = services.settings.section("proxy", ProxySettings)
    settings = settings.model_copy(update={"search": search or settings.search})
    gateway, suspended, made = services.gateway, Suspended(services.store), []

    async def served() -> None:
        calls = HostCalls(gateway, settings, lambda run: suspended.suspend(run, CallState()), services.runtime.router)
        made.append(ProxyServer(calls))
        await transport(made[0])

    with suppress(KeyboardInterrupt):
        services.loop.run(served)
    if any(server.lost for server in made):
        raise StoreError("The proxy ended before the store had taken all its records.")
