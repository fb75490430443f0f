"""The dialogue of a case: from a stored conversation, from a file, and to a provider.

A message has ``role`` and ``content``. An assistant's may have ``tool_calls``, each with ``name`` and ``arguments``,
and a ``tool`` message follows for each of them.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.core.conversation import Conversation
from workbench.core.jsontext import Json, dumps, loads
from workbench.core.trace import Step, Trace
from workbench.evals.case import Case
from workbench.models.content import sendable
from workbench.models.turn import ToolCall, ToolResult
from workbench.tables import cells

if TYPE_CHECKING:
    from workbench.models.base import Model
    from workbench.models.toolset import Toolset

MOST_RESULT_CHARACTERS = 20_000


class Decision(NamedTuple):
    """A moment at which the agent chose these calls, or to speak without any."""

    #: How many of the conversation's messages came before it.
    after: int
    calls: list[Step]


def decisions(conversation: Conversation) -> tuple[list[Json], list[Decision]]:
    """A conversation's messages, and the decisions among them."""
    messages: list[Json] = [{"role": "system", "content": conversation.system}] if conversation.system else []
    found = []
    for trace in conversation.traces:
        if trace.request and trace.kind != "call":
            messages.append({"role": "user", "content": trace.request})
        for text, calls in _turns(trace):
            if calls or (messages and messages[-1]["role"] != "assistant"):
                found.append(Decision(len(messages), calls))
            made = [{"name": step.tool, "arguments": step.arguments or {}} for step in calls]
            messages.append({"role": "assistant", "content": text} | ({"tool_calls": made} if made else {}))
            for step in calls:
                result = _text(step.error or step.result)[:MOST_RESULT_CHARACTERS]
                messages.append({"role": "tool", "content": result} | ({} if step.ok else {"is_error": True}))
    return messages, found


def messages_before(conversation: Conversation, call: Step) -> list[Json]:
    """What the agent had seen when it chose this call."""
    messages, found = decisions(conversation)
    return messages[: next(each.after for each in found if any(step is call for step in each.calls))]


def read_dialogue(value: Any) -> tuple[str, tuple[Json, ...]]:
    """The request, which is the user's last message, and the other messages. Chat Completions' form is read too."""
    if not isinstance(value, list):
        return cells.text(value), ()
    messages = [_message(each) for each in value]
    last = max((n for n, message in enumerate(messages) if message["role"] == "user"), default=len(messages) - 1)
    if any("tool_calls" in message for message in messages[last + 1 :]):
        messages[last + 1 :] = [message | {"answering": True} for message in messages[last + 1 :]]
    return (messages.pop(last)["content"].strip() if messages else ""), tuple(messages)


def in_order(case: Case) -> list[Json]:
    """All of its messages, with the request in its place."""
    said = [each for each in case.context if "answering" not in each]
    return [*said, {"role": "user", "content": case.request}, *(each for each in case.context if "answering" in each)]


def for_model(case: Case, model: Model, tools: Toolset) -> list[Json]:
    """The dialogue in the provider's own form, without its system text."""
    said, messages = in_order(case), []
    for position, message in enumerate(said):
        text, made = sendable(message["content"]), message.get("tool_calls", ())
        if message["role"] == "user" and text.strip():
            messages.append(model.user(text))
        elif message["role"] == "assistant" and (made or text.strip()):
            # Some providers take only ids of nine letters and digits.
            calls = [
                ToolCall(f"c{position:05}{n:03}", _offered(call["name"], tools), call["arguments"])
                for n, call in enumerate(made)
            ]
            messages.append(model.assistant(text, calls))
            if calls:
                messages += model.results(_results(calls, made, said[position + 1 : position + 1 + len(calls)]))
    return messages


def _results(calls: list[ToolCall], made: list[Json], following: list[Json]) -> list[ToolResult]:
    """Providers refuse a call with no result. Results pair with calls by id where they have one, else in order."""
    given = [each for each in following if each["role"] == "tool"]
    by_key = {each.get("tool_call_id", n): each for n, each in enumerate(given)}
    found = (by_key.get(call.get("id")) or by_key.get(n, {}) for n, call in enumerate(made))
    return [
        ToolResult(call.id, [{"type": "text", "text": each.get("content") or "(no result)"}], "is_error" in each)
        for call, each in zip(calls, found, strict=True)
    ]


def _offered(name: str, tools: Toolset) -> str:
    """An earlier call may name no server, or be of a tool that is not on offer now."""
    fitting = (each.name for each in tools.definitions if name in (each.real_name, each.real_name.partition(".")[2]))
    return next(fitting, None) or re.sub(r"[^a-zA-Z0-9_-]", "_", name.replace(".", "__"))[:64]


def _message(given: Any) -> Json:
    calls = given.get("tool_calls") if isinstance(given, dict) else None
    if not isinstance(given, dict) or not isinstance(
        given.get("content") or ("" if calls else given.get("content")), str
    ):
        raise ValueError('the request must be text, or a list of messages with "role" and "content"')
    message: Json = {"role": str(given.get("role", "user")), "content": given.get("content") or ""}
    message |= {key: given[key] for key in ("tool_call_id", "is_error") if given.get(key)}
    return message | {"tool_calls": [_call(each) for each in calls]} if calls else message


def _call(given: Any) -> Json:
    call = given.get("function", given) if isinstance(given, dict) else None
    if not isinstance(call, dict) or not isinstance(call.get("name"), str):
        raise ValueError('each of a message\'s tool_calls needs a "name"')
    arguments = call.get("arguments") or {}
    arguments = loads(arguments) if isinstance(arguments, str) else arguments
    if not isinstance(arguments, dict):
        raise ValueError(f"the arguments of {call['name']} in the dialogue are not an object")
    return {"name": call["name"], "arguments": arguments} | ({"id": given["id"]} if given.get("id") else {})


def _turns(trace: Trace) -> Iterator[tuple[str, list[Step]]]:
    """The calls after one turn of a model were chosen together. Where no turn was recorded, each stands alone."""
    turns: list[tuple[str, list[Step]]] = []
    modelled = False
    for step in trace.steps:
        if step.kind == "model" and step.ok:
            modelled = True
            turns.append((_text(step.result), []))
        elif step.kind == "call_tool" and modelled:
            turns[-1][1].append(step)
        elif step.kind == "call_tool":
            turns.append(("", [step]))
    if trace.answer and trace.status == "completed" and (not turns or turns[-1][1] or not turns[-1][0]):
        turns.append((trace.answer, []))
    return (turn for turn in turns if turn[0].strip() or turn[1])


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else dumps(value)
