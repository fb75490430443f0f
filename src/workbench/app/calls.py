"""Servers, and single calls to them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.app.services import PathLike, Services, read_servers
from workbench.client.pool import ServerState
from workbench.core.catalog import Tool
from workbench.core.errors import UsageError, did_you_mean
from workbench.core.jsontext import Json, dumps
from workbench.core.trace import Step, TraceStatus
from workbench.gateway.run import Run

if TYPE_CHECKING:
    import pandas as pd


def servers(services: Services) -> pd.DataFrame:
    import pandas as pd

    services.loop.run(services.pool.start)
    columns = ["name", "state", "error", "transport", "protocol", "tools"]
    return pd.DataFrame(
        [[getattr(state, name) for name in columns] for state in services.pool.states()], columns=columns
    )


def resources(services: Services) -> pd.DataFrame:
    import pandas as pd

    services.loop.run(services.pool.start)
    rows = [
        (each[key], each["server"], each.get("name"), each.get("description"), each.get("mimeType"), key != "uri")
        for key, listed in (("uri", services.pool.resources()), ("uriTemplate", services.pool.templates()))
        for each in listed
    ]
    return pd.DataFrame(rows, columns=["uri", "server", "name", "description", "mime_type", "template"])


def prompts(services: Services) -> pd.DataFrame:
    import pandas as pd

    services.loop.run(services.pool.start)
    rows = [
        (f"{each['server']}.{each['name']}", each["server"], each.get("description"), each.get("arguments") or [])
        for each in services.pool.prompts()
    ]
    return pd.DataFrame(rows, columns=["name", "server", "description", "arguments"])


def connect(services: Services, servers: PathLike | Mapping[str, Any]) -> None:
    configs = read_servers(services.workspace, servers)
    services.redactor.add_secrets(secret for config in configs.values() for secret in config.secrets)
    file = None if isinstance(servers, Mapping) else Path(servers).expanduser().resolve()
    for gone in [name for name, old in services.servers.items() if file and old.file == file and name not in configs]:
        disconnect(services, gone)

    async def add_all() -> None:
        import asyncio

        await asyncio.gather(*(services.pool.add(name, config) for name, config in configs.items()))

    services.loop.run(add_all)
    services.servers |= configs


def disconnect(services: Services, server: str) -> None:
    services.loop.run(services.pool.remove, _known(services, server))
    del services.servers[server]


def logs(services: Services, server: str) -> str:
    services.loop.run(services.pool.start)
    return services.pool.logs(_known(services, server))


def alone(services: Services, request: str, timeout: float | None, make_step: Callable[[Run], Awaitable[Step]]) -> Step:
    if not isinstance(request, str):
        raise UsageError(f"Give the name or URI as text, not as {type(request).__name__}.")
    if timeout is not None and not (isinstance(timeout, Real) and timeout > 0):
        raise UsageError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
    gateway = services.gateway

    async def traced() -> Step:
        async with await gateway.start("call", request) as run:
            step = await make_step(run)
            if run.approvals.pending:
                from workbench.agent.run_state import CallState
                from workbench.agent.suspended import Suspended

                Suspended(services.store).suspend(run, CallState())
            else:
                status: TraceStatus = "completed" if step.ok else "failed"
                run.finish(status, step.error)
        return step

    return services.loop.run(traced)


def _known(services: Services, server: str) -> str:
    if server not in services.servers:
        raise UsageError(f'No server "{server}".{did_you_mean(server, services.servers)}')
    return server


def call(services: Services, tool: str, arguments: Json | None, timeout: float | None, *, progress: bool) -> Step:
    with ExitStack() as shown:
        if progress:
            from workbench.ui.traces.progress import showing_progress

            shown.enter_context(showing_progress(services.gateway.listeners))
        return alone(services, tool, timeout, lambda run: services.gateway.call(run, tool, arguments, timeout=timeout))


@dataclass(frozen=True)
class Status:
    """What is known of the servers at one moment."""

    #: Each has name, state, error, transport, protocol and tools.
    servers: list[ServerState]
    #: The tools that they have listed so far.
    tools: list[Tool] = field(repr=False)
    #: The URIs of their resources, and their resource templates.
    uris: list[str] = field(repr=False)
    #: Each server's entry, as its config file has it.
    entries: dict[str, Json] = field(repr=False)


def status(services: Services, *, connect: bool) -> Status:
    pool = services.pool
    if connect:
        services.loop.run(pool.start)
    uris = [each["uri"] for each in pool.resources()] + [each["uriTemplate"] for each in pool.templates()]
    entries = {name: config.as_written for name, config in services.servers.items()}
    return Status(pool.states(), list(pool.tools()), uris, entries)


def save_tools(services: Services, path: PathLike) -> None:
    from workbench.tables.write import replacing

    # A server may quote its own configuration in a description or a default.
    text = services.redactor.secrets_only(dumps({"tools": services.catalog().definitions()}, indent=True))
    with replacing(Path(path).expanduser()) as draft:
        draft.write_text(text + "\n", encoding="utf-8")
