"""The parts that every topic of the Workbench shares, each made on first use."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from workbench.client.loop import Loop
from workbench.client.pool import Pool
from workbench.config.policy import Policy
from workbench.config.redaction import redactor_for
from workbench.config.servers import ServerConfig, load_servers
from workbench.config.settings import Settings
from workbench.config.workspace import Workspace
from workbench.core import clock
from workbench.core.catalog import Catalog
from workbench.core.errors import UsageError
from workbench.core.trace import Step, Trace
from workbench.gateway.gateway import Gateway
from workbench.store.database import Store
from workbench.text.redact import Redactor

PathLike = str | os.PathLike[str]


def id_of(trace: object) -> str:
    """A trace is named by its id, by itself or by one of its steps."""
    return trace.id if isinstance(trace, Trace) else trace.trace_id if isinstance(trace, Step) else str(trace)


class Base:
    """``workspace``, ``settings``, ``store``, ``loop``, ``pool`` and ``gateway`` are internal, and may change."""

    def __init__(self, home: PathLike | None = None, servers: PathLike | Mapping[str, Any] | None = None) -> None:
        self.workspace = Workspace.find(home)
        self.settings = Settings.load(self.workspace.settings_file)
        self._server_configs = self._read_servers(servers)
        self._closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Workbench {self.home.name}: {', '.join(self._server_configs) or 'no servers'}>"

    @property
    def home(self) -> Path:
        """The workspace's folder."""
        return self.workspace.home

    @property
    def tools(self) -> Catalog:
        """The tools of all servers, connecting first if need be."""
        return self.loop.run(self.gateway.catalog)

    def close(self) -> None:
        """Stop the servers. What is in the store can still be read afterwards."""
        self._closed = True
        made = vars(self)
        if loop := made.pop("loop", None):
            try:
                if "pool" in made:
                    loop.run(self.pool.aclose)
            finally:
                loop.close()
        if "store" in made:
            self.store.close()

    @cached_property
    def store(self) -> Store:
        self.workspace.state()
        return Store(self.workspace.store_file, self._redactor)

    @cached_property
    def loop(self) -> Loop:
        if self._closed:
            raise UsageError("This workbench is closed. Open another with Workbench() or %mcp connect.")
        return Loop()

    @cached_property
    def pool(self) -> Pool:
        return Pool(dict(self._server_configs), self.workspace, self.settings, self._redactor.text)

    @cached_property
    def gateway(self) -> Gateway:
        return Gateway(self.pool, self.store, Policy(self.settings))

    @cached_property
    def _redactor(self) -> Redactor:
        redactor = redactor_for(self.workspace, self.settings)
        redactor.add_secrets(secret for config in self._server_configs.values() for secret in config.secrets)
        return redactor

    def _read_servers(self, servers: PathLike | Mapping[str, Any] | None) -> dict[str, ServerConfig]:
        if servers is None:
            own = self.workspace.servers_file
            return load_servers(own, self.home) if own.exists() else {}
        return load_servers(servers if isinstance(servers, Mapping) else Path(servers).expanduser(), self.home)

    def _period(self, since: clock.Moment | None, until: clock.Moment | None) -> tuple[float | None, float | None]:
        return clock.epoch(since, self.settings.timezone), clock.epoch(until, self.settings.timezone)
