"""The workbench behind ``workbench proxy``."""

from __future__ import annotations

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from workbench.app.base import PathLike
from workbench.app.runtime import WithRuntime
from workbench.config.proxy import POLICY_DEFAULTS, ProxySettings
from workbench.core.errors import StoreError, UsageError
from workbench.core.jsontext import dumps, loads

if TYPE_CHECKING:
    from workbench.proxy.server import ProxyServer

#: The workspaces of the proxies that this process is a server of. Servers inherit it.
_BEHIND = "WORKBENCH_BEHIND_PROXY"


class Proxying(WithRuntime):
    def __init__(self, home: PathLike | None = None) -> None:
        super().__init__(home)
        self.settings = self.settings.with_defaults("policy", POLICY_DEFAULTS)
        if not self._server_configs:
            raise UsageError(
                f"There are no servers in {self.workspace.servers_file}. Give --home, or run: workbench init"
            )
        if str(self.home) in loads(os.environ.get(_BEHIND, "[]")):
            raise UsageError(f"{self.workspace.servers_file} lists this proxy as one of its own servers. Remove it.")

    def serve(self, transport: Callable[[ProxyServer], Awaitable[None]], *, search: bool = False) -> None:
        """Until the transport ends, or an interrupt."""
        from workbench.agent.suspended import Suspended
        from workbench.proxy.calls import Calls
        from workbench.proxy.server import ProxyServer

        os.environ[_BEHIND] = dumps([*loads(os.environ.get(_BEHIND, "[]")), str(self.home)])
        settings = self.settings.section("proxy", ProxySettings)
        settings = settings.model_copy(update={"search": search or settings.search})
        gateway, suspended, made = self.gateway, Suspended(self.workspace), []

        async def served() -> None:
            calls = Calls(gateway, settings, lambda run: suspended.suspend(run, {"kind": "call"}), self._runtime.router)
            made.append(ProxyServer(calls))
            await transport(made[0])

        with suppress(KeyboardInterrupt):
            self.loop.run(served)
        if any(server.lost for server in made):
            raise StoreError("The proxy ended before the store had taken all its records.")
