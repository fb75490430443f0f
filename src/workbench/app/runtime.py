"""The agent, with the models and routers that runs, skills and evaluations share."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from workbench.app.base import Base

if TYPE_CHECKING:
    from workbench.agent.agent import Agent
    from workbench.agent.runtime import Runtime
    from workbench.core.trace import Trace


class WithRuntime(Base):
    @cached_property
    def _runtime(self) -> Runtime:
        from workbench.agent.runtime import Runtime

        return Runtime(self.gateway, self.workspace, self.settings)

    @cached_property
    def _agent(self) -> Agent:
        from workbench.agent.agent import Agent

        return Agent(self._runtime, self._embed_trail)

    def _embed_trail(self, trace: Trace) -> None:
        from workbench.reports.audit_pack import embed_in_documents

        embed_in_documents(self.store, trace, self.settings.timezone)
