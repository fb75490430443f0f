"""What every run of one workbench shares."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from workbench.config.agent import AgentSettings
from workbench.config.routing import RoutingSettings
from workbench.config.settings import Settings
from workbench.config.workspace import Workspace
from workbench.core.catalog import Catalog, Tool
from workbench.core.jsontext import content_hash
from workbench.gateway.gateway import Gateway
from workbench.models import LOCAL, name_of, open_model
from workbench.store.evals import TraceLabels
from workbench.store.traffic import successful_requests

if TYPE_CHECKING:
    from workbench.models.base import Model
    from workbench.routing.router import Router

_ROUTERS_KEPT = 8


class Runtime:
    def __init__(self, gateway: Gateway, workspace: Workspace, settings: Settings) -> None:
        self.gateway = gateway
        self.workspace = workspace
        self.settings = settings.section("agent", AgentSettings)
        self.timezone = settings.timezone
        self._all_settings = settings
        self._routers: dict[str, Router] = {}

    def model_name(self, given: str | Model | None) -> str:
        return name_of(given, self._all_settings) or self.settings.model.strip()

    async def open_model(self, name: str) -> Model:
        # Importing an SDK takes a second, which other runs on this loop must not feel.
        return await asyncio.to_thread(open_model, name, self._all_settings)

    async def check_model(self, name: str) -> None:
        """Raise now, before anything is recorded or claimed, if the model cannot be used."""
        if name != LOCAL:
            await (await self.open_model(name)).close()

    async def router(self, tools: Sequence[Tool]) -> Router:
        """A router over these tools. With no embedding model it is lexical, and its ``notice`` says so."""
        store, settings = self.gateway.store, self._all_settings.section("routing", RoutingSettings)
        traffic = await store.aside(successful_requests, store, tools) if settings.learn_from_traffic else []
        examples = [*traffic, *await store.aside(TraceLabels(store).examples)]
        key = content_hash([Catalog(tools).definitions(), examples])
        router = self._routers.pop(key, None) or await asyncio.to_thread(self._new_router, tools, examples, settings)
        self._routers[key] = router
        if len(self._routers) > _ROUTERS_KEPT:
            del self._routers[next(iter(self._routers))]
        return router

    def _new_router(
        self, tools: Sequence[Tool], examples: list[tuple[str, list[str]]], settings: RoutingSettings
    ) -> Router:
        from workbench.routing.router import Router

        return Router(
            tools, "hybrid", examples=examples, settings=settings, cache=self.workspace.state("vectors"), fallback=True
        )
