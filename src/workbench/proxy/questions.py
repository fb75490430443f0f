"""Asking the host's user a question in the middle of a call, on either protocol generation."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import Callable, Coroutine
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from workbench.core.jsontext import Json

Context = ServerRequestContext[Any, Any]
_KEY = "question"


class Host:
    """The host, as one call can reach it."""

    def __init__(self, context: Context, patience: float) -> None:
        self.context, self._patience = context, patience
        self._reports: asyncio.Task[None] | None = None
        asking = getattr(context.session.client_capabilities, "elicitation", None)
        # A capability that names no mode means forms.
        self.can_ask = asking is not None and (asking.form is not None or asking.url is None)

    async def ask(self, message: str, schema: Json) -> types.ElicitResult:
        """A question that fails, or is not answered in time, counts as cancelled."""
        try:
            async with asyncio.timeout(self._patience):
                return await self._put(message, schema)
        except (TimeoutError, MCPError, ValueError):
            return types.ElicitResult(action="cancel")

    def report(self, progress: float, total: float | None, message: str | None) -> None:
        """Send progress, after what was reported before."""
        earlier = self._reports

        async def send() -> None:
            if earlier:
                await asyncio.wait([earlier])
            await self.context.session.report_progress(progress, total, message)

        self._reports = asyncio.create_task(send())

    async def reported(self) -> None:
        """A host drops progress that comes after the result."""
        if self._reports:
            await asyncio.wait([self._reports])

    async def _put(self, message: str, schema: Json) -> types.ElicitResult:
        return await self.context.session.elicit_form(message, schema, self.context.request_id)


class _ReturningHost(Host):
    """On the newer protocol a question is the request's result, and the host repeats the request with the answer."""

    work: asyncio.Task[Json]

    def __init__(self, context: Context, patience: float) -> None:
        super().__init__(context, patience)
        self.asked: asyncio.Future[types.ElicitRequest] = asyncio.get_running_loop().create_future()
        self.answer: asyncio.Future[types.ElicitResult] | None = None
        self._turn = asyncio.Lock()

    async def _put(self, message: str, schema: Json) -> types.ElicitResult:
        async with self._turn:
            if self.asked.done():
                return types.ElicitResult(action="cancel")  # The host never came back from the last question.
            self.answer = asyncio.get_running_loop().create_future()
            params = types.ElicitRequestFormParams(message=message, requested_schema=schema)
            self.asked.set_result(types.ElicitRequest(params=params))
            return await self.answer


class Questions:
    def __init__(self, patience: float) -> None:
        self._patience = patience
        self._away: dict[str, tuple[_ReturningHost, Json]] = {}

    async def attend(
        self, context: Context, params: types.CallToolRequestParams, call: Callable[[Host], Coroutine[Any, Any, Json]]
    ) -> Json | types.InputRequiredResult:
        """Make the call, or go on with the one that this request answers a question of."""
        request = {"name": params.name, "arguments": params.arguments}
        host = Host(context, self._patience)
        if params.request_state:
            host = self._returned(context, params, request)
        elif host.can_ask and context.protocol_version in MODERN_PROTOCOL_VERSIONS:
            host = _ReturningHost(context, self._patience)
            host.work = asyncio.create_task(call(host))
        else:
            return await call(host)
        either: list[asyncio.Future[Any]] = [host.work, host.asked]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            host.work.cancel()
            raise
        if host.work.done():
            return host.work.result()
        state = secrets.token_urlsafe(24)
        self._away[state] = host, request
        asyncio.get_running_loop().call_later(2 * self._patience, self._away.pop, state, None)
        return types.InputRequiredResult(input_requests={_KEY: host.asked.result()}, request_state=state)

    async def close(self) -> None:
        """Cancel the calls that wait for an answer."""
        calls = [host.work for host, _ in self._away.values()]
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)

    def _returned(self, context: Context, params: types.CallToolRequestParams, request: Json) -> _ReturningHost:
        host, asked_for = self._away.pop(params.request_state or "", (None, None))
        if host is None or asked_for != request:
            raise MCPError(types.INVALID_PARAMS, "This answer is for no call that still waits. Make the call again.")
        answer = (params.input_responses or {}).get(_KEY)
        host.context, host.asked = context, asyncio.get_running_loop().create_future()
        if host.answer and not host.answer.done():
            host.answer.set_result(
                answer if isinstance(answer, types.ElicitResult) else types.ElicitResult(action="cancel")
            )
        return host
