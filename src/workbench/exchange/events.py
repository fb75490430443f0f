"""What a reader makes of a record: events that belong to no format.

Events may come in any order, more than once, and in any number of files or requests. An event is known by its
``trace`` and ``id``, so a reader derives both from the record, never from a counter or the clock. Two events with the
same pair complete one another: a call that is still open, and later the same call with its result, are one step.
Give values as the record has them. They are unwrapped, judged and redacted on their way into the store.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from workbench.core.conversation import OutcomeSource
from workbench.core.jsontext import Json
from workbench.core.trace import Step


@dataclass(slots=True)
class Event:
    """Something that happened in a trace. As it is, it stands for other work that only links its children to it.

    Attributes:
        trace: The trace's id. A trace is one message of the user and what followed.
        id: What tells it from the trace's other events, such as a span's id.
        at: When it began, in epoch seconds. With none, it gets the time of the import.
        timed: False when ``at`` only dates it, as a record's time dates its messages. No duration is drawn from it.
        duration_ms: How long it took, if the record says.
        parent: The id of the event that it is nested under.
        number: Its place in the trace. Steps are ordered by this if all have one, and else by time.
        place: Orders the events that have the same time.
    """

    trace: str
    id: str = ""
    at: float | None = field(default=None, kw_only=True)
    timed: bool = field(default=True, kw_only=True)
    duration_ms: float | None = field(default=None, kw_only=True)
    parent: str | None = field(default=None, kw_only=True)
    number: int | None = field(default=None, kw_only=True)
    place: int = field(default=0, kw_only=True)


@dataclass(slots=True, kw_only=True)
class CallEvent(Event):
    """A request to a tool or a server. Several sightings of one call become one step.

    They are one when one is nested under the other with the same tool; or when they differ in ``seen_by`` and have the
    same ``call_id``, or the same tool and arguments at the same time. The outermost sighting leads.

    Attributes:
        tool: Its name, or a resource's URI. ``mcp__server__tool`` is stored as ``server.tool``.
        kind: "call_tool", "read_resource" or "get_prompt".
        arguments: An object, or its JSON text.
        result: What came back, in any wrapping: JSON text, content blocks, a printed ``CallToolResult``.
        open: No result has come. Until one does, the step is cancelled and its trace stopped.
        error: None unless the record says that it failed; else the message, which may be empty.
        error_type: One of the workbench's error kinds, a JSON-RPC code or an exception's name.
        call_id: The id that the model gave the call.
        seen_by: Who reported it, such as the instrumentation's name.
        secondhand: It is known only from a model's messages. Any direct sighting leads, whatever its time.
        detail: Anything else to keep with the step.
    """

    tool: str
    kind: Literal["call_tool", "read_resource", "get_prompt"] = "call_tool"
    arguments: Any = None
    result: Any = None
    open: bool = False
    error: str | None = None
    error_type: str | None = None
    call_id: str | None = None
    seen_by: str = ""
    secondhand: bool = False
    detail: Json | None = None


@dataclass(slots=True, kw_only=True)
class ModelTurn(Event):
    """One request to a model. One that is the only turn nested under another, or overlaps it, is the same turn.

    Attributes:
        model: The model's name.
        text: What it said.
        usage: ``input_tokens`` (without the cached ones), ``output_tokens``, ``cache_read_tokens``,
            ``cache_write_tokens`` and ``cost``, as far as they are known.
        error: None unless it failed; else the message, which may be empty.
        error_type: As for a ``CallEvent``.
        call_id: The id of the provider's response.
        seen_by: Who reported it. Overlapping turns are one only if this differs.
        detail: Anything else to keep with the step.
    """

    model: str | None = None
    text: str | None = None
    usage: Json | None = None
    error: str | None = None
    error_type: str | None = None
    call_id: str | None = None
    seen_by: str = ""
    detail: Json | None = None


@dataclass(slots=True, kw_only=True)
class RunEvent(Event):
    """The user's message, or an agent's run. The outermost run that gives a field decides it for the trace.

    A trace has failed if its outermost run did, if an inner one did and no step began after that, or if its last step
    is a model's turn that failed.

    Attributes:
        request: The user's words.
        answer: The agent's last words. With none, they are the last turn's.
        name: Stands for the request when no run has one.
        error: None unless it failed; else the message, which may be empty.
        stopped: Someone interrupted it.
        usage: Its tokens. They count only if none of its turns has any.
        weak: It does not show that an agent ran: it is a root span of other work, or a request read from a turn's
            input. Other runs' fields come first, and weak runs alone make no trace.
    """

    request: str | None = None
    answer: str | None = None
    name: str | None = None
    error: str | None = None
    stopped: bool = False
    usage: Json | None = None
    weak: bool = False


@dataclass(slots=True, kw_only=True)
class About(Event):
    """What is known of the trace's conversation. For each field, the earliest event that gives it decides.

    With no ``id``, equal ones count once. One with an ``id`` overwrites the fields of an earlier one with that id.

    Attributes:
        conversation: Its id. With none, the trace is a conversation of its own.
        agent: The agent's name.
        version: The agent's version.
        environment: Where it ran.
        user: Who spoke to it.
        system: The system text.
        tools: The tools that the model was offered, in MCP's, OpenAI's or Anthropic's form.
        metadata: The record's other fields.
        weak: Its fields count only where no other event gives them, like a service's name for the agent's.
    """

    conversation: str | None = None
    agent: str | None = None
    version: str | None = None
    environment: str | None = None
    user: str | None = None
    system: str | None = None
    tools: list[Any] | None = None
    metadata: Json | None = None
    weak: bool = False


@dataclass(slots=True, kw_only=True)
class OutcomeEvent(Event):
    """An outcome of the trace's conversation. It needs no ``id``.

    Attributes:
        success: Whether the conversation got its job done.
        rater: Who says so: the record's field, a person's name, or "judge:NAME".
        source: "imported", "person" or "judge".
        note: The reason.
        wrong_trace: The trace of the first wrong step, if the rater named one.
        wrong_step: That step's number.
        settles: Whether it overrules what people said before it.
    """

    success: bool
    rater: str
    source: OutcomeSource = "imported"
    note: str = ""
    wrong_trace: str | None = None
    wrong_step: int | None = None
    settles: bool = False


@dataclass(slots=True, kw_only=True)
class WholeStep(Event):
    """A step that needs no assembling, as trace JSONL holds it.

    Attributes:
        step: The step. Its ``parent`` is another's ``number``. Its own trace, number and times are not read.
        judged: The workbench wrote it, so its tool, result and status stay as they are.
    """

    step: Step
    judged: bool = False


@dataclass(slots=True, kw_only=True)
class WholeTrace(Event):
    """A trace's own fields, as trace JSONL holds them. They count where the trace has no ``RunEvent``.

    Attributes:
        fields: Some of the fields of ``Trace``, with ``started_at`` among them.
    """

    fields: Json
