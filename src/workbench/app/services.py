"""The parts behind a Workbench. Each is made on first use, and ``close`` ends those that were made."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from workbench.client.loop import Loop
from workbench.client.pool import Pool
from workbench.config.key import team_key, workspace_key
from workbench.config.policy import Policy
from workbench.config.redaction import redactor_for
from workbench.config.servers import ServerConfig, load_servers
from workbench.config.settings import Settings
from workbench.config.store import Place, StoreSettings, shared_store
from workbench.config.workspace import Workspace
from workbench.core import clock
from workbench.core.catalog import Catalog
from workbench.core.display import show_times_in
from workbench.core.errors import UsageError
from workbench.core.trace import Step, Trace
from workbench.gateway.gateway import Gateway
from workbench.store.database import Store
from workbench.store.traces import Traces
from workbench.text.redact import Redactor

if TYPE_CHECKING:
    from workbench.agent.agent import Agent
    from workbench.agent.runtime import Runtime
    from workbench.evals.evaluation import Evaluation
    from workbench.evals.evaluator import Evaluator
    from workbench.exchange.receiver.receiver import Receiver
    from workbench.health.context import HealthContext
    from workbench.skills.library import Skills

PathLike = str | os.PathLike[str]
Servers = PathLike | Mapping[str, Any]

_SHADOW_WAIT_SECONDS = 2.0


def id_of(trace: object) -> str:
    """A trace is named by its id, by itself or by one of its steps."""
    return trace.id if isinstance(trace, Trace) else trace.trace_id if isinstance(trace, Step) else str(trace)


def read_servers(workspace: Workspace, servers: Servers | None) -> dict[str, ServerConfig]:
    """The servers of a file or dict; with none, those of the workspace's own file."""
    if servers is None:
        return load_servers(workspace.servers_file, workspace.home) if workspace.servers_file.exists() else {}
    return load_servers(servers if isinstance(servers, Mapping) else Path(servers).expanduser(), workspace.home)


class Services:
    def __init__(self, workspace: Workspace, settings: Settings, servers: dict[str, ServerConfig]) -> None:
        self.workspace, self.settings, self.servers = workspace, settings, servers
        self.closed = False
        self.receiver: Receiver | None = None
        #: Each is called once, when this closes.
        self.on_close: dict[str, Callable[[], object]] = {}
        show_times_in(settings.timezone)

    def close(self) -> None:
        """Stop the servers and the loop. The store opens again when it is next read."""
        made, self.closed = vars(self), True
        if self.receiver:
            self.receiver.stop()
        if loop := made.pop("loop", None):
            try:
                try:
                    # A command that makes one call would otherwise never leave a shadow.
                    if "gateway" in made and self.gateway.shadows.busy:
                        loop.run(self.gateway.shadows.settle, _SHADOW_WAIT_SECONDS)
                finally:
                    if "pool" in made:
                        loop.run(self.pool.aclose)
            finally:
                loop.close()
        while self.on_close:
            self.on_close.popitem()[1]()
        if "store" in made:
            self.store.close()

    @property
    def connected(self) -> bool:
        """Whether servers are in use, so that asking them something starts none."""
        return "pool" in vars(self) and not self.closed

    @cached_property
    def place(self) -> Place:
        return shared_store(self.workspace, self.settings) or self.workspace.store_file

    @cached_property
    def key(self) -> bytes:
        return workspace_key(self.workspace) if isinstance(self.place, Path) else team_key()

    @cached_property
    def redactor(self) -> Redactor:
        redactor = redactor_for(self.key, self.settings)
        redactor.add_secrets(() if isinstance(self.place, Path) else self.place.secrets)
        redactor.add_secrets(secret for config in self.servers.values() for secret in config.secrets)
        return redactor

    @cached_property
    def store(self) -> Store:
        self.workspace.state()
        return Store(self.place, self.redactor, self.settings.section("store", StoreSettings).wait)

    @cached_property
    def loop(self) -> Loop:
        if self.closed:
            raise UsageError("This workbench is closed. Open another with Workbench() or %mcp connect.")
        return Loop()

    @cached_property
    def pool(self) -> Pool:
        return Pool(dict(self.servers), self.workspace, self.settings, self.redactor.text)

    @cached_property
    def gateway(self) -> Gateway:
        return Gateway(self.pool, self.store, Policy(self.settings))

    @cached_property
    def runtime(self) -> Runtime:
        from workbench.agent.runtime import Runtime

        return Runtime(self.gateway, self.workspace, self.settings)

    @cached_property
    def agent(self) -> Agent:
        from workbench.agent.agent import Agent

        return Agent(self.runtime, self._embed_trail)

    @cached_property
    def health(self) -> HealthContext:
        from workbench.health.context import HealthContext

        return HealthContext(
            self.workspace,
            self.settings,
            self.store,
            lambda: self.loop,
            self.gateway,
            lambda: self.agent,
            self._evaluate,
            self.servers,
            lambda: not self.closed,
        )

    def evaluator(self) -> Evaluator:
        from workbench.evals.evaluator import Evaluator

        return Evaluator(
            self.workspace, self.settings, self.store, self.loop, self._offered_tools, self._task, self._successors
        )

    def catalog(self) -> Catalog:
        """The tools of all servers, connecting first if need be."""
        return self.loop.run(self.gateway.catalog)

    def skills(self) -> Skills:
        return self.loop.run(self.agent.library.load)

    def trace(self, named: object) -> Trace:
        """The stored trace that this names; for nothing, the latest."""
        return Traces(self.store).get(id_of(named) if named else None)

    def period(self, since: clock.Moment | None, until: clock.Moment | None) -> tuple[float | None, float | None]:
        """Times as users give them, as epoch seconds."""
        return clock.epoch(since, self.settings.timezone), clock.epoch(until, self.settings.timezone)

    def _embed_trail(self, trace: Trace) -> None:
        from workbench.reports.audit_pack import embed_in_documents

        embed_in_documents(self.store, trace, self.settings.timezone)

    def _evaluate(self, *given: Any, **options: Any) -> Evaluation:
        from workbench.evals.evaluator import EvaluationRequest

        return self.evaluator().evaluate(EvaluationRequest(*given, **options))

    def _successors(self) -> dict[str, str | None]:
        replacements = self.gateway.rollouts.replacements.items()
        return {old: each.rollout.new for old, each in replacements if each.rollout.old_is_withdrawn}

    async def _task(self, request: str, model: str) -> Trace:
        from workbench.agent.agent import Question

        return await self.agent.ask(Question(request, model, origin="eval"))

    def _offered_tools(self) -> tuple[Catalog, list[str]]:
        self.catalog()
        down = [f'The server "{each.name}" is not connected: {each.error}' for each in self.pool.states() if each.error]
        return self.gateway.listing.offered(), down
