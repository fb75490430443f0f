"""Models and routers, which runs, skills and evaluations share."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from workbench.app.base import Base

if TYPE_CHECKING:
    from workbench.agent.runtime import Runtime


class WithRuntime(Base):
    @cached_property
    def _runtime(self) -> Runtime:
        from workbench.agent.runtime import Runtime

        return Runtime(self.gateway, self.workspace, self.settings)
