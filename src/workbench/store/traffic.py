"""What was asked and what was called in the conversations that succeeded, for the router to learn from."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from workbench.core.catalog import Tool
from workbench.core.trace import USAGE_ORIGINS
from workbench.store.database import Store
from workbench.store.evals import TraceLabels
from workbench.store.outcomes import deciding

MAX_CONVERSATIONS = 1_000
MAX_EXAMPLES = 2_000
_MAX_REQUEST = 1_000

_SUCCEEDED = (
    f"SELECT o.conversation AS id, o.number FROM outcomes o WHERE o.success = 1 "
    f"AND o.number = {deciding('o.conversation', 'number')} ORDER BY o.number DESC LIMIT {MAX_CONVERSATIONS}"
)
_TURNS = f"""
WITH succeeded AS ({_SUCCEEDED}),
members AS (
    SELECT c.id AS conversation, c.number, t.id FROM succeeded c JOIN traces t ON t.conversation = c.id
    UNION ALL
    SELECT c.id, c.number, t.id FROM succeeded c JOIN traces t ON t.id = c.id WHERE t.conversation IS NULL
)
SELECT m.conversation, t.id, c.agent, substr(t.request, 1, {_MAX_REQUEST}), t.status, t.skill, s.tool, s.status
FROM members m JOIN traces t ON t.id = m.id LEFT JOIN conversations c ON c.id = m.conversation
LEFT JOIN steps s ON s.trace_id = t.id AND s.kind = 'call_tool'
WHERE t.kind IN ('ask', 'import') AND t.origin IN {USAGE_ORIGINS!r}
ORDER BY m.number, t.started_at, t.id, s.step
"""


@dataclass
class _Turn:
    agent: str | None
    request: str
    #: It was answered with no call.
    idle: bool
    #: The skill that served it, or else the tools whose calls worked.
    served_by: list[str] = field(default_factory=list)


def successful_requests(
    store: Store, tools: Iterable[Tool], without: Container[str] = ()
) -> list[tuple[str, list[str]]]:
    """Requests with those of ``tools`` that served them, oldest first.

    Those that a person has labelled are left out, and so are the conversations in ``without``.
    """
    labelled = {request[:_MAX_REQUEST] for request, _ in TraceLabels(store).examples()}
    names = {name for tool in tools for name in (tool.name, tool.bare_name)}
    conversations = [turns for conversation, turns in _turns(store).items() if conversation not in without]
    # An agent with other tools, or none, says nothing of when these are not needed.
    agents = {turn.agent for turns in conversations for turn in turns if names.intersection(turn.served_by)}
    found = []
    for turns in conversations:
        # A request with no call may be served later, once the agent has asked for what it lacks.
        last = max((number for number, turn in enumerate(turns) if not turn.idle), default=-1)
        for number, turn in enumerate(turns):
            served_by = [name for name in turn.served_by if name in names]
            if (served_by or (number > last and turn.agent in agents)) and any(map(str.isalpha, turn.request)):
                found.append((turn.request, served_by))
    return [each for each in found if each[0] not in labelled][-MAX_EXAMPLES:]


def _turns(store: Store) -> dict[str, list[_Turn]]:
    found: dict[str, dict[str, _Turn]] = {}
    for conversation, trace_id, agent, request, ended, skill, tool, status in store.query(_TURNS):
        idle = ended == "completed" and not (tool or skill)
        turn = found.setdefault(conversation, {}).setdefault(trace_id, _Turn(agent, request, idle))
        if status == "ok" and (skill or tool) not in turn.served_by:
            turn.served_by.append(skill or tool)
    return {conversation: list(turns.values()) for conversation, turns in found.items()}
