"""Calls that need approval, from a host that cannot ask for it. They wait for the notebook or the command line."""

from __future__ import annotations

from collections.abc import Callable

from workbench.core import clock
from workbench.core.jsontext import Json, content_hash
from workbench.gateway.gateway import Gateway
from workbench.gateway.run import Run
from workbench.gateway.scope import Scope
from workbench.proxy import results
from workbench.store.traces import Traces

#: Keeps a run's pending calls for ``resume``, and ends its trace as waiting.
Suspend = Callable[[Run], object]
_REMEMBERED = 1000
#: Later than this after a decision, the same call is a new one.
OUTCOME_SECONDS = 600
_WAITING = ("awaiting_approval", "running")


class HeldCalls:
    """Whoever approves a held call also makes it. The host learns the outcome by repeating the call."""

    def __init__(self, gateway: Gateway, suspend: Suspend) -> None:
        self._gateway, self._suspend = gateway, suspend
        self._traces: dict[str, str] = {}

    async def hold(self, run: Run, name: str, arguments: Json) -> Json:
        """``run`` is a new one, for this call alone."""
        with run:
            step = await self._gateway.call(run, name, arguments, Scope(proxied=True, needs_approval=True))
            if not run.approvals.pending:
                run.finish("failed", step.error)
                return results.of_tool(step)
            self._suspend(run)
        self._traces[content_hash([name, arguments])] = run.trace.id
        if len(self._traces) > _REMEMBERED:
            del self._traces[next(iter(self._traces))]
        return _notice(run.trace.id)

    async def outcome(self, name: str, arguments: Json) -> Json | None:
        """The answer to a repeat of a held call; None for any other call. An outcome is given once."""
        trace_id = self._traces.get(key := content_hash([name, arguments])) if self._traces else None
        if trace_id is None:
            return None
        store = self._gateway.store
        found = await store.aside(Traces(store).brief, trace_id)
        if found.status in _WAITING if found else store.behind:
            return _notice(trace_id)
        trace = await store.aside(Traces(store).get, trace_id) if found else None
        self._traces.pop(key, None)
        if trace is None:
            return None
        if clock.now() - (trace.ended_at or 0) > OUTCOME_SECONDS:
            return None
        if trace.status != "completed":
            return results.text(f"The held call did not succeed. {trace.answer}", failed=True)
        structured = {"structuredContent": trace.result} if isinstance(trace.result, dict) else {}
        return results.text(trace.result) | structured


def _notice(trace_id: str) -> Json:
    return results.text(
        "awaiting_approval: This call has not been made. It waits for a person, who can approve it in the notebook or "
        f"with: workbench resume {trace_id[:8]} --approve. Tell the user. Once they have decided, repeat the call "
        "with the same arguments to get its outcome; it will not be made twice.",
        failed=True,
    )
