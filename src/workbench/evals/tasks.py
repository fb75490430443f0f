"""Task mode: the whole agent answers each case, and its calls are made."""

from __future__ import annotations

from collections.abc import Awaitable, Callable

from workbench.agent.turns import usage_of
from workbench.client.loop import Loop
from workbench.config.evals import EvalSettings
from workbench.core.trace import Trace
from workbench.evals.case import Answer, Call
from workbench.evals.rate_limits import Budget, NotAskedError
from workbench.evals.selector import Ask, Selector, in_parallel

#: Runs a request with a model, under the origin "eval".
RunAgent = Callable[[str, str], Awaitable[Trace]]


class TaskSelector(Selector):
    """Nothing is cached, because the tools are live. A call that needs approval counts as chosen, and is not made."""

    def __init__(self, model: str, run_agent: RunAgent, settings: EvalSettings, loop: Loop) -> None:
        super().__init__(model, "task")
        self.run_agent, self._loop = run_agent, loop
        self._concurrency, self._budget = settings.concurrency, Budget(settings.max_cost)

    def answer(self, ask: Ask) -> None:
        async def one(position: int) -> None:
            try:
                self._budget.check()
            except NotAskedError as error:
                ask.deliver(position, Answer(error=f"Not asked: {error}."))
                return
            answer = _answer(await self.run_agent(ask.cases[position].request, self.name))
            self._budget.spent += answer.cost or 0
            ask.deliver(position, answer)

        self._loop.run(in_parallel, one, range(len(ask.cases)), self._concurrency)


def _answer(trace: Trace) -> Answer:
    usage = trace.detail.get("usage", {})
    provider = next((step.error for step in trace.steps[-1:] if step.error_kind == "model_error"), None)
    return Answer(
        tuple(
            Call(step.tool or "", step.detail.get("proposed", step.arguments))
            for step in trace.steps
            if step.kind in ("call_tool", "approval")
        ),
        error=provider,
        latency_ms=((trace.ended_at or trace.started_at) - trace.started_at) * 1000,
        input_tokens=usage_of(trace).tokens - usage["output_tokens"] if usage else None,
        output_tokens=usage.get("output_tokens"),
        cost=usage.get("cost"),
        trace_id=trace.id,
        status=trace.status,
    )
