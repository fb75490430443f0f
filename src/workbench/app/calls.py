"""Servers, and single calls to them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

from workbench.app.base import Base, PathLike
from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import Json
from workbench.core.trace import Step, TraceStatus
from workbench.gateway.run import Run

if TYPE_CHECKING:
    import pandas as pd


class CallsApi(Base):
    @property
    def servers(self) -> pd.DataFrame:
        """A row a server: name, state, error, transport, protocol, tools."""
        import pandas as pd

        self.loop.run(self.pool.start)
        columns = ["name", "state", "error", "transport", "protocol", "tools"]
        return pd.DataFrame(
            [[getattr(state, name) for name in columns] for state in self.pool.states()], columns=columns
        )

    @property
    def resources(self) -> pd.DataFrame:
        """A row for each resource and resource template: uri, server, name, description, mime_type, template."""
        import pandas as pd

        self.loop.run(self.pool.start)
        rows = [
            (each[key], each["server"], each.get("name"), each.get("description"), each.get("mimeType"), key != "uri")
            for key, listed in (("uri", self.pool.resources()), ("uriTemplate", self.pool.templates()))
            for each in listed
        ]
        return pd.DataFrame(rows, columns=["uri", "server", "name", "description", "mime_type", "template"])

    @property
    def prompts(self) -> pd.DataFrame:
        """A row a prompt: name, server, description, arguments."""
        import pandas as pd

        self.loop.run(self.pool.start)
        rows = [
            (f"{each['server']}.{each['name']}", each["server"], each.get("description"), each.get("arguments") or [])
            for each in self.pool.prompts()
        ]
        return pd.DataFrame(rows, columns=["name", "server", "description", "arguments"])

    def connect(self, servers: PathLike | Mapping[str, Any]) -> None:
        """Add the servers of a config file or dict. One whose name is taken replaces the earlier one."""
        configs = self._read_servers(servers)
        self._redactor.add_secrets(secret for config in configs.values() for secret in config.secrets)

        async def add_all() -> None:
            import asyncio

            await asyncio.gather(*(self.pool.add(name, config) for name, config in configs.items()))

        self.loop.run(add_all)
        self._server_configs |= configs

    def disconnect(self, server: str) -> None:
        """Stop one server and drop its tools."""
        self.loop.run(self.pool.remove, self._known(server))
        del self._server_configs[server]

    def logs(self, server: str) -> str:
        """The latest of what a server wrote to stderr, redacted."""
        self.loop.run(self.pool.start)
        return self.pool.logs(self._known(server))

    def call(self, tool: str, arguments: Json | None = None, timeout: float | None = None) -> Step:
        """Call ``server.tool``, or a bare name that only one server has. A failure is in the step, not raised."""
        return self._alone(tool, timeout, lambda run: self.gateway.call(run, tool, arguments, timeout=timeout))

    def read(self, uri: str, timeout: float | None = None, *, server: str | None = None) -> Step:
        """Read a resource. ``server`` is needed only when no server lists the URI, or several do."""
        return self._alone(uri, timeout, lambda run: self.gateway.read(run, uri, timeout=timeout, server=server))

    def prompt(self, name: str, arguments: Json | None = None, timeout: float | None = None) -> Step:
        """Get a server's prompt, filled in with these arguments."""
        return self._alone(name, timeout, lambda run: self.gateway.prompt(run, name, arguments, timeout=timeout))

    def _alone(self, request: str, timeout: float | None, make_step: Callable[[Run], Awaitable[Step]]) -> Step:
        if not isinstance(request, str):
            raise UsageError(f"Give the name or URI as text, not as {type(request).__name__}.")
        if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
            raise UsageError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
        gateway = self.gateway

        async def traced() -> Step:
            with await gateway.start("call", request) as run:
                step = await make_step(run)
                if run.approvals.pending:
                    from workbench.agent.suspended import Suspended

                    Suspended(self.workspace).suspend(run, {"kind": "call"})
                else:
                    status: TraceStatus = "completed" if step.ok else "failed"
                    run.finish(status, step.error)
            return step

        return self.loop.run(traced)

    def _known(self, server: str) -> str:
        if server not in self._server_configs:
            raise UsageError(f'No server "{server}".{did_you_mean(server, self._server_configs)}')
        return server
