"""A host's calls, taken through the gateway."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import partial

from mcp import types

from workbench.client.errors import ErrorReply
from workbench.config.person import current_person
from workbench.config.proxy import ProxySettings
from workbench.core.errors import CallError, StoreError
from workbench.core.jsontext import Json, dumps
from workbench.core.trace import Step
from workbench.gateway.approval import ApprovalRequest, Decision
from workbench.gateway.gateway import Gateway
from workbench.gateway.run import Run
from workbench.gateway.scope import Scope
from workbench.proxy import results, search
from workbench.proxy.held_calls import HeldCalls, Suspend
from workbench.proxy.host import Host
from workbench.proxy.offer import HostOffer
from workbench.proxy.trace_of_call import Caller, Groups, forget_values
from workbench.store.backlog import RETRY_SECONDS
from workbench.text.validate import problems_with

_LAST_TRY_SECONDS = 2.0
_APPROVAL: Json = {
    "type": "object",
    "properties": {"reason": {"type": "string", "title": "Reason", "description": "Optional, for the record."}},
}

_log = logging.getLogger(__name__)


class HostCalls:
    """Make it, and use it, on the event loop. Results are in wire form."""

    def __init__(
        self, gateway: Gateway, settings: ProxySettings, suspend: Suspend, router_for: search.RouterFor
    ) -> None:
        self.gateway, self.settings = gateway, settings
        self.offer = HostOffer(gateway)
        self._router_for = router_for
        self._backlog = gateway.store.backlog()
        self._groups = Groups(gateway, settings.pause)
        self._held = HeldCalls(gateway, suspend)

    async def tool(self, host: Host, name: str, arguments: Json) -> Json:
        try:
            await self._ready(host.caller)
            return await self._marked(await self._tool(host, name, arguments))
        except StoreError as error:
            return results.text(f"unavailable: {error}", failed=True)

    async def resource(self, host: Host, uri: str) -> Json:
        return await self._other(
            host.caller,
            lambda run: self.gateway.read(run, uri, Scope(relay=host), server=self.offer.server_of(uri)),
            partial(results.of_resource, modern=host.modern),
        )

    async def prompt(self, host: Host, name: str, arguments: Json) -> Json:
        return await self._other(
            host.caller,
            lambda run: self.gateway.prompt(run, self.offer.real_prompt(name), arguments, Scope(relay=host)),
            results.of_prompt,
        )

    async def completion(self, params: Json) -> Json:
        """Suggestions for an argument as it is typed. They are not recorded."""
        await self.gateway.pool.start()
        found = None
        try:
            if target := self.offer.completer(params["ref"]):
                server, reference = target
                asked = {key: params[key] for key in ("argument", "context") if key in params}
                found = await self.gateway.pool.complete(server, asked | {"ref": reference})
        except ErrorReply as failure:
            raise results.rpc_error(**failure.error) from None
        except CallError as failure:
            raise results.rpc_error(types.INTERNAL_ERROR, f"{failure.kind}: {failure}") from None
        return {"completion": found["completion"] if found else {"values": []}}

    async def keep_storing(self) -> None:
        """Until cancelled, write the records that wait whenever the store takes them."""
        while True:
            await asyncio.sleep(RETRY_SECONDS)
            self._backlog.flush()

    def close(self) -> int:
        """End the open traces. Gives the number of records that the store never took."""
        self._groups.close()
        if not self._backlog.flush(_LAST_TRY_SECONDS):
            _log.error("%d records were lost. %s", len(self._backlog), self.gateway.store.behind)
        return len(self._backlog)

    async def _tool(self, host: Host, name: str, arguments: Json) -> Json:
        if self.settings.search and name in search.PAIR:
            if problems := problems_with(arguments, search.PAIR[name]["inputSchema"]):
                return results.text(f"invalid_arguments: {' '.join(problems)}", failed=True)
            if name == search.SEARCH_TOOLS["name"]:
                return await self._search(host, arguments)
            name, arguments = arguments["name"], arguments.get("arguments", {})
        name = self.offer.real_tool(name)
        if outcome := await self._held.outcome(name, arguments):
            return outcome
        if host.can_ask or not self._needs_approval(name):
            with self._groups.joined(host.caller) as run:
                if host.can_ask:
                    run.approvals.approver = partial(_approve, host)
                scope = Scope(proxied=True, relay=host, on_progress=host.report if host.wants_progress else None)
                step = await self.gateway.call(run, name, arguments, scope)
                try:
                    result = results.of_tool(step, modern=host.modern)
                finally:
                    forget_values(step)
            if not run.approvals.pending:
                return result
        return await self._held.hold(self._groups.open(host.caller, about=name), name, arguments)

    async def _other(
        self, caller: Caller, make: Callable[[Run], Awaitable[Step]], give: Callable[[Step], Json]
    ) -> Json:
        try:
            await self._ready(caller)
            with self._groups.joined(caller) as run:
                step = await make(run)
                try:
                    result = give(step)
                finally:
                    forget_values(step)
            return await self._marked(result)
        except StoreError as error:
            raise results.rpc_error(types.INTERNAL_ERROR, f"unavailable: {error}") from error

    async def _search(self, host: Host, arguments: Json) -> Json:
        found = await search.best_tools(self._router_for, self.gateway.listing.offered(), arguments)
        with self._groups.joined(host.caller) as run:
            names = ", ".join(tool.name for tool in found) or "nothing"
            run.note(f'A search for "{arguments["query"]}" found {names}.')
        return results.text({"tools": [self.offer.definition(tool, modern=host.modern) for tool in found]})

    async def _ready(self, caller: Caller) -> None:
        await self.gateway.catalog()
        if len(self._backlog) >= self.settings.backlog:
            raise StoreError(f"The call was not made, because it could not be recorded. {self.gateway.store.behind}")
        await self._groups.prepare(caller)

    def _needs_approval(self, name: str) -> bool:
        listing = self.gateway.listing
        return any(listing.rules(tool).approval == "always" for tool in listing.catalog.matching(name))

    async def _marked(self, result: Json) -> Json:
        await self.gateway.store.confirmed()
        behind = self.gateway.store.behind
        if not behind:
            return result
        return result | {"_meta": result.get("_meta", {}) | {"workbench/not_yet_recorded": str(behind)}}


async def _approve(host: Host, request: ApprovalRequest) -> Decision | None:
    question = f"Approve this call to {request.tool} ({request.effect})?\n{dumps(request.arguments, indent=True)}"
    answer = await host.ask(question, _APPROVAL)
    if answer.get("action", "cancel") == "cancel":
        return None
    # Whoever started a proxy on stdio sits at its host. Over HTTP it may be anyone.
    by = current_person() if host.caller.connection == "stdio" else f"a user of {host.caller.name}"
    return Decision(answer["action"] == "accept", str(answer.get("content", {}).get("reason") or ""), "host", by)
