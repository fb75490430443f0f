"""Storing what the servers' report tools say about a period, so that a report needs no server."""

from __future__ import annotations

import asyncio

from workbench.core.catalog import Tool
from workbench.core.jsontext import Json
from workbench.core.period import Period
from workbench.gateway.gateway import Gateway
from workbench.store.reports import Snapshots


async def take_snapshots(gateway: Gateway, period: Period) -> None:
    rules = [(tool, gateway.listing.rules(tool)) for tool in await gateway.catalog()]
    await asyncio.gather(
        *(_take(gateway, period, tool, own.report) for tool, own in rules if own.report and own.allowed)
    )


async def _take(gateway: Gateway, period: Period, tool: Tool, titles: Json) -> None:
    bounds = {"since": period.start.isoformat(), "until": period.end.isoformat()}
    arguments = {name: at for name, at in bounds.items() if name in tool.input_schema.get("properties", {})}
    # Like a probe, it is the workbench's own call and no use of the tool.
    async with await gateway.start("call", f"{tool.name} for {period.label}", origin="probe") as run:
        step = await gateway.call(run, tool.name, arguments)
        run.finish("completed" if step.ok else "failed", step.error)
    Snapshots(gateway.store).put(period.label, tool.name, titles, run.trace.id, replace=step.ok)
