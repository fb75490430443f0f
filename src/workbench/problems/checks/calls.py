"""Checks of calls that failed."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from workbench.core.classify import fault_of
from workbench.core.conversation import Conversation
from workbench.core.errors import FAULTS
from workbench.core.problem import Sign
from workbench.core.trace import CALL_KINDS, Step
from workbench.problems.checks.steps import as_text, effect_of, serving_tool
from workbench.problems.messages import gist, pattern_of

#: A person's choice, a call that has not ended, and the kind that has a check of its own.
_NOT_FAILURES = ("rejected", "awaiting_approval", "cancelled", "unknown_tool")
#: The same words with another time or address are the same trouble.
_CAUSE_OF_KIND = {"timeout": "it timed out", "breaker_open": "its breaker was open"}
_MOST_SAID = 200_000


def failed_call(conversation: Conversation) -> Iterator[Sign]:
    """A call failed. The agent recovered if a later call of the same tool worked."""
    failures = failures_in(conversation)
    if not failures:
        return
    steps = conversation.steps
    last_good = {step.tool: place for place, step in enumerate(steps) if step.status == "ok"}

    @cache
    def said() -> str:
        results = (as_text(step.result)[:_MOST_SAID] for step in conversation.calls if step.status == "ok")
        return "\n".join([*(trace.request for trace in conversation.traces), *results])[:_MOST_SAID]

    for place, step in failures:
        kind, error = step.error_kind or "tool_error", step.error or ""
        cause = _CAUSE_OF_KIND.get(kind) or pattern_of(error, step.arguments, said) or kind.replace("_", " ")
        recovered = last_good.get(step.tool, -1) > place
        yield Sign(step, cause, serving_tool(step), gist(error), fault_of(kind, error), recovered)


def unknown_tool(conversation: Conversation) -> Iterator[Sign]:
    """The model called a tool that does not exist. It recovered if it then made a call that worked."""
    for trace in conversation.traces:
        for place, step in enumerate(trace.steps):
            if step.error_kind == "unknown_tool":
                recovered = any(later.ok and later.kind in CALL_KINDS for later in trace.steps[place:])
                yield Sign(step, "", step.tool, gist(step.error or ""), FAULTS["unknown_tool"], recovered)


def unchanged_retry(conversation: Conversation) -> Iterator[Sign]:
    """A call that failed was made again unchanged, with no write between, and failed in the same way."""
    if len(failures := failures_in(conversation)) < 2:
        return
    failing = {place for place, _ in failures}
    tried: list[Step] = []
    for place, step in enumerate(conversation.steps):
        if place in failing:
            if any(
                (each.tool, each.error, each.arguments) == (step.tool, step.error, step.arguments) for each in tried
            ):
                yield Sign(step, "", step.tool, gist(step.error or ""), "caller")
            tried = [*tried[-20:], step]
        elif step.kind == "call_tool" and step.ok and effect_of(step, conversation) in ("write", "destructive"):
            tried = []


def failures_in(conversation: Conversation) -> list[tuple[int, Step]]:
    """The calls that failed, each with its place among the conversation's steps."""
    return [
        (place, step)
        for place, step in enumerate(conversation.steps)
        if step.status == "failed" and step.kind in CALL_KINDS and step.error_kind not in _NOT_FAILURES
    ]
