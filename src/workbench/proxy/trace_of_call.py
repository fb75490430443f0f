"""Which trace a proxied call belongs to."""

from __future__ import annotations

import asyncio
import copy
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from workbench.core import clock
from workbench.core.errors import StoreError, WorkbenchError
from workbench.core.jsontext import Json
from workbench.core.trace import Step, twin
from workbench.exchange.merging import is_assembled, take_in_recorded
from workbench.gateway.approval import Approvals
from workbench.gateway.gateway import Gateway
from workbench.gateway.run import Run
from workbench.store.traces import TraceBrief, Traces

#: A host that never pauses still gets traces that end, and can be read.
MAX_STEPS = 1000
#: A trace under the host's own id can go on later, so it ends soon: the host's spans join it only once it has.
_SHORT_PAUSE = 1.0
_TRACEPARENT = re.compile(r"(?!ff)[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}(?:-.*)?")


@dataclass(frozen=True)
class Caller:
    #: What the host calls itself.
    name: str
    connection: str
    traceparent: object = None

    @property
    def trace_id(self) -> str | None:
        found = _TRACEPARENT.fullmatch(self.traceparent.lower()) if isinstance(self.traceparent, str) else None
        return found[1] if found else None


@dataclass(eq=False)
class _Group:
    run: Run
    busy: int = 0
    last_call: float = 0.0
    timer: asyncio.TimerHandle | None = None


class Groups:
    """Calls with one ``traceparent`` share a trace, as do those of one connection with no long pause between them."""

    def __init__(self, gateway: Gateway, pause: float) -> None:
        self._gateway, self._pause = gateway, pause
        self._open: dict[str, _Group] = {}
        self._opening: dict[str, asyncio.Task[None]] = {}

    async def prepare(self, caller: Caller) -> None:
        """Look for the host's own trace in a shared store, which may be slow, without holding up other calls."""
        store, key = self._gateway.store, caller.trace_id
        if store.shared and key and key not in self._open and not store.behind:
            if key not in self._opening:
                self._opening[key] = asyncio.create_task(self._open_aside(key, caller))
            await asyncio.wait([self._opening[key]], timeout=_SHORT_PAUSE)

    async def _open_aside(self, key: str, caller: Caller) -> None:
        try:
            with suppress(StoreError):
                run = await self._gateway.store.aside(self._begin, caller)
                # The host's spans may have taken the id meanwhile.
                await run.stored()
                group = self._open[key] = _Group(run, 0, clock.now())
                group.timer = asyncio.get_running_loop().call_later(_SHORT_PAUSE, self._retire, key, group)
        finally:
            del self._opening[key]

    @contextmanager
    def joined(self, caller: Caller) -> Iterator[Run]:
        """The caller's run, for one call. Calls overlap, so each gets a view with its own approver and elicitor."""
        if caller.trace_id in self._opening:
            caller = replace(caller, traceparent=None)
        key = caller.trace_id or f"connection {caller.connection}"
        group = self._open.get(key)
        if group and (len(group.run.trace.steps) >= MAX_STEPS or group.run.refused):
            self._retire(key, group)
            group = None
        if group is None:
            group = self._open[key] = _Group(self._begin(caller))
        if group.timer:
            group.timer.cancel()
        run = copy.copy(group.run)
        run.approvals = Approvals()
        group.busy += 1
        try:
            yield run
        finally:
            group.busy -= 1
            group.last_call = clock.now()
            if not group.busy and self._open.get(key) is group:
                pause = min(self._pause, _SHORT_PAUSE) if group.run.trace.id == caller.trace_id else self._pause
                group.timer = asyncio.get_running_loop().call_later(pause, self._retire, key, group)
            elif not group.busy:
                self._finish(group)

    def open(self, caller: Caller, wanted_id: str | None = None, about: str = "Calls") -> Run:
        """A new trace, under the host's own id where that is free."""
        fields = self._fields(caller)
        if wanted_id and not self._gateway.store.behind and not self._stored(wanted_id):
            fields["id"] = wanted_id
        return self._gateway.open("proxy", f"{about} from {caller.name}", **fields)

    def close(self) -> None:
        for key, group in list(self._open.items()):
            self._retire(key, group)

    def _begin(self, caller: Caller) -> Run:
        try:
            return self._continued(caller) or self.open(caller, caller.trace_id)
        except StoreError:
            return self.open(caller)

    def _continued(self, caller: Caller) -> Run | None:
        """The host's trace, if a pause or a restart of the proxy has ended it, or the host's spans have begun it."""
        found = caller.trace_id and not self._gateway.store.behind and self._stored(caller.trace_id)
        if not (caller.trace_id and found and found.steps < MAX_STEPS):
            return None
        if found.kind != "proxy" and not is_assembled(self._gateway.store, caller.trace_id):
            return None
        try:
            run = self._gateway.claim(caller.trace_id, "completed", "failed", "stopped")
        except WorkbenchError:
            return None  # Another proxy has it, or the store is locked.
        if (trace := run.trace).kind != "proxy":
            fields = self._fields(caller)
            trace.kind, trace.origin, trace.catalog_hash = "proxy", clock.origin(), fields["catalog_hash"]
            trace.detail = fields["detail"] | trace.detail
        return run

    def _fields(self, caller: Caller) -> Json:
        detail = {"host": caller.name} | ({"traceparent": caller.traceparent} if caller.trace_id else {})
        return {"detail": detail, "catalog_hash": self._gateway.listing.catalog.hash}

    def _stored(self, trace_id: str) -> TraceBrief | None:
        return Traces(self._gateway.store).brief(trace_id)

    def _retire(self, key: str, group: _Group) -> None:
        del self._open[key]
        if group.timer:
            group.timer.cancel()
        if not group.busy:
            self._finish(group)

    def _finish(self, group: _Group) -> None:
        # The proxy never sees the host's answer. All it knows is whether the host stopped at a failure.
        run, store = group.run, self._gateway.store
        last = next(reversed(run.trace.steps), None)
        failed = last is not None and last.status == "failed"
        run.finish("failed" if failed else "completed", last.error if last and failed else None, at=group.last_call)
        if "traceparent" in run.trace.detail:
            trace_id = run.trace.id
            store.write(lambda _: take_in_recorded(store, trace_id))


def forget_values(step: Step) -> None:
    """An open trace holds its steps, and a thousand results could fill the memory."""
    for each in (step, twin(step)):
        each.reply = each.result = each.arguments = None
        each.detail = {}
